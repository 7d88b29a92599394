"""Detect rows whose cells no longer belong to their id, as after sorting one column alone.

A spreadsheet reformats cells and a labeler may fix one, so a difference alone is weak evidence. A
cell that has turned up in another row is much stronger evidence.
"""

import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign._spelling import all_match
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, ROUND, find
from labeling_campaign.table._rows import Rows
from utils.common.cells import distinct_texts
from utils.common.errors import listed

# Words and small whole numbers: the cells that a spreadsheet does not reformat.
_STURDY = re.compile(r"[a-z][a-z .-]*|0|-?[1-9]\d{0,2}")
_DECIMAL = re.compile(r"-?\d+[.,]\d+(e[-+]?\d+)?")


def misplaced_rows(
    other: pd.DataFrame, rows: Rows, positions: np.ndarray, *, may_be_edited: bool = False
) -> np.ndarray:
    """Mark the rows of ``other`` that seem not to be the table's rows at these ``positions``."""
    found, names = np.flatnonzero(positions >= 0), _shared_columns(rows, other)
    compared, different, in_doubt = np.zeros((3, len(found)), dtype=int)
    least_moved = 0.8 if may_be_edited else 0.5
    our_rows, their_rows = rows.table.iloc[positions[found]], other.iloc[found]
    is_same = {n for n in names if our_rows[n].array.equals(their_rows[find(other, n)].array)}
    # Compare each column, and then whole rows, which can reveal what no single column does.
    for group in [[name] for name in names] + [names] * (len(names) > 1):
        if may_be_edited and is_same.issuperset(group):
            continue
        ours, theirs = _joined(our_rows, group), _joined(their_rows, group)
        differs = ours != theirs
        moved, is_varied = differs & _among(theirs, ours), len(set(ours)) > len(ours) / 2
        if differs.any() and len(set(column := _joined(rows.table, group))) > len(column) / 2:
            # A cell that was edited to match a row that still has that value has not moved.
            left = np.delete(column, positions[found][~differs]) if may_be_edited else column
            moved = differs & _among(theirs, left)
        is_shuffled = Counter(ours[differs]) == Counter(theirs[differs])
        is_shifted = len(set(theirs[moved])) >= max(2, len(set(theirs[differs])) * least_moved)
        is_many = differs.sum() > max(2, may_be_edited * len(found) / 5)
        if (is_shuffled and is_many) or (is_varied and (is_shuffled or is_shifted)):
            in_doubt |= differs
        if not may_be_edited and len(group) == 1:
            sturdy = [all_match(_STURDY, pair) for pair in zip(ours, theirs, strict=True)]
            compared += np.array(sturdy, dtype=bool) | moved
            different += differs & (np.array(sturdy, dtype=bool) | moved)
    is_misplaced = np.zeros(len(other), dtype=bool)
    is_misplaced[found] = in_doubt | (different >= np.maximum(2, compared / 3))
    return is_misplaced


def why_ids_do_not_fit(theirs: Rows, positions: np.ndarray, state: State) -> str:
    """Explain what is wrong with the ids of a table whose cells may be edited, or return ""."""
    ours, is_new = state.rows, positions < 0
    if (moved := misplaced_rows(theirs.table, ours, positions, may_be_edited=True)).any():
        return (
            f"Its rows differ from the campaign's under the ids {listed(theirs.ids[moved])}. Was "
            "one column sorted alone, or were the rows renumbered?"
        )
    cells = partial(contents, rows=ours, other=theirs.table)
    missing = cells(ours.table[~np.isin(np.arange(len(ours.ids)), positions)])
    if _among(cells(theirs.table[is_new]), missing).sum() > is_new.sum() / 2:
        return (
            f"It has known rows under the new ids {listed(theirs.ids[is_new])}. Were they "
            "renumbered? A spreadsheet that saves a CSV file drops leading zeros, so that 007 "
            "becomes 7."
        )
    # A new row in the place of one that was paid for would inherit its label.
    asked = {order.id for order in state.orders} | set(state.answers.by_id)
    back = theirs.ids[is_new & theirs.ids.isin([i for i in asked if state.deleted.get(i)])]
    before = pd.DataFrame([state.deleted[i] for i in back], columns=[*ours.table], dtype=object)
    if len(reused := back[cells(before) != cells(theirs.table.iloc[theirs.positions(back)])]):
        return f"The ids {listed(reused)} belonged to deleted rows. A new row needs a new id."
    return ""


def have_other_cells(other: pd.DataFrame, rows: Rows, positions: np.ndarray) -> np.ndarray:
    """Mark the rows of ``other`` that differ in any way from the table's at these ``positions``."""
    return contents(rows.table.iloc[positions], rows, other) != contents(other, rows, other)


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
