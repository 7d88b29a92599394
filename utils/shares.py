"""Estimate the share of positive rows from a model's guesses, corrected by a random sample."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from utils._validation import as_fractions, as_sample


def estimate_share(
    guesses: ArrayLike, rows: ArrayLike, labels: ArrayLike, *, chances: ArrayLike | None = None
) -> pd.Series:
    """Estimate the share of positives by prediction-powered inference.

    The result has the ``mean``, and the ``low`` and ``high`` ends of a 95% interval. The interval
    is for the population behind the rows, so for these very rows it errs on the wide side.

    Parameters
    ----------
    guesses : array-like
        A model's answer (0 or 1) or probability for every row, made without training on ``labels``.
        Good guesses narrow the interval, and useless ones leave it about as wide as the sample's.
    rows : array-like of int
        The positions of a random sample, drawn without replacement and not chosen by a strategy.
    labels : array-like
        The true label, 0 or 1, of each of ``rows``.
    chances : array-like, optional
        Every row's probability of being drawn, if these differ, as they do in active inference.

    Examples
    --------
    A model calls half of the rows positive, and the sample shows that a fifth of those are not.

    >>> guesses = np.tile([1, 1, 1, 1, 1, 0, 0, 0, 0, 0], 500)
    >>> labels = np.tile([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], 20)
    >>> estimate_share(guesses, np.arange(200), labels).round(2).to_dict()
    {'mean': 0.4, 'low': 0.36, 'high': 0.44}
    """
    guesses = as_fractions(guesses, "guesses")
    rows, labels = as_sample(rows, labels, len(guesses), "labels")
    if chances is None:
        chances = np.ones(len(guesses))
    chances = as_fractions(chances, "chances")
    if len(chances) != len(guesses) or chances.min() == 0:
        raise ValueError("chances needs a number above 0 for every row, drawn or not.")

    # A small sample may happen to show none of the model's mistakes. Four imaginary rows, with
    # each label at the lowest and the highest guess, keep it from looking certain. Where all
    # guesses are equal, this is Agresti and Coull's "add two successes and two failures".
    g = np.append(guesses[rows], [guesses.min(), guesses.max()] * 2)
    y = np.append(labels, [0, 0, 1, 1])
    n = len(y)
    # A row with half the chance stands for twice as many.
    imaginary_stands_for = np.sqrt(np.mean(1 / chances) / chances.mean())
    stands_for = np.append(1 / chances[rows], [imaginary_stands_for] * 4)
    stands_for /= stands_for.mean()
    average = partial(np.average, weights=stands_for)

    # The guesses' weight is the slope of a regression of the labels on the guesses.
    deviations = g - average(g)
    guesses_differ = np.ptp(g) > 1e-12
    spread = n * average(deviations**2) if guesses_differ else np.inf
    weight = n * average(deviations * y) / spread
    corrected = weight * guesses.mean() + y - weight * g

    # The estimate comes from the real rows alone, and the interval from all of them.
    mean = np.average(corrected[:-4], weights=stands_for[:-4])
    mean = np.clip(mean, 0, 1)
    center = average(corrected)
    noise = np.sum((stands_for * (corrected - center)) ** 2) / (n - 2)
    variance_of_correction = noise / n
    variance_of_weight = noise * (guesses.mean() - average(g)) ** 2 / spread
    variance_of_mean_guess = np.var(weight * guesses) / len(guesses)
    variance = variance_of_correction + variance_of_weight + variance_of_mean_guess
    half_width = stats.t.ppf(0.975, n - 2) * np.sqrt(variance)
    low, high = np.clip([center - half_width, center + half_width], 0, 1)
    return pd.Series({"mean": mean, "low": min(low, mean), "high": max(high, mean)})
