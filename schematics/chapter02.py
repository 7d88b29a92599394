import numpy as np

from schematics.canvas import MODEL_WASH, Canvas


def ranked_list() -> Canvas:
    """The same ranked list of ten customers, four of whom subscribe, with a threshold at three
    heights. The customers above the threshold are called. As it slides down from one customer to
    four and then eight, recall rises from 1 of 4 to 4 of 4, and precision falls from 1 of 1 to 4 of
    8.
    """
    scores = [0.56, 0.44, 0.37, 0.31, 0.24, 0.19, 0.15, 0.11, 0.06, 0.02]
    subscribes = np.array([1, 0, 1, 1, 0, 0, 0, 1, 0, 0])
    c = Canvas("Lower the threshold, and the list grows", 9.2)
    ys = 2.1 + 0.5 * np.arange(10)
    c.text(1.3, 1.3, "Score", bold=True)
    for y, score in zip(ys, scores, strict=True):
        c.text(1.3, y, f"{score:.2f}")
    c.text(1.3, 7.4, "Precision", bold=True)
    c.text(1.3, 7.95, "Recall", bold=True)
    for x, threshold in zip((4.2, 7.2, 10.2), (0.5, 0.3, 0.1), strict=True):
        listed = np.sum(np.array(scores) > threshold)
        hits, cut = subscribes[:listed].sum(), ys[listed - 1] + 0.25
        c.text(x, 1.3, f"Above {threshold}", bold=True)
        c.area((x - 1.2, 1.8), (x + 1.2, cut), MODEL_WASH)
        c.threshold([x - 1.3, x + 1.3], [cut, cut])
        c.rows(x - 0.6, ys, subscribes)
        c.text(x + 0.45, (1.8 + cut) / 2, "call")
        c.text(x, 7.4, f"{hits} of {listed} say yes")
        c.text(x, 7.95, f"{hits} of {subscribes.sum()} found")
    c.key(8.75, yes="subscribes", no="does not")
    return c
