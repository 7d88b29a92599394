"""Take the answers from the files that have come back: of each file, all of them or none."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from labeling_campaign.exchange._folder import BatchFile, Folder
from labeling_campaign.exchange._returned import Returned, understand_batch
from labeling_campaign.files._tables import checksum, naming, read_file
from labeling_campaign.store._state import State
from utils._shared import OWNER, listed, warn


def collect(state: State, folder: Folder, only: Collection[str] = ()) -> list[str]:
    """Add what is news to the answers, and return the faults of the files that were refused."""
    faults: dict[str, str] = {}
    refused: list[tuple[str, str, set[str], int]] = []  # batch, file, ordered ids, answers
    for kind, file in [(k, f) for k in ("batch", "ties") for f in folder.batches(k)]:
        names = {o.labeler for o in state.orders if o.batch == file.number}
        names = names & {OWNER} if kind == "ties" else names - {OWNER}
        labeler = OWNER if kind == "ties" else file.labeler(names)
        batch = f"{kind} {file.number} {labeler}"
        if (only and labeler not in only) or (mark := batch + checksum(file.path)) in state.seen:
            continue
        if not names:
            warn(f"{file.path.name} is not read: this campaign's store has sent no such batch.")
            continue
        returned = None
        try:
            returned = read_returned(state, file)
            with naming(file.path):
                done = [mark] if _take(state, returned, file, labeler) else []
        except ValueError as error:
            faults[mark] = str(error)
            if returned:
                ordered = {o.id for o in state.orders if o.batch == file.number}
                refused.append((batch, mark, ordered & set(returned.ids), len(returned.ids)))
            continue
        # In Colab, a fixed file arrives as a new copy, and the faulty one stays.
        ids = set(returned.ids)
        done += [m for b, m, own, n in refused if b == batch and own <= ids and n <= len(ids)]
        state.seen |= dict.fromkeys(done, "")
    state.apply_answers()
    return [fault for mark, fault in faults.items() if mark not in state.seen]


def read_returned(state: State, file: BatchFile) -> Returned:
    rows, skip = state.rows, list(filter(None, [state.answers.skip]))
    batch = read_file(file.path, as_text=True, needs=[rows.id_column, rows.target])
    with naming(file.path):
        returned = understand_batch(batch, rows, rows.id_column, deleted=state.deleted, also=skip)
    own_spelling = rows.ids.to_numpy()[returned.positions]
    return replace(returned, ids=np.where(returned.positions < 0, returned.ids, own_spelling))


def _take(state: State, returned: Returned, file: BatchFile, labeler: str) -> bool:
    """Says whether the file is done with. It is not while the budget cannot pay for an answer."""
    answers, problems = state.answers, list(returned.problems)
    said = {i: answers.keys_from(labeler, i) for i in returned.ids}
    pairs = list(zip(returned.ids, returned.keys, strict=True))
    if old := [i for i, key in pairs if key in said[i] and key != said[i][-1]]:
        warn(
            f"{file.path.name} has earlier answers for the ids {listed(old)}. An old copy cannot "
            "undo a correction: to take one back, use campaign.correct(id, label)."
        )
    if not (news := {i: key for i, key in pairs if key not in said[i]}):
        return True

    orders = {order.id: order for order in state.orders if order.labeler == labeler}
    if not problems and (unasked := [i for i in news if i not in orders]):
        problems.append(
            f"The ids {listed(unasked)} were never sent{labeler and f' to {labeler}'}. Check them, "
            "and that the file has kept its name. Labels of your own go into the campaign file."
        )
    differing = {i for i, key in news.items() if key != answers.verdict(i)}
    replaced = [answers.votes(i).get(labeler, "") if i in differing else "" for i in returned.ids]
    returned = replace(returned, problems=problems, spelled=state.spellings() | returned.spelled)
    may_correct = state.settings.accept_corrections or labeler == OWNER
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
    for row_id in (taken := [i for i in news if i not in unpaid]):
        batch = 0 if labeler == OWNER else orders[row_id].batch
        state.add_answer(row_id, returned.spelled[news[row_id]], labeler, batch)
    corrections = f", {n} of them corrections" if (n := sum(map(bool, replaced))) else ""
    state.notes.append(f"Took {len(taken)} answers from {file.path.name}{corrections}.")
    return not unpaid
