import numpy as np
from scipy import special

from schematics.canvas import CHOSEN, GRAY, INK, MODEL, PALE, Canvas, xy


def _even_luck(n: int) -> np.ndarray:
    """Numbers between 0 and 1 without the streaks that would confuse so small a picture."""
    return (0.5 + 0.618 * np.arange(n)) % 1


def noisy_cutoff() -> Canvas:
    """Customers in a line, under a curve of their chance of saying yes. Without noise the curve is
    a step, and each answer tells on which side the cutoff lies. With noise it is S-shaped, and the
    customers near the cutoff, whom active learning calls, answer like coins.
    """
    x, fine = np.linspace(2.1, 11.5, 20), np.linspace(1.9, 11.7, 400)
    luck = _even_luck(20)
    worlds = {
        "No noise: one answer rules out half of the line": 1e-6,
        "Noise: near the cutoff, an answer is a coin flip": 1.1,
    }
    c = Canvas("Active learning calls where the noise is worst", 8.8)
    for y, (heading, blur) in zip((3.9, 7.5), worlds.items(), strict=True):
        c.text(0.3, y - 2.65, heading, "left")
        for level in (0.55, 2.05):
            c.line([1.9, 11.7], [y - level] * 2, PALE)
        c.line(fine, y - 0.55 - 1.5 * special.expit((fine - 6.8) / blur), INK, 2.5)
        c.text(0.15, y - 1.3, "chance\nof a yes", "left")
        c.text(0.15, y, "answer", "left")
        c.rows(x, y, (luck < special.expit((x - 6.8) / blur)).astype(int), size=10)
    c.span(5.7, 7.9, 8, CHOSEN)
    c.text(6.8, 8.3, "the most doubtful", color=CHOSEN, bold=True)
    return c


def chosen_or_random() -> Canvas:
    """The same pool twice, with the boundary of a model through its middle. The
    rows that a strategy chose all lie along the boundary, so they are unlike the
    pool. An audit sample is drawn at random from everywhere, so it resembles the pool.
    """
    rng = np.random.default_rng(0)
    grid = np.array([(x, y) for x in np.linspace(-2.4, 2.4, 10) for y in np.linspace(-1.6, 1.6, 6)])
    X = grid + rng.uniform(-0.1, 0.1, grid.shape)
    truth = (_even_luck(60) < special.expit(2 * X[:, 0])).astype(int)
    samples = {
        "Rows that a strategy chose": np.argsort(np.abs(X[:, 0]))[:12],
        "An audit sample": rng.choice(60, 12, replace=False),
    }
    verdicts = ["Only the hard cases:\na biased score", "A bit of everything:\nfair, but noisy"]
    c = Canvas("Which twelve rows can judge the model?", 8)
    for x, (name, rows), verdict in zip((3.05, 8.95), samples.items(), verdicts, strict=True):
        places, is_bought = X + [x, 3.7], np.isin(np.arange(60), rows)
        c.text(x, 1.25, name)
        c.area((x - 2.8, 1.7), (x + 2.8, 5.7), "none", ec=GRAY)
        c.line([x, x], [1.7, 5.7], MODEL, 2)
        c.rows(*xy(places), np.where(is_bought, truth, -1), size=8)
        (c.chosen if x < 6 else c.sampled)(*xy(places[rows]), 15)
        c.text(x, 6.45, verdict, bold=True)
    c.key(7.5, no="no", yes="yes", unlabeled="no label", boundary="the model's boundary")
    return c
