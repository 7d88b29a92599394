"""The files that are exported from the store. A campaign can continue without any of them."""

import shutil
from pathlib import Path
from uuid import uuid4

import pandas as pd

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import checksum, write_file
from labeling_campaign.files._xlsx import CHOICES
from labeling_campaign.store._answers import Answer
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._columns import AUDIT
from utils.common.cells import as_text, key
from utils.common.errors import warn


def answers_table(state: State) -> pd.DataFrame:
    answers, former = state.answers, state.former
    table = pd.DataFrame(answers.all, columns=Answer._fields).drop(columns="step")
    counted = {answer for row_id in answers.by_id for answer in answers.counted(row_id)}
    table["superseded"] = [answer not in counted for answer in answers.all]
    today = [as_text(former.get(key(a.label), a.label)) for a in answers.all]
    table["answered_as"], table["label"] = table["label"].where(table["label"] != today, ""), today
    return _without_blank(table, "replaces", "superseded", "answered_as")


def _without_blank(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Drop these columns while they are empty, so that they appear only when they are needed."""
    return table.drop(columns=[name for name in names if not any(table[name])])


def write_exports(state: State, folder: Folder, labeled: pd.DataFrame | None) -> None:
    """Rewrite each file that is out of date."""
    rows, sent = state.rows, pd.DataFrame(state.orders, columns=Order._fields)
    sent.insert(3, AUDIT, sent["id"].isin(rows.ids[rows.audit]))
    n_cancelled = (is_cancelled := sent["cancelled"].astype(bool)).sum()
    sent = _without_blank(sent.assign(cancelled=is_cancelled), "cancelled", "replaces")
    table = rows.table.copy(deep=False)
    table.attrs = {CHOICES: {rows.target: list(rows.known.values())}}
    version = f"{len(state.answers.all)} {state.facts['rows']} {ascii([rows.known, rows.former])}"
    _write(state, folder, "answers", answers_table(state), version)
    _write(state, folder, "sent", sent, f"{len(sent)} {n_cancelled} {version}")
    _write(state, folder, "campaign", table, version)
    if labeled is not None:
        _write(state, folder, "labeled", labeled, uuid4().hex)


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
            warn(f"{path.name} may hold work of yours, so a copy is kept as {Path(kept).name}.")
        if new := write_file(table, path, may_replace=lambda: checksum(path) == found):
            seen |= {kind: new, f"{kind} shows": version, new: ""}
    except (OSError, ValueError) as error:
        warn(f"Everything is saved in the store, but {path.name} is not up to date. {error}")
