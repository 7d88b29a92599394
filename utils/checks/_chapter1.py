from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, same, tried, unpack

REFUSED = None
# Requests to an oracle with USD 6, the money left after each, and what a miss there suggests.
REQUESTS = [
    ([7, 3], 4, "Return the money that is left, at USD 1 for each row."),
    ([5], 3, "The oracle must remember what earlier requests cost."),
    ([3, 7], 3, "A row that was bought before is free."),
    ([9, 9, 5], 2, "A row that appears twice in one request costs USD 1."),
    ([0, 1, 2], REFUSED, "Raise a ValueError if the new rows cost more than is left."),
    ([3], 2, "A refused request must cost nothing."),
    ([0], 1, "The rows of a refused request do not count as bought."),
    ([11, 7, 11], 0, "A request may use up the budget exactly. Count each new row only once."),
    ([11, 9, 0, 3], 0, "Bought rows stay free when the money is gone."),
    ([1], REFUSED, "When the money is gone, a new row must raise a ValueError."),
]


def _standardize(answer: Any) -> None:
    def scaled(values: np.ndarray, like: np.ndarray) -> np.ndarray:
        return (values - like.mean(axis=0)) / like.std(axis=0)

    for seed in range(3):
        rng = np.random.default_rng(seed)
        pool, test = rng.normal(0, 1, (30, 2)), rng.normal(3, 2, (10, 2))
        both = np.vstack([pool, test])
        separate = np.vstack([scaled(pool, pool), scaled(test, test)])
        mistakes = [
            (separate, "The test set has its own scale, so the two sets are scaled differently."),
            (scaled(both, test), "You learn the scale from the test set, which is a leak."),
            ((both - both.mean(axis=0)) / pool.std(axis=0), "The mean still leaks the test set."),
            ((both - pool.mean(axis=0)) / both.std(axis=0), "The spread still leaks the test set."),
        ]
        got = np.vstack(attempt(answer, pool_values=pool, test_values=test))
        if same(got, (both - pool.mean(axis=0)) / pool.std(axis=0, ddof=1)):
            continue  # the other convention for a standard deviation leaks nothing either
        otherwise = "Scale each column of both arrays in the same way, and return the pool first."
        expect(got, scaled(both, pool), mistakes, otherwise, planted=scaled(both, both))


def _make_oracle(answer: Any) -> None:
    labels = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8])
    ask = attempt(answer, labels=labels, budget=6)
    if not callable(ask):
        raise Wrong("Return the function `ask` itself, without calling it.")
    for number, (rows, right, advice) in enumerate(REQUESTS):
        try:
            result = attempt(ask, rows=np.array(rows) if number % 2 else rows)
        except ValueError as error:
            if right is REFUSED:
                continue
            raise Wrong(f"{advice} Asking for {rows} raised ValueError: {error}") from None
        except Wrong:
            if right is REFUSED:  # it returned None instead of raising
                raise Wrong(advice) from None
            raise
        if right is REFUSED:
            raise Wrong(advice)
        answers, left = unpack(result, "the labels", "the money left")
        if not same(answers, labels[rows]):
            raise Wrong("Return a label for every row of the request, in the order asked.")
        if not same(left, right):
            raise Wrong(f"{advice} After {rows}, you have USD {left} and should have {right}.")
    second = tried(answer(labels + 1, 20))
    answers, left = second([7, 2])
    if not (same(answers, [7, 5]) and same(left, 18) and same(ask([7])[1], 0)):
        raise Wrong("Each oracle needs its own labels, budget and record of bought rows.")


JUDGES = {"1.1": _standardize, "1.2": _make_oracle}
STARTERS = {
    "1.1": """
def standardize(pool_values, test_values):
    values = np.vstack([pool_values, test_values])
    mean, spread = values.mean(axis=0), values.std(axis=0)
    return (pool_values - mean) / spread, (test_values - mean) / spread
""",
}
