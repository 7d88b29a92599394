"""Judge a student's active learning loop by what it asks of the oracle and of the models."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import numpy as np

from utils.checks._judging import ENDLESS, Wrong, positions, rows_of, same

MAX_CALLS = 2000  # of `fit` and `ask` together

Scoring = Callable[[np.ndarray], np.ndarray]


class WatchedPool:
    """A small pool whose oracle and models watch how a student's loop uses them."""

    def __init__(self, n_classes: int, budget: int, n_members: int = 1, sure: bool = False):
        rng = np.random.default_rng(budget)
        self.X = rng.normal(size=(40, 2))
        self.labels = rng.integers(n_classes, size=40)
        self.n_classes, self.budget, self.n_members, self.sure = n_classes, budget, n_members, sure
        self.paid: set[int] = set()
        self.trained: list[tuple[int, frozenset[int]]] = []
        self.calls = count()

    def ask(self, rows: Any) -> np.ndarray:
        self._count_call()
        asked = positions(rows, len(self.X))
        self.paid.update(asked)
        if len(self.paid) > self.budget:
            raise Wrong(
                f"You asked for {len(self.paid)} labels with a budget of {self.budget}. "
                "The first rows count too, and the last batch may have to be short."
            )
        return self.labels[asked] if np.iterable(rows) else self.labels[asked[0]]

    def fit(self, X: Any, y: Any, member: int = 0) -> Callable[[Any], np.ndarray]:
        self._count_call()
        rows = rows_of(X, self.X)
        if len(set(rows)) < len(rows):
            raise Wrong(
                "You bought a row twice. Leave the bought rows out of the ranking, and turn "
                "positions in a shortened array back into positions in the pool."
            )
        if not self.paid.issuperset(rows):
            raise Wrong("You trained on a row whose label was not bought. Get labels from `ask`.")
        if not same(y, self.labels[rows]):
            raise Wrong("The labels that you gave to `fit` do not line up with their rows.")
        self.trained.append((member, frozenset(rows)))
        return lambda X: self.probabilities(rows, member)[rows_of(X, self.X)]

    def probabilities(self, rows: Iterable[int], member: int = 0) -> np.ndarray:
        """Every training set gets its own arbitrary model, so a stale model shows at once."""
        if self.sure:
            return np.eye(self.n_classes)[self.labels]
        rng = np.random.default_rng([member, *sorted(rows)])
        return rng.dirichlet(np.ones(self.n_classes), len(self.X))

    def _count_call(self) -> None:
        if next(self.calls) > MAX_CALLS:
            raise Wrong(
                f"{ENDLESS} Check that the bought rows grow in every round (`np.append` returns a "
                "new array), and remember that the pool can run out before the money does."
            )

    def judge_rounds(
        self,
        bought: Any,
        first_rows: Any,
        batch_size: int,
        scoring: Scoring,
        mistakes: list[tuple[Scoring, str]],
    ) -> None:
        """Check that each round bought the highest-scoring rows, with ties broken in any way.

        A scoring function takes probabilities by member, row and class.
        """
        for before, after in self._rounds(bought, first_rows, batch_size):
            members = range(self.n_members)
            if any((member, before) not in self.trained for member in members):
                raise Wrong("Fit every member again in every round.")
            p = np.array([self.probabilities(before, member) for member in members])
            batch = sorted(after - before)
            left = np.setdiff1d(np.arange(len(self.X)), list(before))
            passed_over = np.setdiff1d(left, batch)
            for candidate, advice in [(scoring, ""), *mistakes]:
                scores = candidate(p)
                if np.all(scores[passed_over] <= scores[batch].min() + 1e-9):
                    if advice:
                        raise Wrong(advice)
                    break
            else:
                raise Wrong(
                    f"After {len(before)} labels, your batch was not the highest-scoring rows. "
                    "Check your score, that it comes from the newest model, and that you buy by "
                    "positions in the whole pool."
                )

    def _rounds(self, bought: Any, first_rows: Any, batch_size: int) -> list[tuple[Any, Any]]:
        """The rows that the loop had before and after each batch."""
        bought = positions(bought, len(self.X))
        total = min(self.budget, len(self.X))
        if len(set(bought)) < len(bought):
            raise Wrong("You bought a row twice. Leave the bought rows out of the ranking.")
        if not set(first_rows) <= set(bought):
            raise Wrong("The rows that you return must include `first_rows`.")
        if set(bought) != self.paid:
            raise Wrong("Return exactly the rows that you asked about, the last batch included.")
        if len(bought) < total:
            raise Wrong(
                f"You bought {len(bought)} labels and could have bought {total}. "
                "Spend what is left, even if it pays for only a short batch."
            )
        stages = sorted({rows for _, rows in self.trained} | {frozenset(bought)}, key=len)
        sizes = [*range(len(first_rows), total, batch_size), total]
        if len(stages) == 2 < len(sizes):
            raise Wrong("Fit again after every batch, on all the labels bought so far.")
        rounds = list(zip(stages, stages[1:], strict=False))
        is_growing = stages[0] == set(first_rows) and all(old < new for old, new in rounds)
        if [len(rows) for rows in stages] != sizes or not is_growing:
            raise Wrong("Each round must fit on all rows so far, and then buy `batch_size` more.")
        return rounds
