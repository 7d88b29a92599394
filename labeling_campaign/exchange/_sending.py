"""Decide who is asked about which rows."""

import math
from collections.abc import Callable
from itertools import count

import numpy as np

from labeling_campaign._terminal import call, option
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.store._audit import unsent
from labeling_campaign.store._history import Order, Request
from labeling_campaign.store._state import State
from utils.common.errors import listed, warn
from utils.common.money import exact, price_of
from utils.common.votes import OWNER

Wish = tuple[str, int]  # an order before it has a labeler: its id, and its ``replaces``


def ask_again(state: State, ids: list[str]) -> None:
    """Set the money aside for a new answer to each of these rows. The next round orders them."""
    rows, answers = state.rows, state.answers
    # A row that is out goes out again only if it has an answer, and someone else can take it.
    on_their_way = _wanted(state).keys() | {
        order.id
        for order in state.owed()
        if order.replaces or order.id not in answers.by_id or len(state.team) == 1
    }
    new = [row_id for row_id in ids if row_id not in on_their_way]
    _set_aside(state, [(row_id, _next_question(state, row_id)) for row_id in new])
    state.cancel(order for order in state.ties() if order.id in new)
    price = price_of(len(new), state.settings.cost)
    state.notes.append(f"The next round asks about {len(new)} rows again. That costs {price:,}.")
    if waiting := [row_id for row_id in ids if row_id in on_their_way]:
        state.notes.append(f"The ids {listed(waiting)} are waiting for an answer already.")
    if twice := [i for i in new if any(a.replaces for a in answers.by_id.get(i, ()))]:
        warn(f"The ids {listed(twice)} have been asked again before. This buys one more answer.")
    if n_audited := rows.audit[rows.positions(new)].sum():
        state.notes.append(
            f"{n_audited} of them are in the audit. That is fair if you chose them by their label. "
            "If you chose them because the model disagrees with them, the audit's score will be "
            "too high."
        )


def _next_question(state: State, row_id: str) -> int:
    """Count the row's answers. A store that was put back may lack some that were once counted."""
    said = state.answers.by_id.get(row_id, ())
    return max([len(said), *(answer.replaces + 1 for answer in said)])


def second_opinions(state: State, most: int | None) -> None:
    """Set the money aside for one more vote on the audit rows that have just one."""
    rows, answers = state.rows, state.answers
    if state.settings.find is not None:
        raise ValueError(
            f"A search has no audit. For second opinions, use {option('overlap')} or "
            f"{call('ask_again')}."
        )
    busy = {*(order.id for order in state.out()), *_wanted(state)}
    votes = {i: answers.votes(i) for i in rows.ids[rows.audit] if i not in busy}
    single = [
        (i, answers.question(i)) for i in votes if len(votes[i]) == 1 and OWNER not in votes[i]
    ]
    wishes = [wish for wish in single if _free(state, wish, [])]
    if single and not wishes:
        raise ValueError(
            "A second opinion must come from another labeler. Name one more, as in "
            f"{call('set', labelers=...)}. Nothing was ordered."
        )
    drawn = np.random.default_rng(len(answers.all)).permutation(len(wishes))[:most]
    _set_aside(state, [wishes[n] for n in drawn])
    price = price_of(len(drawn), state.settings.cost)
    state.notes.append(
        f"The next round buys a second opinion on {len(drawn)} audit rows. That costs {price:,}."
    )


def _set_aside(state: State, wishes: list[Wish]) -> None:
    if len(wishes) > (room := state.room()):
        raise ValueError(
            f"The budget has room for {room} more answers, not for {len(wishes)}. Ask about fewer "
            f"rows, or raise the budget with {call('set', budget=...)}. Nothing was ordered."
        )
    state.history.requests += [Request(state.step, *wish) for wish in wishes]


def release_leavers(state: State) -> list[Wish]:
    """Cancel the open orders of labelers who have left the team, and return their questions."""
    if not (orders := [order for order in state.owed() if order.labeler not in state.team]):
        return []
    state.cancel(orders)
    names = listed(sorted({order.labeler or "the single labeler" for order in orders}))
    state.notes.append(
        f"These labelers have left the team: {names}. Their {len(orders)} open rows are passed on "
        "to the others."
    )
    return [
        (o.id, o.replaces)
        for o in orders
        if o.replaces > state.answers.question(o.id) or OWNER not in state.answers.votes(o.id)
    ]


