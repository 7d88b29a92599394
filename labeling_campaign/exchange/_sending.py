"""Decide who is asked about which rows."""

import math
from collections.abc import Callable

import numpy as np

from labeling_campaign.exchange._collecting import collect
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.store._state import Order, State
from utils.common.errors import listed, warn
from utils.common.money import price_of
from utils.common.votes import OWNER

Wish = tuple[str, int]  # an order before it has a labeler: its id, and its ``replaces``


def awaited(state: State) -> list[Order]:
    """Return the orders of the batches that have not come back with any answer yet."""
    answered = {o[1:3] for o in state.orders if state.is_answered(o)}
    return [o for o in state.owed() if o[1:3] not in answered]


def ask_again(state: State, ids: list[str]) -> None:
    """Set the money aside for a new answer to each of these rows. The next round orders them."""
    rows, answers, wanted = state.rows, state.answers, state.facts["wanted"]
    if unknown := [row_id for row_id in ids if row_id not in rows.ids]:
        raise ValueError(f"The table has no ids {listed(unknown)}.")
    # A row that is out goes out again only if it has an answer, and someone else can take it.
    on_their_way = dict(wanted).keys() | {
        order.id
        for order in state.owed()
        if order.replaces or order.id not in answers.by_id or len(_team(state)) == 1
    }
    new = [row_id for row_id in dict.fromkeys(ids) if row_id not in on_their_way]
    _set_aside(state, [(row_id, len(answers.by_id.get(row_id, ()))) for row_id in new])
    price = price_of(len(new), state.settings.cost)
    state.notes.append(f"The next round asks about {len(new)} rows again. That costs {price:,}.")
    if waiting := [row_id for row_id in dict.fromkeys(ids) if row_id in on_their_way]:
        state.notes.append(f"The ids {listed(waiting)} are waiting for an answer already.")
    if twice := [i for i in new if any(a.replaces for a in answers.by_id.get(i, ()))]:
        warn(f"The ids {listed(twice)} have been asked again before. This buys one more answer.")
    if n_audited := rows.audit[rows.positions(new)].sum():
        state.notes.append(
            f"{n_audited} of them are in the audit. That is fair if you chose them by their label. "
            "If you chose them because the model disagrees with them, the audit's score will be "
            "too high."
        )


def second_opinions(state: State, most: int | None) -> None:
    """Set the money aside for one more vote on the audit rows that have just one."""
    rows, answers = state.rows, state.answers
    busy = {*(order.id for order in state.out()), *dict(state.facts["wanted"])}
    votes = {i: answers.votes(i) for i in rows.ids[rows.audit] if i not in busy}
    single = [
        (i, answers.n_replaced(i)) for i in votes if len(votes[i]) == 1 and OWNER not in votes[i]
    ]
    wishes = [wish for wish in single if _free(state, *wish)]
    if single and not wishes:
        raise ValueError(
            "A second opinion must come from another labeler. Name one more, as in "
            "Campaign.open(path, labelers=[...]). Nothing was ordered."
        )
    drawn = np.random.default_rng(len(answers.all)).permutation(len(wishes))[:most]
    _set_aside(state, [wishes[n] for n in drawn])
    price = price_of(len(drawn), state.settings.cost)
    state.notes.append(
        f"The next round buys a second opinion on {len(drawn)} audit rows. That costs {price:,}."
    )


def _set_aside(state: State, wishes: list[Wish]) -> None:
    if wishes and len(wishes) > (room := max(state.room(), 0)):
        raise ValueError(
            f"The budget has room for {room} more answers, not for {len(wishes)}. Ask about fewer "
            "rows, or raise the budget with Campaign.open(path, budget=...). Nothing was ordered."
        )
    state.facts["wanted"] += map(list, wishes)


def release_leavers(state: State, folder: Folder) -> list[Wish]:
    """Cancel the open orders of labelers who have left the team, and return their questions."""
    if not (leavers := {o.labeler for o in state.owed()} - set(_team(state))):
        return []
    if faults := collect(state, folder, only=leavers):  # work that is done is not bought again
        raise ValueError("\n\n".join(faults))
    state.cancel(orders := [order for order in state.out() if order.labeler in leavers])
    names = listed(name or "the single labeler" for name in sorted(leavers))
    state.notes.append(
        f"These labelers have left the team: {names}. Their {len(orders)} open rows are passed on "
        "to the others."
    )
    return [
        (o.id, o.replaces)
        for o in orders
        if o.replaces > state.answers.n_replaced(o.id) or OWNER not in state.answers.votes(o.id)
    ]


