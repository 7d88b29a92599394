from itertools import combinations
from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, same


def _f1(answer: Any) -> None:
    rng = np.random.default_rng(0)
    for share in (0.1, 0.3, 0.7):
        y, said = (rng.random((2, 200)) < [[0.25], [share]]).astype(int)
        precision, recall = y[said == 1].mean(), said[y == 1].mean()
        right = 2 * precision * recall / (precision + recall)
        mistakes = [
            ((precision + recall) / 2, "That is the ordinary mean, but F1 is the harmonic mean."),
            (right / 2, "Your result is half of F1. A perfect list must score 1."),
            (np.mean(y == said), "That is accuracy. A correctly predicted 0 is not a hit."),
        ]
        otherwise = "Check how you count the hits. A hit is a row where both arrays are 1."
        expect(answer(y, said), right, mistakes, otherwise)
    with np.errstate(invalid="ignore", divide="ignore"):
        if not all(same(answer(np.array([y, 0]), np.array([0, 0])), 0) for y in (0, 1)):
            raise Wrong("A list with no hits must score 0. Do you divide by zero there?")
    if not same(answer(np.array([1, 0]), np.array([1, 0])), 1):
        raise Wrong("A perfect list must score 1, even if it has only one hit.")


def _average_precision(answer: Any) -> None:
    for seed in range(3):
        rng = np.random.default_rng(seed)
        scores = rng.normal(size=30)
        y = (rng.random(30) < np.where(scores > 0, 0.6, 0.2)).astype(int)
        ranked, backward = y[np.argsort(-scores)], y[np.argsort(scores)]
        precisions, from_below = (order.cumsum() / np.arange(1, 31) for order in (ranked, backward))
        mistakes = [
            (from_below[backward == 1].mean(), "Your list starts with the lowest scores."),
            (precisions.mean(), "Note the precision only when a subscriber joins the list."),
            (precisions[ranked == 1].sum(), "That is the sum of the precisions. Take their mean."),
        ]
        otherwise = "Precision is the share of subscribers on the list, counting the newest one."
        got = attempt(answer, y_true=y, scores=scores)
        expect(got, precisions[ranked == 1].mean(), mistakes, otherwise)
    with_ties = [
        ([1, 1, 0, 1], [0.9, 0.6, 0.6, 0.2], (1 + 2 / 3 + 3 / 4) / 3),
        ([0, 1, 1, 0, 1], [0, 1, 0, 1, 1], (2 / 3 + 2 / 3 + 3 / 5) / 3),
        ([0, 1, 0, 0], [0, 0, 0, 0], 1 / 4),
    ]
    for labels, tied, right in with_ties:
        if not same(attempt(answer, y_true=np.array(labels), scores=np.array(tied)), right):
            raise Wrong(
                f"Tied customers must join the list together. Labels of {labels} with scores of "
                f"{tied} should give {right:.3f}."
            )


def _experiment(answer: Any, results: list[float], factor: float) -> tuple[Any, list[set[int]]]:
    """Run the answer on a model with these results. Return its share, and the rows it drew."""
    draws: list[set[int]] = []

    def f1_of(rows: Any) -> float:
        rows = positions(rows, 25)
        if len(set(rows)) < len(rows):
            raise Wrong("A draw holds a customer twice. Draw without replacement.")
        if len(rows) != 15:
            raise Wrong("Each draw must hold `budget` customers.")
        if len(draws) == len(results):
            raise Wrong("Train only `n_draws` models, and reuse their scores for the pairs.")
        draws.append(set(rows))
        return results[len(draws) - 1]

    plan = {"n_pool": 25, "budget": 15, "n_draws": len(results), "factor": factor}
    share = attempt(answer, f1_of=f1_of, **plan, rng=np.random.default_rng(0))
    if len(draws) < len(results):
        raise Wrong("Call `f1_of` once for each of the `n_draws` draws.")
    return share, draws


def _false_wins(answer: Any) -> None:
    for seed, factor in enumerate((1.5, 2, 1.2)):
        values = np.random.default_rng(seed).uniform(0.02, 0.2, 12)
        share, draws = _experiment(answer, values.tolist(), factor)
        if max(map(max, draws)) < 15:
            raise Wrong("You draw among the first `budget` rows only. Draw among all `n_pool`.")
        if any(one == other for one, other in combinations(draws, 2)):
            raise Wrong("Two draws had the same customers. Draw again from `rng` each time.")
        if len(set().union(*draws)) < 25:
            raise Wrong("Draw from the whole pool, whose positions run from 0 to `n_pool` - 1.")
        wins, n_pairs = values[:, None] > factor * values, 12 * 11 / 2
        one_way = "Either member of a pair may be the larger one."
        with_itself = "Do not pair a draw with itself."
        mistakes = [
            (np.triu(wins).sum() / n_pairs, one_way),
            (np.tril(wins).sum() / n_pairs, one_way),
            (wins.sum() / n_pairs / 2, "That is half the right share. Count each pair once."),
            (wins.sum() / (n_pairs + 12), with_itself),
            (2 * wins.mean(), with_itself),
            (wins.sum(), "That is the number of such pairs. Return their share of all pairs."),
        ]
        otherwise = "In every pair, compare the larger F1 with `factor` times the smaller."
        expect(share, wins.sum() / n_pairs, mistakes, otherwise)
    if not same(_experiment(answer, [0.0, 0.25, 0.0, 0.5], 2)[0], 4 / 6):
        raise Wrong("Any F1 above 0 beats a 0. Two zeros, or exactly `factor` times, are no win.")


JUDGES = {"2.1": _f1, "2.2": _average_precision, "2.3": _false_wins}
