"""Whether a campaign is over, and what its owner should do next."""

from typing import Any, NamedTuple

from labeling_campaign.store._search import Search
from labeling_campaign.store._state import State, total_price
from utils.common.money import as_number, exact


class NextStep(NamedTuple):
    sentence: str
    verb: str = ""  # the command that does it, if there is one
    arguments: tuple = ()
    options: dict[str, Any] = {}


def money_spent(state: State) -> str:
    spent, budget = f"Spent {as_number(state.spent()):,}", state.settings.budget
    return spent if budget is None else f"{spent} of {budget:,}"


def next_step(state: State) -> NextStep | None:
    """Return the next step of the routine, or None if no answer is still to come."""
    if _is_proved(state):
        return None
    payable = [order for order in state.owed() if exact(order.price) <= state.unspent()]
    if any(order.labeler not in state.team for order in payable):
        return NextStep("Send the open rows of those who have left to the team.", "send")
    if set(payable) & set(state.awaited()):
        return NextStep("Have the open batches filled in, and collect them.", "collect")
    if _can_order(state):
        return NextStep("Send the next batch.", "send")
    if payable:
        return NextStep("Have the rows that came back empty answered, and collect.", "collect")
    if state.open_ties():
        return NextStep("Decide the rows in the newest ties file, and collect it.", "collect")
    return None


def why_it_ends(state: State) -> str:
    """Say why nothing more is sent."""
    if _is_proved(state):
        return "the recall is proved"
    return "no row is left to send" if state.room() else "the budget is spent"


def _is_proved(state: State) -> bool:
    """Rows that the owner has asked about again still go out after a proof."""
    is_asked_again = state.wanted() or any(order.replaces for order in state.owed())
    return state.settings.find is not None and not is_asked_again and Search(state).is_proved


def has_rows_left(state: State) -> bool:
    """Whether there is a text, or a row, that nobody has been asked about."""
    is_asked = state.rows.ids.isin([*state.answers.by_id, *(order.id for order in state.out())])
    return bool(state.rows.copies.one_each(besides=is_asked).any())


def _can_order(state: State) -> bool:
    """Ties and a search's skipped rows can go to the owner, which needs no money."""
    can_pay = state.unspent() - total_price(state.owed()) >= exact(state.settings.cost)
    if state.idle_ties() or (state.wanted() and can_pay):
        return True
    if state.settings.find is None:
        return state.room() > 0 and has_rows_left(state)
    search = Search(state)
    needs_rows = search.is_due.any() or search.rows_needed([], []) != 0
    is_skipped = search.is_skipped & state.rows.ids.isin(list(state.answers.by_id))
    return bool(is_skipped.any() or (state.room() and search.is_unread.any() and needs_rows))
