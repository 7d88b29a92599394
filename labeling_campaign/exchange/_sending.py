"""Decide who is asked about which rows."""

import math
from collections.abc import Callable

import numpy as np

from labeling_campaign.exchange._collecting import collect
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.store._state import Order, State
from utils._shared import OWNER, listed, warn


def awaited(state: State) -> list[Order]:
    """The orders of the batches that have not come back. A batch with any answer has."""
    answered = {o[1:3] for o in state.orders if state.answers.keys_from(o.labeler, o.id)}
    return [o for o in state.owed() if o[1:3] not in answered]


def release_leavers(state: State, folder: Folder) -> list[str]:
    """Cancel the open orders of those who have left the team, and return their rows' ids."""
    if not (leavers := {o.labeler for o in state.owed()} - set(_team(state))):
        return []
    if faults := collect(state, folder, only=leavers):  # work that is done is not bought again
        raise ValueError("\n\n".join(faults))
    state.cancel(orders := [order for order in state.out() if order.labeler in leavers])
    names = listed(name or "the single labeler" for name in sorted(leavers))
    state.notes.append(f"Not in the team any more: {names}. Open rows to pass on: {len(orders)}.")
    return [order.id for order in orders if OWNER not in state.answers.votes(order.id)]


def deal_round(state: State, folder: Folder, again: list[str], choose: Callable | None) -> None:
    """Order answers for the rows ``again`` and, with ``choose``, for the ties and for new rows."""
    own, team, room = state.settings, _team(state), state.room()
    number = 1 + state.last_round()
    while any(file.number == number for file in folder.batches()):  # a stray file has this name
        number += 1
    hands: dict[str, list[str]] = {name: [] for name in team}
    for row_id in dict.fromkeys(again + (_idle_ties(state) if choose else [])):
        if room > 0 and (free := _not_asked(state, row_id)):
            hands[min(free, key=lambda name: len(hands[name]))].append(row_id)
            room -= 1

    asked = [*(order.id for order in state.out()), *state.answers.by_id, *again]
    is_taken = state.rows.ids.isin(asked)
    size = min(own.batch_size, np.sum(~is_taken), math.ceil(room / (1 + own.overlap)))
    if choose and size > 0:
        ids = state.rows.ids[choose(int(size), is_taken)]
        n_shared = min(round(own.overlap * len(ids)), room - len(ids))
        for turn, row_id in enumerate([*np.repeat(ids[:n_shared], 2), *ids[n_shared:]], number):
            hands[team[turn % len(team)]].append(row_id)
    rng = np.random.default_rng(number)
    for labeler, hand in hands.items():
        # Shuffled again, so that nobody can tell the rows that someone else has too.
        state.orders += [Order(hand[n], labeler, number) for n in rng.permutation(len(hand))]


def to_hand_out(state: State) -> list[Order]:
    out = awaited(state) or state.owed()
    if 0 < (n_payable := state.n_payable()) < len({order[:2] for order in out}):
        warn(
            f"The budget pays for only {n_payable} of the {len(out)} open rows. Ask for no more "
            "answers than that, or raise the budget."
        )
    return out[: max(n_payable, 0)]


def refer_ties(state: State) -> None:
    """Ask the owner about the ties that no third labeler can be paid to settle."""
    if (is_spent := state.room() <= 0) or not awaited(state):
        ids = [i for i in _idle_ties(state) if is_spent or not _not_asked(state, i)]
        number = 1 + max((o.batch for o in state.orders if o.labeler == OWNER), default=0)
        state.orders += [Order(row_id, OWNER, number) for row_id in ids]


def _team(state: State) -> list[str]:
    return state.settings.labelers or [""]


def _idle_ties(state: State) -> list[str]:
    answers, busy = state.answers, {order.id for order in state.out()} | state.deleted.keys()
    shared = sorted(i for i, said in answers.by_id.items() if len(said) > 1 and i not in busy)
    return [i for i in shared if answers.votes(i) and not answers.verdict(i)]


def _not_asked(state: State, row_id: str) -> list[str]:
    asked = {o.labeler for o in state.orders if o.id == row_id and not o.cancelled}
    return [n for n in _team(state) if n not in asked and not state.answers.keys_from(n, row_id)]
