"""Take the answers of a batch into the table, all of them or none."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from utils.own_data import _labels
from utils.own_data._cells import as_column, texts_of
from utils.own_data._columns import ROUND, find, listed, require, stand_in_ids
from utils.own_data._state import Campaign

__all__ = ["merge_labels"]

# Words and small whole numbers: the cells that a spreadsheet does not reformat.
_STURDY = re.compile(r"[A-Za-z][A-Za-z .-]*|0|-?[1-9]\d{0,2}")
_TRAILING_ZEROS = re.compile(r"^(\d+\.\d+?)0+$")


def merge_labels(
    table: pd.DataFrame,
    batch: pd.DataFrame,
    *,
    target: str,
    id_column: str = "id",
    classes: Iterable[Any] = (),
    overwrite: bool = False,
) -> pd.DataFrame:
    """Return a copy of the table with the batch's answers, joined by id.

    A batch may come back sorted, partly filled or twice. An empty answer changes nothing.

    Parameters
    ----------
    table, batch : DataFrame
    target, id_column : str
    classes : list, optional
        Labels to accept besides those in the table. Once two are known, any other is a stray.
    overwrite : bool
        Whether an answer may correct an earlier label.

    Raises
    ------
    ValueError
        For an unknown or repeated id, a conflict or a stray label. It names the rows.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [1, 2, 3], "y": ["no", "yes", None]})
    >>> merge_labels(table, pd.DataFrame({"id": [3], "y": ["Yes "]}), target="y")["y"].tolist()
    ['no', 'yes', 'yes']
    """
    campaign = Campaign(table, target, id_column, classes)
    id_cells = batch[require(batch, id_column or "id", "batch")]
    ids = texts_of(id_cells)
    answers = batch[require(batch, target, "batch")]
    keys = _labels.keys_of(answers)
    rows = _positions(campaign, ids, as_numbers=id_cells.dtype.kind == "f")
    answered = (keys != "") & (rows >= 0)
    earlier = np.where(answered, campaign.keys[rows], "")
    spelled = _labels.spellings(answers.tolist()) | campaign.known

    problems = _id_problems(campaign, batch, ids, rows, keys != "")
    if len(campaign.known) > 1:
        strays = [key for key in spelled if key not in campaign.known]
    else:
        together = np.concatenate([campaign.keys, keys])
        strays = [key for key in _labels.slips(together, classes) if key in keys]
    if strays:
        problems.append(_labels.stray_message(strays, keys, spelled, "id", ids))
    conflicts = np.flatnonzero((earlier != "") & (earlier != keys))
    if len(conflicts) and not overwrite:
        changes = (
            f"id {ids[i]} ({spelled[earlier[i]]!r}, now {spelled[keys[i]]!r})" for i in conflicts
        )
        problems.append(
            f"Conflicts with earlier labels: {listed(changes)}. To accept the corrections, pass "
            "overwrite=True. To keep the earlier labels, empty these answers."
        )
    if problems:
        raise ValueError("\n".join(["Nothing was merged.", *problems]))

    merged, changed = table.copy(), answered & (earlier != keys)
    if changed.any():
        labels = table[campaign.target].to_numpy(dtype=object, copy=True)
        labels[rows[changed]] = [spelled[key] for key in keys[changed]]
        merged[campaign.target] = as_column(labels).array
    if (name := find(table, ROUND)) is not None:
        rounds = pd.to_numeric(table[name]).astype("Int64").array.copy()
        rounds[rows[answered & (earlier == "")]] = max(rounds.dropna(), default=0) + 1
        merged[name] = rounds
    return merged


def _positions(campaign: Campaign, ids: np.ndarray, as_numbers: bool) -> np.ndarray:
    """Where each id is in the table, or -1."""
    if campaign.ids is not None:
        if not any("." in text for text in ids):
            return campaign.ids.get_indexer(ids)
        # CSV reads the id 1.50 as 1.5. That does no harm unless the table has both.
        ours, theirs = (
            pd.Index([_TRAILING_ZEROS.sub(r"\1", text) for text in texts])
            for texts in (campaign.ids, ids)
        )
        if ours.is_unique:
            return ours.get_indexer(theirs)
        in_doubt = as_numbers & theirs.isin(ours[ours.duplicated()])
        return np.where(in_doubt, -1, campaign.ids.get_indexer(ids))
    numbers = [int(match[1]) - 1 for text in ids if (match := re.match(r"r(\d+)-", text))]
    rows = [row for row in numbers if 0 <= row < len(campaign.table)]
    position = dict(zip(stand_in_ids(campaign.table, campaign.target, rows), rows, strict=True))
    return np.array([position.get(text, -1) for text in ids], dtype=int)


def _id_problems(
    campaign: Campaign, batch: pd.DataFrame, ids: np.ndarray, rows: np.ndarray, filled: np.ndarray
) -> list[str]:
    problems, has_id = [], ids != ""
    if len(nameless := np.flatnonzero(filled & ~has_id)):
        problems.append(f"Answers without an id, in the batch's data rows {listed(nameless + 1)}.")
    if len(unknown := ids[has_id & (rows < 0)]):
        advice = (
            "The table has no id column, so it must not be sorted or edited while a batch is out."
            if campaign.ids is None
            else "A spreadsheet that opens a CSV file turns 007 into 7 and rounds long ids. "
            "Restore them, and send batches as XLSX."
        )
        problems.append(f"Unknown ids: {listed(unknown)}. {advice}")
    if len(repeated := ids[has_id & pd.Index(ids).duplicated()]):
        problems.append(f"Repeated ids: {listed(pd.unique(repeated))}. Keep one row for each.")
    if len(strangers := ids[filled & (rows >= 0) & _differs(campaign, batch, rows)]):
        problems.append(
            f"The batch and the table describe different rows under the ids {listed(strangers)}. "
            "Was one column sorted alone, or an id rounded? If the ids are right, merge only the "
            "id and target columns."
        )
    return problems


def _differs(campaign: Campaign, batch: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Whether so many cells of a batch row disagree with the table that its id is in doubt."""
    compared, different = np.zeros((2, len(batch)))
    for name in campaign.table.columns:
        if name not in (campaign.target, campaign.id_column) and name in batch.columns:
            ours, theirs = texts_of(campaign.table[name].iloc[rows]), texts_of(batch[name])
            for i, pair in enumerate(zip(ours, theirs, strict=True)):
                if all(map(_STURDY.fullmatch, pair)):
                    compared[i] += 1
                    different[i] += pair[0].lower() != pair[1].lower()
    return different >= np.maximum(2, compared / 3)
