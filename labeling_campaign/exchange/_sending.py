"""Decide who is asked about which rows, and write their files."""

import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from labeling_campaign.exchange._collecting import labeler_of
from labeling_campaign.files import write_table
from labeling_campaign.files._xlsx import CHOICES
from labeling_campaign.store._ledgers import OWNER, Sent
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, ROUND, find, stand_in_ids
from labeling_campaign.table._rows import Rows


def awaited(state: State) -> list[Sent]:
    """The rows of the batches that have not come back. A batch with any answer has."""
    out = [entry for entry in state.out() if entry.labeler != OWNER]
    answered = {(e.batch, e.labeler) for e in set(state.sent) - set(out) if e.id in state.rows.ids}
    return [entry for entry in out if (entry.batch, entry.labeler) not in answered]


def deal_round(
    state: State,
    choose: Callable[[int, np.ndarray], np.ndarray],
    team: list[str],
    overlap: float,
    size: int,
    room: int,
) -> None:
    """Note a new round as sent: at most ``size`` new rows, and ``room`` answers in all."""
    number = 1 + max(
        [e.batch for e in state.sent if e.labeler != OWNER] + [*state.answers.paid().values()],
        default=0,
    )
    hands: dict[str, list[str]] = defaultdict(list)
    for row_id in _idle_ties(state):
        if room > 0 and (free := _not_asked(state, row_id, team)):
            hands[min(free, key=lambda name: len(hands[name]))].append(row_id)
            room -= 1

    rows, asked = state.rows, {entry.id for entry in state.sent} | set(state.answers.by_id)
    is_taken = rows.labeled | rows.ids.isin(asked)
    size = min(size, np.sum(~is_taken), math.ceil(room / (1 + overlap)))
    if size > 0:
        ids = rows.ids[choose(int(size), is_taken)]
        n_shared = min(round(overlap * len(ids)), room - len(ids))
        for turn, row_id in enumerate([*np.repeat(ids[:n_shared], 2), *ids[n_shared:]], number):
            hands[team[turn % len(team)]].append(row_id)
    rng = np.random.default_rng(number)
    for labeler in team:
        # Shuffled again, so that nobody can tell the rows that someone else has too.
        state.note_sent(
            rng.permutation(np.array(hands[labeler], dtype=object)).tolist(), labeler, number
        )


def refer_ties(state: State, team: list[str], room: int) -> None:
    """Note as sent to the owner the ties that no third labeler can be paid to settle."""
    ids = [i for i in _idle_ties(state) if room <= 0 or not _not_asked(state, i, team)]
    number = 1 + max((entry.batch for entry in state.sent if entry.labeler == OWNER), default=0)
    state.note_sent(ids, OWNER, number)


def _idle_ties(state: State) -> list[str]:
    out = {entry.id for entry in state.out()}
    return [i for i in state.answers.ties() if i in state.rows.ids and i not in out]


def _not_asked(state: State, row_id: str, team: list[str]) -> list[str]:
    return [name for name in team if not state.answers.keys_from(name, row_id)]


def files_of(state: State, entries: list[Sent], guess: str | None) -> list[Path]:
    """The latest copy of each batch that these rows are in. One that is missing is written."""
    groups: dict[tuple[int, str], list[str]] = defaultdict(list)
    for entry in entries:
        groups[entry.batch, entry.labeler].append(entry.id)
    names, paths = {entry.labeler for entry in state.sent}, []
    for (number, labeler), ids in groups.items():
        kind, name = ("ties", "") if labeler == OWNER else ("batch", labeler)
        copies = [
            file.path
            for file in state.folder.batches(kind)
            if (file.number, labeler_of(file, names)) == (number, name)
        ]
        paths += copies[-1:] or [state.folder.path(f"{kind}-{number:02}{name and f'-{name}'}")]
        if not copies:
            batch = as_batch(state.rows, state.rows.positions(ids), state.rows.id_column, guess)
            batch.attrs[CHOICES][state.rows.target] += filter(None, [state.answers.skip])
            write_table(batch, paths[-1])
    return paths


def as_batch(rows: Rows, chosen: np.ndarray, id_column: str, guess: str | None) -> pd.DataFrame:
    table, target = rows.table, rows.target
    # Whoever labels must not know the audit rows, or might treat them with more care, nor
    # see a guess, or might copy it.
    unseen = {target, find(table, AUDIT), find(table, ROUND), guess and find(table, guess)} - {None}
    batch = table.iloc[chosen].drop(columns=list(unseen)).reset_index(drop=True)
    if rows.id_column is None:
        batch.insert(0, id_column or "id", stand_in_ids(table, [target], chosen))
    batch[target] = None
    batch.attrs = {CHOICES: {target: list(rows.known.values())}}
    return batch
