from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, same, unpack


def _overall_accuracy(answer: Any) -> None:
    for hits, sizes, shares in [
        ((2, 4, 6), (4, 5, 6), (0.15, 0.25, 0.6)),
        ((1, 7), (3, 8), (0.3, 0.7)),
    ]:
        samples = [np.arange(n) < k for k, n in zip(hits, sizes, strict=True)]
        each = np.divide(hits, sizes)
        mistakes = [
            (each.mean(), "That gives every stratum the same weight. Use `shares`."),
            (np.dot(shares, hits), "Weight each stratum's accuracy, not its count of hits."),
            (np.mean(shares * each), "The shares add up to 1 already, so take the sum."),
        ]
        got, otherwise = answer(samples, np.array(shares)), "Weight each accuracy by its share."
        expect(got, shares @ each, mistakes, otherwise, planted=sum(hits) / sum(sizes))


def _ppi(answer: Any) -> None:
    rng = np.random.default_rng(0)
    for n_rows, n_votes in [(120, 40), (200, 50)]:
        guesses = rng.random(n_rows)
        rows = rng.choice(n_rows, n_votes, replace=False)
        y = (rng.random(n_votes) < guesses[rows] ** 2).astype(int)
        _judge_estimate(answer, guesses, rows, y, np.polyfit(guesses[rows], y, 1)[0])
    slope = np.polyfit(1 - guesses[rows], y, 1)[0]
    _judge_estimate(answer, 1 - guesses, rows, y, slope)
    guesses[rows] = 0.5  # this leaves the slope undefined
    _judge_estimate(answer, guesses, rows, y, 0)


def _judge_estimate(
    answer: Any, guesses: np.ndarray, rows: np.ndarray, y: np.ndarray, w: float
) -> None:
    result = attempt(answer, guesses=guesses, rows=rows, y=y)
    estimate, margin = unpack(result, "the estimate", "its margin of error")
    if np.isnan(estimate).any():
        raise Wrong("The estimate is nan. If the sample's guesses are equal, use a weight of 0.")
    g, N, n = guesses[rows], len(guesses), len(rows)

    def with_weight(weight: float) -> float:
        return weight * guesses.mean() + np.mean(y - weight * g)

    if w < 0 and any(same(estimate, with_weight(weight)) for weight in (0, -w)):
        raise Wrong("Let the weight be negative. Guesses that point the wrong way help too.")
    mistakes = [
        (y.mean(), "That is the sample alone. Average the guesses over all rows, not the sample."),
        (with_weight(1), "That uses a weight of 1. Fit the weight to the sample."),
        (
            with_weight(w * n / (n - 1)),
            "Nearly. `np.cov` divides by n - 1 and `np.var` by n, so give both the same `ddof`.",
        ),
        (w * guesses.mean(), "Add the mean error on the sample, which removes the bias."),
    ]
    otherwise = "The estimate is off. Check the weight first: cov(g, y) / var(g), on the sample."
    expect(estimate, with_weight(w), mistakes, otherwise)

    # A variance may divide by the number of values, or by one fewer.
    firsts = [np.var(w * guesses, ddof=ddof) / N for ddof in (0, 1)]
    seconds = [np.var(y - w * g, ddof=ddof) / n for ddof in (0, 1)]
    variances = np.add.outer(firsts, seconds).ravel()
    margins = 1.96 * np.sqrt(variances)
    if any(same(margin, right, 1e-5) for right in margins):
        return
    candidates = [
        (np.sqrt(variances), "That is one standard deviation. The margin is 1.96 of them."),
        ([*variances, *(1.96 * variances)], "Take the square root of the variance."),
        (2 * margins, "That is the interval's whole width. The margin of error is half of it."),
        (1.96 * np.sqrt(seconds), "The variance has two terms. Add the one for the guesses."),
    ]
    mistakes = [(value, advice) for values, advice in candidates for value in values]
    otherwise = "Your estimate is right, but its margin is not. Which term has N, and which has n?"
    expect(margin, margins[0], mistakes, otherwise)


def _proved_threshold(answer: Any) -> None:
    # An audit from its most confident row down, its plan, the rows proved, and the rule tried.
    short, longer = {3: 0, 6: 1, 9: 2}, {4: 1, 6: 1, 8: 2, 10: 3}
    lenient = {3: 1, 6: 1, 9: 2}
    audits = [
        ("++++++++++", longer, 10, "The threshold is the confidence of the last proved row."),
        (
            "++++++---",
            lenient,
            6,
            "Sort `right` by confidence too, and keep the last test that passed.",
        ),
        ("+++-+++--", short, 6, "A test passes if the errors are at most those allowed."),
        ("+++++-+-+", short, 9, "If every test passes, the last one gives the threshold."),
        ("+++--++++", short, 3, "Stop at the first failure, even if a later test would pass."),
        ("++-++++++", short, 0, "If the first test fails, nothing is proved: return `np.inf`."),
        ("-++++-++++", longer, 4, "Count the errors from the top, and not since the last test."),
        ("+-++++-+--", longer, 8, "Use the counts in `plan`, whatever they are."),
    ]
    for marks, plan, n_proved, rule in audits:
        falling = np.linspace(0.9731, 0.3127, len(marks)).round(4)
        order = np.random.default_rng(0).permutation(len(marks))
        confidence, right = falling[order], np.array(list(marks))[order] == "+"
        got = attempt(answer, confidence=confidence, right=right, plan=dict(plan))
        if same(got, falling[n_proved - 1] if n_proved else np.inf):
            continue
        if n_proved and same(got, n_proved):
            raise Wrong("That is the number of rows proved. Return the last one's confidence.")
        if n_proved == len(marks) and same(got, falling[0]):
            raise Wrong(
                "That is the highest confidence. Start from the most confident row, and go down."
            )
        if n_proved and same(got, confidence[n_proved - 1]):
            raise Wrong("The audit is not sorted. Sort both arrays, most confident row first.")
        audit = f"the confidences {confidence.tolist()}, `right` = {right.tolist()}"
        raise Wrong(f"{rule} Try {audit} and the plan {plan}.")


JUDGES = {"15.1": _overall_accuracy, "15.2": _ppi, "15.3": _proved_threshold}
STARTERS = {
    "15.1": """
def overall_accuracy(samples, shares):
    return np.concatenate(samples).mean()
""",
}
