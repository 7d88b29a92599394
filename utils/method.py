"""A method: the model that learns and the strategy that chooses, and one round of each."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from utils._validation import as_scores, explaining_missing_probabilities
from utils.semi_supervised import SemiSupervised
from utils.strategies import State, Strategy

__all__ = ["Method"]


@dataclass(frozen=True)
class Method:
    """One way to spend a labeling budget.

    Parameters
    ----------
    model : scikit-learn classifier
        What the strategy consults. It is cloned, and never fitted in place.
    strategy : callable
        ``(model, X_pool, state) -> scores``; see `utils.strategies`.
    scored_model : scikit-learn classifier, optional
        The model to score and return, when that is not the one that chooses.
    semi_supervised : bool
        Whether the scored model also learns from the unlabeled rows.

    Examples
    --------
    >>> from utils import models, strategies
    >>> plain = Method(models.forest(), strategies.uncertainty)
    >>> spreading = Method(models.label_spreading(), strategies.random, semi_supervised=True)
    >>> voting = Method(models.committee(), strategies.committee, scored_model=models.forest())
    """

    model: Any
    strategy: Strategy
    _: KW_ONLY
    scored_model: Any = None
    semi_supervised: bool = False

    def __post_init__(self) -> None:
        scored = self.model if self.scored_model is None else self.scored_model
        for model in (self.model, scored):
            if isinstance(model, type) or not hasattr(model, "fit"):
                raise ValueError(f"Expected a model such as models.forest(), but got {model!r}.")
        if not callable(self.strategy):
            raise ValueError(
                f"Expected a function such as strategies.uncertainty, but got {self.strategy!r}."
            )


def _seeded(model: Any, seed: int) -> Any:
    """A clone in which every unset ``random_state``, however deeply nested, comes from the seed."""
    model, rng = clone(model), np.random.default_rng(seed)
    for name, value in model.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            model.set_params(**{name: int(rng.integers(2**31))})
        elif hasattr(value, "get_n_splits") and getattr(value, "random_state", 0) is None:
            value.random_state = int(rng.integers(2**31))  # a splitter has no set_params
    return model


def _fit(
    model: Any, X_pool: Any, rows: np.ndarray, labels: np.ndarray, semi_supervised: bool = False
) -> Any:
    if semi_supervised:
        with explaining_missing_probabilities("Semi-supervised learning"):
            return SemiSupervised(model).fit(X_pool, labels, rows=rows)
    X = X_pool.iloc[rows] if isinstance(X_pool, pd.DataFrame) else X_pool[rows]
    return clone(model).fit(X, labels)


def _choose(
    strategy: Strategy, model: Any, X_pool: Any, state: State, ties: np.random.Generator
) -> np.ndarray:
    """The ``state.batch_size`` best rows that are not bought yet, best first."""
    bought = state.bought.copy()  # the strategy may change what it is handed
    with explaining_missing_probabilities("The strategy"):
        scores = as_scores(strategy(model, X_pool, state), X_pool.shape[0])

    # The n-th best of a thin sample is a floor for the n-th best of all. That spares a full sort.
    n = state.batch_size + len(bought)
    sample = scores[:: int((len(scores) / n) ** 0.5)]
    rows = np.flatnonzero(scores >= np.partition(sample, -n)[-n])
    rows = rows[~np.isin(rows, bought)]

    cutoff = np.partition(scores[rows], -state.batch_size)[-state.batch_size]
    rows = ties.permutation(rows[scores[rows] >= cutoff])
    return rows[np.argsort(-scores[rows], kind="stable")[: state.batch_size]]
