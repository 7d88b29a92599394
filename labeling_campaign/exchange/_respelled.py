"""Tell a cell that someone edited from one that a spreadsheet only saved in another way."""

import math
import warnings
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.table._labels import BOOLEANS
from utils.common.cells import as_text, key, texts_of


def differing(stored: pd.Series, given: pd.Series) -> tuple[np.ndarray, int]:
    """Mark the rows in which two columns say different things, and count those only respelled."""
    if stored.array.equals(given.array):
        return np.zeros(len(stored), dtype=bool), 0
    old, new = texts_of(stored), texts_of(given)
    differs = old != new
    rows = np.flatnonzero(differs & (old != "") & (new != ""))
    same: dict[tuple[str, str], bool] = {}
    for row, *cells in zip(
        rows, stored.iloc[rows].tolist(), given.iloc[rows].tolist(), strict=True
    ):
        if (texts := (old[row], new[row])) not in same:
            same[texts] = is_respelled(*cells)
        differs[row] = not same[texts]
    return differs, len(rows) - differs[rows].sum()


def is_respelled(stored: Any, given: Any) -> bool:
    """Whether a spreadsheet could have made this of the stored cell, as it makes 7 of 007."""
    old, new = as_text(stored), as_text(given)
    if isinstance(stored, bool):
        return key(BOOLEANS.get(key(new), new)) == key(stored)
    if isinstance(stored, date):
        orders = [False] if new[:4].isdecimal() else [False, True]
        return any(_is_date(stored, new, day_first) for day_first in orders)
    if isinstance(given, str) and isinstance(stored, str):
        return old.splitlines() == new.splitlines()
    try:
        before, after = float(old), float(new.replace(",", "."))
    except ValueError:
        return False
    # A fraction is saved with the nine or ten digits that are shown, and a long number with six.
    tolerance = (
        1e-5 if abs(before) >= 1e11 and isinstance(given, float) else 1e-8 * bool(before % 1)
    )
    return math.isclose(before, after, rel_tol=tolerance)


def _is_date(stored: date, text: str, day_first: bool) -> bool:
    with warnings.catch_warnings(action="ignore"):
        moment = pd.to_datetime(text, dayfirst=day_first, errors="coerce")
    return moment in (pd.Timestamp(stored), pd.Timestamp(stored).floor("min"))
