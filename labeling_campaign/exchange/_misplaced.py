"""Detect a batch in which one column was sorted alone, so that its rows have come apart.

A spreadsheet reformats cells and a labeler may fix one, so a difference alone is weak evidence. A
cell that has turned up in another row is much stronger evidence.
"""

import math
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign._spelling import all_match, bare
from labeling_campaign.table._columns import AUDIT, ROUND, find
from labeling_campaign.table._rows import Rows
from utils.common.cells import PLAIN_NUMBER, distinct_texts, key

# Words and small whole numbers: the cells that a spreadsheet does not reformat.
_STURDY = re.compile(r"[a-z][a-z .-]*|0|-?[1-9]\d{0,2}")
_DECIMAL = re.compile(r"-?\d+[.,]\d+(e[-+]?\d+)?")


def misplaced_rows(
    batch: pd.DataFrame, rows: Rows, positions: np.ndarray, *, ids_are_sure: bool = False
) -> np.ndarray:
    """Mark the rows of a batch that seem not to be the table's rows at these ``positions``.

    If ``ids_are_sure``, only cells that have moved count. The others may have been edited since.
    """
    found, names = np.flatnonzero(positions >= 0), _shared_columns(rows, batch)
    compared, different, in_doubt = np.zeros((3, len(found)), dtype=int)
    our_rows, their_rows = rows.table.iloc[positions[found]], batch.iloc[found]
    # Compare each column, and then whole rows, which can reveal what no single column does.
    for group in [[name] for name in names] + [names] * (len(names) > 1):
        ours, theirs = _joined(our_rows, group), _joined(their_rows, group)
        differs = ours != theirs
        moved, is_varied = differs & _among(theirs, ours), len(set(ours)) > len(ours) / 2
        if differs.any() and not ids_are_sure:
            column = _joined(rows.table, group)
            moved = differs & _among(theirs, column if len(set(column)) > len(column) / 2 else ours)
        is_shuffled = Counter(ours[differs]) == Counter(theirs[differs])
        is_shifted = len(set(theirs[moved])) >= max(2, len(set(theirs[differs])) / 2)
        if (is_shuffled and differs.sum() > 2) or (is_varied and (is_shuffled or is_shifted)):
            in_doubt |= differs
        if not ids_are_sure and len(group) == 1:
            sturdy = [all_match(_STURDY, pair) for pair in zip(ours, theirs, strict=True)]
            compared += np.array(sturdy, dtype=bool) | moved
            different += differs & (np.array(sturdy, dtype=bool) | moved)
    is_misplaced = np.zeros(len(batch), dtype=bool)
    is_misplaced[found] = in_doubt | (different >= np.maximum(2, compared / 3))
    return is_misplaced


def is_sorted_alone(answers: list[str]) -> bool:
    """Whether a shuffled batch's answers are sorted, and chance does that under once in 1,000."""
    repeats = math.prod(map(math.factorial, Counter(map(key, answers)).values()))
    n_orders = math.factorial(len(answers)) // repeats
    if n_orders <= 2 * 1000:  # two of them are sorted
        return False
    # Programs differ in how they sort capitals, accents, hyphens and numbers.
    ways: list[list[Any]] = [answers, [*map(key, answers)], [*map(bare, answers)]]
    if all_match(PLAIN_NUMBER, answers):
        ways.append([*map(float, answers)])
    return any(len(set(way)) > 1 and sorted(way) in (way, way[::-1]) for way in ways)


def contents(table: pd.DataFrame, rows: Rows, other: pd.DataFrame) -> np.ndarray:
    """Join each row of ``table`` into one text, from the columns ``rows`` and ``other`` share."""
    return _joined(table, _shared_columns(rows, other))


def _shared_columns(rows: Rows, other: pd.DataFrame) -> list[Any]:
    own = rows.target, rows.id_column, find(rows.table, AUDIT), find(rows.table, ROUND)
    return [name for name in rows.table.columns if name not in own and find(other, name)]


def _among(texts: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.fromiter(map(set(others).__contains__, texts), dtype=bool)


def _joined(table: pd.DataFrame, names: list[Any]) -> np.ndarray:
    columns: list[Any] = [_plain(table[find(table, name)]) for name in names] or [[""] * len(table)]
    return np.array([*map("|".join, zip(*columns, strict=True))], dtype=object)


def _plain(column: pd.Series) -> np.ndarray:
    """Return the cells as text, ignoring whatever a spreadsheet changes when it saves them."""
    codes, texts = distinct_texts(column)
    # pyarrow cannot hold half an emoji.
    cells = [" ".join(t.encode(errors="replace").decode().casefold().split()) for t in texts]
    cells = [f"{float(c.replace(',', '.')):.9g}" if _DECIMAL.fullmatch(c) else c for c in cells]
    return np.array(cells, dtype=object)[codes]
