"""A column of a language model's guesses: a head start that people's labels may overrule."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from labeling_campaign.table import _labels
from labeling_campaign.table._columns import find
from utils._shared import in_all_classes, listed

_FLOOR = 0.001  # so that a guess can name a class that no label has shown yet
_BOOSTS = np.exp(np.arange(10, -0.5, -0.5))


def guess_keys(column: pd.Series, known: dict[str, Any]) -> np.ndarray:
    """The key of each row's guess, or nothing where it names no class."""
    keys = _labels.keys_of(_labels.restored(column, known))
    return np.where(pd.Series(keys, dtype=object).isin(known), keys, "")


def refuse_useless(column: pd.Series, known: dict[str, Any]) -> None:
    if len(known) > 1 and not any(guess_keys(column, known)):
        raise ValueError(
            f"Column {column.name!r} must name a class in each row, but has "
            f"{listed(column.dropna().unique())}. The classes are {listed(known.values())}."
        )


def boosted(p: np.ndarray, is_guess: np.ndarray, boost: float) -> np.ndarray:
    p = (p + _FLOOR) * np.where(is_guess, boost, 1)
    return p / p.sum(axis=1, keepdims=True)


def best_boost(p: np.ndarray, is_guess: np.ndarray, is_label: np.ndarray) -> float:
    """The factor on the guessed class that makes the held-out labels likeliest."""
    return min(_BOOSTS, key=lambda boost: -np.log(boosted(p, is_guess, boost)[is_label]).sum())


class WithGuesses(ClassifierMixin, BaseEstimator):
    """A pipeline whose probability for each row's guessed class is multiplied by ``boost``.

    A table without the column of guesses gets the pipeline's own answers.
    """

    def __init__(self, pipeline: Any, column: Any, known: dict[str, Any], boost: float) -> None:
        self.pipeline, self.column, self.known, self.boost = pipeline, column, known, boost

    @property
    def classes_(self) -> np.ndarray:
        return np.array(list(self.known.values()))

    def __sklearn_is_fitted__(self) -> bool:
        return self.pipeline.__sklearn_is_fitted__()

    def fit(self, table: pd.DataFrame, y: Any) -> Self:
        self.pipeline.fit(table, y)
        return self

    def predict_proba(self, table: pd.DataFrame) -> np.ndarray:
        p = in_all_classes(self.pipeline, table, self.classes_)
        if (name := find(table, self.column)) is None:
            return p
        return boosted(
            p, guess_keys(table[name], self.known)[:, None] == list(self.known), self.boost
        )

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(table).argmax(axis=1)]
