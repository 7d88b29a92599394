"""Collect the answers from the returned files. A file is accepted or refused as a whole."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._pages import Saved, mark_of, read_saved
from labeling_campaign.exchange._returned import Returned, understand_batch
from labeling_campaign.files._notes import cell_notes
from labeling_campaign.files._tables import checksum, naming, read_file
from labeling_campaign.store._state import Order, State
from utils.common.cells import key
from utils.common.errors import listed, warn
from utils.common.votes import OWNER


class Arrival(NamedTuple):
    path: Path
    number: int
    labeler: str
    saved: Saved | None = None  # if a page saved it

    @property
    def batch(self) -> str:
        return f"{'ties' if self.labeler == OWNER else 'batch'} {self.number} {self.labeler}"


def collect(state: State, folder: Folder, only: Collection[str] = ()) -> list[str]:
    """Add the new answers to the state, and return the problems of the files that were refused."""
    faults: dict[str, str] = {}
    refused: list[tuple[str, str, set[str], int]] = []  # batch, file, ordered ids, answers
    for file in [*_sheets(state, folder), *_from_pages(state, folder, faults)]:
        mark, returned = file.batch + checksum(file.path), None
        if (only and file.labeler not in only) or mark in state.seen:
            continue
        try:
            returned = read_returned(state, file.path, file.saved)
            with naming(file.path):
                done = [mark] if _take(state, returned, file) else []
        except ValueError as error:
            faults[mark] = str(error)
            if returned and not file.saved:
                ordered = {o.id for o in state.orders if o.batch == file.number}
                refused.append((file.batch, mark, ordered & set(returned.ids), len(returned.ids)))
            continue
        _take_comments(state, returned, file)
        if file.saved and _is_latest(state, file):
            state.seen[f"saved {file.batch}"] = str(file.saved.time)
        # In Colab, a fixed file arrives as a new copy, and the faulty one stays.
        ids = set(returned.ids)
        done += [m for b, m, own, n in refused if b == file.batch and own <= ids and n <= len(ids)]
        state.seen |= dict.fromkeys(done, "")
    state.apply_answers()
    return [fault for mark, fault in faults.items() if mark not in state.seen]


def _sheets(state: State, folder: Folder) -> Iterator[Arrival]:
    for kind, file in [(k, f) for k in ("batch", "ties") for f in folder.batches(k)]:
        names = {o.labeler for o in state.orders if o.batch == file.number}
        if names := names & {OWNER} if kind == "ties" else names - {OWNER}:
            yield Arrival(file.path, file.number, OWNER if kind == "ties" else file.labeler(names))
        else:
            warn(f"{file.path.name} is not read, because this campaign has sent no such batch.")


def _from_pages(state: State, folder: Folder, faults: dict[str, str]) -> list[Arrival]:
    """Return the files that pages saved, latest first, so that a changed answer is no conflict."""
    found = {}
    for path in folder.saved_by_pages():
        try:
            saved = read_saved(path)
        except ValueError as error:
            faults[str(path)] = str(error)
            continue
        if folder.is_of_a_neighbor(saved.campaign):
            continue
        if saved.mark == mark_of(state, saved.batch, saved.labeler):
            found[-saved.time, path] = Arrival(path, saved.batch, saved.labeler, saved)
        else:
            warn(
                f"{path.name} is not read, because it answers batch {saved.batch} of a campaign on "
                f"{saved.campaign}, and this campaign has sent no such batch."
            )
    return [found[order] for order in sorted(found)]


def _is_latest(state: State, file: Arrival) -> bool:
    return bool(file.saved and file.saved.time >= int(state.seen.get(f"saved {file.batch}", 0)))


def read_returned(state: State, path: Path, saved: Saved | None = None) -> Returned:
    rows, skip = state.rows, list(filter(None, [state.answers.skip]))
    needs = [rows.id_column, rows.target]
    batch = saved.table(state) if saved else read_file(path, as_text=True, needs=needs)
    with naming(path):
        returned = understand_batch(batch, rows, rows.id_column, deleted=state.deleted, also=skip)
    own_spelling = rows.ids.to_numpy()[returned.positions]
    ids = np.where(returned.positions < 0, returned.ids, own_spelling)
    notes = [] if saved else cell_notes(path, rows.id_column)
    return replace(returned, ids=ids, comments=returned.comments + notes)


def _take_comments(state: State, returned: Returned, file: Arrival) -> None:
    kept = state.facts["comments"]
    given = [[i, file.labeler, file.number, text] for i, text in dict.fromkeys(returned.comments)]
    if file.saved and not _is_latest(state, file):  # it may have a comment's first draft
        given = [comment for comment in given if comment[:3] not in (c[:3] for c in kept)]
    if news := [comment for comment in given if comment not in kept]:
        kept += news
        state.notes.append(f"Kept {len(news)} comments from {file.path.name} for the report.")


def _orders_answered_by(state: State, file: Arrival) -> dict[str, Order]:
    """Match each row to its order in this batch, or else preferably to its first question."""
    own = [order for order in state.orders if order.labeler == file.labeler]
    own.sort(key=lambda order: 2 if order.batch == file.number else not order.replaces)
    return {order.id: order for order in own}


def _take(state: State, returned: Returned, file: Arrival) -> bool:
    """Take a file's answers. Return False if some must wait, such as for a larger budget."""
    answers, labeler, problems = state.answers, file.labeler, list(returned.problems)
    orders = _orders_answered_by(state, file)
    replaces = {row_id: order.replaces for row_id, order in orders.items()}
    said = {i: answers.keys_from(labeler, i, replaces.get(i)) for i in returned.ids}
    pairs = list(zip(returned.ids, returned.keys, strict=True))
    if _is_latest(state, file):  # so it cannot be an old copy
        said = {row_id: keys[-1:] for row_id, keys in said.items()}
    elif file.saved:
        pairs = [(row_id, label) for row_id, label in pairs if not said[row_id]]
    if old := [i for i, label in pairs if label in said[i] and label != said[i][-1]]:
        warn(
            f"{file.path.name} has earlier answers for the ids {listed(old)}. An old copy cannot "
            "undo a correction, so they are ignored. To undo one, use campaign.correct(id, label)."
        )
    if not (news := {i: label for i, label in pairs if label not in said[i]}):
        return True

    if not problems and (unasked := [i for i in news if i not in orders]):
        problems.append(
            f"The ids {listed(unasked)} were never sent{labeler and f' to {labeler}'}. Check the "
            "ids, and check that the file has kept its name. To add labels of your own, type them "
            "into the campaign file."
        )
    differing = {i for i, label in news.items() if said[i] and label != answers.verdict(i)}
    replaced = [answers.votes(i).get(labeler, "") if i in differing else "" for i in returned.ids]
    returned = replace(returned, problems=problems, spelled=state.spellings() | returned.spelled)
    may_correct = state.settings.accept_corrections or labeler == OWNER
    # A page's answers cannot shift by a row, so one changed answer says nothing about the others.
    is_held = bool(file.saved) and not may_correct
    if held := [i for i, old in zip(returned.ids, replaced, strict=True) if old and is_held]:
        warn(
            f"{file.path.name} changes the earlier answers for the ids {listed(held)}. To accept "
            "the changes, pass accept_corrections=True. To refuse them, move the file out of the "
            "folder."
        )
        news, replaced = {i: news[i] for i in news if i not in held}, [""] * len(replaced)
    returned.accept(
        replaced, may_correct, "accept_corrections", "Nothing was taken from this file."
    )

    # The money of a cancelled order may have gone to another row.
    first = [i for i in news if not said[i] and labeler != OWNER]
    due, late = ([i for i in first if orders[i].cancelled == is_late] for is_late in (False, True))
    unpaid = due[max(state.n_payable(), 0) :] + late[max(state.room(), 0) :]
    if unpaid:
        warn(
            f"The budget cannot pay for the answers to the ids {listed(unpaid)}, so they stay in "
            f"{file.path.name}. To take them, raise the budget and collect again."
        )
    given = dict(zip(returned.ids, returned.given, strict=True))
    for row_id in (taken := [i for i in news if i not in unpaid]):
        batch = 0 if labeler == OWNER else orders[row_id].batch
        is_former = key(given[row_id]) in answers.former  # kept, so that a merge can be undone
        label = given[row_id] if is_former else returned.spelled[news[row_id]]
        state.add_answer(row_id, label, labeler, batch, replaces[row_id])
    corrections = f", {n} of them corrections" if (n := sum(map(bool, replaced))) else ""
    state.notes.append(f"Took {len(taken)} answers from {file.path.name}{corrections}.")
    return not (unpaid or held)