def deal_round(state: State, folder: Folder, again: list[Wish], choose: Callable | None) -> None:
    """Order the answers in ``again``. With ``choose``, add wanted rows, ties and new rows."""
    own, team, owed = state.settings, state.team, state.owed()
    wanted = _wanted(state) if choose else {}
    room = state.unreserved() // exact(own.cost) + len(wanted)
    number = _unused_number(folder, state.last_round() + 1, team)
    hands: dict[str, list[Wish]] = {name: [] for name in team}
    wishes = dict(again + (state.idle_ties() if choose else [])) | wanted
    # An audit that can be paid for comes before ties, shared rows and training labels.
    due = unsent(state) - wanted.keys()
    n_due = len(due - wishes.keys()) if choose and len(due) <= room - len(wanted) else 0
    room -= n_due
    for wish in sorted(wishes.items(), key=lambda w: (w[0] not in wanted, w[0] not in due)):
        if room > 0 and (free := _free(state, wish, owed)):
            # Someone who has not seen the row gives a second opinion.
            loads = {n: (state.answers.has_answered(n, wish[0]), len(hands[n])) for n in free}
            hands[min(free, key=loads.__getitem__)].append(wish)
            room -= 1
        elif wish[0] in wanted:  # it waits for a later round, and keeps its money
            room -= 1

    is_taken = state.rows.ids.isin([*(o.id for o in state.out()), *state.answers.by_id, *wishes])
    room += n_due
    size = min(own.batch_size, np.sum(~is_taken), max(n_due, math.ceil(room / (1 + own.overlap))))
    if choose and size > 0:
        n_later = max(int(room / (1 + own.overlap)) - size, 0)
        picked = choose(int(size), is_taken, least_audited=n_due - n_later)
        ids, n_due = state.rows.ids[picked], max(n_due - state.rows.audit[picked].sum(), 0)
        n_shared = max(min(round(own.overlap * len(ids)), room - len(ids) - n_due), 0)
        for turn, row_id in enumerate([*np.repeat(ids[:n_shared], 2), *ids[n_shared:]], number):
            hands[team[turn % len(team)]].append((row_id, 0))
    if number > state.last_round() + 1 and any(hands.values()):
        warn(
            f"The folder has a batch {number - 1}, which this store never sent. If you put back "
            "an older store, call collect before you hand out the new batch."
        )
    rng = np.random.default_rng(number)
    for labeler, hand in hands.items():
        # Shuffled again, so that nobody can tell the rows that someone else has too.
        state.place(number, labeler, [hand[n] for n in rng.permutation(len(hand))])


def to_hand_out(state: State) -> list[Order]:
    out = state.awaited() or state.owed()
    totals = np.cumsum([exact(order.price) for order in out])
    if 0 < (n_payable := int(np.sum(totals <= state.unspent()))) < len(out):
        warn(
            f"The budget pays for only {n_payable} of the {len(out)} open rows. Ask for no more "
            "answers than that, or raise the budget."
        )
    return out[:n_payable]


def refer_ties(state: State, folder: Folder) -> None:
    """Ask the owner about the ties that no third labeler can be paid to settle."""
    if (is_spent := not state.room()) or not state.awaited():
        ties = [tie for tie in state.idle_ties() if is_spent or not _free(state, tie, [])]
        ask_owner(state, folder, ties)


def ask_owner(state: State, folder: Folder, wishes: list[Wish]) -> None:
    """Order a ties file with these rows and all that wait. Their earlier orders stay open."""
    waiting = state.open_ties()
    if not wishes and len({order.batch for order in waiting}) < 2:
        return
    wishes = [*((order.id, order.replaces) for order in waiting), *wishes]
    last = max((o.batch for o in state.history.orders if o.labeler == OWNER), default=0)
    number = _unused_number(folder, last + 1, [OWNER])
    shuffled = np.random.default_rng(number).permutation(len(wishes))
    state.place(number, OWNER, [wishes[n] for n in shuffled])


def _unused_number(folder: Folder, first: int, names: list[str]) -> int:
    """A file that the store does not know may hold someone's work."""
    return next(n for n in count(first) if not any(folder.batch_path(n, x).exists() for x in names))


def _wanted(state: State) -> dict[str, int]:
    return {request.id: request.replaces for request in state.wanted()}


def _free(state: State, wish: Wish, owed: list[Order]) -> list[str]:
    """Return the labelers who have not answered this question, and have no order for the row."""
    busy = {order.labeler for order in owed if order.id == wish[0]}
    return [n for n in state.team if n not in busy and not state.answers.has_answered(n, *wish)]
