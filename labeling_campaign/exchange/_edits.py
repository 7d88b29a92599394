"""Read the owner's edits to the campaign file or a copy of it: all of them, or none."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._misplaced import have_other_cells, why_ids_do_not_fit
from labeling_campaign.exchange._returned import locate
from labeling_campaign.files._tables import checksum, naming, read_file
from labeling_campaign.files._xlsx import SHEETS
from labeling_campaign.store._classes import once_merged_into
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, find, require, rounds_of, stacked
from labeling_campaign.table._rows import Rows
from utils.common.cells import as_column
from utils.common.errors import listed, warn
from utils.common.votes import OWNER


def take_edits(state: State, folder: Folder) -> None:
    main, seen = folder.path("campaign"), state.seen
    paths = sorted(folder.copies("campaign"), key=lambda p: (p != main, -p.stat().st_mtime))
    found = {path: checksum(path) for path in paths}
    # A file that was seen before is not an edit, unless it has replaced the latest one.
    is_replaced = seen.get("campaign") not in found.values()
    unread = [p for p in paths if found[p] not in seen or (p == main and is_replaced)]
    for path in unread:
        try:
            table = read_file(path, needs=[state.rows.id_column, state.rows.target])
            has_sheets = len(table.attrs.pop(SHEETS, ())) > 1
            is_edit = path == main and found[path] not in seen
            with naming(path):
                _take(state, table, path, is_edit, is_first=path == unread[0])
        except ValueError as error:
            raise ValueError(
                f"{error}\nNothing was taken from this file. Fix it, or move it out of the folder. "
                "The store has every row and label, and will write the file again."
            ) from error
        seen[found[path]] = "has other sheets" * has_sheets
    if main in found and found[main] != seen.get("campaign"):
        seen |= {"campaign": found[main], "campaign shows": ""}


def _take(state: State, table: pd.DataFrame, path: Path, is_edit: bool, is_first: bool) -> None:
    ours, own = state.rows, state.settings
    for name in (ours.id_column, *ours.text, *own.drop, *filter(None, [own.guess])):
        if find(ours.table, name):
            require(table, name)
    theirs = ours.read_like(table)
    positions = locate(ours, table[theirs.id_column])
    if why := why_ids_do_not_fit(theirs, positions, state):
        raise ValueError(why)
    ids = np.where(positions < 0, theirs.ids, ours.ids[positions])
    is_current = take_labels(state, theirs, ids, path)
    has_all = all(find(table, name) for name in ours.table) and state.deleted.keys().isdisjoint(ids)
    if is_edit or (is_first and is_current and has_all):
        _take_cells(state, theirs, ids, path, is_current)
    elif unknown := [i for i in ids[positions < 0] if i not in state.deleted]:
        raise ValueError(
            f"It is not the newest campaign file, so it cannot add the ids {listed(unknown)}. Add "
            "those rows to the newest one."
        )
    else:
        warn(f"{path.name} is not the newest campaign file, so only its labels are read.")
        state.apply_answers()


def take_labels(state: State, theirs: Rows, ids: np.ndarray, path: Path) -> bool:
    """Record each new label. Return whether the file was up to date with all labels so far."""
    answers, rounds, positions = state.answers, rounds_of(theirs.table), state.rows.positions(ids)
    today = np.where(positions < 0, "", state.rows.keys[positions])
    first_steps = np.array([answers.by_id[i][0].step if i in answers.by_id else -1 for i in ids])
    # The file was written no earlier than the step that brought the last of its labels.
    written = max(first_steps[rounds >= 0].max(initial=-1), _last_asked_again(state, theirs, ids))
    is_gone = ~theirs.labeled & ((today != "") | (rounds >= 0))
    _refuse_moved_labels(state, theirs, ids, today, is_gone, theirs.labeled & (first_steps < 0))

    emptied = np.flatnonzero(is_gone & (positions >= 0) & (first_steps <= written))
    is_replaced = have_other_cells(theirs.table.iloc[emptied], state.rows, positions[emptied])
    if is_replaced.any():
        raise ValueError(
            f"The rows with the ids {listed(ids[emptied[is_replaced]])} have changed, and have "
            "lost their labels. Put the labels back or, if these are new rows, give them new ids."
        )

    was_typed = (rounds < 0) & (rounds >= 0).any()  # into an empty cell, such as a tie's
    news, old = [], []
    for row in np.flatnonzero(theirs.labeled & (theirs.keys != today)):
        row_id, key = ids[row], theirs.keys[row]
        past = [
            answers.verdict(row_id, max(a.step, written)) for a in answers.by_id.get(row_id, ())
        ]
        past += [home for label in set(past) for home in once_merged_into(state, label)]
        if key not in (answers.keys_from(OWNER, row_id) if was_typed[row] else past):
            state.add_answer(row_id, theirs.known[key], OWNER)
            news.append(row_id)
        elif key != answers.verdict(row_id):
            old.append(row_id)
    if news:
        state.notes.append(f"The campaign file sets the labels of the ids {listed(news)}.")
    if old:
        warn(
            f"{path.name} has earlier labels for the ids {listed(old)}. An old copy cannot undo a "
            "correction, so they are ignored. To undo one, use campaign.correct(id, label)."
        )
    return not old and not (is_gone & (first_steps > written)).any()


def _last_asked_again(state: State, theirs: Rows, ids: np.ndarray) -> int:
    """Return the last step whose replacement labels are mostly present in the file."""
    answers, hits = state.answers, defaultdict(list)
    shown = dict(zip(ids, theirs.keys, strict=True))
    for a in (answer for answer in answers.all if answer.replaces and answer.id in shown):
        if (new := answers.verdict(a.id, a.step)) != answers.verdict(a.id, a.step - 1):
            hits[a.step].append(shown[a.id] == new)
    return max((step for step in hits if np.mean(hits[step]) > 0.5), default=-1)


def _refuse_moved_labels(
    state: State, theirs: Rows, ids: Any, today: np.ndarray, is_gone: Any, is_fresh: Any
) -> None:
    """Refuse labels that shifted rows. An old file lacks labels too, but also their rounds."""
    rounds = rounds_of(theirs.table)
    has_shifted = is_gone.any() and is_fresh.any() and (rounds[is_gone | is_fresh] >= 0).any()
    if has_shifted or _are_shuffled(today, theirs.keys):
        raise ValueError(
            f"Labels have moved among the ids {listed(ids[today != theirs.keys])}. Was one column "
            "sorted alone? If you meant it, use campaign.correct(id, label)."
        )
    awaited = {(order.id, order.batch) for order in state.owed()}
    is_later = (rounds > state.last_round()) | [p in awaited for p in zip(ids, rounds, strict=True)]
    if len(later := ids[is_fresh & is_later]):
        raise ValueError(
            f"The ids {listed(later)} have labels from a round that the store has not seen. Bring "
            "back the newest store, or move this store out of the folder so that it is rebuilt "
            "from the spreadsheets. If you typed these labels yourself, empty their label_round."
        )


def _are_shuffled(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether the same labels are now in other rows. Corrections leave most labels unchanged."""
    has_both = (before != "") & (after != "")
    before, after = before[has_both], after[has_both]
    n_changed, n_unmatched = np.sum(before != after), (Counter(before) - Counter(after)).total()
    if n_changed < 2 or n_unmatched > 1:
        return False
    is_sorted = np.sum(after[1:] != after[:-1]) < len(set(after)) < len(after) / 2
    is_chance = n_changed >= (4 if has_both.all() else 8) and cohen_kappa_score(before, after) < 0.5
    return bool(is_chance or (not n_unmatched and (is_sorted or n_changed >= 30)))


