"""Find the rows of totals at the end of a table, which nobody should pay to have labeled."""

import math
import re
from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from utils.common.cells import as_text
from utils.common.errors import listed, warn

_LAST_ROWS = 5  # totals may be followed by other totals, or by a footnote
_WORD = re.compile(
    r"(grand |sub-?)?(totals?|sum|summe|gesamt(summe|ergebnis)?|insgesamt|ergebnis|totaal|totale"
    r"|totalt|total général|somme|suma|summa|razem|итого|всего|合计|总计|合計|総計)[\W\d]*",
    re.IGNORECASE,
)


def find(table: pd.DataFrame, marked: Collection[int] = ()) -> list[int]:
    """Return the positions of the rows to leave out, and warn of them and of doubtful ones.

    ``marked`` has the positions of rows that the file itself declares to be totals.
    """
    columns = [column.to_numpy() for _, column in table.items()]
    totals: list[int] = []
    for row in range(len(table))[1:][-_LAST_ROWS:]:
        cells = [column[row] for column in columns]
        above = [np.delete(column[:row], totals) for column in columns]
        is_sure, is_possible = _judge(cells, above, is_last=row == len(table) - 1)
        shown = listed(as_text(cell)[:30] for cell in cells if as_text(cell))
        if is_sure or row in marked:
            totals.append(row)
            warn(f"Left out data row {row + 1}, because it is a row of totals: {shown}.")
        elif is_possible:
            warn(
                f"Kept data row {row + 1}, but it may be a row of totals: {shown}. "
                "If it is, delete it from the file."
            )
    return totals


def _judge(cells: list[Any], above: list[np.ndarray], is_last: bool) -> tuple[bool, bool]:
    """Return whether a row is surely one of totals, and whether it may be."""
    has_word = False
    n_texts = 0  # besides that word
    n_sums = 0
    n_sure_sums = 0
    n_other_numbers = 0
    for cell, column in zip(cells, above, strict=True):
        text = as_text(cell)
        if not text:
            continue
        if not isinstance(cell, Real) or isinstance(cell, bool | np.timedelta64):
            # In a column that has the word more than once, it is a category.
            if _WORD.fullmatch(text) and cell not in column.tolist():
                has_word = True
            else:
                n_texts += 1
            continue
        numbers = _nonzero_numbers(column)
        if not _is_sum(float(cell), numbers):
            n_other_numbers += 1
        elif len(numbers) >= 2:
            n_sums += 1
            n_sure_sums += _is_beyond_chance(float(cell), numbers)

    all_add_up = n_sums > 0 and n_other_numbers == 0
    if has_word:
        is_sure = n_sure_sums > 0 or (all_add_up and n_texts == 0)
        return is_sure, n_sums > 0 or n_texts == 0
    if n_texts == 0:
        is_sure = n_sure_sums > n_other_numbers
        return is_sure, is_last and all_add_up
    # A single text may be a word for totals that is not listed here.
    is_sure = n_texts == 1 and all_add_up and n_sure_sums >= 2
    return is_sure, is_last and n_sure_sums > n_other_numbers


def _nonzero_numbers(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind not in "iuf":
        column = np.array([cell for cell in column if isinstance(cell, int | float)], dtype=float)
    numbers = column[np.isfinite(column) & (column != 0)]
    return numbers.astype(float)


def _is_beyond_chance(total: float, numbers: np.ndarray) -> bool:
    """A real row can be the sum of a few small numbers, as in 1, 2, 3, or of some that cancel."""
    if len(numbers) < 5 or total in numbers:
        return False
    may_cancel = numbers.min() < 0 < numbers.max()
    least = 1000 if may_cancel else 20
    return abs(total) >= least or not total.is_integer()


def _is_sum(total: float, numbers: np.ndarray) -> bool:
    """Whether the numbers add up to ``total``, which a CSV file may show rounded."""
    exact = float(numbers.sum())
    return math.isclose(total, exact, rel_tol=1e-4) or total == round(exact, 2)
