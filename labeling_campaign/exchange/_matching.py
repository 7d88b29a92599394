"""Find the order that each row of a returned batch answers: by its code, or else by its id."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign._spelling import folded
from labeling_campaign.store import _codes
from labeling_campaign.store._history import IMPORTED, Order
from labeling_campaign.store._state import State
from utils.common.cells import texts_of
from utils.common.votes import OWNER

_GAP = "[ _-]+"
_NUMBER = re.compile(r"(?:batch|ties)[ _-]*(\d+)")
_MOST_ANSWERS = 100  # to one row, as far as an unknown code is searched


def codes_in(table: pd.DataFrame) -> tuple[Any, np.ndarray]:
    """Return the name of the last column that has codes, or None, and each row's code, or ""."""
    for name in reversed(table.columns):
        texts = [text.lower() for text in texts_of(table[name])]
        if any(codes := [text if _codes.CODE.fullmatch(text) else "" for text in texts]):
            return name, np.array(codes, dtype=object)
    return None, np.full(len(table), "", dtype=object)


class FileName:
    """What a file's name says of its batch. It matters only for rows that have no code."""

    def __init__(self, path: Path, campaign: str) -> None:
        name = re.sub(_pattern(campaign), " ", folded(path.stem), count=1)
        self.names_campaign = name != folded(path.stem)
        found = _NUMBER.search(name)
        self.number = int(found[1]) if found else None
        self.is_ties = bool(found and found[0].startswith("ties"))
        self.rest = _NUMBER.sub(" ", name, count=1)
        self.after_number = _NUMBER.split(path.stem)[-1].lstrip(" _-")

    def labelers(self, names: Collection[str]) -> set[str]:
        """Return those whom it names. A name that is only a part of another does not count."""
        named = {name for name in names if name and re.search(_pattern(name), self.rest)}
        return {a for a in named if not any(folded(a) in folded(b) for b in named - {a})}


def _pattern(name: str) -> str:
    words = _GAP.join(map(re.escape, re.split(_GAP, folded(name))))
    return rf"(?<![^\W_]){words}(?![^\W_])"


class Orders:
    """Looks up a campaign's orders for one file."""

    def __init__(self, state: State, name: FileName) -> None:
        self._state, self._name = state, name
        self._by_code: dict[str, Order | None] = {
            order.code: order for order in state.history.orders
        }
        self._by_id = defaultdict(list)
        for order in state.history.orders:
            self._by_id[order.id].append(order)

    def with_id(self, row_id: str) -> list[Order]:
        """Return the orders that an id leaves, with the help of the file's name if need be."""
        name = self._name
        orders = [o for o in self._by_id.get(row_id, ()) if (o.labeler == OWNER) == name.is_ties]
        named = name.labelers({order.labeler for order in orders})
        orders = [order for order in orders if order.labeler in named] or orders
        return [order for order in orders if order.batch == name.number] or orders

    def with_code(self, code: str, row_id: str) -> Order | None:
        if code not in self._by_code and (order := self._recognized(code, row_id)):
            self._by_code[code] = self._imported(order) or self._restored(order)
        return self._by_code.get(code)

    def _recognized(self, code: str, row_id: str) -> Order | None:
        """Work out an order that a later version of the store placed."""
        state = self._state
        words = re.split(r"(?<=\w)(?!\w)", self._name.after_number)
        in_file_name = ["".join(words[: n + 1]) for n in range(len(words))]
        earlier = dict.fromkeys(order.labeler for order in state.history.orders)
        names = dict.fromkeys([*state.team, *earlier, "", OWNER, *in_file_name])
        for replaces, labeler in product(range(_MOST_ANSWERS), names):
            if _codes.was_issued_for(code, labeler, row_id, replaces):
                price = 0 if labeler == OWNER else state.settings.cost
                batch = _codes.batch_of(code)
                return Order(state.step, code, row_id, labeler, batch, price, replaces)
        return None

    def _imported(self, order: Order) -> Order | None:
        """A store that was built from spreadsheets has its orders under new codes."""
        imported = (other for other in self._by_id[order.id] if other.step == IMPORTED)
        return next(
            (o for o in imported if (o.batch, o.question) == (order.batch, order.question)), None
        )

    def _restored(self, order: Order) -> Order | None:
        state = self._state
        if order.id not in state.removed:
            is_there = order.id in state.rows.ids
            if not is_there or not _codes.fits_cells(order.code, *state.first_cells([order.id])):
                return None
        asked = [o for o in self._by_id[order.id] if o.replaces == order.replaces]
        state.history.orders.append(order)
        self._by_id[order.id].append(order)
        if order.labeler == OWNER:
            is_over = OWNER in state.answers.votes(order.id)
        else:  # a row goes into a later round only once nobody is waited for, as after a leaver
            asked = [other for other in asked if other.labeler != OWNER]
            state.cancel(o for o in asked if o.batch < order.batch and not state.is_answered(o))
            is_over = any(o.batch > order.batch or o.hand == order.hand for o in asked)
        state.cancel([order] * is_over)
        return order
