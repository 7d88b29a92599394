"""The tests by which an audit proves a threshold, in the order in which they are made."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from utils._validation import as_fractions, as_sample
from utils.common.errors import check_fraction


def threshold_tests(
    confidence: ArrayLike, right: ArrayLike, precision: float, risk: float
) -> pd.DataFrame:
    """For each threshold, count the ``rows`` that reach it, their errors and the errors allowed."""
    check_fraction(precision, "precision")
    check_fraction(risk, "risk")
    confidence = as_fractions(confidence, "confidence")
    n = len(confidence)
    _, right = as_sample(np.arange(n), right, n, "right")

    errors = pd.Series(1 - right)
    counts = errors.groupby(confidence).agg(rows="size", errors="sum")
    tests = counts[::-1].cumsum()  # from the highest threshold down
    tests["allowed"] = stats.binom.ppf(risk, tests["rows"], 1 - precision) - 1

    # Test only where one more error is allowed, and at the very end.
    allows_more = np.diff(tests["allowed"], prepend=-1) > 0
    is_last = tests["rows"] == n
    can_pass = tests["allowed"] >= 0
    tests = tests[(allows_more | is_last) & can_pass].astype(int)

    # The first test must be one that a good model will pass, even with some bad luck.
    is_early = (tests["rows"] <= 0.6 * n) & (tests["allowed"] <= 12)
    last_early = max(is_early.sum() - 1, 0)
    return tests.iloc[last_early:]
