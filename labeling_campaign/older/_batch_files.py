"""What the batches in a folder without a store tell: its orders, its tag and its pages."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from labeling_campaign._spelling import plain_name
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._matching import FileName, codes_in
from labeling_campaign.exchange._misplaced import contents
from labeling_campaign.exchange._returned import locate
from labeling_campaign.files._tables import LIMIT_MB, read_file
from labeling_campaign.older._converting import Sent
from labeling_campaign.store._history import Page
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import find, require
from utils.common.cells import texts_of
from utils.common.votes import OWNER


class Batch(NamedTuple):
    path: Path
    number: int
    labeler: str
    table: pd.DataFrame  # without its codes
    codes: list[str]


def batch_names(folder: Folder) -> dict[Path, FileName]:
    """Return the files that are named as this campaign's batches, in the order of their numbers."""
    stem, others = folder.original.stem, folder.of_other_campaigns()
    paths = [p for p in folder.files() if p.suffix.lower() in LIMIT_MB and p not in others]
    names = {path: FileName(path, stem) for path in paths if path != folder.original}
    ours = [(p, n) for p, n in names.items() if n.names_campaign and n.number and not n.is_ties]
    return dict(sorted(ours, key=lambda pair: pair[1].number or 0))


def read_batches(state: State, folder: Folder, sent: list[Sent]) -> list[Batch]:
    """Return the batches that can be read. `collect` reports the others."""
    batches, rows, team = [], state.rows, state.settings.labelers
    known = {*team, *(s.labeler for s in sent), *(a.labeler for a in state.answers.all)} - {OWNER}
    for path, name in batch_names(folder).items():
        with suppress(ValueError):
            table = read_file(path, as_text=True, needs=[rows.id_column, rows.target])
            table = table.rename(columns={require(table, rows.id_column): rows.id_column})
            column, codes = codes_in(table)
            table = table[texts_of(table[rows.id_column]) != ""].drop(columns=column or [])
            # Someone who has left the team may be known only from a file's name.
            named = re.search(r"-(\w+([ .-][^\W\d]\w*)*)", name.rest) if team else None
            labeler = max(name.labelers(known), default=named[1] if named else "")
            batches.append(Batch(path, name.number or 0, labeler, table, [*filter(None, codes)]))
    return batches


def unlisted_orders(state: State, batches: list[Batch], sent: list[Sent], last: int) -> list[Sent]:
    """Recover orders from the batches, since format 1 has no sent file and a user may lose it."""
    rows, found = state.rows, list[Sent]()
    listed = {entry.batch for entry in sent if entry.labeler != OWNER}
    for batch in batches:
        has_team = any(entry.labeler not in ("", OWNER) for entry in sent + found)
        is_nameless = not batch.labeler and has_team and state.settings.labelers
        if batch.number not in listed and batch.number <= last + 1 and not is_nameless:
            positions = locate(rows, batch.table[rows.id_column])
            again = {a.id: a.replaces for a in state.answers.all if a.batch == batch.number}
            ids = rows.ids[positions[positions >= 0]]
            found += [Sent(i, batch.labeler, batch.number, False, again.get(i, 0)) for i in ids]
            last = max(last, batch.number)
    return list(dict.fromkeys(found))


def recall_pages(state: State, folder: Folder) -> None:
    """Keep the names of the pages that are out, or work out the one that format 3 gave them."""
    for hand in dict.fromkeys(order.hand for order in state.history.orders):
        path = folder.batch_path(*hand).with_suffix(".html")
        text = path.read_text("utf-8", errors="replace") if path.exists() else ""
        if found := re.search(r'id="data">(.*?)</script>', text):
            data = json.loads(found[1])
            state.history.pages.append(Page(state.step, *hand, data["from"]["mark"], data["store"]))
        elif state.settings.pages:
            state.history.pages.append(Page(state.step, *hand, _mark_of(state, hand), None))


def _mark_of(state: State, hand: tuple[int, str]) -> str:
    rows, guess = state.rows, state.settings.guess
    ids = sorted({order.id for order in state.history.orders if order.hand == hand})
    table = rows.table.iloc[[row for row in rows.positions(ids) if row >= 0]]
    cells = contents(table, rows, table.drop(columns=[find(table, guess)] if guess else []))
    asked = plain_name(rows.target), *hand, ids, list(cells)
    return hashlib.sha256(ascii(asked).encode()).hexdigest()[:32]
