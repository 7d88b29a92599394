import numpy as np

from schematics.canvas import CHOSEN, CHOSEN_WASH, GRAY, MODEL, MODEL_WASH, WRONG, Canvas


def lottery() -> Canvas:
    """Customers lined up by their probability of yes, under bars that show their doubt. A top-k
    batch takes the five nearest to one half, a narrow range. A stochastic batch treats the bars
    as lottery tickets, so its five are spread over a wider part of the line.
    """
    p = np.linspace(0.04, 0.96, 23)
    weights, x = (p * (1 - p)) ** 2, 0.2 + 11.6 * p
    batches = {
        "Top-k: the five tallest bars, from a narrow range": np.argsort(-weights)[:5],
        "Stochastic: the bars are lottery tickets, so it is wider": np.array([5, 9, 11, 14, 17]),
    }
    c = Canvas("Two ways to pick a batch of five", 8.4)
    for y, (heading, batch) in zip((3.7, 7.1), batches.items(), strict=True):
        c.text(0.3, y - 2.45, heading, "left")
        c.text(0.3, y - 1.5, "doubt", "left", color=CHOSEN, bold=True)
        for place, weight in zip(x, weights / weights.max(), strict=True):
            corner = (place - 0.19, y - 0.4 - 1.6 * weight)
            c.area(corner, (place + 0.19, y - 0.4), CHOSEN_WASH, ec=GRAY, lw=0.6)
        c.rows(x, y)
        c.chosen(x[batch], [y] * 5, 14)
    for place, words in ((1.3, "surely no"), (6, "50-50"), (10.7, "surely yes")):
        c.text(place, 7.8, words)
    return c


def break_even() -> Canvas:
    """A ranked list of eight customers, with the profit that each call is expected to make if a
    subscription is worth USD 6 and a call costs USD 1. The threshold of 0.5 calls only the first
    customer. Sliding it down adds profitable calls until the probability is one sixth. Below that,
    each call loses money.
    """
    p, value = np.array([0.6, 0.45, 0.35, 0.25, 0.2, 0.12, 0.08, 0.03]), 6
    profit, ys = p * value - 1, 2.5 + 0.62 * np.arange(8)
    c = Canvas("A yes earns USD 6, and a call costs USD 1", 7.6)
    c.text(1.5, 1.45, "Chance\nof a yes", bold=True)
    c.text(5.4, 1.45, "Expected profit:\nchance × 6 − 1", bold=True)
    half, even = (ys[np.sum(p > bar) - 1] + 0.31 for bar in (0.5, 1 / value))
    c.area((0.3, 2.15), (8.6, even), MODEL_WASH)
    for y, chance, gain in zip(ys, p, profit, strict=True):
        c.text(1.5, y, f"{chance:.2f}")
        c.area((4.2, y - 0.2), (4.2 + 1.2 * gain, y + 0.2), MODEL if gain > 0 else WRONG)
        c.text(4.35 + 1.2 * max(gain, 0), y, f"{gain:+.2f}".replace("-", "−"), "left")
    for y in (half, even):
        c.threshold([0.3, 8.6], [y, y])
    c.text(8.8, half, "0.5 stops\ntoo early", "left")
    c.text(8.8, even, "1/6 is the\nbreak-even", "left", bold=True)
    c.arrow((9.7, half + 0.6), (9.7, even - 0.6))
    return c
