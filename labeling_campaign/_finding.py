"""The rounds of a campaign with ``find``: by rank, then at random, until the recall is proved."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labeling_campaign._terminal import option
from labeling_campaign.exchange import _sending
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._original import add_first_labels
from labeling_campaign.store._history import Order
from labeling_campaign.store._search import Search, copies_in
from labeling_campaign.store._state import State

_NO_ROWS = np.empty(0, dtype=int)


def check(state: State, model: Any, strategy: Any) -> None:
    wanted, known = state.settings.find, state.rows.known
    if len(known) < 2 or state.key(state.today(wanted)) not in known:
        raise ValueError(
            f"{option('find', wanted)} must be one of two or more {option('classes')}. "
            f"They are {[*known.values()]}."
        )
    if model is not None and strategy is None and not hasattr(model, "predict_proba"):
        raise ValueError("A search ranks by probability, so its model needs predict_proba.")


def deal_round(
    state: State, folder: Folder, again: list[_sending.Wish], by_rank: Callable, word: str | None
) -> list[Order]:
    """Place a round's orders, and return those that wait for an answer."""
    search = Search(state, passed_on=[row_id for row_id, _ in again])
    state.notes.append(search.summary())
    if search.is_proved:  # only the rows that the owner asked about again still go out
        state.cancel(order for order in state.owed() if not order.replaces)
        again = [wish for wish in again if wish[1]]
    n_orders, is_new_round = len(state.history.orders), not state.awaited()

    def choose(size: int, is_taken: np.ndarray, least_audited: int) -> np.ndarray:
        return _choose(state, search, by_rank, word, size)

    if not search.is_proved or again or state.wanted():
        _sending.deal_round(state, folder, again, choose if is_new_round else None)
    if search.is_proved:
        return [order for order in _sending.to_hand_out(state) if order.replaces]

    if is_new_round and len(state.history.orders) == n_orders:
        # Skipped rows count as missed until the owner decides them, all in one file.
        answers = state.answers
        skipped = [i for i in state.rows.ids[search.is_skipped] if i in answers.by_id]
        _sending.ask_owner(state, folder, [(i, answers.question(i)) for i in skipped])
    return _sending.to_hand_out(state) or (state.open_ties() if state.room() else [])


def pass_labels_to_copies(state: State, leaving: list[str]) -> None:
    """Removing the one copy that was read must not make the others unread."""
    rows, copies = state.rows, copies_in(state)
    is_leaving = rows.ids.isin(leaving)
    lends = rows.labeled & is_leaving & ~copies.is_empty
    keys = dict(zip(copies.groups[lends], rows.keys[lends], strict=True))
    heirs = copies.firsts(copies.of(lends) & ~copies.of(rows.labeled & ~is_leaving) & ~is_leaving)
    add_first_labels(state, rows.ids[heirs], [rows.known[keys[g]] for g in copies.groups[heirs]])


def _choose(
    state: State, search: Search, by_rank: Callable, word: str | None, size: int
) -> np.ndarray:
    first_word = None if search.found else state.settings.search
    if search.is_proved or not search.is_unread.any():
        return _NO_ROWS
    if word is not None:
        return by_rank(size, search.one_each(search.is_unread), word)
    if search.is_due.any():
        return by_rank(size, search.one_each(search.is_due), first_word)
    if search.rows_needed([], []) == 0:
        state.notes.append("No new row is needed, unless an open one turns out to be a find.")
        return _NO_ROWS
    if not search.is_time_to_prove():
        return by_rank(size, search.one_each(search.is_unread), first_word)
    drawn = search.draw(size)
    state.notes.append(f"This batch: {len(drawn)} rows drawn at random, for the proof.")
    return drawn
