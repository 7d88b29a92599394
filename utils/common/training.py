"""Fit any scikit-learn classifier: seeded, on some of a pool's rows, or fold by fold."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import _safe_split

from utils.common.errors import TooFewLabels, explaining_missing_probabilities
from utils.semi_supervised import SemiSupervised


def seeded(model: Any, seed: int) -> Any:
    """Return a clone in which the seed sets every unset ``random_state``, however deeply nested."""
    model = clone(model)
    rng = np.random.default_rng(seed)
    for name, value in model.get_params().items():
        is_seed = name.split("__")[-1] == "random_state"
        is_splitter = hasattr(value, "get_n_splits")
        if is_seed and value is None:
            model.set_params(**{name: int(rng.integers(2**31))})
        elif is_splitter and getattr(value, "random_state", 0) is None:
            value.random_state = int(rng.integers(2**31))  # a splitter has no set_params
    return model


def learns_from_unlabeled_rows(model: Any) -> bool:
    last_step = model[-1] if isinstance(model, Pipeline) else model
    known = isinstance(last_step, SelfTrainingClassifier | LabelSpreading | LabelPropagation)
    return known or getattr(last_step, "_takes_unlabeled_rows", False)


def fit(
    model: Any, X_pool: Any, rows: np.ndarray, labels: np.ndarray, semi_supervised: bool = False
) -> Any:
    try:
        if semi_supervised:
            with explaining_missing_probabilities("Semi-supervised learning"):
                return SemiSupervised(model).fit(X_pool, labels, rows=rows)
        return clone(model).fit(_safe_indexing(X_pool, rows), labels)
    except ValueError as error:
        _, class_sizes = np.unique(labels, return_counts=True)
        rarest = class_sizes.min()
        folds = _inner_folds(model)
        if rarest < folds:
            raise TooFewLabels(
                f"The model's own {folds}-fold cross-validation needs {folds} labels of each "
                f"class, and the rarest has {rarest}."
            ) from error
        raise


def _inner_folds(model: Any) -> int:
    """Return the largest number of cross-validation folds that any part of the model uses."""
    most = 0
    for name, cv in model.get_params().items():
        if name.split("__")[-1] != "cv":
            continue
        folds = 5 if cv is None else getattr(cv, "n_splits", cv)
        if isinstance(folds, int):
            most = max(most, folds)
    return most


def held_out_probabilities(
    model: Any, X: Any, y: np.ndarray, folds: Iterable[Any], classes: np.ndarray, seed: int
) -> np.ndarray:
    """Return each row's probability of each class, from a model that was fitted without that row.

    A fold that trains on one class only gives zeros.
    """
    model = seeded(model, seed)
    semi_supervised = learns_from_unlabeled_rows(model)
    p = np.zeros((len(y), len(classes)))
    # cross_val_predict would number the classes, and a model may know them by name.
    for train, test in folds:
        if len(set(y[train])) > 1:
            X_train, y_train = _safe_split(model, X, y, train)
            X_test, _ = _safe_split(model, X, y, test, train)
            fitted = fit(model, X_train, np.arange(len(train)), y_train, semi_supervised)
            p[test] = in_all_classes(fitted, X_test, classes)
    return p


def in_all_classes(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    """Return a model's probabilities, with zeros for the classes that it was not trained on."""
    p = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    return p.reindex(columns=classes, fill_value=0).to_numpy()
