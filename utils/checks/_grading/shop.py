"""The shop where a student buys labels in "Count the complaints"."""

import numpy as np
from numpy.typing import ArrayLike

from utils._validation import as_positions
from utils.oracle import BudgetExceeded

BUDGET, VOTE, MODEL_LABEL = 50_000, 100, 10  # in cents, so that sums are exact


class Shop:
    """Sells people's votes and an LLM's labels out of one budget."""

    def __init__(self, votes: np.ndarray, guesses: np.ndarray) -> None:
        self._votes, self._guesses = votes, guesses
        self._votes_sold = np.zeros(len(votes), dtype=int)
        self._guess_sold = np.zeros(len(votes), dtype=bool)
        self._cents = BUDGET

    def left(self) -> float:
        """The money that is left, in USD."""
        return self._cents / 100

    def votes(self, rows: ArrayLike) -> np.ndarray:
        """Buy one vote per row, 1 for negative. Repeat a row to get another person's vote."""
        rows = as_positions(rows, len(self._votes))
        sold, turns = self._votes_sold.copy(), np.empty_like(rows)
        for i, row in enumerate(rows):
            turns[i] = sold[row]
            sold[row] += 1
        for_sale = self._votes.shape[1]
        if sold.max() > for_sale:
            raise ValueError(f"Row {sold.argmax()} has only {for_sale} votes. Nothing was charged.")
        self._charge(VOTE * len(rows))
        self._votes_sold = sold
        return self._votes[rows, turns]

    def model(self, rows: ArrayLike) -> np.ndarray:
        """Buy the LLM's probability of "negative" for each row. Asking again is free."""
        rows = as_positions(rows, len(self._votes))
        self._charge(MODEL_LABEL * len(np.unique(rows[~self._guess_sold[rows]])))
        self._guess_sold[rows] = True
        return self._guesses[rows]

    def _charge(self, cents: int) -> None:
        if cents > self._cents:
            raise BudgetExceeded(
                f"This costs USD {cents / 100:.2f}, and USD {self.left():.2f} is left. "
                "Nothing was charged."
            )
        self._cents -= cents
