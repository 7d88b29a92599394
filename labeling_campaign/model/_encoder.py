"""How a row becomes numbers: its ordinary columns, its text's vector, and its text's n-grams."""

import re
import sys
from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from labeling_campaign.model._saving import watch_released_file
from labeling_campaign.table._columns import require
from labeling_campaign.table._texts import mended, normalized, texts_in
from utils.common.encoding import TableEncoder

_VOCABULARY_ROWS = 20_000
_MOST_LETTERS = 2000  # more letter n-grams than that would cost much time, and add little
# A text has length 1, so a standardized column at full weight would drown it.
_COLUMN_WEIGHT = 0.1
_CHINESE_OR_JAPANESE = re.compile("[\u2e80-\u9fff\U00020000-\U0003ffff]")
_WORDS = {"token_pattern": r"\w+|[^\w\s]", "ngram_range": (1, 2)}
_LETTERS = {"analyzer": "char_wb", "ngram_range": (2, 4)}
_STEMS = {"token_pattern": r"(\w{1,5})\w*", "ngram_range": (1, 2)}
_COUNTS = {"alternate_sign": False, "norm": None, "dtype": np.float32}
_MADE_UP_TEXTS = ["The quick brown fox jumps over 12 lazy dogs!", "Où est ÇA? Где это? 在哪里", ""]


def _whole(text: str) -> str:
    """Make each Chinese or Japanese character a word, and add a marker for the text's start."""
    return "^ " + _CHINESE_OR_JAPANESE.sub(r" \g<0> ", normalized(mended(text)))


def _both_ends(text: str) -> str:
    half = _MOST_LETTERS // 2
    return _whole(text if len(text) <= _MOST_LETTERS else f"{text[:half]} {text[-half:]}")


def _spaced(text: str) -> str:
    """Models that earlier releases saved refer to this function, and keep its cut."""
    return _whole(text[:2000])


def stems_of(texts: np.ndarray) -> Any:
    """Return the TF-IDF of the words' first five letters, which stand in for their stems."""
    hashing = HashingVectorizer(preprocessor=_whole, n_features=2**22, **_STEMS, **_COUNTS)
    return TfidfTransformer(sublinear_tf=True).fit_transform(hashing.transform(texts))


class Ngrams:
    """TF-IDF that stores only the hash of each n-gram, so that a saved model holds no text."""

    def __init__(self, texts: np.ndarray, kind: dict[str, Any], read: Callable) -> None:
        self._hashing = HashingVectorizer(preprocessor=read, **_COUNTS, **kind)
        counts = self._hashing.transform(texts)
        # Among more than 1,000 texts, an n-gram must appear in at least two.
        self.used = np.flatnonzero(counts.getnnz(axis=0) > (len(texts) > 1000))
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(counts[:, self.used])

    def transform(self, texts: np.ndarray) -> Any:
        return self._tfidf.transform(self._hashing.transform(texts)[:, self.used])


class RowEncoder(TransformerMixin, BaseEstimator):
    """Turns a raw table into features, which are dense if they have vectors and no ``ngrams``."""

    ngrams = whole = False  # for saved models that are older than these settings

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        watch_released_file(sys._getframe(1))
        return super().__new__(cls)

    def __init__(
        self, columns: list[Any], text: list[Any], embed: Any, ngrams: bool, whole: bool = True
    ) -> None:
        self.columns, self.text, self.embed = columns, text, embed
        self.ngrams, self.whole = ngrams, whole

    def fit(self, table: pd.DataFrame, y: Any = None) -> Self:
        self.table_encoder_ = TableEncoder().fit(self._ordinary(table, self.columns))
        self.used_ = [name for name in self.columns if name not in self.table_encoder_.left_out_]
        return self.fit_text(table)

    def fit_text(self, table: pd.DataFrame) -> Self:
        self.vectorizers_ = []
        if self.text and (self.ngrams or self.embed is None):
            texts = texts_in(table.iloc[:: len(table) // _VOCABULARY_ROWS + 1], self.text)
            words, letters = (_whole, _both_ends) if self.whole else (_spaced, _spaced)
            self.vectorizers_ = [Ngrams(texts, _WORDS, words), Ngrams(texts, _LETTERS, letters)]
            self.has_long_texts_ = max(map(len, texts)) > _MOST_LETTERS
        return self

    def transform(self, table: Any) -> Any:
        if not isinstance(table, pd.DataFrame):
            is_list = np.ndim(np.array(table, object)) == 1
            if self.used_ or not is_list or not all(map(pd.api.types.is_scalar, table)):
                names = [*self.text, *self.used_]
                raise ValueError(f"The model takes a DataFrame with the columns {names}.")
            table = pd.DataFrame({self.text[0]: [*table]}, columns=self.text, dtype=object)
        blocks, texts = [], texts_in(table, self.text) if self.text else None
        if self.used_:
            X = self.table_encoder_.transform(self._ordinary(table, self.used_))
            blocks.append(_COLUMN_WEIGHT * X if self.text else X)
        if self.embed is not None:
            blocks.append(sparse.csr_matrix(self.embed(texts)))
        if self.vectorizers_:
            blocks.append(self.ngrams_of(texts))
        X = sparse.hstack(blocks, format="csr", dtype=np.float32)
        return X.toarray() if self.text and not self.vectorizers_ else X

    def made_up_features(self, n_rows: int = 24) -> Any:
        """Encode rows that are the same every time, without calling embed."""
        table = self.table_encoder_.made_up_table(n_rows)
        for name in self.text:
            table[name] = np.resize(_MADE_UP_TEXTS, n_rows)
        encoder = copy(self)
        if self.embed is not None:
            encoder.embed = lambda texts: np.zeros((n_rows, self.embed.width))
        return encoder.transform(table)

    def ngrams_of(self, texts: Any) -> Any:
        return normalize(sparse.hstack([each.transform(texts) for each in self.vectorizers_]))

    @staticmethod
    def _ordinary(table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
        return table[[require(table, name) for name in names]].set_axis(names, axis="columns")
