"""Bound the number of positives in a table from random rows, however often you look."""

import numpy as np
from numpy.typing import ArrayLike

from utils._validation import as_reading


def most_positives(
    answers: ArrayLike,
    n_rows: int,
    *,
    aim: ArrayLike,
    at_random: ArrayLike = True,
    risk: float = 0.05,
) -> np.ndarray:
    """Return an upper bound on the number of positives, before any answer and after each one.

    Against each possible total, we bet that the next random row is negative, at odds that are fair
    if that total is right. A total is ruled out once the bets have multiplied our money by
    ``1 / risk``. The chance that this ever happens to the true total is at most ``risk``, so you
    may stop whenever you like. The finds divided by the bound are a lower bound on the recall.

    Parameters
    ----------
    answers : array-like
        For each row that was read, in order, 1 if it is positive and 0 if not. NaN stands for a
        row that left the table without an answer. It loses its bet, and the bound leaves it out.
    n_rows : int
        The number of rows, read or not.
    aim : int or array-like
        How many missed positives you hope to rule out, such as 6 after 100 finds, for a recall of
        95%. It sets the stakes. Any aim is valid if it was chosen before its row was drawn.
    at_random : bool or array-like of bool
        Whether each row was drawn with equal chances from all rows that were unread then. The
        other rows may be chosen in any way, and nothing is bet on them.
    risk : float
        The chance that any of the bounds is too low.

    Examples
    --------
    Of 1,000 rows, 400 random ones held no positive. So there are at most 6.

    >>> most_positives(np.zeros(400), 1000, aim=7)[[0, 100, 200, 400]].tolist()
    [1000, 79, 38, 6]
    """
    answers, aims, are_random = as_reading(answers, n_rows, aim, at_random, risk)
    money = np.ones(n_rows + 1)  # one purse for each total from 0 up, until it is ruled out
    bounds, found = [n_rows], 0
    for n_read, answer in enumerate(answers):
        unread, is_positive = n_rows - n_read, int(answer == 1)
        money = money[: found + is_positive + unread]  # larger totals no longer fit in the table
        if are_random[n_read]:
            left = np.maximum(np.arange(len(money)) - found, 0)
            stake = np.clip(aims[n_read] / np.maximum(left, 1), 1 / 3, 0.95)
            money = money * (1 + stake * left / (unread - left) if answer == 0 else 1 - stake)
            money = money[money < 1 / risk]  # it grows with the total, so the largest ones go
        found += is_positive
        bounds.append(max(len(money) - 1, found))
    return np.array(bounds)
