"""The oracle, which is the only source of labels and keeps track of the budget."""

import numpy as np
from numpy.typing import ArrayLike

from utils._validation import as_labels, as_positions
from utils.common.money import check_money, labels_for, price_of


class BudgetExceeded(ValueError):
    """A request costs more than what is left of the budget. Nothing was charged for it."""


class Oracle:
    """Sell labels by position. A row is charged once, and asking again is free.

    Parameters
    ----------
    labels : array-like
        The true label of each pool row.
    budget : float
        The total to spend.
    cost : float
        The price of one label.

    Examples
    --------
    >>> oracle = Oracle(["no", "yes", "no"], budget=10, cost=2)
    >>> oracle.ask([1, 2, 1]).tolist()
    ['yes', 'no', 'yes']
    >>> oracle.spent
    4
    """

    def __init__(self, labels: ArrayLike, budget: float, *, cost: float = 1) -> None:
        check_money(budget, cost)
        self.budget = budget
        self.cost = cost
        self._labels = as_labels(labels, "The oracle's list")
        self._paid: set[int] = set()

    @property
    def n_rows(self) -> int:
        """The size of the pool."""
        return len(self._labels)

    @property
    def spent(self) -> float:
        """The money charged so far."""
        return price_of(len(self._paid), self.cost)

    @property
    def affordable(self) -> int:
        """How many more labels the budget pays for."""
        return labels_for(self.budget, self.cost) - len(self._paid)

    def ask(self, rows: ArrayLike) -> np.ndarray:
        """Return the labels of some rows, or raise `BudgetExceeded` and charge nothing.

        Parameters
        ----------
        rows : array-like of int
            The positions of those rows in the pool.
        """
        positions = as_positions(rows, self.n_rows)
        new = set(positions.tolist()) - self._paid
        if len(new) > self.affordable:
            raise BudgetExceeded(
                f"This request has {len(new)} new rows, but what is left of the budget of "
                f"{self.budget} pays for {self.affordable}. Nothing was charged."
            )
        self._paid |= new
        return self._labels[positions]

    def __repr__(self) -> str:
        return f"Oracle(spent={self.spent}, budget={self.budget})"
