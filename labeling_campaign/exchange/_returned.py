"""Interpret a returned batch: its answers, the rows that they belong to, and its problems."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign._spelling import plain_name
from labeling_campaign.exchange._misplaced import misplaced_rows
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import COMMENT, find, require, stand_in_ids
from labeling_campaign.table._rows import Rows
from utils.common.cells import texts_of
from utils.common.errors import listed

_TRAILING_ZEROS = re.compile(r"^(-?\d+)(?:[.,]0+|(\.\d+?)0+)$")
_STAND_IN = re.compile(r"r(\d+)-[0-9a-f]{8}")


@dataclass(frozen=True, kw_only=True)
class Returned:
    """A returned batch. Each array has one entry for every row that has an answer."""

    ids: np.ndarray  # as text
    positions: np.ndarray  # in the table, or -1
    keys: np.ndarray
    given: np.ndarray  # as they were typed
    spelled: dict[str, Any]
    problems: list[str]
    comments: list[tuple[str, str]]  # id and text, also of rows without an answer

    def accept(self, replaced: Any, may_correct: bool, option: str, refusal: str) -> None:
        """Accept all the answers, or raise a ValueError that names every problem.

        ``replaced`` has the key of the earlier label that each answer would correct, or "".
        ``option`` is the name under which the user passes ``may_correct``.
        """
        problems, spelled = list(self.problems), self.spelled
        if any(replaced) and not may_correct:
            changes = (
                f"id {row_id} ({spelled[old]!r}, now {spelled[new]!r})"
                for row_id, old, new in zip(self.ids, replaced, self.keys, strict=True)
                if old
            )
            problems.append(
                f"Conflicts with earlier labels: {listed(changes)}. To accept the corrections, "
                f"pass {option}=True. To keep the earlier labels, empty these answers."
            )
        if problems:
            raise ValueError("\n".join([refusal, *problems]))


def understand_batch(
    batch: pd.DataFrame,
    rows: Rows,
    id_column: Any,
    *,
    deleted: Collection[str] = (),
    also: Collection[Any] = (),
) -> Returned:
    """``deleted`` lists ids that left the table, and ``also`` valid answers such as ``skip``."""
    id_cells = batch[require(batch, id_column or "id", "batch")]
    given = batch[require(batch, rows.target, "batch")]
    answers = _labels.restored(given, rows.known, rows.former)
    ids, keys, positions = texts_of(id_cells), _labels.keys_of(answers), locate(rows, id_cells)
    known = _labels.spellings(also) | rows.known
    spelled, filled = _labels.spellings(answers.tolist()) | known, keys != ""

    problems = []
    if len(nameless := np.flatnonzero(filled & (ids == ""))):
        problems.append(
            f"Some answers have no id, in the batch's data rows {listed(nameless + 1)}. Put their "
            "ids back."
        )
    if unknown := [name for name in ids[filled & (positions < 0)] if name and name not in deleted]:
        advice = (
            "The batch was made before the table had ids, so its rows must not be sorted or edited."
            if _STAND_IN.fullmatch(unknown[0])
            else "A spreadsheet that opens a CSV file turns 007 into 7 and rounds long ids. "
            "Restore them, and send batches as XLSX."
        )
        problems.append(f"Unknown ids: {listed(unknown)}. {advice}")
    if len(repeated := ids[(ids != "") & pd.Index(ids).duplicated()]):
        problems.append(f"Repeated ids: {listed(pd.unique(repeated))}. Keep one row for each.")
    if len(strangers := ids[filled & misplaced_rows(batch, rows, positions)]):
        problems.append(
            f"The batch and the table describe different rows under the ids {listed(strangers)}. "
            "Was one column sorted alone, or an id rounded? If the ids are right, keep only the "
            "id and target columns."
        )
    if len(rows.known) > 1:
        strays = [key for key in spelled if key not in known]
    else:
        slips = _labels.slips(np.concatenate([rows.keys, keys]), [*rows.named, *also])
        strays = [key for key in slips if key in keys]
    if strays:
        classes = {key: label for key, label in spelled.items() if key not in also}
        problems.append(_labels.stray_message(strays, keys, classes, "id", ids))
    return Returned(
        ids=ids[filled],
        positions=positions[filled],
        keys=keys[filled],
        given=texts_of(given)[filled],
        spelled=spelled,
        problems=problems,
        comments=_comments(batch, rows, ids, given.name),
    )


def _comments(batch: pd.DataFrame, rows: Rows, ids: np.ndarray, answer: Any) -> list[tuple]:
    """Collect the cells of added columns that are right of the answers, or named "comment"."""
    right = batch.columns[batch.columns.get_loc(answer) + 1 :]
    named = [name for name in batch if name in right or COMMENT in plain_name(name)]
    columns = [texts_of(batch[name]) for name in named if find(rows.table, name) is None]
    return [pair for texts in columns for pair in zip(ids, texts, strict=True) if pair[1]]


def locate(rows: Rows, id_cells: pd.Series) -> np.ndarray:
    """Return the position of each id in the table, or -1."""
    ids = texts_of(id_cells)
    if rows.ids is None:
        return _by_stand_in(rows, ids)
    positions = rows.ids.get_indexer(ids)
    if any("." in text or "," in text for text in ids):
        # CSV reads the id 1.50 as 1.5, and programs write 7 as 7.0. Harmless, unless both exist.
        ours, theirs = (
            pd.Index([_TRAILING_ZEROS.sub(r"\1\2", text) for text in texts])
            for texts in (rows.ids, ids)
        )
        if ours.is_unique:
            return ours.get_indexer(theirs)
        if id_cells.dtype.kind == "f":
            positions[theirs.isin(ours[ours.duplicated()])] = -1
    return np.where(positions < 0, _by_stand_in(rows, ids), positions)


def _by_stand_in(rows: Rows, ids: np.ndarray) -> np.ndarray:
    numbers = [int(match[1]) - 1 for text in ids if (match := _STAND_IN.fullmatch(text))]
    numbers = [row for row in numbers if 0 <= row < len(rows.table)]
    stand_ins = stand_in_ids(rows.table, [rows.target, rows.id_column], numbers)
    position = dict(zip(stand_ins, numbers, strict=True))
    return np.array([position.get(text, -1) for text in ids], dtype=int)
