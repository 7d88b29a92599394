"""The files that follow from the store. None of them is needed to go on."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import checksum, write_file, write_table
from labeling_campaign.files._xlsx import CHOICES, LONGEST_TEXT
from labeling_campaign.store._answers import Answer
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._columns import AUDIT, ROUND, find, stand_in_ids
from labeling_campaign.table._rows import Rows
from utils._shared import OWNER, warn


def answers_table(state: State) -> pd.DataFrame:
    return pd.DataFrame(state.answers.all, columns=Answer._fields).drop(columns="step")


def write_exports(state: State, folder: Folder) -> None:
    """Replace each file that is behind the store."""
    rows, sent = state.rows, pd.DataFrame(state.orders, columns=Order._fields)
    is_cancelled = sent.pop("cancelled").astype(bool)
    sent[AUDIT] = sent["id"].isin(rows.ids[rows.audit])
    sent = sent.assign(cancelled=is_cancelled) if is_cancelled.any() else sent
    table = rows.table.copy(deep=False)
    table.attrs = {CHOICES: {rows.target: list(rows.known.values())}}
    version = f"{len(state.answers.all)} {state.facts['rows']} {ascii(rows.known)}"
    _write(state, folder, "answers", answers_table(state), version)
    _write(state, folder, "sent", sent, f"{len(sent)} {is_cancelled.sum()} {version}")
    _write(state, folder, "campaign", table, version)


def _write(state: State, folder: Folder, kind: str, table: pd.DataFrame, version: str) -> None:
    path, seen = folder.path(kind), state.seen
    try:
        found = checksum(path)
        if found == seen.get(kind) and version == seen.get(f"{kind} shows"):
            return
        if found and kind == "campaign" and found != seen.get(kind):
            return  # it was saved during this step, and the next one reads it
        if found and seen.get(found) != "":
            kept = shutil.copy(path, path.with_name(f"kept-{found[:6]}-{path.name}"))
            warn(f"{path.name} may hold work of yours, so it is kept as {Path(kept).name}.")
        if new := write_file(table, path, may_replace=lambda: checksum(path) == found):
            seen |= {kind: new, f"{kind} shows": version, new: ""}
    except (OSError, ValueError) as error:
        warn(f"The store has everything, but {path.name} is not up to date. {error}")


def files_of(state: State, folder: Folder, orders: list[Order]) -> list[Path]:
    """The latest copy of each batch that these orders are in. One that is missing is written."""
    rows, paths = state.rows, list[Path]()
    for number, labeler in dict.fromkeys((order.batch, order.labeler) for order in orders):
        kind, name = ("ties", "") if labeler == OWNER else ("batch", labeler)
        names = {order.labeler for order in state.orders if order.batch == number}
        files = [f for f in folder.batches(kind) if (f.number, f.labeler(names)) == (number, name)]
        if files:
            paths.append(files[-1].path)
            continue
        ids = [order.id for order in orders if (order.batch, order.labeler) == (number, labeler)]
        batch = as_batch(rows, rows.positions(ids), rows.id_column, state.settings.guess)
        choices = batch.attrs[CHOICES][rows.target]
        choices += [state.answers.skip] if choices and state.answers.skip else []
        for column in [c for c, cells in batch.items() if any(map(_is_too_long, cells))]:
            warn(f"A text in column {column!r} is too long for a sheet. The batch shows its start.")
            batch[column] = [f"{c[:16_000]} [...]" if _is_too_long(c) else c for c in batch[column]]
        paths.append(folder.path(f"{kind}-{number:02}{name and f'-{name}'}"))
        write_table(batch, paths[-1])
    return paths


def _is_too_long(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) > LONGEST_TEXT


def as_batch(rows: Rows, chosen: np.ndarray, id_column: str, guess: str | None) -> pd.DataFrame:
    table, target = rows.table, rows.target
    # Whoever labels must not know the audit rows, or might treat them with more care, nor
    # see a guess, or might copy it.
    unseen = {target, find(table, AUDIT), find(table, ROUND), guess and find(table, guess)} - {None}
    batch = table.iloc[chosen].drop(columns=list(unseen)).reset_index(drop=True)
    if rows.id_column is None:
        batch.insert(0, id_column or "id", stand_in_ids(table, [target], chosen))
    batch[target] = None
    batch.attrs = {CHOICES: {target: list(rows.known.values())}}
    return batch
