import numpy as np

from schematics import toys
from schematics.canvas import GRAY, INK, MODEL, PALE, WRONG, Canvas, xy
from utils import models
from utils.spreading import neighbor_graph


def _graph(c: Canvas, points: np.ndarray, steps: int, left: float, top: float) -> np.ndarray:
    """Draw the ink after some steps, and return the places of the indigo rows."""
    links = neighbor_graph(points, n_neighbors=toys.N_NEIGHBORS).toarray()
    poured = np.zeros((len(points), 2))
    poured[list(toys.POURED), list(toys.POURED.values())] = 1
    ink = poured
    for _ in range(steps):
        ink = toys.ALPHA * links @ ink + (1 - toys.ALPHA) * poured

    places = points * [0.95, 1.05] + [left, top]
    for pair in np.argwhere(np.triu(links)):
        c.line(*xy(places[pair]), GRAY, 1)
    guesses = np.where(ink.any(axis=1), ink.argmax(axis=1), -1)
    c.rows(*xy(places), guesses, guessed=True, size=12)
    c.rows(*xy(places[list(toys.POURED)]), list(toys.POURED.values()), size=15)
    return places[guesses == 0]


def ink() -> Canvas:
    """Four views of a graph with two groups of rows, and three labels. Ink flows from the labels
    along the links, reaches their neighbors in one step, and finally fills each group. When two
    more rows form a bridge between the groups, ink leaks across it, and rows of the right group
    take the left group's class.
    """
    c = Canvas("Labels spread along the links, like ink", 8.6)
    groups = np.array(toys.LEFT_GROUP + toys.RIGHT_GROUP)
    bridged = np.vstack([groups, toys.BRIDGE])
    panels = [
        ("1. Link neighbors,\nand pour in the labels", groups, 0, 0.3, 1.6),
        ("2. Each step passes ink\nto the next rows", groups, 1, 6.25, 1.6),
        ("3. A row takes the class\nwhose ink it has most of", groups, 30, 0.3, 5.05),
        ("But ink leaks across\na bridge of rows", bridged, 30, 6.25, 5.05),
    ]
    for words, points, steps, left, top in panels:
        c.area((left - 0.15, top - 0.6), (left + 5.6, top + 2.65), "none", ec=PALE)
        c.text(left + 2.7, top, words, color=WRONG if points is bridged else INK)
        indigo = _graph(c, points, steps, left, top + 0.55)
        leaked = indigo[indigo[:, 0] > left + 3]
        c.wrong(*xy(leaked))
    c.key(8.15, no="label", unlabeled="no ink yet", guessed_no="guess", wrong="wrong")
    return c


def self_training() -> Canvas:
    """Rows on a line, in three rounds of self-training. A model is fitted to two paid labels. The
    rows far from its boundary get its guess as a pseudo-label. It is fitted again to the labels and
    the guesses, the boundary moves toward the gap, and more rows get a guess. No new label is
    bought.
    """
    x = np.array([0.6, 1.2, 1.8, 2.4, 3, 3.6, 4.2, 4.8, 8.4, 9, 9.6, 10.2, 10.8, 11.4])
    paid = np.isin(np.arange(len(x)), [0, 9])
    labels = np.where(paid, x > 6, -1)
    c = Canvas("Self-training adopts its own surest guesses", 8)
    captions = [
        "1. Fit the model to the paid labels",
        "2. Where it is sure, take its guess as a label",
        "3. Fit again to all of them, and repeat",
    ]
    for step, caption in enumerate(captions):
        y = 2.3 + 2.1 * step
        if step != 1:
            known = labels >= 0
            model = models.logistic(C=1).fit(x[known, None], labels[known])
        p = model.predict_proba(x[:, None])
        if step > 0:
            labels = np.where((labels < 0) & (p.max(axis=1) > 0.8), p.argmax(axis=1), labels)
        boundary = -model.intercept_[0] / model.coef_[0, 0]
        doubt = np.log(0.8 / 0.2) / model.coef_[0, 0]
        c.text(0.4, y - 1, caption, "left", bold=True)
        c.area((boundary - doubt, y - 0.55), (boundary + doubt, y + 0.55), "#EDEDF2")
        c.line([boundary] * 2, [y - 0.55, y + 0.55], MODEL, 2)
        c.text(boundary + 0.2, y, "unsure", "left")
        c.rows(x[~paid], y, labels[~paid], guessed=True)
        c.rows(x[paid], y, labels[paid], size=14)
    c.key(7.6, no="paid label", guessed_no="pseudo-label", boundary="boundary")
    return c
