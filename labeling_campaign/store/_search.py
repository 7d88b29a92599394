"""A search for nearly every row of one class: what its answers prove, and its random draws.

The proof is `utils.most_positives`, on the rows that the table had at the first random draw.
Whatever is in doubt counts against it: a row without a label counts as a missed positive, and a
row with copies counts once if it is found, but with every copy if it is missed.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from labeling_campaign._terminal import call
from labeling_campaign.store._history import Draw
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, ROUND, checked_ids, find, rounds_of
from labeling_campaign.table._texts import Copies
from utils import most_positives
from utils.common.lazy import lazy
from utils.common.money import exact
from utils.common.votes import OWNER

RISK = 0.05


def copies_in(state: State) -> Copies:
    """Two papers can both be called "Editorial", so copies must agree in the other columns too."""
    rows, own = state.rows, state.settings
    ignored = [rows.id_column, rows.target, AUDIT, ROUND, *own.text, *own.drop, own.guess]
    names = {find(rows.table, name) for name in ignored if name is not None} - {None}
    return state.cells.remaining.copies.told_apart_by(rows.table.drop(columns=list(names)))


class Search:
    """The search as of now. Its arrays have an entry for each row of the table."""

    def __init__(self, state: State, passed_on: Sequence[str] = ()) -> None:
        rows, answers = state.rows, state.answers
        self._state, self._recall = state, exact(state.settings.recall)
        self.copies = copies = copies_in(state)
        self.key = state.key(state.today(state.settings.find))
        self.is_find = (rows.keys == self.key) | (copies.of(rows.keys == self.key) & ~rows.labeled)
        self.found = len(copies.firsts(self.is_find))

        asked = [*passed_on, *(order.id for order in state.out()), *(r.id for r in state.wanted())]
        out = copies.of(rows.ids.isin(asked))
        self.is_open = ~copies.of(rows.labeled)
        self.is_unread = ~(out | copies.of(rows.ids.isin(list(answers.by_id))))
        undecided = self.is_open & ~self.is_unread & ~out  # skipped, or tied
        owners = (any(a.labeler == OWNER for a in answers.counted(i)) for i in rows.ids[undecided])
        is_given_up = rows.ids.isin(rows.ids[undecided][list(owners)])
        self.is_given_up = copies.of(is_given_up) & undecided
        self.is_skipped = undecided & ~self.is_given_up

        covered = checked_ids(state.cells.table[: self._n_covered()], rows.id_column)
        self._n_rows, self.is_late = len(covered), ~rows.ids.isin(covered)
        gone = [draw.id for draw in state.history.draws]
        self.can_be_drawn = self.is_unread & ~self.is_late & ~rows.ids.isin(gone)
        self.is_due = self.is_unread & ~self.can_be_drawn  # no random row speaks for these
        others = covered[~covered.isin([*gone, *rows.ids[self.can_be_drawn]])]
        self._draws = state.history.draws + [Draw(state.step, row_id, 0) for row_id in others]

    def _n_covered(self) -> int | None:
        history = self._state.history
        first = history.draws[0].step if history.draws else None
        return next((step.n_rows for step in history.steps if step.step == first), None)

    @lazy
    def missed(self) -> int:
        """An upper bound on the number of positive rows that have not been found."""
        return int(self._missed(self.is_open)[0])

    @property
    def low(self) -> float:
        return self.found / (self.found + self.missed) if self.missed else 1.0

    @property
    def percent(self) -> str:
        """The bound in words, rounded down."""
        return f"{math.floor(1000 * self.low + 1e-9) / 10:g}%"

    @property
    def is_proved(self) -> bool:
        return self.missed <= self._may_miss(self.found)

    @property
    def is_out_of_reach(self) -> bool:
        """Whether the rows that the owner skipped are too many misses by themselves."""
        return self.is_given_up.sum() > self._may_miss(self.found)

    @property
    def aim(self) -> int:
        """The fewest missed rows that would still be too many."""
        return max(self._may_miss(self.found) + 1 - int(self.is_given_up.sum()), 1)

    def standing(self) -> dict[str, Any]:
        return {"found": self.found, "low": self.low, "proved": self.is_proved}

    def summary(self) -> str:
        target = f"The target of {100 * self._state.settings.recall:g}%"
        found = f"Found {self.found:,}, with a recall of at least {self.percent}."
        found = found if self.found else "Found none."
        if self.is_proved:
            return f"{found} {target} is proved."
        if self.is_out_of_reach:
            n_given_up = self.is_given_up.sum()
            return (
                f"{found} {target} is out of reach while the {n_given_up:,} rows that you skipped "
                f"count as missed. Label them with {call('correct')}, or lower the recall."
            )
        return f"{found} {target} is not proved yet."

    def is_time_to_prove(self) -> bool:
        """Whether reading by rank has dried up. This decides the cost, and never the risk.

        Random rows prove most while they hold no find. So we wait until the last third of the
        reading suggests that few positives are left, even if it had held one more.
        """
        rows = self._state.rows
        rounds = rounds_of(rows.table)
        if not (read := rounds[rounds > 0]).size:
            return False
        is_recent = rounds >= np.quantile(read, 2 / 3, method="lower")
        rate = (np.sum(self.is_find & is_recent) + 1) / is_recent.sum()
        return bool(rate * len(self.copies.firsts(self.is_unread)) <= 3 * self.aim)

    def rows_needed(self, answers: Sequence[int], aims: Sequence[int]) -> int | None:
        """Count how many of these further rows it takes, if no answer that is out is a find."""
        found = self.found + np.cumsum([0, *answers], dtype=int)
        missed = self._missed(self.is_given_up, answers, aims)
        return next((n for n in range(len(found)) if missed[n] <= self._may_miss(found[n])), None)

    def draw(self, size: int) -> np.ndarray:
        """Draw up to ``size`` rows at random, but no more than the proof may need."""
        state, groups, aim = self._state, self.copies.groups, self.aim
        rng = np.random.default_rng([state.settings.seed, 0, len(self._draws)])
        is_left, positions, aims = self.can_be_drawn.copy(), list[int](), list[int]()
        for row in rng.permutation(np.flatnonzero(is_left)):
            if np.count_nonzero(aims) == size:
                break
            if is_left[row]:
                is_left[row] = False
                twins = np.flatnonzero(is_left & (groups == groups[row]) & ~self.copies.is_empty)
                is_left[twins] = False  # they share its answer, so nothing is bet on them
                positions, aims = [*positions, row, *twins], [*aims, aim, *[0] * len(twins)]
        n = self.rows_needed([0] * len(aims), aims)
        drawn = zip(state.rows.ids[positions[:n]], aims[:n], strict=True)
        state.history.draws = self._draws + [Draw(state.step, *row) for row in drawn]
        return np.array(positions[:n], dtype=int)[np.flatnonzero(aims[:n])]

    def one_each(self, marked: np.ndarray) -> np.ndarray:
        """Mark these rows without their later copies."""
        return np.isin(np.arange(len(marked)), self.copies.firsts(marked))

    def _may_miss(self, found: int) -> int:
        return math.floor(int(found) * (1 - self._recall) / self._recall)

    def _missed(
        self, is_doubted: np.ndarray, more: Sequence[int] = (), more_aims: Sequence[int] = ()
    ) -> np.ndarray:
        """Bound the missed rows, now and after each further answer. Doubted rows count as such."""
        state, draws = self._state, self._draws
        positions = state.rows.positions([draw.id for draw in draws])
        answers = (self.is_find | is_doubted)[positions].astype(float)
        n_known = np.sum(self.is_find & ~self.is_late)
        for n in np.flatnonzero(positions < 0):  # removing a row must not win back a lost bet
            label = state.answers.verdict(draws[n].id)
            answers[n] = label == self.key if label else np.nan
            n_known += label == self.key
        aims = np.array([*(draw.aim for draw in draws), *more_aims])
        bounds = most_positives(
            np.append(answers, more), self._n_rows, aim=aims, at_random=aims > 0, risk=RISK
        )
        unknown = np.minimum.accumulate(bounds)[len(draws) :] - n_known - np.cumsum([0, *more])
        # More finds than the bound allowed show that it has failed. Then only reading all is left.
        n_open = np.sum((is_doubted | self.can_be_drawn) & ~self.is_late) - np.arange(len(unknown))
        return np.where(unknown < 0, n_open, unknown) + np.sum(is_doubted & self.is_late)
