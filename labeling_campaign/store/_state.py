"""A campaign in memory during one step: its rows, its orders and its answers."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from uuid import uuid4

import numpy as np
import pandas as pd

from labeling_campaign.store._answers import Answer, Answers, Question
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import ROUND, find
from labeling_campaign.table._rows import Rows, understand
from utils.common.cells import as_column, as_text, key
from utils.common.errors import listed, warn
from utils.common.money import labels_for, price_of
from utils.common.votes import OWNER, SKIP


class Order(NamedTuple):
    id: str
    labeler: str
    batch: int
    cancelled: bool = False
    replaces: int = 0  # as in its answer

    @property
    def question(self) -> Question:
        return self.id, self.labeler, self.replaces


_LISTS = "changes", "labels", "former", "merged", "since", "wanted", "comments"  # among the facts


@dataclass(eq=False)
class State:
    facts: dict[str, Any]  # the reference page lists them
    cells: pd.DataFrame  # the table without its labels, which is replaced and never changed
    deleted: dict[str, dict[str, Any]]  # the last cells of each id that has left the table
    answers: Answers
    orders: list[Order]
    seen: dict[str, str]  # each kind of file's last checksum, and a remark for each known checksum
    settings: Any = None  # those of the `Campaign` that makes this step
    notes: list[str] = field(default_factory=list)  # printed once everything is saved
    rows: Rows = field(init=False)

    def __post_init__(self) -> None:
        self.facts = {name: [] for name in _LISTS} | self.facts

    @classmethod
    def empty(cls, settings: Any, is_imported: bool) -> Self:
        facts = {"id": None if is_imported else uuid4().hex, "step": 0, "sheet": None}
        return cls(facts, None, {}, Answers([]), [], {}, settings)

    @property
    def former(self) -> dict[str, Any]:
        """For the key of each name that a class once had, its name today."""
        return dict(self.facts["former"])

    @property
    def descriptions(self) -> dict[str, str]:
        """The description of each listed class under its key, in the user's order."""
        return dict(zip(map(key, self.settings.classes), self.settings.descriptions, strict=True))

    def set_cells(self, table: pd.DataFrame) -> None:
        empty = dict.fromkeys([find(table, self.settings.target), find(table, ROUND) or ROUND])
        self.cells = table.assign(**empty).reset_index(drop=True)
        self.apply_answers()

    def add_answer(
        self, row_id: str, label: Any, labeler: str, batch: int = 0, replaces: int = 0
    ) -> None:
        step = self.facts["step"]
        self.answers.add(Answer(row_id, as_text(label), labeler, batch, step, replaces))

    def spellings(self) -> dict[str, Any]:
        """Spell each label as the settings do, or else as the table or the answers do."""
        former = self.former
        given = _labels.spellings(former.get(key(name), name) for name in self.facts["labels"])
        given |= _labels.spellings(former.values()) | _labels.spellings(self.settings.classes)
        answered = _labels.spellings(a.label for a in self.answers.all)
        return _labels.typed({k: answered[k] for k in answered if k not in former}, given)

    def apply_answers(self) -> None:
        """Make ``rows``: the cells, with the labels and rounds that follow from the answers."""
        own, answers, spelled = self.settings, self.answers, self.spellings()
        answers.former = self.former
        answers.skip = None if SKIP in (*map(key, own.classes), *answers.former) else SKIP
        rows = understand(self.cells, own.target, own.id_column, (), text=own.text)
        labels, rounds = np.full((2, len(self.cells)), None, dtype=object)
        for row_id, row in zip(answers.by_id, rows.positions([*answers.by_id]), strict=True):
            if row >= 0 and (verdict := answers.verdict(row_id)):
                batches = [a.batch for a in answers.by_id[row_id] if a.labeler != OWNER]
                labels[row], rounds[row] = spelled[verdict], min(batches, default=0)
        table = self.cells.copy(deep=False)
        table[rows.target] = as_column(labels).array
        table[find(table, ROUND)] = pd.array(rounds, dtype="Int64")
        self.rows = rows.with_labels(table, own.classes, answers.former)

    def out(self) -> list[Order]:
        """Return the orders that are waiting for an answer, including the owner's ties."""
        return [order for order in self.orders if not (order.cancelled or self.is_answered(order))]

    def is_answered(self, order: Order) -> bool:
        return bool(self.answers.keys_from(order.labeler, order.id, order.replaces))

    def owed(self) -> list[Order]:
        """Return the waiting orders that will cost money."""
        return [order for order in self.out() if order.labeler != OWNER]

    def cancel(self, orders: list[Order]) -> None:
        over = set(orders)
        self.orders = [o._replace(cancelled=True) if o in over else o for o in self.orders]

    def withdraw_deleted_rows(self, ids_before: pd.Index) -> None:
        self.deleted = {i: cells for i, cells in self.deleted.items() if i not in self.rows.ids}
        self.cancel([order for order in self.out() if order.id in self.deleted])
        self.facts["wanted"] = [wish for wish in self.facts["wanted"] if wish[0] in self.rows.ids]
        if gone := [i for i in self.answers.by_id if i in self.deleted and i in ids_before]:
            warn(
                f"The ids {listed(gone)} have left the table. If you add them again, they get "
                "their labels back."
            )

    def last_round(self) -> int:
        ordered = (order.batch for order in self.orders if order.labeler != OWNER)
        return max([0, *ordered, *(answer.batch for answer in self.answers.all)])

    def spent(self) -> float:
        return price_of(len(self.answers.paid()), self.settings.cost)

    def n_payable(self) -> int:
        """Return how many more answers the budget buys."""
        return labels_for(self.settings.budget, self.settings.cost) - len(self.answers.paid())

    def room(self) -> int:
        """Return how many affordable answers are neither ordered nor reserved for asking again."""
        return self.n_payable() - len({o.question for o in self.owed()}) - len(self.facts["wanted"])
