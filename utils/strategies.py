"""Query strategies, which decide which rows are worth paying for.

A strategy is a plain function of the three parameters below that returns one score per pool row.
The loop buys the highest scores among the rows not bought yet, and breaks ties at random.

model : classifier
    The classifier, fitted on the labels bought so far.
X_pool : array-like
    The features of every pool row, bought or not.
state : State
    What has been bought so far, the size of the next batch, and a random generator.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline

from utils.common.errors import warn_of_assumed_positive

__all__ = [
    "State",
    "random",
    "uncertainty",
    "margin",
    "entropy",
    "committee",
    "stochastic",
    "greedy",
    "recommended",
    "vote_entropy",
]


@dataclass(frozen=True, kw_only=True)
class State:
    """All that a strategy may know besides the model and the pool's features.

    Attributes
    ----------
    rng : numpy.random.Generator
        The strategy's own source of randomness.
    bought : ndarray
        The positions of the rows bought so far.
    labels : ndarray
        The labels of those rows, in the same order.
    batch_size : int
        The number of rows that this round will buy.
    """

    rng: np.random.Generator
    bought: np.ndarray
    labels: np.ndarray
    batch_size: int


Strategy = Callable[[Any, Any, State], ArrayLike]


def random(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Ignore the model, and give every row the same chance."""
    return state.rng.random(X_pool.shape[0])


def uncertainty(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Score by least confidence, which is one minus the largest class probability."""
    p = model.predict_proba(X_pool)
    return 1 - reduce(np.maximum, p.T)  # p.max(axis=1), but far faster on a tall array


def margin(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Score by one minus the gap between the two largest class probabilities."""
    p1, p2 = _two_largest(model.predict_proba(X_pool))
    return 1 - (p1 - p2)


def entropy(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Score by the entropy of the class probabilities, in bits."""
    return _bits(model.predict_proba(X_pool)).sum(axis=1)


def committee(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Score by the `vote_entropy` of a ``VotingClassifier``, which may end a pipeline."""
    if isinstance(model, Pipeline) and len(model) > 1:
        return committee(model[-1], model[:-1].transform(X_pool), state)
    if not isinstance(model, VotingClassifier) or len(model.estimators_) < 2:
        raise ValueError(
            "The committee strategy needs a VotingClassifier with at least two members, "
            f"but got one model ({type(model).__name__}). See utils.models.committee."
        )
    votes = [member.predict(X_pool) for member in model.estimators_]
    return vote_entropy(np.column_stack(votes))


def stochastic(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Draw the batch at random, with weight ``(p1 * p2) ** 2`` for the two likeliest classes."""
    p1, p2 = _two_largest(model.predict_proba(X_pool))
    return _lottery((p1 * p2) ** 2, state.rng)


def greedy(model: Any, X_pool: Any, state: State, *, positive: Any = None) -> np.ndarray:
    """Score by the probability of the positive class, to find positives rather than to learn.

    Parameters
    ----------
    positive : optional
        The class to look for. By default, it is the second of two classes in sorted order.
    """
    p = model.predict_proba(X_pool)
    if positive is not None:
        return p[:, model.classes_ == positive].sum(axis=1)
    if p.shape[1] != 2:
        raise ValueError(
            f"The greedy strategy needs two classes, not {p.shape[1]}. "
            "Name the class to look for with positive=, in make_problem or next_batch."
        )
    warn_of_assumed_positive(getattr(model, "classes_", [0, 1]), "The greedy strategy")
    return p[:, 1]


def recommended(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """The strategy to start with: `stochastic`, with ``p1`` and ``p2`` rescaled to add up to 1.

    With two classes, rescaling changes nothing. With more, it favors a close contest between two,
    however likely the others are. This is the only strategy that may change in a later release.
    """
    p1, p2 = _two_largest(model.predict_proba(X_pool))
    share = p1 / (p1 + p2)
    return _lottery((share * (1 - share)) ** 2, state.rng)


def vote_entropy(votes: ArrayLike) -> np.ndarray:
    """Measure how much a committee disagrees about each row, in bits.

    Parameters
    ----------
    votes : array-like of shape (rows, members)
        The label that each member predicts, of any type.

    Examples
    --------
    >>> vote_entropy([list("aaaa"), list("aaab"), list("aabb")]).round(3).tolist()
    [0.0, 0.811, 1.0]
    """
    votes = np.asarray(votes)
    if votes.ndim != 2 or votes.shape[1] == 0:
        raise ValueError(f"votes must be a table of rows by members, not of shape {votes.shape}.")
    if pd.isna(votes).any():
        raise ValueError("Some votes are missing: every member must vote on every row.")
    n_rows, n_members = votes.shape
    bits_for_count = _bits(np.arange(n_members + 1) / n_members)
    total = np.zeros(n_rows)
    for label in pd.unique(votes.ravel()):
        n_votes = sum(member == label for member in votes.T)
        total += bits_for_count[n_votes]
    return total.round(12)  # equal splits must tie, in whatever order the terms were added


def _bits(p: np.ndarray) -> np.ndarray:
    return entr(p) / np.log(2)


def _two_largest(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ordered = np.sort(p, axis=1)
    return ordered[:, -1], ordered[:, -2]


def _lottery(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return scores whose top k are a weighted random draw of k rows, without replacement."""
    return weights / rng.exponential(size=len(weights))
