"""Trials for `make coverage`: uneven audits, a model's gain, and a threshold's promise."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import expit

import utils
from labeling_campaign.report import _audit_intervals

Trial = Callable[[np.random.Generator], dict[str, bool]]
# For a confidence from 0 to 1, the chance that the model is right.
MODELS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "errors where it doubts": lambda c: 0.98 - 0.6 * (1 - c) ** 5,
    "errors anywhere": lambda c: 0.7 + 0 * c,
    "errors only where it is sure": lambda c: 1 - 0.08 * (c > 0.4),
    "hardly any errors": lambda c: 0.99 + 0 * c,
}


def stratified(model: str, n: int, rng: np.random.Generator) -> dict[str, bool]:
    confidence = rng.random(3000)
    right = rng.random(3000) < MODELS[model](confidence)
    rows = utils.stratified_audit(confidence, n, seed=int(rng.integers(2**31)))
    _, low, high = utils.estimate_accuracy(confidence, rows, right[rows])
    return {"Covered": low <= right.mean() <= high}


def active(guesses: str, n: int, rng: np.random.Generator) -> dict[str, bool]:
    """Chapter 15's chances, whether the model's doubt is well founded or not."""
    p = expit(rng.normal(-1, 3, 3000))
    chance = {"calibrated": p, "too sure": 0.15 + 0.7 * p, "useless": 0.3}[guesses]
    y, doubt = rng.random(3000) < chance, np.sqrt(p * (1 - p))
    chances = n / 3000 * (0.5 + 0.5 * doubt / doubt.mean())
    rows = np.flatnonzero(rng.random(3000) < chances)
    _, low, high = utils.estimate_share(p, rows, y[rows], chances=chances)
    return {"Covered": low <= y.mean() <= high}


def gain_in_accuracy(n: int, won: float, lost: float, rng: np.random.Generator) -> dict[str, bool]:
    change = rng.choice([1, -1, 0], n, p=[won, lost, 1 - won - lost])
    _, low, high = _audit_intervals.gain_in_share(change < 1, change > -1)
    return {"Covered": low <= won - lost <= high}


def gain_in_auc(m: int, helped: float, rng: np.random.Generator) -> dict[str, bool]:
    """Of 100 rows, m are positive. The later model finds a share of those obvious."""
    y = np.arange(100) < m
    score = rng.normal(size=100) + y
    before, after = score + rng.normal(0, 0.3, (2, 100))
    after += 100 * y * (rng.random(100) < helped)
    _, low, high = _audit_intervals.gain_in_auc(y, before, after)
    return {"Covered": low <= helped * stats.norm.sf(1 / np.sqrt(2 * 1.09)) <= high}


INTERVALS: dict[str, Trial] = {
    **{
        f"`estimate_accuracy`, {n} rows, {model}": partial(stratified, model, n)
        for n, model in product([45, 150], MODELS)
    },
    **{
        f"`estimate_share` with chances, {n} rows, {guesses} guesses": partial(active, guesses, n)
        for n, guesses in product([50, 300], ["calibrated", "too sure", "useless"])
    },
    **{
        f"Gain in accuracy, {n} rows, {won:.0%} won, {lost:.0%} lost": partial(
            gain_in_accuracy, n, won, lost
        )
        for n, (won, lost) in product([30, 150], [(0.03, 0), (0.12, 0.05)])
    },
    **{
        f"Gain in ROC AUC, {m} positive rows, {helped:.0%} of them helped": partial(
            gain_in_auc, m, helped
        )
        for m, helped in product([5, 12, 50], [0.1, 0.3])
    },
}


def promise(n: int, worst: float, best: float, rng: np.random.Generator) -> dict[str, bool]:
    """Whether `safe_threshold` gives a threshold for 90% precision that falls short of it."""
    confidence = rng.random(n)
    right = rng.random(n) < worst + (best - worst) * confidence
    threshold = utils.safe_threshold(confidence, right, 0.9)
    is_false = threshold is not None and worst + (best - worst) * (1 + threshold) / 2 < 0.9
    return {"Any promise": threshold is not None, "A false one": is_false}


PROMISES: dict[str, Trial] = {
    f"{n:,} rows, {worst:.1%} to {best:.1%} right": partial(promise, n, worst, best)
    for n, (worst, best) in product([150, 1000], [(0.899, 0.899), (0.92, 0.87), (0.75, 1)])
}
