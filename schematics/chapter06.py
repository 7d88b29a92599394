import numpy as np
import pandas as pd

import utils
from schematics.canvas import CHOSEN, GRAY, INK, MODEL_WASH, PALE, Canvas


def paired_seeds() -> Canvas:
    """On the left, the scores of two methods on six seeds, with a line joining each seed's two
    scores. The seeds differ far more than the methods do, so the two columns overlap. On the right,
    the six differences are close together, and their interval lies above zero.
    """
    baseline = np.array([0.24, 0.27, 0.30, 0.32, 0.35, 0.38])
    gain = np.array([0.025, 0.010, 0.030, 0.020, 0.012, 0.028])
    c = Canvas("Subtract seed by seed, and shared luck cancels", 8)

    def height(score: np.ndarray) -> np.ndarray:
        return 6.2 - 27 * (score - 0.24)

    for seed, pair in enumerate(zip(height(baseline), height(baseline + gain), strict=True)):
        c.line([2.3, 5], pair, GRAY)
        c.text(1.95, pair[0], f"seed {seed}", "right")
    c.line([2.3] * 6, height(baseline), "#555555", marker="o", ms=10, ls="")
    c.line([5] * 6, height(baseline + gain), CHOSEN, marker="s", ms=10, ls="")
    c.text(0.3, 1.25, "Each seed is one rerun.", "left")
    c.text(2.3, 6.8, "baseline")
    c.text(5, 6.8, "method")
    c.text(3.3, 7.45, "The scores overlap", bold=True)

    c.arrow((5.8, 3.8), (7.3, 3.8))
    c.text(6.55, 3.3, "subtract")
    zero, scale = 6, 110
    mean, low, high = utils.mean_interval(pd.DataFrame(gain)).iloc[0]
    c.line([7.6, 11.7], [zero, zero])
    c.text(9.6, zero + 0.4, "no gain")
    c.text(9.6, 1.7, "each seed's gain,\nenlarged")
    c.line(np.linspace(7.7, 8.7, 6), zero - scale * gain, CHOSEN, marker="s", ms=8, ls="")
    c.line([9.3, 9.3], [zero - scale * low, zero - scale * high], INK, 3)
    c.line(9.3, zero - scale * mean, marker="o", ms=9)
    c.text(9.55, zero - scale * mean, "mean, with\nits 95%\ninterval", "left")
    c.text(9.6, 7.45, "The gains agree", bold=True)
    return c


def equal_calls() -> Canvas:
    """Two models put ten customers in the same order, but the second gives everyone a higher
    probability. At a threshold of 0.5, the first calls one customer and the second calls four, so
    the second seems better. If each calls its top four, they make the very same calls.
    """
    subscribes = np.array([0, 0, 1, 0, 0, 0, 1, 1, 0, 1])
    timid = np.array([0.03, 0.07, 0.11, 0.15, 0.19, 0.23, 0.30, 0.37, 0.44, 0.56])
    bold = np.array([0.08, 0.15, 0.22, 0.29, 0.36, 0.43, 0.56, 0.67, 0.78, 0.92])
    c = Canvas("The same order can give very different lists", 9)
    for top, heading in (
        (1.25, "Call those above 0.5: B seems better"),
        (5.2, "Each calls its top four: a tie"),
    ):
        c.text(0.3, top, heading, "left", bold=True)
        for y, name, p in ((top + 0.85, "A", timid), (top + 1.85, "B", bold)):
            x = 2.1 + 7.6 * p
            cut = 2.1 + 7.6 * (0.5 if top < 2 else p[5:7].mean())
            c.text(0.3, y, f"Model {name}", "left")
            c.line([2.1, 9.7], [y, y], PALE)
            c.area((cut, y - 0.38), (9.7, y + 0.38), MODEL_WASH)
            c.threshold([cut, cut], [y - 0.45, y + 0.45])
            c.rows(x, y, subscribes, size=9)
            c.text(9.95, y, f"{subscribes[x > cut].sum()} of {np.sum(x > cut)} buy", "left")
        for x, words in ((2.1, "0"), (5.9, "probability 0.5"), (9.7, "1")):
            c.text(x, top + 2.65, words)
    c.key(8.55, yes="subscribes", no="does not")
    return c
