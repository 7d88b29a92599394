import numpy as np
from scipy.stats import binom

from schematics.canvas import GRAY, INK, MODEL, MODEL_WASH, PALE, WRONG, Canvas


def strata() -> Canvas:
    """A hundred rows sorted by confidence and cut into three strata of 15, 25 and 60. Most errors
    are in the first. The audit draws four, five and six rows at random from them, so it looks
    hardest where the errors are. Each stratum's accuracy is then weighted by its share of all rows,
    and not by its share of the audit.
    """
    rng = np.random.default_rng(0)
    groups = [("Unsure", 3, 8, 4), ("Middle", 5, 5, 5), ("Sure", 12, 2, 6)]
    c = Canvas("Look hardest where the classifier is unsure", 8.4)
    left, terms, estimate = 0.5, [], 0.0
    for name, n_columns, n_errors, n_drawn in groups:
        columns, lines = np.divmod(np.arange(5 * n_columns), 5)
        x, y = left + 0.5 * columns + 0.1, 2.6 + 0.5 * lines
        errors = rng.choice(len(x), n_errors, replace=False)
        drawn = rng.choice(len(x), n_drawn, replace=False)
        c.box(x.mean(), 3.6, 0.5 * n_columns + 0.2, 2.7)
        c.text(x.mean(), 1.3, name, bold=True)
        c.text(x.mean(), 1.85, f"{len(x)} rows")
        c.rows(x, y)
        c.wrong(x[errors], y[errors], shift=0)
        c.sampled(x[drawn], y[drawn], 14)
        n_right = n_drawn - np.isin(drawn, errors).sum()
        c.text(x.mean(), 5.45, f"{n_right} of {n_drawn}\nare right")
        terms.append(f"{len(x)}% × {n_right}/{n_drawn}")
        estimate += len(x) * n_right / n_drawn
        left += 0.5 * n_columns + 0.55
    c.text(6, 6.5, "Weight each group by its share of all rows:")
    c.text(6, 7.1, f"{' + '.join(terms)} = {estimate:.0f}%", bold=True)
    c.key(7.95, wrong="an error, unknown unless audited", sampled="audited")
    return c


def corrected_count() -> Canvas:
    """An LLM guesses on all twenty rows, and calls 50% negative. People vote on five random rows.
    On those five, the LLM says 60% and the people 40%, so the LLM runs 20 points too high. The
    estimate is 50% minus 20 points, which is 30%.
    """
    guesses = np.array([1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 0, 1])
    drawn, votes = [1, 4, 9, 13, 17], np.array([0, 1, 0, 0, 1])
    x = np.linspace(0.6, 11.4, 20)
    error = guesses[drawn].mean() - votes.mean()
    c = Canvas("Count with the LLM, and subtract its error", 8.6)
    c.text(0.3, 1.35, f"1. The LLM guesses on every row: {guesses.mean():.0%} negative", "left")
    c.rows(x, 2.3, guesses, guessed=True)
    for place in x[drawn]:
        c.area((place - 0.28, 1.95), (place + 0.28, 3.55), "none", ec=INK, lw=1.3)
    c.rows(x[drawn], 3.2, votes)
    c.wrong(x[drawn][guesses[drawn] != votes], [2.3])
    c.text(0.3, 4.2, "2. People vote on a random few. On those rows,", "left")
    said = f"the LLM says {guesses[drawn].mean():.0%}, and the people {votes.mean():.0%}"
    c.text(0.8, 4.75, said, "left")
    terms = [
        (1.9, f"{guesses.mean():.0%}", "the LLM's count", "model"),
        (6, f"({guesses[drawn].mean():.0%} − {votes.mean():.0%})", "its mean error", "people"),
        (10.1, f"{guesses.mean() - error:.0%}", "the estimate", "data"),
    ]
    for place, number, words, kind in terms:
        c.box(place, 6.65, 3.4, 1.7, kind=kind)
        c.text(place, 6.35, number, bold=True)
        c.text(place, 6.95, words)
    c.text(3.95, 6.65, "−", bold=True)
    c.text(8.05, 6.65, "=", bold=True)
    c.key(8.1, guessed_yes="guess: negative", yes="vote: negative")
    return c


def staircase() -> Canvas:
    """An audit of 150 rows, sorted from the most to the least confident. A staircase climbs by one
    at each error. At 85, 100, 114, 127, 141 and 150 rows, a mark shows how many errors a proof of
    90% precision allows. The staircase is under the first three marks, and above the fourth. The
    tests stop there, so the threshold is set at row 114.
    """
    errors = np.array([38, 71, 92, 107, 117, 120, 123, 133, 138, 145])
    tests = np.array([85, 100, 114, 127, 141, 150])
    allowed = binom.ppf(0.025, tests, 0.1) - 1
    passes = (errors <= tests[:, None]).sum(axis=1) <= allowed
    first_failure = passes.argmin()

    def x(rows: np.ndarray | float) -> np.ndarray:
        return 1.3 + 10.2 * np.asarray(rows) / 150

    def y(count: np.ndarray | float) -> np.ndarray:
        return 6.3 - 0.48 * np.asarray(count)

    c = Canvas("Walk down the list, and stop at the first failure", 8)
    proved = x(tests[first_failure - 1])
    c.area((1.3, 1.2), (float(proved), 6.3), MODEL_WASH)
    c.threshold([proved] * 2, [1.2, 6.3])
    c.text(
        1.6,
        1.85,
        "Proved 90% right, so the\nclassifier decides these",
        "left",
        color=MODEL,
        bold=True,
    )
    c.text(10.45, 5.7, "people\ndecide these")
    c.line([1.3, 1.3, 11.6], [1.2, 6.3, 6.3], GRAY)
    c.line(x(np.r_[0, errors, 150]), y(np.r_[0:11, 10]), WRONG, 2.5, drawstyle="steps-post")
    c.text(4.6, 5.15, "errors so far", color=WRONG, bold=True)
    c.text(4.4, 3.6, "planned tests: more errors\nthan this prove nothing")
    c.arrow((5.9, 4.15), (6.7, 4.75))
    for i, (rows, most) in enumerate(zip(tests, allowed, strict=True)):
        color = MODEL if i < first_failure else INK if i == first_failure else PALE
        c.line(x(rows), y(most), color, marker="_", ms=19, mew=5, zorder=5)
    c.text(7.65, 5.85, "3 tests pass", color=MODEL, bold=True)
    c.text(10.6, 4.2, "fails:\nstop", bold=True)
    for count in (0, 5, 10):
        c.text(1.1, float(y(count)), str(count), "right")
    for rows in (0, *tests[[0, 2, 5]]):
        c.text(float(x(rows)), 6.7, str(rows))
    c.text(6.4, 7.4, "Audit rows, from the most confident to the least")
    return c