def _take_cells(state: State, theirs: Rows, ids: Any, path: Path, is_current: bool) -> None:
    ours, positions = state.rows, state.rows.positions(ids)
    table = theirs.table.rename(columns={theirs.id_column: ours.id_column})
    table[ours.id_column] = as_column(
        np.where(positions < 0, table[ours.id_column], ours.table[ours.id_column].iloc[positions])
    )
    marks = ours.audit[positions]
    marks[positions < 0] = [state.deleted.get(i, {}).get(AUDIT, False) for i in ids[positions < 0]]
    if (marks != theirs.audit).any():
        warn(
            f"{path.name} cannot change {AUDIT}, because the audit would no longer be a random "
            "sample. The earlier marks are kept."
        )
    table[find(table, AUDIT) or AUDIT] = marks

    is_kept = ours.ids.isin(ids)
    columns, rows = [c for c in ours.table if not find(table, c)], ours.labeled & ~is_kept
    if not is_current and (columns or rows.any()):  # they may have come after it
        warn(
            f"{path.name} is an older version, so the columns and labeled rows that it lacks are "
            "kept."
        )
        table[columns] = state.cells[columns].reindex(positions).set_axis(table.index)
        table, is_kept = stacked(table, state.cells[rows]), is_kept | rows
    gone = state.cells.assign(**{AUDIT: ours.audit})[~is_kept].to_dict("records")
    state.deleted = state.deleted | dict(zip(ours.ids[~is_kept], gone, strict=True))
    if gone:
        state.seen.pop("original", None)  # a row that is still there comes back
    state.set_cells(table)
