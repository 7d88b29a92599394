"""What a labeler gets: a sheet with the rows and the guidelines, and perhaps a page."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._pages import write_page
from labeling_campaign.files._tables import write_table
from labeling_campaign.files._xlsx import CHOICES, GUIDELINES, LONGEST_TEXT
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._columns import AUDIT, COMMENT, ROUND, find, stand_in_ids, unused
from labeling_campaign.table._rows import Rows
from utils.common.errors import warn
from utils.common.votes import OWNER


def files_of(state: State, folder: Folder, orders: list[Order]) -> list[Path]:
    """Return the latest copy of each batch that has these orders, and write any that is missing."""
    rows, paths = state.rows, list[Path]()
    for number, labeler in dict.fromkeys((order.batch, order.labeler) for order in orders):
        kind, name = ("ties", "") if labeler == OWNER else ("batch", labeler)
        names = {order.labeler for order in state.orders if order.batch == number}
        files = [f for f in folder.batches(kind) if (f.number, f.labeler(names)) == (number, name)]
        ids = [order.id for order in orders if (order.batch, order.labeler) == (number, labeler)]
        batch = as_batch(rows, rows.positions(ids), rows.id_column, state.settings.guess)
        path = folder.batch_path(number, labeler)
        if state.settings.pages:
            write_page(state, folder, number, labeler, batch, _described_classes(state))
        if not files:
            _write_sheet(state, batch, path)
        paths.append(files[-1].path if files else path)
    return paths


def _described_classes(state: State) -> dict[Any, str]:
    """Return each class with its description, in the order in which the user listed them."""
    described, known = state.descriptions, state.rows.known
    return {known[k]: described.get(k, "") for k in (*described, *known) if k in known}


def _write_sheet(state: State, batch: pd.DataFrame, path: Path) -> None:
    own, skip, choices = state.settings, state.answers.skip, batch.attrs[CHOICES]
    choices[state.rows.target] += [skip] if choices[state.rows.target] and skip else []
    for column in [c for c, cells in batch.items() if any(map(_is_too_long, cells))]:
        warn(f"A text in column {column!r} is too long for a sheet. The batch shows its start.")
        batch[column] = [f"{c[:16_000]} [...]" if _is_too_long(c) else c for c in batch[column]]
    comment = unused(state.rows.table, COMMENT)
    batch[comment] = None
    if own.instructions or any(own.descriptions) or own.pages:
        how = f"Give each row one label in the column '{state.rows.target}', and put any remark "
        how += f"into '{comment}'.{' If you cannot decide, answer skip.' * bool(skip)}"
        top = [["Instructions", own.instructions]] * bool(own.instructions) + [["Answers", how], []]
        batch.attrs[GUIDELINES] = [*top, *_described_classes(state).items()]
    write_table(batch, path)


def _is_too_long(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) > LONGEST_TEXT


def as_batch(rows: Rows, chosen: np.ndarray, id_column: str, guess: str | None) -> pd.DataFrame:
    table, target = rows.table, rows.target
    # Labelers must not see the audit marks, or they might treat those rows with more care. They
    # must not see the guesses either, or they might copy them.
    unseen = {target, find(table, AUDIT), find(table, ROUND), guess and find(table, guess)} - {None}
    batch = table.iloc[chosen].drop(columns=list(unseen)).reset_index(drop=True)
    if rows.id_column is None:
        batch.insert(0, id_column or "id", stand_in_ids(table, [target], chosen))
    batch[target] = None
    batch.attrs = {CHOICES: {target: list(rows.known.values())}}
    return batch
