"""A table's text columns: each row's text, and which rows are copies of one another."""

import unicodedata
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.table._columns import require
from utils.common.cells import as_text, factorized, texts_of


def texts_in(table: pd.DataFrame, columns: list[Any]) -> np.ndarray:
    """For each row, join the cells of these columns into one text."""
    cells = (
        [cell if isinstance(cell, str) else as_text(cell) for cell in table[name].tolist()]
        for name in (require(table, name) for name in columns)
    )
    rows = ("\n".join(filter(str.strip, row)) for row in zip(*cells, strict=True))
    return np.fromiter(rows, dtype=object, count=len(table))


def normalized(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def plain_texts(table: pd.DataFrame, columns: list[Any]) -> list[str]:
    """Return each row's text in the form that its copies share."""
    return [" ".join(normalized(text).split()) for text in texts_in(table, columns)]


def mended(text: str) -> str:
    """Replace half an emoji, which can be neither hashed nor tokenized, by a question mark."""
    return text.encode(errors="replace").decode()


class Copies:
    """Rows with the same text, in any case and spacing. With no text columns, no row has a copy."""

    def __init__(self, table: pd.DataFrame, columns: list[Any]) -> None:
        plain = pd.Series(range(len(table)))
        if columns:
            plain = pd.Series(plain_texts(table, columns), dtype=object)
        self.groups = factorized(plain)[0]  # a number that all copies share
        self.is_empty = (plain == "").to_numpy()
        self.counts = np.where(self.is_empty, 1, np.bincount(self.groups)[self.groups])
        self.are_many = self.counts >= max(10, len(table) / 100)

    @property
    def are_common(self) -> bool:
        """Whether a share of the rows can differ much from the same share of the texts."""
        return bool(np.mean(self.counts[~self.is_empty] > 1) >= 0.05 or self.are_many.any())

    def told_apart_by(self, cells: pd.DataFrame) -> "Copies":
        """Return the copies that also agree in these cells."""
        finer, is_shared = copy(self), self.counts > 1
        columns = [texts_of(column[is_shared]) for _, column in cells.items()]
        keys = pd.Series(list(zip(self.groups[is_shared], *columns, strict=True)), dtype=object)
        finer.groups = self.groups.copy()
        finer.groups[is_shared] = len(self.groups) + pd.factorize(keys.map(repr))[0]
        finer.counts = np.where(self.is_empty, 1, np.bincount(finer.groups)[finer.groups])
        return finer

    def of(self, marked: np.ndarray) -> np.ndarray:
        """Mark these rows and all their copies. Empty texts are not copies of each other."""
        return marked | (np.isin(self.groups, self.groups[marked]) & ~self.is_empty)

    def n_different(self, marked: np.ndarray | slice = slice(None)) -> int:
        return len(np.unique(self.groups[marked]))

    def draw(self, positions: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
        """Mark ``n`` of these rows at random, and all their copies."""
        drawn = rng.choice(positions, n, replace=False)
        return self.of(np.isin(np.arange(len(self.groups)), drawn))

    def firsts(self, marked: np.ndarray) -> np.ndarray:
        """Return the positions of these rows, without the later copies of a text."""
        positions = np.flatnonzero(marked)
        is_copy = pd.Series(self.groups[positions]).duplicated().to_numpy()
        return positions[~is_copy | self.is_empty[positions]]

    def one_each(self, *, besides: np.ndarray) -> np.ndarray:
        """Mark the first row of each distinct text, except the texts of the rows ``besides``."""
        return ~(pd.Series(self.groups).duplicated().to_numpy() | self.is_empty | self.of(besides))
