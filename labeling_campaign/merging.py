"""Merge the answers of a batch into the table: either all of them, or none."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.exchange._returned import understand_batch
from labeling_campaign.table._columns import ROUND, find
from labeling_campaign.table._rows import understand
from utils.common.cells import as_column


def merge_labels(
    table: pd.DataFrame,
    batch: pd.DataFrame,
    *,
    target: str,
    id_column: str = "id",
    classes: Iterable[Any] = (),
    overwrite: bool = False,
) -> pd.DataFrame:
    """Return a copy of the table with the batch's answers filled in, matched by id.

    A batch may come back sorted or partly filled, and merging it twice does no harm. An empty
    answer changes nothing.

    Parameters
    ----------
    table : DataFrame
        Your rows, with the labels collected so far.
    batch : DataFrame
        The batch that came back, with the answers in its target column.
    target : str
        The name of the column of labels, in both the table and the batch.
    id_column : str
        The name of the column that identifies each row, in both the table and the batch.
    classes : list, optional
        The labels to accept besides those already in the table. Once two classes are known, any
        other answer is refused as a stray label.
    overwrite : bool
        Whether an answer may replace an earlier label.

    Raises
    ------
    ValueError
        If an id is unknown or repeated, an answer conflicts with an earlier label, or a label is
        not one of the classes. The message names the rows, and nothing is merged.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [1, 2, 3], "y": ["no", "yes", None]})
    >>> merge_labels(table, pd.DataFrame({"id": [3], "y": ["Yes "]}), target="y")["y"].tolist()
    ['no', 'yes', 'yes']
    """
    rows = understand(table, target, id_column, classes, check_labels=False)
    returned = understand_batch(batch, rows, id_column)
    earlier = np.where(returned.positions < 0, "", rows.keys[returned.positions])
    changed = earlier != returned.keys
    replaced = np.where(changed, earlier, "")
    returned.accept(replaced, overwrite, "overwrite", "Nothing was merged.")

    merged = table.copy()
    if changed.any():
        labels = np.fromiter(table[rows.target], dtype=object)
        labels[returned.positions[changed]] = [returned.spelled[k] for k in returned.keys[changed]]
        merged[rows.target] = as_column(labels).array
    if (name := find(table, ROUND)) is not None:
        rounds = pd.to_numeric(table[name]).astype("Int64").array.copy()
        rounds[returned.positions[earlier == ""]] = max(rounds.dropna(), default=0) + 1
        merged[name] = rounds
    return merged
