"""Turn a strategy's scores into the rows that a round buys."""

from typing import Any

import numpy as np

from utils._validation import as_scores
from utils.common.errors import explaining_missing_probabilities
from utils.strategies import State, Strategy


def strategy_scores(strategy: Strategy, model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Call a strategy, and check that it gives one score for each row."""
    with explaining_missing_probabilities("The strategy"):
        return as_scores(strategy(model, X_pool, state), X_pool.shape[0])


def best_rows(
    scores: np.ndarray, size: int, excluded: np.ndarray, ties: np.random.Generator
) -> np.ndarray:
    """Return the ``size`` best rows that are not ``excluded``, best first. Ties fall at random."""
    candidates = _shortlist(scores, size + len(excluded))
    candidates = candidates[~np.isin(candidates, excluded)]
    cutoff = _nth_largest(scores[candidates], size)
    shuffled = ties.permutation(candidates[scores[candidates] >= cutoff])
    best_first = np.argsort(-scores[shuffled], kind="stable")
    return shuffled[best_first[:size]]


def _shortlist(scores: np.ndarray, n: int) -> np.ndarray:
    """Return a few rows among which the ``n`` best must be. This avoids sorting the whole pool."""
    step = int(np.sqrt(len(scores) / n))
    # The n-th best score of a sample cannot be higher than the n-th best of all.
    return np.flatnonzero(scores >= _nth_largest(scores[::step], n))


def _nth_largest(values: np.ndarray, n: int) -> float:
    return np.partition(values, -n)[-n]
