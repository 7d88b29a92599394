from functools import partial
from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect
from utils.checks._watching import Scoring, WatchedPool


def _bits(p: np.ndarray) -> np.ndarray:
    return -np.sum(p * np.log2(np.where(p > 0, p, 1)), axis=-1)


def _shares(p: np.ndarray) -> np.ndarray:
    """Each class's share of the votes in each row, from probabilities by member, row and class."""
    return np.eye(p.shape[2])[p.argmax(axis=2)].mean(axis=0)


OTHER_SCORES: list[tuple[Scoring, str]] = [
    (lambda p: -_bits(_shares(p)), "You bought the rows on which the members agree most."),
    (
        lambda p: _bits(p.mean(axis=0)),
        "You averaged the members' probabilities. Let each one vote for a single class.",
    ),
    (
        lambda p: -_shares(p).max(axis=1),
        "Your score seems to look only at the top class. Vote entropy uses all the classes.",
    ),
    (
        lambda p: np.where(_shares(p).all(axis=1), _bits(_shares(p)), -1),
        "You passed over rows with a higher vote entropy. Does a class with no votes give NaN?",
    ),
    (
        lambda p: _bits(np.eye(2)[(p[:, :, 1] > 0.5).astype(int)].mean(axis=0)),
        "A threshold of 0.5 gives a vote only with two classes. Take the most probable class.",
    ),
]


def _variation_ratio(answer: Any) -> None:
    rng = np.random.default_rng(0)
    for labels, n_members in [([0, 1], 3), ([0, 1, 2], 7), (["no", "yes"], 4)]:
        votes = rng.choice(np.array(labels), (20, n_members))
        largest = np.array([np.unique(row, return_counts=True)[1].max() for row in votes])
        mistakes = [
            (largest / n_members, "That measures agreement. A unanimous row should score 0."),
            (n_members - largest, "That counts the members who disagree. Return their share."),
        ]
        otherwise = "Find each row's most popular class. This must work for any number of classes."
        expect(answer(votes), 1 - largest / n_members, mistakes, otherwise)


def _run_committee(answer: Any, pool: WatchedPool, batch_size: int, seed: int) -> set[int]:
    fits = [partial(pool.fit, member=member) for member in range(pool.n_members)]
    first_rows = np.array([31, 2, 17, 8]) if seed % 2 else [31, 2, 17, 8]
    plan = {"first_rows": first_rows, "budget": pool.budget, "batch_size": batch_size}
    rng = np.random.default_rng(seed)
    bought = attempt(answer, fits=fits, ask=pool.ask, X=pool.X, **plan, rng=rng)
    if isinstance(bought, tuple) and len(bought) == 2:
        raise Wrong("This time, return only the bought rows.")
    pool.judge_rounds(bought, first_rows, batch_size, lambda p: _bits(_shares(p)), OTHER_SCORES)
    return pool.paid


def _committee_loop(answer: Any) -> None:
    # Full batches, more classes, short last batches, no batch, and too few rows.
    cases = [(2, 19, 3, 5), (4, 30, 7, 6), (3, 13, 5, 4), (2, 4, 3, 3), (3, 50, 4, 7)]
    cases += [(5, 16, 3, 4), (6, 31, 12, 9)]  # classes with no vote, and finely graded scores
    for seed, (n_classes, budget, n_members, batch_size) in enumerate(cases):
        _run_committee(answer, WatchedPool(n_classes, budget, n_members), batch_size, seed)
    # These members always agree, so only the tie-break chooses.
    one, again, other = (
        _run_committee(answer, WatchedPool(2, 14, 3, sure=True), 5, seed) for seed in (0, 0, 2)
    )
    if one == other:
        raise Wrong("When rows tie, you always buy the same ones. Break ties at random.")
    if one != again:
        raise Wrong("The same seed gave different rows. Take all random numbers from `rng`.")


def _disagreement(answer: Any) -> None:
    rng = np.random.default_rng(0)
    with_zeros = np.array([[1.0, 0.0, 0.0], [0.5, 0.5, 0.0]])
    for p in (rng.dirichlet(np.ones(2), 3), rng.dirichlet(np.ones(3), 5), with_zeros):
        got = attempt(answer, p=p)
        if np.isnan(got).any():
            raise Wrong("A probability of 0 gave NaN. It should add nothing to the sum.")
        of_mean = _bits(p.mean(axis=0))
        right = of_mean - _bits(p).mean()
        mistakes = [
            (right * np.log(2), "Your result is in nats, but the exercise asks for bits."),
            (-right, "The sign is wrong. The result should never be negative."),
            (of_mean, "That is the entropy of the mean. The second term is missing."),
        ]
        otherwise = "Check your axes. `p` has one row per member and one column per class."
        expect(got, right, mistakes, otherwise, tolerance=1e-4)


JUDGES = {"5.1": _variation_ratio, "5.2": _committee_loop, "5.3": _disagreement}
