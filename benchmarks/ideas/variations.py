"""Ideas for beating stochastic batches. Each maps a problem and a seed to a trained model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin, pairwise_distances_argmin_min

import utils
from utils import Problem, models, strategies
from utils.strategies import State, Strategy, _bits, _lottery

BUDGET = 500


def _spend(
    strategy: Strategy, problem: Problem, seed: int, chooser: Any = None, **options: Any
) -> utils.Run:
    forest = models.smooth_forest()
    method = (
        utils.Method(forest, strategy)
        if chooser is None
        else utils.Method(chooser, strategy, scored_model=forest)
    )
    options.setdefault("budget", BUDGET)
    return utils.simulate(problem, method, seed=seed, metrics={}, **options)


def _idea(strategy: Strategy, **options: Any) -> Callable[[Problem, int], Any]:
    return lambda problem, seed: _spend(strategy, problem, seed, **options).model


def _doubt(model: Any, X: np.ndarray) -> np.ndarray:
    return model.predict_proba(X).prod(axis=1)


def _with_exponent(exponent: float, model: Any, X: np.ndarray, state: State) -> np.ndarray:
    return _lottery(_doubt(model, X) ** exponent, state.rng)


def _tree_information(model: Any, X: np.ndarray, state: State) -> np.ndarray:
    """Mutual information between a row's label and the choice of tree (BALD)."""
    p = np.stack([tree.predict_proba(X) for tree in model.estimators_])
    information = _bits(p.mean(axis=0)).sum(axis=1) - _bits(p).sum(axis=2).mean(axis=0)
    return _lottery(information**2, state.rng)


def _far_from_bought(model: Any, X: np.ndarray, state: State) -> np.ndarray:
    distance = pairwise_distances_argmin_min(X, X[state.bought])[1]
    return _lottery((_doubt(model, X) * distance) ** 2, state.rng)


def _likely_subscribers(model: Any, X: np.ndarray, state: State) -> np.ndarray:
    return _lottery(model.predict_proba(X)[:, 1] ** 2, state.rng)


def _clustered_start(problem: Problem, seed: int) -> Any:
    centers = KMeans(50, n_init=1, random_state=seed).fit(problem.X_pool).cluster_centers_
    first = np.unique(pairwise_distances_argmin(centers, problem.X_pool))
    return _spend(strategies.stochastic, problem, seed, first_batch=first).model


def _bias_corrected(problem: Problem, seed: int) -> Any:
    """Refit with each row weighted by one over its chance of having been bought."""
    chance = np.full(len(problem.y_pool), 50 / len(problem.y_pool))

    def recording(model: Any, X: np.ndarray, state: State) -> np.ndarray:
        weights = _doubt(model, X) ** 2
        chance[:] += state.batch_size * weights / weights.sum()
        return _lottery(weights, state.rng)

    run = _spend(recording, problem, seed)
    weights = 1 / np.minimum(chance[run.rows], 1)
    X = problem.X_pool[run.rows]
    return clone(run.model).fit(X, run.labels, sample_weight=weights / weights.mean())


IDEAS: dict[str, Callable[[Problem, int], Any]] = {
    "stochastic": _idea(strategies.stochastic),
    "500 random": _idea(strategies.random, first_batch=500),
    "1,000 random": _idea(strategies.random, first_batch=1000, budget=1000),
    "2,000 random": _idea(strategies.random, first_batch=2000, budget=2000),
    "exponent 1": _idea(partial(_with_exponent, 1)),
    "exponent 4": _idea(partial(_with_exponent, 4)),
    "weight on likely subscribers": _idea(_likely_subscribers),
    "weight times distance to bought rows": _idea(_far_from_bought),
    "information across trees": _idea(_tree_information),
    "logistic regression chooses": _idea(strategies.stochastic, chooser=models.logistic()),
    "clustered first batch": _clustered_start,
    "rounds of 25": _idea(strategies.stochastic, first_batch=50, batch_size=25),
    "sampling bias corrected": _bias_corrected,
}
