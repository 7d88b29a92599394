"""How a row with a text becomes numbers, and the classifier for n-grams."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from labeling_campaign.table._columns import require
from labeling_campaign.table._texts import normalized, texts_in
from utils._shared import TableEncoder

_VOCABULARY_ROWS = 20_000
_MOST_LETTERS = 2000  # n-grams of more would cost much memory, and add little
# A text has length 1, so a standardized column at full weight would drown it.
_COLUMN_WEIGHT = 0.1


def _start(text: str) -> str:
    return normalized(text[:_MOST_LETTERS])


class RowEncoder(TransformerMixin, BaseEstimator):
    """From a raw table to features: the ``text`` columns, and the ordinary ``columns``."""

    def __init__(self, columns: list[Any], text: list[Any], embed: Any) -> None:
        self.columns, self.text, self.embed = columns, text, embed

    def fit(self, table: pd.DataFrame, y: Any = None) -> Self:
        self.table_encoder_ = TableEncoder().fit(self._ordinary(table, self.columns))
        self.used_ = [name for name in self.columns if name not in self.table_encoder_.left_out_]
        self.vectorizers_ = []
        if self.text and self.embed is None:
            texts = texts_in(table.iloc[:: len(table) // _VOCABULARY_ROWS + 1], self.text)
            # Letters also serve languages without spaces, and words with typing errors.
            self.vectorizers_ = [
                TfidfVectorizer(
                    preprocessor=_start, sublinear_tf=True, dtype=np.float32, **kind
                ).fit(texts)
                for kind in (
                    {"analyzer": "word", "token_pattern": r"\w+|[^\w\s]"},
                    {"analyzer": "char_wb", "ngram_range": (2, 4), "max_features": 100_000},
                )
            ]
        return self

    def transform(self, table: pd.DataFrame) -> Any:
        blocks = []
        if self.used_:
            X = self.table_encoder_.transform(self._ordinary(table, self.used_))
            blocks.append(_COLUMN_WEIGHT * X if self.text else X)
        if self.text:
            texts = texts_in(table, self.text)
            if self.embed is not None:
                dense = [block.toarray() for block in blocks]
                return np.hstack([*dense, self.embed(texts)], dtype=np.float32)
            blocks.append(normalize(sparse.hstack([v.transform(texts) for v in self.vectorizers_])))
        return sparse.hstack(blocks, format="csr", dtype=np.float32)

    @staticmethod
    def _ordinary(table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
        return table[[require(table, name) for name in names]].set_axis(names, axis="columns")


class NgramClassifier(ClassifierMixin, BaseEstimator):
    """A linear SVM, which on n-grams is as accurate as logistic regression and many times faster.

    ``X_names`` holds each of the class ``names`` as a text: a free example of its class.
    The probabilities put the rows in order, and are not calibrated.
    """

    def __init__(self, names: np.ndarray, X_names: Any, random_state: int | None = None) -> None:
        self.names, self.X_names, self.random_state = names, X_names, random_state

    def fit(self, X: Any, y: Any) -> Self:
        svm = LinearSVC(random_state=self.random_state)
        self.svm_ = svm.fit(sparse.vstack([X, self.X_names]), np.append(y, self.names))
        self.classes_ = svm.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.svm_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.svm_.decision_function(X)
        return softmax(5 * (np.c_[-scores, scores] / 2 if scores.ndim == 1 else scores), axis=1)
