"""Fit a method's models on the rows bought so far."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import joblib
import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils import _safe_indexing

from utils import strategies
from utils.common.errors import TooFewLabels, warn
from utils.common.lazy import lazy
from utils.common.training import fit, seeded
from utils.method import Method
from utils.problem import Problem

_FIRST_FITS: WeakKeyDictionary[Problem, dict[str, Any]] = WeakKeyDictionary()


@dataclass(eq=False)
class Round:
    """One round's labels and models. A model is fitted only when something first needs it."""

    method: Method
    problem: Problem
    rows: np.ndarray
    labels: np.ndarray
    is_first: bool

    @property
    def one_class(self) -> bool:
        return bool((self.labels == self.labels[0]).all())

    @lazy
    def model(self) -> Any:
        """The model that is scored."""
        model = self.method.scored_model
        if model is None:
            model = self.method.model
        return self._fitted(model, self.method.semi_supervised)

    @lazy
    def chooser(self) -> Any:
        """The model that the strategy consults."""
        if self.method.strategy is strategies.random:
            return None
        if self.method.scored_model is None:
            return self.model
        return self._fitted(self.method.model)

    @property
    def can_choose(self) -> bool:
        return not self.one_class and not isinstance(self.chooser, _StandIn)

    def _fitted(self, model: Any, semi_supervised: bool = False) -> Any:
        if self.one_class:
            return _stand_in(self.labels, self.problem.classes)
        # Only a forest is slow on so few rows, and is sure to depend on its parameters alone.
        is_plain_forest = type(model) is RandomForestClassifier and not semi_supervised
        if self.is_first and is_plain_forest:
            return _shared_fit(model, self.problem, self.rows, self.labels)
        try:
            return fit(model, self.problem.X_pool, self.rows, self.labels, semi_supervised)
        except TooFewLabels as reason:
            warn(f"{reason} Until there are enough, the model is replaced by chance.")
            return _stand_in(self.labels, self.problem.classes)


def with_seeds(method: Method, rng: np.random.Generator) -> Method:
    seed = int(rng.integers(2**31))
    scored = None if method.scored_model is None else seeded(method.scored_model, seed)
    return replace(method, model=seeded(method.model, seed), scored_model=scored)


def _shared_fit(model: Any, problem: Problem, rows: np.ndarray, labels: np.ndarray) -> Any:
    """Paired methods start with the same forest on the same rows, so one fit serves them all."""
    key = joblib.hash((model, _safe_indexing(problem.X_pool, rows), labels))
    if key not in _FIRST_FITS.get(problem, {}):
        _FIRST_FITS[problem] = {key: fit(model, problem.X_pool, rows, labels)}
    return deepcopy(_FIRST_FITS[problem][key])  # a strategy may change what it is handed


class _StandIn(DummyClassifier):
    """Predicts the class frequencies while there are too few labels to fit the real model."""


def _stand_in(labels: np.ndarray, classes: np.ndarray) -> _StandIn:
    y = np.union1d(classes, labels)  # scorers expect a column for every class
    counts = [np.count_nonzero(labels == label) for label in y]
    return _StandIn().fit(np.zeros((len(y), 1)), y, sample_weight=counts)