def deal_round(state: State, folder: Folder, again: list[Wish], choose: Callable | None) -> None:
    """Order the answers in ``again``. With ``choose``, add wanted rows, ties and new rows."""
    own, team, wanted = state.settings, _team(state), list[Wish]()
    if choose:
        wanted, state.facts["wanted"] = [*map(tuple, state.facts["wanted"])], []
    room, number = state.room(), 1 + state.last_round()
    while any(file.number == number for file in folder.batches()):  # a stray file has this name
        number += 1
    hands: dict[str, list[Wish]] = {name: [] for name in team}
    wishes = dict(again + (_idle_ties(state) if choose else [])) | dict(wanted)
    for wish in sorted(wishes.items(), key=lambda wish: wish not in wanted):
        if room > 0 and (free := _free(state, *wish)):
            # Someone who has not seen the row gives a second opinion.
            loads = {n: (bool(state.answers.keys_from(n, wish[0])), len(hands[n])) for n in free}
            hands[min(free, key=loads.__getitem__)].append(wish)
            room -= 1
        elif wish in wanted and not all(state.answers.keys_from(n, *wish) for n in team):
            state.facts["wanted"].append(wish)

    asked = [*(order.id for order in state.out()), *state.answers.by_id, *wishes]
    is_taken = state.rows.ids.isin(asked)
    size = min(own.batch_size, np.sum(~is_taken), math.ceil(room / (1 + own.overlap)))
    if choose and size > 0:
        n_later = max(int(room / (1 + own.overlap)) - size, 0)
        ids = state.rows.ids[choose(int(size), is_taken, n_later=n_later)]
        n_shared = min(round(own.overlap * len(ids)), room - len(ids))
        for turn, row_id in enumerate([*np.repeat(ids[:n_shared], 2), *ids[n_shared:]], number):
            hands[team[turn % len(team)]].append((row_id, 0))
    rng = np.random.default_rng(number)
    for labeler, hand in hands.items():
        # Shuffled again, so that nobody can tell the rows that someone else has too.
        shuffled = (hand[n] for n in rng.permutation(len(hand)))
        state.orders += [Order(row_id, labeler, number, replaces=n) for row_id, n in shuffled]


def to_hand_out(state: State) -> list[Order]:
    out = awaited(state) or state.owed()
    if 0 < (n_payable := state.n_payable()) < len({order.question for order in out}):
        warn(
            f"The budget pays for only {n_payable} of the {len(out)} open rows. Ask for no more "
            "answers than that, or raise the budget."
        )
    return out[: max(n_payable, 0)]


def refer_ties(state: State) -> None:
    """Ask the owner about the ties that no third labeler can be paid to settle."""
    if (is_spent := state.room() <= 0) or not awaited(state):
        ties = [tie for tie in _idle_ties(state) if is_spent or not _free(state, *tie)]
        number = 1 + max((o.batch for o in state.orders if o.labeler == OWNER), default=0)
        state.orders += [Order(row_id, OWNER, number, replaces=n) for row_id, n in ties]


def _team(state: State) -> list[str]:
    return state.settings.labelers or [""]


def _idle_ties(state: State) -> list[Wish]:
    answers = state.answers
    busy = {*(order.id for order in state.out()), *state.deleted, *dict(state.facts["wanted"])}
    shared = sorted(i for i, said in answers.by_id.items() if len(said) > 1 and i not in busy)
    return [
        (i, answers.n_replaced(i)) for i in shared if answers.votes(i) and not answers.verdict(i)
    ]


def _free(state: State, row_id: str, replaces: int) -> list[str]:
    """Return the labelers who were not asked this question, and have no open order for the row."""
    orders = (o for o in state.orders if o.id == row_id and not o.cancelled)
    asked = {o.labeler for o in orders if o.replaces == replaces or not state.is_answered(o)}
    others = (name for name in _team(state) if name not in asked)
    return [name for name in others if not state.answers.keys_from(name, row_id, replaces)]
