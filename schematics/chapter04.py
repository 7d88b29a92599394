import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from scipy import stats

from schematics.canvas import CHOSEN, CHOSEN_WASH, INK, MODEL, Canvas, xy
from utils import models


def halving() -> Canvas:
    """Fifteen customers in a line, sorted by income. Each call goes to the middle of those still in
    doubt. A no settles everyone to the left, and a yes everyone to the right. Those in doubt fall
    from 15 to 7, 3, 1 and none in four calls.
    """
    c = Canvas("Call the middle one, and half the doubt is gone", 7)
    place, cut = np.arange(15), 9
    x, low, high = 2 + 0.54 * place, 0, 15
    c.text(10.9, 1.3, "In doubt", bold=True)
    c.text(3.2, 1.3, "low income")
    c.arrow((4.6, 1.3), (6.9, 1.3))
    c.text(8.3, 1.3, "high income")
    called = np.zeros(15, dtype=bool)
    for call in range(4):
        y, middle = 2.2 + 1.05 * call, (low + high) // 2
        low, high = (low, middle) if middle >= cut else (middle + 1, high)
        c.text(0.2, y, f"Call {call + 1}", "left")
        settled = np.select([place < low, place >= high], [0, 1], -1)
        called[middle] = True
        c.rows(x[~called], y, settled[~called], guessed=True)
        c.rows(x[called], y, settled[called])
        c.chosen(x[middle], y, 20)
        c.text(10.9, y, str(high - low))
    c.key(6.45, no="said no", yes="said yes", guessed_no="settled without a call")
    return c


def the_loop() -> Canvas:
    """The active learning loop in four steps, on a small pool. Fit a model to the labels so far.
    Score every row by doubt, which is largest near the model's boundary. Pick the most doubtful
    rows that have no label yet. Pay the oracle for their labels, and fit again, until the money is
    gone.
    """
    rng = np.random.default_rng(0)
    grid = np.array([(x, y) for x in np.linspace(-2, 2, 7) for y in (-0.7, 0, 0.7)])
    X = grid + rng.uniform(-0.16, 0.16, grid.shape)
    truth, start = (X @ [1, 0.6] > 0.45).astype(int), [0, 5, 18, 20]
    model = models.logistic().fit(X[start], truth[start])
    doubt = 1 - model.predict_proba(X).max(axis=1)
    batch = np.argsort(-doubt)[:3]

    c = Canvas("The loop runs until the money is gone", 9.9)
    steps = [
        ("1. Fit to the labels so far", "model", 2.75, 2.75),
        ("2. Score its doubt (halos)", "model", 9.25, 2.75),
        ("3. Pick the top new rows", "chosen", 9.25, 7.25),
        ("4. Pay for their labels", "people", 2.75, 7.25),
    ]
    for step, (words, kind, x, y) in enumerate(steps):
        c.box(x, y, 5.2, 3.4, kind=kind)
        c.text(x, y - 1.25, words)
        c.area((x - 2.45, y - 0.8), (x + 2.45, y + 1.55), "white")
        places = X + [x, y + 0.38]
        known = np.isin(np.arange(len(X)), [*start, *batch] if step == 3 else start)
        c.rows(*xy(places), np.where(known, truth, -1))
        if step < 3:
            ends = np.array([-1.15, 1.15])
            across = -(model.intercept_[0] + model.coef_[0, 1] * ends) / model.coef_[0, 0]
            c.line(x + across, y + 0.38 + ends, MODEL, 2)
        if step == 1:
            c.ax.scatter(
                *xy(places[~known]), s=1300 * doubt[~known] ** 2, c=CHOSEN, alpha=0.4, lw=0
            )
        if step >= 2:
            c.chosen(*xy(places[batch]), 19)
    c.arrow((5.35, 2.75), (6.65, 2.75))
    c.arrow((9.25, 4.45), (9.25, 5.55))
    c.arrow((6.65, 7.25), (5.35, 7.25))
    c.arrow((2.75, 5.55), (2.75, 4.45))
    c.text(3, 5, "money left?", "left")
    c.key(9.45, no="no", yes="yes", unlabeled="no label", boundary="the model's boundary")
    return c


def three_triangles() -> Canvas:
    """Three triangles of the probabilities of three classes, shaded by each score of doubt. A
    corner means that the model is sure, and the center that all three classes are equally likely.
    Least confidence and entropy are highest around the center. Margin is highest along three lines
    where two classes tie. So margin prefers a row that is torn between two classes, and the others
    prefer a row that is vague about all.
    """
    p = np.array([(a, b, 90 - a - b) for a in range(91) for b in range(91 - a)]) / 90
    top = np.sort(p, axis=1)
    scores = {
        "Least confidence": 1 - top[:, 2],
        "Margin": 1 - (top[:, 2] - top[:, 1]),
        "Entropy": stats.entropy(p, axis=1),
    }
    examples = np.array([[0.48, 0.48, 0.04], [0.44, 0.28, 0.28]])
    shades = LinearSegmentedColormap.from_list("doubt", ["white", CHOSEN_WASH, CHOSEN])
    c = Canvas("With three classes, the scores differ", 8.9)
    rules = ["the best guess\nis weak", "the top two\nare close", "all three\nare alike"]
    for x, (name, score), rule in zip((2.05, 6, 9.95), scores.items(), rules, strict=True):
        c.text(x, 6.05, rule)
        corners = np.array([(x - 1.75, 4.9), (x + 1.75, 4.9), (x, 1.87)])
        c.text(x, 1.25, name, bold=True)
        c.ax.tricontourf(*xy(p @ corners), stats.rankdata(score), 7, cmap=shades)
        c.line(*xy(corners[[0, 1, 2, 0]]))
        for place, marker in zip(examples @ corners, "D*", strict=True):
            c.line(*place, marker=marker, ms=8 if marker == "D" else 14, mec="white", zorder=5)
        for corner, letter, shift in zip(corners, "ABC", (0.35, 0.35, 0), strict=True):
            c.text(corner[0] + (0.4 if letter == "C" else 0), corner[1] + shift, letter)
    c.text(6, 7.1, "In a corner, the model is sure. Darker is more doubt.")
    for y, marker, row in zip((7.8, 8.4), "D*", examples, strict=True):
        c.line(2.9, y, INK, marker=marker, ms=8 if marker == "D" else 13)
        c.text(3.3, y, "A {:.0%},  B {:.0%},  C {:.0%}".format(*row), "left")
    return c
