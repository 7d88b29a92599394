from typing import Any

import numpy as np

from utils.checks._judging import (
    Wrong,
    attempt,
    expect,
    expect_reading,
    same,
    tried,
    unpack,
)
from utils.checks._watching import Scoring, WatchedPool

LOWEST_FIRST = "You picked the rows with the lowest scores, so your sort runs the wrong way."
OTHER_SCORES: list[tuple[Scoring, str]] = [
    (lambda p: p[0].max(axis=1), "You bought the rows that the model is most sure about."),
    (lambda p: p[0, :, 1], "You bought the likeliest members of class 1, not the doubtful rows."),
    (
        lambda p: -abs(p[0, :, 1] - 0.5),
        "Being near 0.5 measures doubt only with two classes. Use the largest probability.",
    ),
]


def _pick_batch(answer: Any) -> None:
    for seed, size in enumerate((5, 8)):
        scores = np.random.default_rng(seed).random(60)
        bought = np.union1d(np.arange(10), np.argsort(-scores)[:2])
        left = np.setdiff1d(np.arange(60), bought)
        order = np.argsort(-scores[left])
        mistakes = [
            (np.sort(left[order[-size:]]), LOWEST_FIRST),
            (np.sort(np.argsort(-scores)[:size]), "Some of those rows were already bought."),
        ]
        got = np.sort(tried(answer(scores, bought, size)))
        otherwise = "The oracle needs positions in the whole pool."
        expect(got, np.sort(left[order[:size]]), mistakes, otherwise, planted=np.sort(order[:size]))
    if sorted(answer(np.array([0.4, 0.0, 0.1, 0.3]), np.array([2]), 2)) != [0, 3]:
        raise Wrong("Any row that is not yet bought can be picked, including the first and last.")
    if sorted(answer(np.array([0.4, 0.0, 0.3, 0.2]), np.array([0, 3]), 2)) != [1, 2]:
        raise Wrong("An unlabeled row may score 0, and it must still come before any bought row.")


def _spend_budget(answer: Any) -> None:
    # Full batches, three classes, short last batches, no batch, too few rows, and all rows tied.
    cases = [(2, 19, 5), (3, 15, 4), (2, 13, 6), (2, 9, 1), (2, 4, 3), (2, 50, 7), (2, 12, 4)]
    for number, (n_classes, budget, batch_size) in enumerate(cases):
        pool = WatchedPool(n_classes, budget, sure=number == len(cases) - 1)
        first_rows = np.array([31, 2, 17, 8]) if number % 2 else [31, 2, 17, 8]
        plan = {"first_rows": first_rows, "budget": budget, "batch_size": batch_size}
        result = attempt(answer, fit=pool.fit, ask=pool.ask, X=pool.X, **plan)
        bought, predict = unpack(result, "the bought rows", "the last `predict`")
        if not callable(predict):
            raise Wrong("Return the bought rows first, and then the function that `fit` gave you.")
        pool.judge_rounds(bought, first_rows, batch_size, _least_confidence, OTHER_SCORES)
        if not same(predict(pool.X), pool.probabilities(pool.paid)):
            raise Wrong("The model that you return has not seen all the labels. Fit it once more.")


def _least_confidence(p: np.ndarray) -> np.ndarray:
    return 1 - p[0].max(axis=1)


def _hits_in_top(answer: Any) -> None:
    function, reading = answer
    for calls in range(20, 45):  # so many that a list one row off cannot be right by luck
        rng = np.random.default_rng(calls)
        scores = rng.random(200)
        y = (rng.random(200) < scores**2).astype(int)
        ranked = y[np.argsort(-scores)]
        mistakes = [
            (ranked[-calls:].sum(), LOWEST_FIRST),
            (ranked[:calls].mean(), "That is the list's precision. Return a count."),
            (ranked[: calls - 1].sum(), "Is your list one customer too short?"),
            (ranked[: calls + 1].sum(), "Is your list one customer too long?"),
        ]
        otherwise = "Add up the true labels of the `calls` customers with the highest scores."
        expect(function(y, scores, calls), ranked[:calls].sum(), mistakes, otherwise)
    wrong = {
        "a": "Divide one count by the other. Is it several times as large?",
        "c": "About 12% of 240 random customers would subscribe. Compare that with your counts.",
    }
    expect_reading(reading, "b", wrong)


JUDGES = {"4.1": _pick_batch, "4.2": _spend_budget, "4.3": _hits_in_top}
STARTERS = {
    "4.1": """
def pick_batch(scores, bought, size):
    left = np.setdiff1d(np.arange(len(scores)), bought)
    return np.argsort(-scores[left], kind="stable")[:size]
""",
}
