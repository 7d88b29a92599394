"""Rebuild a campaign's state from whichever spreadsheets are in its folder."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from labeling_campaign.exchange import _original, _pages
from labeling_campaign.exchange._collecting import read_returned
from labeling_campaign.exchange._edits import take_labels
from labeling_campaign.exchange._folder import BatchFile, Folder
from labeling_campaign.exchange._misplaced import contents, misplaced_rows
from labeling_campaign.exchange._returned import locate
from labeling_campaign.files._tables import checksum, naming, read_file
from labeling_campaign.files._xlsx import SHEETS
from labeling_campaign.older._ledgers import read_ledger, read_vectors
from labeling_campaign.store._answers import Answer
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._columns import AUDIT, COMMENT, find, require, rounds_of, unused
from labeling_campaign.table._rows import Rows
from labeling_campaign.table._starting import started
from utils.common.cells import key, texts_of
from utils.common.errors import listed, warn
from utils.common.votes import OWNER

Batches = dict[BatchFile, pd.DataFrame]


def has_files(folder: Folder) -> bool:
    return any(map(folder.copies, ("campaign", "answers", "sent")))


def import_folder(state: State, folder: Folder) -> tuple[str, dict[bytes, np.ndarray]]:
    """Fill an empty state, and return the vectors that the folder has."""
    saved = {path: _read_campaign_file(state, path) for path in folder.copies("campaign")}
    by_progress = sorted(saved, key=lambda path: _progress(saved[path], path), reverse=True)
    rows = saved[by_progress[0]] if saved else _original.started_original(state, folder)
    state.facts["labels"] = list(rows.known.values())
    state.set_cells(rows.table)

    sent, answers = read_ledger(folder, "sent"), read_ledger(folder, "answers")
    state.orders = list(dict.fromkeys(map(_order, sent)))
    state.cancel([_order(entry) for entry in sent if key(entry[4]) == "1"])
    for step, (row_id, label, labeler, batch, replaces) in enumerate(answers):
        state.answers.add(Answer(row_id, label, labeler, batch, step, replaces))
    state.facts["step"] = len(answers)
    last_listed = max([o.batch for o in state.orders] + [e[3] for e in answers], default=0)
    batches = _read_batches(state, folder)
    _note_deleted_rows(state, batches)
    _order_unlisted_batches(state, batches, max(last_listed, rounds_of(rows.table).max()))
    if saved:
        _refuse_another_target(state, rows, by_progress[0], batches)
        if not answers:
            _recall_first_answers(state, rows, batches)
        for path in by_progress:
            with naming(path):
                # Without the answers, nothing tells an older copy's label from a correction.
                may_correct = bool(answers) or saved[path] is rows
                _take_campaign_file(state, saved[path], path, last_listed, may_correct)
            if extra := [name for name in saved[path].table if not find(rows.table, name)]:
                warn(
                    f"The table comes from {by_progress[0].name}, which lacks the columns {extra} "
                    f"of {path.name}."
                )
    else:
        _refuse_moved_rows(state, folder, batches)
        _restore_audit(state, {entry[0]: key(entry[3]) == "1" for entry in sent})
        _original.take_first_labels(state, rows, rows.ids.to_numpy())
    _order_what_was_paid(state)
    _pages.recall_marks(state, folder)

    for kind in ("answers", "sent"):
        state.seen |= dict.fromkeys(map(checksum, folder.copies(kind)), "")
    state.seen["campaign"] = checksum(folder.path("campaign"))
    state.notes.append(f"Made {folder.path('store').name} from the campaign's spreadsheets.")
    return "format 2", read_vectors(folder)


def _order(entry: tuple) -> Order:
    row_id, labeler, batch, *_, replaces = entry
    return Order(row_id, labeler, batch, replaces=replaces)


def _read_campaign_file(state: State, path: Path) -> Rows:
    own = state.settings
    table = read_file(path, needs=[own.id_column, own.target])
    state.seen[checksum(path)] = "has other sheets" * (len(table.attrs.pop(SHEETS, ())) > 1)
    with naming(path):
        for name in (own.id_column, own.target):
            require(table, name)
        if find(table, AUDIT) is None:
            raise ValueError(
                f"The column {AUDIT} is gone. Put it back, or move this file out of the folder."
            )
        return started(table, own, state.former)


def _progress(rows: Rows, path: Path) -> tuple:
    return rounds_of(rows.table).max(), rows.labeled.sum(), path.stat().st_mtime


def _read_batches(state: State, folder: Folder) -> Batches:
    """Return the batches that can be read. `collect` reports the others."""
    batches, rows = {}, state.rows
    for file in folder.batches():
        try:
            batch = read_file(file.path, as_text=True, needs=[rows.id_column, rows.target])
            batch = batch.rename(columns={require(batch, rows.id_column): rows.id_column})
        except ValueError:
            continue
        batches[file] = batch[texts_of(batch[rows.id_column]) != ""]
    return batches


def _note_deleted_rows(state: State, batches: Batches) -> None:
    """Treat an id that the table lacks as deleted, unless 007 has merely turned into 7."""
    rows = state.rows
    missing = sorted({*(o.id for o in state.orders), *state.answers.by_id} - set(rows.ids))
    unpadded = {row_id.lstrip("0"): row_id for row_id in rows.ids if row_id.isdecimal()}
    for row_id in missing:
        if other := unpadded.get(row_id.lstrip("0")):
            raise ValueError(
                f"The answers file or the sent file has the id {row_id} where the table has "
                f"{other}. A spreadsheet that saves a CSV file drops leading zeros. Go back to a "
                "copy that has them."
            )
    state.deleted = {row_id: {} for row_id in missing}
    for batch in batches.values():  # with its cells, a row is recognized if it comes back
        ids = texts_of(batch[rows.id_column])
        if len(batch.columns) >= len(rows.table.columns) - 2:
            pairs = zip(ids, batch.to_dict("records"), strict=True)
            state.deleted |= {i: cells for i, cells in pairs if i in state.deleted}


def _labeler(state: State, file: BatchFile) -> str:
    """Someone who has left the team may be known only from a file's name."""
    team = state.settings.labelers
    names = {*team, *(o.labeler for o in state.orders), *(a.labeler for a in state.answers.all)}
    named = re.match(r"-(\w+([ .-][^\W\d]\w*)*)", file.rest) if team else None
    return file.labeler(names - {OWNER}) or (named[1] if named else "")


