"""Notice rows whose cells no longer belong to their id, as after sorting one column alone.

A spreadsheet reformats cells and a labeler may mend one, so a difference alone proves little.
A cell that has turned up in another row proves much more.
"""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.table._columns import AUDIT, ROUND
from labeling_campaign.table._rows import Rows
from utils._shared import all_match, distinct_texts

# Words and small whole numbers: the cells that a spreadsheet does not reformat.
_STURDY = re.compile(r"[a-z][a-z .-]*|0|-?[1-9]\d{0,2}")
_DECIMAL = re.compile(r"-?\d+[.,]\d+(e[-+]?\d+)?")


def misplaced_rows(
    other: pd.DataFrame, rows: Rows, positions: np.ndarray, *, may_be_edited: bool = False
) -> np.ndarray:
    """Which rows of ``other`` seem not to be the table's rows at these ``positions``."""
    found = np.flatnonzero(positions >= 0)
    compared, different, in_doubt = np.zeros((3, len(found)), dtype=int)
    for name in _shared_columns(other, rows):
        our_cells, their_cells = rows.table[name].iloc[positions[found]], other[name].iloc[found]
        if may_be_edited and our_cells.array.equals(their_cells.array):
            continue
        ours, theirs = plain(our_cells), plain(their_cells)
        differs = ours != theirs
        moved = differs & pd.Series(theirs, dtype=object).isin(ours).to_numpy()
        is_varied = len(set(ours)) > len(ours) / 2
        is_shuffled = Counter(ours[differs]) == Counter(theirs[differs])
        if is_varied:
            is_shuffled |= not may_be_edited and moved.sum() >= max(2, differs.sum() / 2)
        in_doubt |= differs & is_shuffled & (is_varied or differs.sum() > 2)
        if not may_be_edited:
            pairs = zip(ours, theirs, strict=True)
            sturdy = np.array([all_match(_STURDY, pair) for pair in pairs], dtype=bool)
            compared += sturdy | moved
            different += differs & (sturdy | moved)
    is_misplaced = np.zeros(len(other), dtype=bool)
    is_misplaced[found] = in_doubt | (different >= np.maximum(2, compared / 3))
    return is_misplaced


def has_cells_of_other_rows(other: pd.DataFrame, rows: Rows, positions: np.ndarray) -> bool:
    """Stricter: whether any cell differs from its row's, and is elsewhere in the table."""
    for name in _shared_columns(other, rows):
        ours, theirs = plain(rows.table[name]), pd.Series(plain(other[name]), dtype=object)
        if ((ours[positions] != theirs) & theirs.isin(ours)).any():
            return True
    return False


def _shared_columns(other: pd.DataFrame, rows: Rows) -> list[Any]:
    own = rows.target, rows.id_column, AUDIT, ROUND
    return [name for name in rows.table.columns if name not in own and name in other.columns]


def plain(column: pd.Series) -> np.ndarray:
    """The cells as text, without what a trip through a spreadsheet changes."""
    codes, texts = distinct_texts(column)
    cells = [" ".join(text.casefold().split()) for text in texts]
    cells = [f"{float(c.replace(',', '.')):.9g}" if _DECIMAL.fullmatch(c) else c for c in cells]
    return np.array(cells, dtype=object)[codes]
