"""Use a column of an LLM's guesses as a head start, which people's labels can overrule."""

from collections.abc import Collection
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from labeling_campaign._terminal import option
from labeling_campaign.model._replies import ReplyReader
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import find
from utils.common.cells import as_text, distinct_texts, key, keys_of
from utils.common.errors import listed, warn

_FLOOR = 0.001  # so that a guess can name a class that no label has shown yet
_BOOSTS = np.exp(np.arange(10, -0.5, -0.5))


def guess_keys(
    column: pd.Series,
    known: dict[str, Any],
    former: Any,
    cased: Collection[str],
    *,
    is_training: bool = False,
    reads_whole_reply: bool = True,
) -> np.ndarray:
    """Return the key of each row's guess, or "" if it gives no single class."""
    codes, replies = distinct_texts(_labels.restored(column, known, former, cased))
    reader = ReplyReader(known, former, cased)
    read = reader.whole if reads_whole_reply else reader.after_last_colon
    named = [key(r, cased) if key(r, cased) in known else read(r) for r in replies]
    keys = np.array([k if k in known else "" for k in named], dtype=object)[codes]
    if len(known) > 1 and is_training and not any(keys):
        raise ValueError(
            f"Column {column.name!r} must name a class in each row, but has "
            f"{listed(column.dropna().unique())}. The classes are {listed(known.values())}."
        )
    if len(known) > 1 and len(unread := column[(keys == "") & (replies[codes] != "")]):
        warn(
            f"{len(unread)} cells of column {column.name!r} name no class, or several, and count "
            f"as wrong guesses. The first is {str(unread.iloc[0])[:60]!r}."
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

    # For saved models that are older than these settings.
    former: Any = ()
    cased: Collection[str] = ()
    reads_whole_reply = False

    def __init__(
        self,
        pipeline: Any,
        column: Any,
        known: dict[str, Any],
        boost: float,
        former: Any = (),
        cased: Collection[str] = (),
        reads_whole_reply: bool = True,
    ) -> None:
        self.pipeline, self.column, self.known, self.boost = pipeline, column, known, boost
        self.former, self.cased, self.reads_whole_reply = former, cased, reads_whole_reply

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
        keys, p = self._keys(self.classes_), self.pipeline.predict_proba(table)
        p = p @ (self._keys(self.pipeline.classes_)[:, None] == keys)
        if self.column is None:
            return p
        name = find(table, self.column) if isinstance(table, pd.DataFrame) else None
        if name is None or not any(guesses := self._guesses(table[name])):
            warn(
                f"These rows have no guesses in {self.column!r}, but the model relies on guesses. "
                f"For a model that does not, pass {option('needs_guesses', False)} when you "
                "make it."
            )
            return p
        return boosted(p, guesses[:, None] == keys, self.boost)

    def predict(self, table: Any) -> np.ndarray:
        if self.column is None:  # the pipeline may have no probabilities
            keys = self._keys(self.pipeline.predict(table))
            return np.array([self.known[k] for k in keys], dtype=self.classes_.dtype)
        return self.classes_[self.predict_proba(table).argmax(axis=1)]

    def _keys(self, labels: np.ndarray) -> np.ndarray:
        return keys_of(pd.Series(labels), self.cased)

    def _guesses(self, column: pd.Series) -> np.ndarray:
        names = self.known, self.former, self.cased
        return guess_keys(column, *names, reads_whole_reply=self.reads_whole_reply)