def _order_unlisted_batches(state: State, batches: Batches, last: int) -> None:
    """Recover orders from the batches, since format 1 has no sent file and a user may lose it."""
    rows, known = state.rows, {order.batch for order in state.orders if order.labeler != OWNER}
    for file, batch in batches.items():
        labeler, positions = _labeler(state, file), locate(rows, batch[rows.id_column])
        ids = rows.ids[pd.unique(positions[positions >= 0])]
        is_nameless = not labeler and any(o.labeler not in ("", OWNER) for o in state.orders)
        is_stray = not 0 < file.number <= last + 1 or (is_nameless and state.settings.labelers)
        if file.number not in known and not is_stray:
            again = {a.id: a.replaces for a in state.answers.all if a.batch == file.number}
            orders = [Order(i, labeler, file.number, replaces=again.get(i, 0)) for i in ids]
            state.orders = list(dict.fromkeys(state.orders + orders))
            last = max(last, file.number)


def _refuse_another_target(state: State, rows: Rows, path: Path, batches: Batches) -> None:
    """The spreadsheets do not name the target, but only one column can have been it."""
    has_round = rounds_of(rows.table) >= 0
    verdicts = np.array([state.answers.verdict(row_id) for row_id in rows.ids], dtype=object)
    answered = {verdict for verdict in verdicts if verdict}
    comment = unused(rows.table, COMMENT)
    last_columns = [b.drop(columns=comment, errors="ignore").iloc[:, -1:] for b in batches.values()]
    if any(find(column, rows.target) for column in last_columns):
        return
    is_full = rows.labeled.all() and not has_round.all()
    if is_full or (has_round.any() and not answered & set(rows.keys) and state.answers.all):
        raise ValueError(f"{path.name} is not a campaign on {rows.target!r}. Check target=.")


