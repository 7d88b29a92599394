"""Orders and answers as the older formats have them: without codes, prices or links."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from labeling_campaign.store import _codes
from labeling_campaign.store._answers import Answers
from labeling_campaign.store._history import IMPORTED, Answer, Order
from labeling_campaign.store._state import State
from utils.common.votes import OWNER


class Sent(NamedTuple):
    id: str
    labeler: str
    batch: int
    cancelled: bool = False
    replaces: int = 0
    price: float | None = None


def set_answers(state: State, answers: list[Answer], superseded: Iterable[int] = ()) -> None:
    marked = {answers[n] for n in superseded}
    for answer in answers:
        earlier = state.answers.by_id.get(answer.id, [])
        is_repeated = state.answers.has_answered(answer.labeler, answer.id, answer.replaces)
        if is_repeated and answer.labeler != OWNER:
            # Only in a team did the owner's word outlast a labeler's correction.
            is_overruled = any(a in marked for a in earlier if a.labeler == OWNER)
            answer = answer._replace(overrules=not answer.labeler or is_overruled)
        state.answers.add(answer)


def set_orders(state: State, sent: list[Sent]) -> None:
    """Place the orders, and link each paid answer to its own. A question was paid for once."""
    first = {(a.id, a.labeler, a.replaces): a.batch for a in reversed(state.answers.all)}
    paid = {asked: batch for asked, batch in first.items() if batch and asked[1] != OWNER}
    listed = {(s.id, s.labeler, s.replaces, s.batch) for s in sent}
    unlisted = [(*asked, batch) for asked, batch in paid.items() if (*asked, batch) not in listed]
    hands = defaultdict(list)
    for entry in sent + [Sent(i, name, batch, False, n) for i, name, n, batch in unlisted[::-1]]:
        hands[entry.batch, entry.labeler].append(entry)

    code_of = {}
    last_batch = {(s.id, s.labeler, s.replaces): s.batch for s in sent if not s.cancelled}
    for (batch, labeler), hand in hands.items():
        rows = [(entry.id, entry.replaces, "") for entry in hand]
        codes = _codes.codes_for(state.tag, batch, labeler, rows, seed=state.tag)
        for entry, code in zip(hand, codes, strict=True):
            price = 0 if labeler == OWNER else entry.price or state.settings.cost
            order = Order(IMPORTED, code, entry.id, labeler, batch, price, entry.replaces)
            state.history.orders.append(order)
            if paid.get(order.question) == batch:
                code_of[order.question] = code
            elif last_batch.get(order.question) != batch or _is_over(state, order):
                state.cancel([order])
    linked = (
        a._replace(code=code_of.get((a.id, a.labeler, a.replaces), "")) for a in state.answers.all
    )
    state.history.answers = list(linked)
    state.answers = Answers(state.history.answers)


def _is_over(state: State, order: Order) -> bool:
    is_settled = order.labeler == OWNER and OWNER in state.answers.votes(order.id)
    return is_settled or state.answers.has_answered(order.labeler, order.id, order.replaces)
