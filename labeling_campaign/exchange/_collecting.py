"""Take the answers from the files that have come back: of each file, all of them or none."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from labeling_campaign.exchange._returned import Returned, understand_batch
from labeling_campaign.files._tables import naming
from labeling_campaign.store._folder import BatchFile, folded
from labeling_campaign.store._ledgers import OWNER, Answer
from labeling_campaign.store._state import State
from utils._shared import as_text, listed


def collect(state: State, team: list[str], accept_corrections: bool) -> list[str]:
    """Add what is news to the answers, and return the faults of the files that were refused."""
    names = [*team, *(entry.labeler for entry in state.sent if entry.labeler != OWNER)]
    files = [(file, labeler_of(file, names)) for file in state.folder.batches()]
    files += [(file, OWNER) for file in state.folder.batches("ties")]
    refused: dict[tuple[int, str], list[tuple[float, str]]] = {}
    for file, labeler in files:
        n_answers, earlier = np.inf, refused.setdefault((file.number, labeler), [])
        try:
            returned = read_returned(state, file)
            n_answers = len(returned.ids)
            with naming(file.path):
                _take(state, returned, file, labeler, accept_corrections)
        except ValueError as error:
            earlier.append((n_answers, str(error)))
        else:
            # In Colab, a mended file arrives as a new copy, and the faulty one stays.
            earlier[:] = [(n, fault) for n, fault in earlier if n > n_answers]
    state.apply_answers()
    return [fault for faults in refused.values() for _, fault in faults]


def labeler_of(file: BatchFile, names: Iterable[str]) -> str:
    fitting = [n for n in names if re.match(rf"-{re.escape(folded(n))}(?![^\W_])", file.rest)]
    return max(fitting, key=len, default="")


def read_returned(state: State, file: BatchFile) -> Returned:
    batch = state.folder.read(file.path, as_text=True)
    with naming(file.path):
        returned = understand_batch(
            batch,
            state.rows,
            state.rows.id_column,
            deleted={entry.id for entry in state.sent} | set(state.answers.by_id),
            also=list(filter(None, [state.answers.skip])),
        )
    own_spelling = state.rows.ids.to_numpy()[returned.positions]
    return replace(returned, ids=np.where(returned.positions < 0, returned.ids, own_spelling))


def _take(
    state: State, returned: Returned, file: BatchFile, labeler: str, accept_corrections: bool
) -> None:
    answers, problems = state.answers, list(returned.problems)
    pairs = zip(returned.ids, returned.keys, strict=True)
    news = {i: key for i, key in pairs if key not in answers.keys_from(labeler, i)}
    if not news:
        return

    asked = {entry.id for entry in state.sent if entry.labeler == labeler}
    if not problems and (
        unasked := [i for i in news if i not in asked and not answers.keys_from(labeler, i)]
    ):
        problems.append(
            f"The ids {listed(unasked)} were never sent{labeler and f' to {labeler}'}. Check them, "
            "and that the file has kept its name. Labels of your own go into the campaign file."
        )
    differing = {i for i, key in news.items() if key != answers.verdict(i)}
    replaced = [answers.votes(i).get(labeler, "") if i in differing else "" for i in returned.ids]
    returned = replace(returned, problems=problems, spelled=state.spellings() | returned.spelled)
    returned.accept(
        replaced,
        may_correct=accept_corrections or labeler == OWNER,
        option="accept_corrections",
        refusal="Nothing was taken from this file.",
    )

    batch = 0 if labeler == OWNER else file.number
    for row_id, key in news.items():
        answers.add(Answer(row_id, as_text(returned.spelled[key]), labeler, batch))
    n_corrections = sum(map(bool, replaced))
    corrections = f", {n_corrections} of them corrections" if n_corrections else ""
    state.notes.append(f"Took {len(news)} answers from {file.path.name}{corrections}.")