def _recall_first_answers(state: State, rows: Rows, batches: Batches) -> None:
    """Recover the first answers, or one that was corrected long ago would be taken as new."""
    rounds, ordered = rounds_of(rows.table), {order[:2] for order in state.orders}
    for file in batches:
        try:
            returned, labeler = read_returned(state, file.path), _labeler(state, file)
        except ValueError:
            continue
        if returned.problems:
            continue
        for row_id, row, label in zip(returned.ids, returned.positions, returned.keys, strict=True):
            is_taken = row >= 0 and rows.labeled[row] and (row_id, labeler) in ordered
            if is_taken and not state.answers.keys_from(labeler, row_id):
                batch = int(rounds[row]) if rounds[row] >= 0 else file.number
                state.add_answer(row_id, returned.spelled[label], labeler, batch)


def _take_campaign_file(
    state: State, rows: Rows, path: Path, last_listed: int, may_correct: bool
) -> None:
    """A label with a round was paid for, if it was ordered or is newer than both ledgers."""
    rounds, ids = rounds_of(rows.table), rows.ids.to_numpy()
    asked = {order.id: order.labeler for order in reversed(state.orders) if order.labeler != OWNER}
    for row in np.flatnonzero(rows.labeled & (rounds >= 0)):
        was_paid = rounds[row] > 0 and (ids[row] in asked or rounds[row] > last_listed)
        if ids[row] not in state.answers.by_id and (was_paid or rounds[row] == 0):
            labeler = asked.get(ids[row], "") if was_paid else ""
            state.add_answer(ids[row], rows.known[rows.keys[row]], labeler, int(rounds[row]))
    _order_what_was_paid(state)
    state.deleted |= {i: {} for i in state.answers.by_id if i not in state.rows.ids} | state.deleted
    state.apply_answers()
    if may_correct:
        take_labels(state, rows, ids, path)
    elif len(other := ids[rows.labeled & (rows.keys != [*map(state.answers.verdict, ids)])]):
        warn(f"{path.name} has different labels for the ids {listed(other)}, which are not taken.")
    state.facts["step"] += 1
    state.apply_answers()


def _order_what_was_paid(state: State) -> None:
    ordered = {order.question for order in state.orders}
    paid = ((asked, batch) for asked, batch in state.answers.paid().items() if asked not in ordered)
    state.orders += [Order(i, labeler, batch, replaces=n) for (i, labeler, n), batch in paid]


def _restore_audit(state: State, sent_marks: dict[str, bool]) -> None:
    """Replace the newly drawn audit marks with those that the rows had when they were sent."""
    rows = state.rows
    pairs = zip(rows.ids, rows.audit, strict=True)
    marks = np.array([sent_marks.get(row_id, mark) for row_id, mark in pairs])
    spare = np.random.default_rng(0).permutation(np.flatnonzero(marks & ~rows.ids.isin(sent_marks)))
    marks[spare[: max(0, marks.sum() - rows.audit.sum())]] = False
    state.set_cells(state.cells.assign(**{find(state.cells, AUDIT): marks}))


def _refuse_moved_rows(state: State, folder: Folder, batches: Batches) -> None:
    """With no campaign file, only the batches show that the ids still name the same rows."""
    rows, name = state.rows, folder.original.name
    if not batches:
        warn(
            f"No store, campaign file or batch is beside {name}. The answers match its rows only "
            "if the rows have not been sorted or renumbered since the campaign began."
        )
    for file, batch in batches.items():
        require(batch, rows.target, file.path.name)
        positions = locate(rows, batch[rows.id_column])
        ours, theirs = contents(rows.table, rows, batch), contents(batch, rows, batch)
        is_elsewhere = (positions >= 0) & (ours[positions] != theirs) & pd.Index(theirs).isin(ours)
        if is_elsewhere.any() or misplaced_rows(batch, rows, positions).any():
            raise ValueError(
                f"In {name}, the rows are not where {file.path.name} had them. Bring back the "
                "store, the campaign file, or the original as it was."
            )
