"""Summarize a table of results as means, gains and savings, each with a 95% interval."""

import numpy as np
import pandas as pd
from scipy import stats


def mean_interval(table: pd.DataFrame) -> pd.DataFrame:
    """Return each column's ``mean``, with the ``low`` and ``high`` ends of its 95% t interval.

    Parameters
    ----------
    table : DataFrame
        The scores, with one row per seed. With a single seed, the interval is NaN.
    """
    mean = table.mean()
    half_width = table.sem() * stats.t.ppf(0.975, table.count() - 1)
    return pd.DataFrame({"mean": mean, "low": mean - half_width, "high": mean + half_width})


def paired_gain(
    results: pd.DataFrame, metric: str, *, baseline: str = "random", spent: float | None = None
) -> pd.DataFrame:
    """Return the `mean_interval` of each method's gain over the baseline on the same seed.

    Parameters
    ----------
    results : DataFrame
        The table that `compare` returned.
    metric : str
        The name of the column with the score to compare.
    baseline : str
        The name of the method that the others are compared with.
    spent : float, optional
        The amount spent at which to compare. By default, the last round of each run is used.

    Examples
    --------
    >>> results = pd.DataFrame({"method": ["random", "new"] * 2, "seed": [0, 0, 1, 1],
    ...                         "spent": 500, "f1": [0.1, 0.2, 0.5, 0.6]})
    >>> paired_gain(results, "f1").round(2)
            mean  low  high
    method...
    new      0.1  0.1   0.1
    """
    if spent is not None:
        results = results[results["spent"] == spent]
    _check_names(results, metric, baseline)
    last = results.drop_duplicates(["method", "seed"], keep="last")
    scores = last.pivot(index="seed", columns="method", values=metric)
    scores = scores[last["method"].unique()]  # pivot has sorted the methods by name
    gains = scores.drop(columns=baseline).sub(scores[baseline], axis=0)
    return mean_interval(gains)


def labels_needed(
    results: pd.DataFrame, metric: str, *, method: str, to_match: str, labels: int
) -> pd.Series:
    """Estimate how many labels one method needs to reach the mean score of another.

    The ``estimate`` is where the mean learning curve, drawn straight between rounds, first reaches
    that score. It is ``inf`` if the curve never does, and the curve's first point if it starts
    above. The 95% interval, ``low`` to ``high``, covers every number of labels at which the paired
    `mean_interval` of the gap between curve and score includes zero. With one seed it is NaN.

    Parameters
    ----------
    results : DataFrame
        The table that `compare` returned.
    metric : str
        The name of the column with the score, for which higher must be better.
    method : str
        The name of the method whose labels are counted, such as ``"random"``.
    to_match : str
        The name of the method whose score is to be reached.
    labels : int
        The number of labels at which the score of ``to_match`` is taken.

    Examples
    --------
    >>> results = pd.DataFrame({"method": ["random", "random", "new"], "seed": 0,
    ...                         "labels": [100, 200, 100], "f1": [0.25, 0.75, 0.5]})
    >>> labels_needed(results, "f1", method="random", to_match="new", labels=100).tolist()
    [150.0, nan, nan]
    """
    _check_names(results, metric, method, to_match)
    scores = results.pivot(index="seed", columns=["method", "labels"], values=metric)
    if (to_match, labels) not in scores:
        raise ValueError(f"{to_match!r} has no round that ends at {labels} labels.")
    curves = scores[method].sort_index(axis=1)
    goals = scores[to_match, labels]
    if curves.isna().any(axis=None) or goals.isna().any():
        raise ValueError("Both methods need the same seeds, and every seed the same rounds.")

    # The gaps at every whole number of labels, since their spread is not straight between rounds.
    sizes = np.arange(curves.columns[0], curves.columns[-1] + 1)
    gaps_by_round = curves.sub(goals, axis=0).to_numpy()
    gaps = [np.interp(sizes, curves.columns, one_seed) for one_seed in gaps_by_round]
    gap = mean_interval(pd.DataFrame(np.array(gaps)))
    estimate = _crossing(sizes, gap["mean"].to_numpy())
    if len(goals) < 2:
        return pd.Series({"estimate": estimate, "low": np.nan, "high": np.nan})
    low = _crossing(sizes, gap["high"].to_numpy())
    # The interval ends where the gap's low end stays above zero for good.
    lowest_from_here_on = gap["low"][::-1].cummin()[::-1]
    high = _crossing(sizes, lowest_from_here_on.to_numpy())
    return pd.Series({"estimate": estimate, "low": low, "high": high})


def _crossing(sizes: np.ndarray, gap: np.ndarray) -> float:
    """Return the size at which the gap first reaches zero, or ``inf`` if it never does."""
    reached = np.flatnonzero(gap >= -1e-12)  # equal means may differ in their last bit
    if len(reached) == 0:
        return np.inf
    last_step = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(0, gap[last_step], sizes[last_step]))


def _check_names(results: pd.DataFrame, metric: str, *methods: str) -> None:
    if metric not in results:
        raise ValueError(f"The results have no metric {metric!r}, only {list(results.columns)}.")
    known = results["method"].unique().tolist()
    missing = [name for name in methods if name not in known]
    if missing:
        raise ValueError(f"These rounds have no results for {missing}, only for {known}.")
