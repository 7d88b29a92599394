"""From the files in a folder, whichever are there, to a campaign's state. Nothing is written."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from labeling_campaign.exchange import _new_rows
from labeling_campaign.exchange._collecting import labeler_of, read_returned
from labeling_campaign.exchange._misplaced import has_cells_of_other_rows
from labeling_campaign.exchange._returned import locate
from labeling_campaign.files._tables import naming
from labeling_campaign.store._folder import Folder
from labeling_campaign.store._ledgers import OWNER, SKIP, Answer, Answers, Sent, read_ledger
from labeling_campaign.store._state import State
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import AUDIT, ROUND, find, require
from labeling_campaign.table._rows import Rows, understand
from utils._shared import as_text, listed, texts_of, warn


def open_state(folder: Folder, start: Callable[[pd.DataFrame], Rows], team: list[str]) -> State:
    """``start`` gives a table the columns of a campaign, and understands it."""

    def read(path: Path) -> Rows:
        table = folder.read(path)
        with naming(path):
            return start(table)

    saved = {path: read(path) for path in folder.copies("campaign")}
    if not saved and not folder.original.exists():
        raise FileNotFoundError(f"Found neither {folder.original} nor a campaign file beside it.")
    by_progress = sorted(saved, key=lambda path: (saved[path].labeled.sum(), path.stat().st_mtime))
    rows = saved[by_progress[-1]] if saved else read(folder.original)
    can_skip = SKIP not in map(_labels.key, rows.named)
    answers = Answers(read_ledger(folder, "answers", Answer), can_skip=can_skip)
    state = State(folder, rows, answers, read_ledger(folder, "sent", Sent))
    unknown = {entry.id for entry in answers.all} | {entry.id for entry in state.sent}
    _new_rows.refuse_lost_zeros(unknown - set(rows.ids), rows, "The answers file or the sent file")

    _note_unlisted_batches(state, team)
    has_answers_file = bool(folder.copies("answers"))
    if saved and not has_answers_file:
        _recall_first_answers(state, team)
    for path in by_progress:
        with naming(path):
            _take_edits(state, saved[path], is_final=saved[path] is rows and not has_answers_file)
    if not saved:
        _take_first_labels(state, rows, np.arange(len(rows.table)))
        _restore_audit(state, first_row=0)
        _refuse_moved_rows(state)
    elif folder.original.exists():
        _take_new_rows(state)
    state.apply_answers()
    if saved:
        _warn_of_undone_edits(state, rows, by_progress[-1])
    return state


def _note_unlisted_batches(state: State, team: list[str]) -> None:
    """Format 1 has no sent file, and a reader may leave it behind. The batches know as much."""
    numbers = {entry.batch for entry in state.sent if entry.labeler != OWNER}
    for file in state.folder.batches():
        if file.number not in numbers:
            batch, labeler = state.folder.read(file.path, as_text=True), labeler_of(file, team)
            rows = locate(state.rows, batch[require(batch, state.rows.id_column, file.path.name)])
            noted = {e.id for e in state.sent if (e.batch, e.labeler) == (file.number, labeler)}
            ids = [i for i in state.rows.ids[pd.unique(rows[rows >= 0])] if i not in noted]
            state.note_sent(ids, labeler, file.number)


def _recall_first_answers(state: State, team: list[str]) -> None:
    """Without an answers file, an answer that was corrected long ago would pass for news."""
    rows, rounds = state.rows, _rounds(state.rows)
    for file in state.folder.batches():
        returned, labeler = read_returned(state, file), labeler_of(file, team)
        for row, key in zip(returned.positions, returned.keys, strict=True):
            is_taken = row >= 0 and rows.labeled[row] and not returned.problems
            if is_taken and not state.answers.keys_from(labeler, rows.ids[row]):
                batch = rounds[row] if rounds[row] >= 0 else file.number
                label = as_text(returned.spelled[key])
                state.answers.add(Answer(rows.ids[row], label, labeler, int(batch)))


def _take_edits(state: State, saved: Rows, *, is_final: bool) -> None:
    """Record each label of a campaign file that is news, or with ``is_final`` each that differs."""
    answers, rounds, ids = state.answers, _rounds(saved), saved.ids

    def is_news(row: int) -> bool:
        key, row_id = saved.keys[row], ids[row]
        if is_final:
            return key != answers.verdict(row_id)
        if rounds[row] < 0:  # typed into an empty cell, such as a tie's
            return key not in answers.keys_from(OWNER, row_id)
        return key not in answers.past_verdicts(row_id)

    news = [row for row in np.flatnonzero(saved.labeled).tolist() if is_news(row)]
    answered = saved.positions([row_id for row_id in answers.by_id if answers.verdict(row_id)])
    emptied = [row for row in answered if row >= 0 and not saved.labeled[row]]
    if emptied and not is_final and (fresh := [r for r in news if ids[r] not in answers.by_id]):
        raise ValueError(
            f"The labels of the ids {listed(ids[emptied])} are gone, and others have appeared at "
            f"{listed(ids[fresh])}. Was one column sorted alone? Undo that, or remove this file: "
            "the campaign makes it again from the original and the answers."
        )

    asked = {entry.id: entry.labeler for entry in reversed(state.sent)}
    corrected = [ids[row] for row in news if ids[row] in answers.by_id]
    for row in news:
        label = as_text(saved.known[saved.keys[row]])
        if ids[row] in answers.by_id or rounds[row] < 0:
            answers.add(Answer(ids[row], label, OWNER, 0))
        else:
            answers.add(Answer(ids[row], label, asked.get(ids[row], ""), int(rounds[row])))
    if corrected:
        state.notes.append(f"The campaign file corrects the labels of the ids {listed(corrected)}.")


def _take_first_labels(state: State, original: Rows, positions: np.ndarray) -> None:
    """A label in the original is free, and counts only for a row that has no answer."""
    rounds = _rounds(original).clip(min=0)
    for row in np.flatnonzero(original.labeled[: len(positions)]):
        if (row_id := state.rows.ids[positions[row]]) not in state.answers.by_id:
            label = as_text(original.known[original.keys[row]])
            state.answers.add(Answer(row_id, label, "", int(rounds[row])))


def _take_new_rows(state: State) -> None:
    rows, table = state.rows, state.folder.read(state.folder.original)
    if find(table, rows.target) is None:
        table[rows.target] = None
    with naming(state.folder.original):
        original = understand(table, rows.target, rows.id_column, rows.named)
        positions = _new_rows.positions_in_campaign(original, rows)
    if (is_new := positions < 0).any():
        state.set_table(_new_rows.with_new_rows(rows, original, is_new))
        positions[is_new] = np.arange(len(rows.table), len(state.rows.table))
        _restore_audit(state, first_row=len(rows.table))
        state.notes.append(
            f"{is_new.sum():,} new rows of the original joined the pool, "
            f"{state.rows.audit.sum() - rows.audit.sum():,} of them the audit sample."
        )
    _take_first_labels(state, original, positions)


def _restore_audit(state: State, first_row: int) -> None:
    """Marks that were just drawn give way to those with which their rows were sent."""
    marks = state.rows.audit.copy()
    n_drawn, is_free = marks[first_row:].sum(), np.arange(len(marks)) >= first_row
    for entry, row in zip(
        state.sent, state.rows.positions([e.id for e in state.sent]), strict=True
    ):
        if row >= first_row:
            marks[row], is_free[row] = _labels.key(entry.audit_sample) == "1", False
    spare = np.random.default_rng(0).permutation(np.flatnonzero(marks & is_free))
    marks[spare[: max(0, marks[first_row:].sum() - n_drawn)]] = False
    state.set_table(state.rows.table.assign(**{find(state.rows.table, AUDIT): marks}))


def _refuse_moved_rows(state: State) -> None:
    """Ids that number the rows mean the same as before only if the original has kept its order."""
    folder = state.folder
    if find(folder.read(folder.original), state.rows.id_column) is not None or not state.sent:
        return
    if not folder.batches():
        warn(
            f"{folder.original.name} has no ids, and no campaign file or batch is beside it. The "
            "answers fit its rows only if it has not been sorted since the campaign began."
        )
    for file in folder.batches():
        batch = folder.read(file.path, as_text=True)
        ids = texts_of(batch[require(batch, state.rows.id_column, file.path.name)])
        if has_cells_of_other_rows(
            batch[ids != ""], state.rows, state.rows.positions(ids[ids != ""])
        ):
            raise ValueError(
                f"{folder.original.name} has no ids, and its rows are not where {file.path.name} "
                "had them. Bring back the campaign file, or the original as it was."
            )


def _warn_of_undone_edits(state: State, saved: Rows, path: Path) -> None:
    today = state.rows.keys[: len(saved.keys)]
    if (is_undone := saved.labeled & (saved.keys != today)).any():
        warn(
            f"{path.name} has earlier labels for the ids {listed(saved.ids[is_undone])}. An old "
            "copy cannot undo a correction: to take one back, use campaign.correct(id, label)."
        )


def _rounds(rows: Rows) -> np.ndarray:
    """Each row's round, or -1."""
    if (name := find(rows.table, ROUND)) is None:
        return np.full(len(rows.table), -1)
    return pd.to_numeric(rows.table[name]).fillna(-1).to_numpy(dtype=int)
