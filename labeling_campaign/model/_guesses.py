"""Use a column of an LLM's guesses as a head start, which people's labels can overrule."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from labeling_campaign.table import _labels
from labeling_campaign.table._columns import find
from utils.common.cells import as_text, key
from utils.common.errors import listed, warn

_AROUND = " .!*_`'\"“”‘’[]{}()"  # what a reply puts around its label
_FLOOR = 0.001  # so that a guess can name a class that no label has shown yet
_BOOSTS = np.exp(np.arange(10, -0.5, -0.5))


def guess_keys(
    column: pd.Series, known: dict[str, Any], former: Any, is_training: bool = False
) -> np.ndarray:
    """Return the key of each row's guess, or "" if it names no class. "Label: A." names A."""
    replies = _labels.keys_of(_labels.restored(column, known, former))
    bare = {r: r if r in known else r.rpartition(":")[2].strip(_AROUND) for r in {*replies}}
    named = dict(zip(bare, map(key, _labels.meant(bare.values(), known, former)), strict=True))
    keys = np.array([named[r] if named[r] in known else "" for r in replies], dtype=object)
    if len(known) > 1 and is_training and not any(keys):
        raise ValueError(
            f"Column {column.name!r} must name a class in each row, but has "
            f"{listed(column.dropna().unique())}. The classes are {listed(known.values())}."
        )
    if len(known) > 1 and len(unread := column[(keys == "") & (replies != "")]):
        warn(
            f"{len(unread)} cells of column {column.name!r} name no class, and count as wrong "
            f"guesses. The first is {str(unread.iloc[0])[:60]!r}."
        )
    return keys


def boosted(p: np.ndarray, is_guess: np.ndarray, boost: float) -> np.ndarray:
    p = (p + _FLOOR) * np.where(is_guess, boost, 1)
    return p / p.sum(axis=1, keepdims=True)


def best_boost(p: np.ndarray, is_guess: np.ndarray, is_label: np.ndarray) -> float:
    """Return the factor on the guessed class that makes the held-out labels most likely."""
    return min(_BOOSTS, key=lambda boost: -np.log(boosted(p, is_guess, boost)[is_label]).sum())


class WithGuesses(ClassifierMixin, BaseEstimator):
    """A pipeline that uses a ``column`` of guesses, and predicts labels in their own type.

    The probability of each row's guessed class is multiplied by ``boost``.
    """

    former: Any = ()  # for saved models that are older than this setting

    def __init__(
        self, pipeline: Any, column: Any, known: dict[str, Any], boost: float, former: Any = ()
    ) -> None:
        self.pipeline, self.column, self.known, self.boost = pipeline, column, known, boost
        self.former = former

    @property
    def classes_(self) -> np.ndarray:
        if all(isinstance(label, Real) for label in self.known.values()):
            return np.sort(list(self.known.values()))
        return np.array(sorted(self.known.values(), key=str), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return self.pipeline.__sklearn_is_fitted__()

    def fit(self, table: pd.DataFrame, y: Any) -> Self:
        is_named = self.classes_.dtype.kind not in "ib"  # scikit-learn refuses a class 0.5
        self.pipeline.fit(table, np.array([*map(as_text, y)]) if is_named else y)
        return self

    def predict_proba(self, table: Any) -> np.ndarray:
        keys, p = [*map(key, self.classes_)], self.pipeline.predict_proba(table)
        p = p @ (np.array([[key(label)] for label in self.pipeline.classes_]) == keys)
        if self.column is None:
            return p
        name = find(table, self.column) if isinstance(table, pd.DataFrame) else None
        if name is None or not any(guesses := guess_keys(table[name], self.known, self.former)):
            warn(
                f"These rows have no guesses in {self.column!r}, but the model relies on guesses. "
                "For a model that does not, pass needs_guesses=False when you make it."
            )
            return p
        return boosted(p, guesses[:, None] == keys, self.boost)

    def predict(self, table: Any) -> np.ndarray:
        if self.column is None:  # the pipeline may have no probabilities
            keys = _labels.keys_of(pd.Series(self.pipeline.predict(table)))
            return np.array([self.known[k] for k in keys], dtype=self.classes_.dtype)
        return self.classes_[self.predict_proba(table).argmax(axis=1)]
