"""All that a table says about its campaign, understood and checked once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.table import _columns, _labels
from labeling_campaign.table._texts import Copies
from utils._shared import check_usable_as_index, lazy


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """A table's ids, labels and audit marks, with an entry for each row."""

    table: pd.DataFrame
    target: Any  # as the table spells it
    id_column: Any  # likewise, or None
    ids: Any  # an Index of text, or None
    keys: np.ndarray  # each label's `_labels.key`, which is empty where there is no label
    known: dict[str, Any]  # for each key, its spelling
    named: list[Any]  # the classes that the reader listed
    audit: np.ndarray
    text: list[Any]  # the columns that the reader named as text

    @lazy
    def copies(self) -> Copies:
        return Copies(self.table, self.text)

    @lazy
    def labeled(self) -> np.ndarray:
        return self.keys != ""

    @property
    def training(self) -> np.ndarray:
        return self.labeled & ~self.audit

    def positions(self, ids: Any) -> np.ndarray:
        """Where each of these ids, as text, is in the table, or -1."""
        return self.ids.get_indexer(ids)

    def labels(self, keys: Iterable[str]) -> np.ndarray:
        """The labels with these keys, in one spelling and of one type that scikit-learn accepts."""
        kinds = {type(label) for label in self.known.values()}
        spell = (lambda label: label) if kinds in ({int}, {bool}) else str
        return np.array([spell(self.known[key]) for key in keys])

    def refuse_labels(self, strays: list[str]) -> None:
        if strays:
            numbered = "data row", np.arange(1, len(self.keys) + 1)
            where = numbered if self.ids is None else ("id", self.ids)
            raise ValueError(_labels.stray_message(sorted(strays), self.keys, self.known, *where))


def understand(
    table: pd.DataFrame,
    target: Any,
    id_column: Any,
    classes: Iterable[Any],
    *,
    text: Iterable[Any] | None = None,
    check_labels: bool = True,
) -> Rows:
    check_usable_as_index(table.columns, "name of column")
    target, id_column = _columns.require(table, target), _columns.find(table, id_column or "id")
    if id_column == target:
        raise ValueError(f"Column {target!r} cannot be both the id and the target.")
    if table.empty:
        raise ValueError("The table has no rows.")
    named = _labels.as_list(classes)
    labels = _labels.restored(table[target], _labels.spellings(named))
    rows = Rows(
        table=table,
        target=target,
        id_column=id_column,
        ids=None if id_column is None else _columns.checked_ids(table, id_column),
        keys=_labels.keys_of(labels),
        known=_labels.known_labels(labels, named),
        named=named,
        audit=_columns.audit_marks(table),
        text=_labels.as_list(text or ()),
    )
    if check_labels:
        if rows.labeled.all() and len(set(rows.keys)) == 1:
            raise ValueError(
                f"The labels hold one class: every row has {rows.known[rows.keys[0]]!r}. "
                "If that stands for 'not labeled yet', empty those cells."
            )
        rows.refuse_labels(
            _labels.slips(rows.keys, named) or _labels.placeholders(rows.keys, named)
        )
    return rows
