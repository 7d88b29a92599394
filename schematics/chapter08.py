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
    c = Canvas("The most doubtful rows give the noisiest answers", 8.8)
    for y, (heading, blur) in zip((3.9, 7.5), worlds.items(), strict=True):
        c.text(0.3, y - 2.65, heading, "left")
        for level in (0.55, 2.05):
            c.line([1.9, 11.7], [y - level] * 2, PALE)
        c.line(fine, y - 0.55 - 1.5 * special.expit((fine - 6.8) / blur), INK, 2.5)
        c.text(0.15, y - 1.3, "chance\nof a yes", "left")
        c.text(0.15, y, "answer", "left")
        c.rows(x, y, (luck < special.expit((x - 6.8) / blur)).astype(int), size=10)
    c.chosen(x[8:12], [7.5] * 4, 16)
    c.text(6.8, 8.3, "called most", color=CHOSEN, bold=True)
    c.text(1.9, 8.3, "low income", "left")
    c.text(11.7, 8.3, "high income", "right")
    return c


def chosen_or_random() -> Canvas:
    """The same pool twice, with the boundary of a model through its middle. The rows that a
    strategy chose all lie along the boundary, where it gets half of them wrong. An audit sample is
    drawn at random from everywhere, so its score is near the true one.
    """
    rng = np.random.default_rng(0)
    grid = np.array([(x, y) for x in np.linspace(-2.4, 2.4, 10) for y in np.linspace(-1.6, 1.6, 6)])
    X = grid + rng.uniform(-0.1, 0.1, grid.shape)
    truth = (X[:, 0] > 0).astype(int)
    errors = [20, 25, 27, 28, 30, 32, 35, 39]  # nearly all are beside the boundary
    truth[errors] = 1 - truth[errors]
    samples = {
        "Rows that a strategy chose": np.argsort(np.abs(X[:, 0]))[:12],
        "A random audit sample": np.array([1, 4, 9, 12, 17, 21, 28, 31, 39, 44, 53, 54]),
    }
    verdicts = ["only the hard cases", "fair, but noisy"]
    c = Canvas("Which twelve rows can judge the model?", 8.6)
    for x, (name, rows), verdict in zip((3.05, 8.95), samples.items(), verdicts, strict=True):
        places, is_bought = X + [x, 3.7], np.isin(np.arange(60), rows)
        c.text(x, 1.25, name)
        c.area((x - 2.8, 1.7), (x + 2.8, 5.7), "none", ec=GRAY)
        c.line([x, x], [1.7, 5.7], MODEL, 2)
        c.rows(*xy(places), np.where(is_bought, truth, -1), size=8)
        (c.chosen if x < 6 else c.sampled)(*xy(places[rows]), 15)
        missed = np.intersect1d(rows, errors)
        c.wrong(*xy(places[missed]))
        c.text(x, 6.45, f"{12 - len(missed)} of 12 right:\n{verdict}", bold=True)
    c.text(6, 7.4, f"On all the rows, it gets {60 - len(errors)} of 60 right.")
    c.key(8.1, no="no", yes="yes", boundary="the model's boundary", wrong="wrong")
    return c
