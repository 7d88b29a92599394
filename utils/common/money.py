"""Exact arithmetic with budgets and prices."""

from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np


def check_money(budget: Any, cost: Any) -> None:
    if not (isinstance(budget, Real) and 0 <= float(budget) < np.inf):
        raise ValueError(f"budget must be a finite amount of money, 0 or more, not {budget!r}.")
    if not (isinstance(cost, Real) and 0 < float(cost) < np.inf):
        raise ValueError(f"cost must be a finite amount of money above 0, not {cost!r}.")


def price_of(n_labels: int, cost: float) -> float:
    return as_number(n_labels * exact(cost))


def labels_for(money: float, cost: float) -> int:
    return exact(money) // exact(cost)


def exact(money: float) -> Fraction:
    return Fraction(str(money))  # in floating point, three labels at 0.1 would cost more than 0.3


def as_number(money: Fraction) -> float:
    return int(money) if money.denominator == 1 else float(money)
