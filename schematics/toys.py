"""The toys that a still schematic shares with its movable version on the site."""

import numpy as np

# Label spreading. Each row is linked to its nearest neighbors, which keeps the groups apart.
LEFT_GROUP = [(0.2, 0.8), (0.7, 1.4), (0.8, 0.25), (1.25, 0.9), (1.75, 1.45), (1.9, 0.4)]
RIGHT_GROUP = [(3.7, 0.5), (3.85, 1.35), (4.4, 0.2), (4.5, 0.95), (5.05, 1.5), (5.5, 0.7)]
BRIDGE = [(2.75, 1.3), (2.8, 0.55)]
POURED = {4: 0, 5: 0, 11: 1}  # the labeled rows, and their classes
N_NEIGHBORS = 3
ALPHA = 0.9

# Dawid-Skene: a row for each sentence, a column for each labeler, and 1 for "negative".
LABELERS = ["A", "B", "C", "D", "E"]
ANSWERS = np.array(
    [
        [1, 1, 1, 0, 1],
        [0, 0, 0, 1, 0],
        [1, 1, 0, 0, 0],
        [0, 0, 0, 0, 1],
        [1, 1, 1, 1, 0],
        [0, 0, 1, 1, 1],
        [1, 1, 1, 1, 1],
        [0, 0, 0, 0, 0],
    ]
)
