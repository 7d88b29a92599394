"""A campaign in memory during one step: its rows, its orders and its answers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from uuid import uuid4

import numpy as np
import pandas as pd

from labeling_campaign.store._answers import Answer, Answers
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import ROUND, find
from labeling_campaign.table._rows import Rows, understand
from utils._shared import OWNER, SKIP, as_column, as_text, key, labels_for, listed, price_of, warn


class Order(NamedTuple):
    id: str
    labeler: str
    batch: int
    cancelled: bool = False


@dataclass(eq=False)
class State:
    facts: dict[str, Any]  # the reference page lists them
    cells: pd.DataFrame  # the table without its labels, which is replaced and never changed
    deleted: dict[str, dict[str, Any]]  # the last cells of each id that has left the table
    answers: Answers
    orders: list[Order]
    seen: dict[str, str]  # each kind of file's last checksum, and a remark for each known checksum
    settings: Any = None  # those of the `Campaign` that makes this step
    notes: list[str] = field(default_factory=list)  # to be said once all is saved
    rows: Rows = field(init=False)

    @classmethod
    def empty(cls, settings: Any, is_imported: bool) -> Self:
        facts = {"id": None if is_imported else uuid4().hex, "step": 0, "sheet": None}
        return cls(facts | {"changes": [], "labels": []}, None, {}, Answers([]), [], {}, settings)

    def set_cells(self, table: pd.DataFrame) -> None:
        empty = dict.fromkeys([find(table, self.settings.target), find(table, ROUND) or ROUND])
        self.cells = table.assign(**empty).reset_index(drop=True)
        self.apply_answers()

    def add_answer(self, row_id: str, label: Any, labeler: str, batch: int = 0) -> None:
        self.answers.add(Answer(row_id, as_text(label), labeler, batch, self.facts["step"]))

    def spellings(self) -> dict[str, Any]:
        """Each label as the settings spell it, or else the table did, or else the answers do."""
        given = _labels.spellings(self.facts["labels"]) | _labels.spellings(self.settings.classes)
        return _labels.typed(_labels.spellings(a.label for a in self.answers.all), given)

    def apply_answers(self) -> None:
        """Make ``rows``: the cells, with the labels and rounds that follow from the answers."""
        own, answers, spelled = self.settings, self.answers, self.spellings()
        answers.skip = None if SKIP in map(key, own.classes) else SKIP
        rows = understand(self.cells, own.target, own.id_column, (), text=own.text)
        labels, rounds = np.full((2, len(self.cells)), None, dtype=object)
        for row_id, row in zip(answers.by_id, rows.positions([*answers.by_id]), strict=True):
            if row >= 0 and (verdict := answers.verdict(row_id)):
                batches = [a.batch for a in answers.by_id[row_id] if a.labeler != OWNER]
                labels[row], rounds[row] = spelled[verdict], min(batches, default=0)
        table = self.cells.copy(deep=False)
        table[rows.target] = as_column(labels).array
        table[find(table, ROUND)] = pd.array(rounds, dtype="Int64")
        self.rows = rows.with_labels(table, own.classes)

    def out(self) -> list[Order]:
        """The orders that wait for an answer, the owner's ties among them."""
        standing = (order for order in self.orders if not order.cancelled)
        return [o for o in standing if not self.answers.keys_from(o.labeler, o.id)]

    def owed(self) -> list[Order]:
        """Those of them that will cost money."""
        return [order for order in self.out() if order.labeler != OWNER]

    def cancel(self, orders: list[Order]) -> None:
        over = set(orders)
        self.orders = [o._replace(cancelled=True) if o in over else o for o in self.orders]

    def withdraw_deleted_rows(self, ids_before: pd.Index) -> None:
        self.deleted = {i: cells for i, cells in self.deleted.items() if i not in self.rows.ids}
        self.cancel([order for order in self.out() if order.id in self.deleted])
        if gone := [i for i in self.answers.by_id if i in self.deleted and i in ids_before]:
            warn(f"The ids {listed(gone)} have left the table. If they return, so do their labels.")

    def last_round(self) -> int:
        ordered = (order.batch for order in self.orders if order.labeler != OWNER)
        return max([0, *ordered, *(answer.batch for answer in self.answers.all)])

    def spent(self) -> float:
        return price_of(len(self.answers.paid()), self.settings.cost)

    def n_payable(self) -> int:
        """How many more answers the budget buys."""
        return labels_for(self.settings.budget, self.settings.cost) - len(self.answers.paid())

    def room(self) -> int:
        """How many of those are not ordered yet."""
        return self.n_payable() - len({o[:2] for o in self.owed()})
