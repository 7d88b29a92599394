"""Chapter 10's recipe in parts, and two additions to it."""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import normalize

import utils
from utils import Method, Problem, models, strategies
from utils.spreading import neighbor_graph
from utils.strategies import State, Strategy

BUDGET, FIRST_BATCH = 500, 300


def buy(
    problem: Problem, first: Any, strategy: Strategy, seed: int, budget: int = BUDGET
) -> utils.Run:
    method = Method(models.text_logistic(), strategy)
    return utils.simulate(problem, method, budget=budget, first_batch=first, seed=seed, metrics={})


def spread(problem: Problem, rows: np.ndarray, graph: Any, **settings: Any) -> Any:
    """`models.spread_and_fit`, on a graph that many runs can share."""
    y = np.full(len(problem.y_pool), -1)
    y[rows] = problem.y_pool[rows]
    return models.spread_and_fit().set_params(**settings).fit(problem.X_pool, y, graph=graph)


def typical_doubts(model: Any, X_pool: Any, state: State) -> np.ndarray:
    """Shortlist ten batches by margin, and buy the typical rows of the shortlist."""
    scores = strategies.margin(model, X_pool, state)
    scores[state.bought] = -np.inf
    shortlist = np.argsort(-scores, kind="stable")[: 10 * state.batch_size]
    seed = int(state.rng.integers(2**31))
    scores[shortlist[utils.typical_rows(X_pool[shortlist], state.batch_size, seed=seed)]] += 2
    return scores


def second_graph(X_pool: np.ndarray, spread_once: Any) -> Any:
    """Neighbors along the directions that best separate the first spreading's guesses."""
    guesses = spread_once.label_distributions_.argmax(axis=1)
    directions = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.3).fit(X_pool, guesses)
    return neighbor_graph(normalize(directions.transform(X_pool - X_pool.mean(axis=0))))


def accuracy(model: Any, problem: Problem) -> float:
    return float(np.mean(model.predict(problem.X_test) == problem.y_test))
