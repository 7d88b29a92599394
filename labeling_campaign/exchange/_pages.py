"""Write a batch as one HTML page, and read the answers that it saves. ``page/`` has its parts."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from labeling_campaign._spelling import plain_name
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._misplaced import contents
from labeling_campaign.files._tables import naming
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import COMMENT, find, unused
from utils.common.cells import as_text
from utils.common.votes import OWNER

_PARTS = Path(__file__).with_name("page")


class Saved(NamedTuple):
    """The contents of the file that a page's Save button downloads."""

    mark: str
    campaign: str  # the original's name, without its suffix
    batch: int
    labeler: str
    time: int
    answers: list[list[str]]  # id, label and comment

    def table(self, state: State) -> pd.DataFrame:
        columns = state.rows.id_column, state.rows.target, unused(state.rows.table, COMMENT)
        return pd.DataFrame(self.answers, columns=list(columns), dtype=object)


def _name_of_mark(number: int, labeler: str) -> str:
    return f"page {number} {labeler}"


def mark_of(state: State, number: int, labeler: str) -> str:
    """Return a hash of the target and the rows, which tells this batch from other campaigns'."""
    if kept := state.seen.get(_name_of_mark(number, labeler)):
        return kept
    rows, guess = state.rows, state.settings.guess
    ids = sorted({o.id for o in state.orders if (o.batch, o.labeler) == (number, labeler)})
    table = rows.table.iloc[[row for row in rows.positions(ids) if row >= 0]]
    cells = contents(table, rows, table.drop(columns=[find(table, guess)] if guess else []))
    asked = plain_name(rows.target), number, labeler, ids, list(cells)
    return hashlib.sha256(ascii(asked).encode()).hexdigest()[:32]


def keep_marks(state: State) -> None:
    """Store each open batch's mark, so that its page still counts after its rows are edited."""
    for number, labeler in {(o.batch, o.labeler) for o in state.out() if state.settings.pages}:
        state.seen[_name_of_mark(number, labeler)] = mark_of(state, number, labeler)


def recall_marks(state: State, folder: Folder) -> None:
    """When a store is rebuilt, recover the marks from the pages that are still in the folder."""
    for number, labeler in {(order.batch, order.labeler) for order in state.orders}:
        page = folder.batch_path(number, labeler).with_suffix(".html")
        if page.exists() and (found := re.search(rb'\{"mark": "(\w+)"', page.read_bytes())):
            state.seen[_name_of_mark(number, labeler)] = found[1].decode()


def write_page(
    state: State, folder: Folder, number: int, labeler: str, batch: pd.DataFrame, classes: dict
) -> None:
    """Write a page. It holds no answers, so it is safe to replace whenever it is out of date."""
    rows, path = state.rows, folder.batch_path(number, labeler).with_suffix(".html")
    text = [find(batch, name) for name in rows.text]
    others = [name for name in batch if name not in (*text, rows.id_column, rows.target)]
    origin = mark_of(state, number, labeler), folder.original.stem, number, labeler
    cells = batch[[rows.id_column, *text, *others]].astype(object).to_numpy()
    data: dict[str, Any] = {
        "from": dict(zip(Saved._fields, origin, strict=False)),
        "store": state.facts["id"],  # a campaign that starts over must not find the trial's answers
        "title": path.stem,
        "instructions": state.settings.instructions or "",
        "classes": [[as_text(label), description] for label, description in classes.items()],
        "skip": state.answers.skip,
        "columns": [*map(str, text + others)],
        "nTexts": len(text),
        "rows": [[*map(as_text, row)] for row in cells],
    }
    parts = {part.name: part.read_text("utf-8") for part in _PARTS.glob("[a-z]*.*")}
    parts["data"] = json.dumps(data).replace("<", r"\u003c")  # so no text can close the script
    page = re.sub(r"/\*\{(.+?)\}\*/", lambda slot: parts[slot[1]], parts["page.html"]).encode()
    with naming(path):
        if not path.exists() or path.read_bytes() != page:
            path.write_bytes(page)
    if labeler != OWNER:
        state.notes.append(f"To label in a browser: {path.name}")


def read_saved(path: Path) -> Saved:
    with naming(path):
        try:
            found = json.loads(path.read_bytes())
            saved = Saved(**found["labeling_page"], answers=found["answers"])
            return saved._replace(
                batch=int(saved.batch),
                time=int(saved.time),
                answers=[[*map(as_text, (i, label, note))] for i, label, note in saved.answers],
            )
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(
                "This file from a labeling page is damaged. Ask its labeler to open the page and "
                "save again, and move this one out of the folder."
            ) from error
