"""Read a store of format 3, which kept most of its state in two tables of named values."""

import re
from typing import Any

import pandas as pd

from labeling_campaign.exchange._folder import EXPORTS, Folder, is_store
from labeling_campaign.files._tables import checksum
from labeling_campaign.older._converting import Sent, set_answers, set_orders
from labeling_campaign.store import _codes, _history, _schema
from labeling_campaign.store._classes import ALL_ALONG
from labeling_campaign.store._database import Store, table_from
from labeling_campaign.store._history import IMPORTED, File, History
from labeling_campaign.store._json import loads
from labeling_campaign.store._settings import Settings
from labeling_campaign.store._state import Cells, State
from labeling_campaign.table._columns import audit_marks, require
from utils.common.cells import key, texts_of
from utils.common.votes import OWNER, SKIP

_LISTS = "labels", "former", "merged", "since", "wanted", "comments"
_CHECKSUM = re.compile("[0-9a-f]{64}")


def read_format_3(store: Store) -> State | None:
    """Return the campaign in today's form, or None if the store has only vectors so far."""
    with store.transaction() as db:
        texts, seen = (dict(db.execute(f"SELECT * FROM {name}")) for name in ("facts", "files"))
        names = "orders", "answers", "rows"
        orders, answers, rows = (db.execute(f"SELECT * FROM {name}").fetchall() for name in names)
        if not (texts or orders or answers):
            return None
        seal = texts.pop("seal", "")
        _schema.check(seal == _schema.checksum_of([*texts.items()], orders, answers))
        facts: dict[str, Any] = {name: [] for name in _LISTS}
        facts |= {name: loads(text) for name, text in texts.items()}
        _schema.check(facts["rows"] == _schema.checksum_of(facts["columns"], rows))

    # Every copy of one campaign must get the same tag, wherever it is upgraded.
    tag = _codes.tag_from(
        facts["id"] or (facts["settings"]["target"], orders[:1] and orders[0][:3])
    )
    state = State(tag, facts["suffix"], Cells(pd.DataFrame()), History(), _files(seen))
    history, step = state.history, facts["step"]
    history.steps.append(_history.Step(step - 1, "", "", 0))  # so that the numbers go on
    settings = {name: value for name, value in facts["settings"].items() if hasattr(Settings, name)}
    descriptions = [""] * len(settings["classes"])
    state.change_settings(**{"descriptions": descriptions} | settings, sheet_read=facts["sheet"])
    _take_rows(state, facts["columns"], rows)

    sent = [Sent(*order) for order in orders]
    said = [
        _history.Answer(at, i, label, name, batch, n) for i, label, name, batch, at, n in answers
    ]
    set_answers(state, said)
    set_orders(state, sent)
    _take_classes(state, facts)
    history.requests += [_history.Request(step, *wish) for wish in facts["wanted"]]
    history.comments += [_history.Comment(IMPORTED, *comment) for comment in facts["comments"]]
    _take_pages(state, seen, facts["id"])

    verb = "import" if seen.keys() - {"original"} else "start"
    history.steps[0] = _history.Step(
        step, f"{_history.UPGRADED} {seal}", verb, len(state.cells.table)
    )
    return State(tag, state.suffix, state.cells, history, state.files)


def _take_rows(state: State, columns: list[str], rows: list[tuple[int, str]]) -> None:
    live, deleted = (loads(f"[{','.join(c for d, c in rows if d == n)}]") for n in (0, 1))
    table = table_from(columns, live)
    state.set_cells(table)
    state.add_to_audit(
        texts_of(table[require(table, state.settings.id_column)])[audit_marks(table)]
    )
    state.history.removals += [_history.Mark(state.step, row_id) for row_id, _ in deleted]


def _take_classes(state: State, facts: dict[str, Any]) -> None:
    history, described = state.history, {name: text for name, _, text in facts["merged"]}
    for name, label in facts["former"]:
        history.renames.append(_history.Rename(state.step, name, label, described.get(name, "")))
    history.classes = [_history.Class(state.step, label, *ALL_ALONG) for label in facts["labels"]]
    since = {name: (step, last_batch) for name, (last_batch, step) in facts["since"]}
    spelled = {key(label): label for label in facts["labels"]} | state.spellings()
    history.classes = [
        _history.Class(state.step, label, *since.get(name, ALL_ALONG))
        for name, label in spelled.items()
        if name != SKIP or name in since
    ]


def _take_pages(state: State, seen: dict[str, str], store_id: str | None) -> None:
    for batch, labeler in dict.fromkeys(order.hand for order in state.history.orders):
        if mark := seen.get(f"page {batch} {labeler}"):
            state.history.pages.append(_history.Page(state.step, batch, labeler, mark, store_id))
    for order in filter(state.is_answered, state.history.orders):
        kind = "ties" if order.labeler == OWNER else "batch"
        if time := seen.get(f"saved {kind} {order.batch} {order.labeler}"):
            state.history.saves.append(_history.Save(state.step, order.code, int(time), ""))


def _files(seen: dict[str, str]) -> list[File]:
    """An export that has edits which were not read is not among these, and so is left alone."""
    written = {seen[kind] for kind in EXPORTS if seen.get(f"{kind} shows")}
    files = [
        File(_history.WRITTEN if name in written else _history.TAKEN, name)
        for name in seen
        if _CHECKSUM.fullmatch(name)
    ]
    returned = [name[-64:] for name in seen if name.startswith(("batch ", "ties "))]
    files += [File(_history.COLLECTED, found) for found in returned]
    return [*files, File(_history.ORIGINAL, seen.get("original", ""))]


def note_collected_files(state: State, folder: Folder) -> None:
    """Format 3 knew the files that it had collected by their checksums alone. Add their names."""
    collected = {file.checksum for file in state.files if file.role == _history.COLLECTED}
    small = [p for p in folder.files() if not is_store(p) and p.stat().st_size < 50e6]
    found = {path: checksum(path) for path in small if collected}
    state.files += [
        File(_history.COLLECTED, found[path], path.name)
        for path in found
        if found[path] in collected
    ]
