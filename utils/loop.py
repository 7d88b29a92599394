"""The labeling loop: buy a batch, fit, score, choose the next batch."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from utils import strategies
from utils._bookkeeping import check_options, first_rows, open_account, record, warn_of_one_class
from utils._fitting import Round, with_seeds
from utils.common.choosing import best_rows, strategy_scores
from utils.method import Method
from utils.metrics import Scorers
from utils.oracle import Oracle
from utils.problem import Problem


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """What one simulated campaign bought and learned.

    Attributes
    ----------
    rows : ndarray
        The pool positions of the rows that were bought, in order of purchase.
    labels : ndarray
        The oracle's answers for those rows.
    model : estimator
        The scored model after the last round.
    history : DataFrame
        One row per round, with ``spent`` and ``labels`` (a count). Two classes add ``positives``
        (bought so far), ``f1`` (threshold 0.5), ``f1_equal_calls`` (saying "yes" as often as the
        test set does), ``average_precision`` and ``roc_auc``. More classes add ``accuracy`` and
        ``macro_f1``. A semi-supervised method adds ``unreached``, the rows that no label spread to.
    """

    rows: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)
    model: Any = field(repr=False)
    history: pd.DataFrame


def simulate(
    problem: Problem,
    method: Method,
    *,
    budget: float | None = None,
    batch_size: int = 50,
    seed: int = 0,
    cost: float | None = None,
    first_batch: int | ArrayLike | None = None,
    metrics: Scorers | None = None,
    every_round: bool = True,
    stop: Callable[[Sequence[Any], Any], bool] | None = None,
    oracle: Oracle | None = None,
) -> Run:
    """Spend a budget with one method, score the model after every round, and return a `Run`.

    While the labels hold only one class, or too few of a class for the model's cross-validation,
    the loop warns, buys at random, and scores a model that predicts the class frequencies.

    Parameters
    ----------
    problem : Problem
        The pool to buy labels from, and the test set to score on.
    method : Method
        The model to fit, and the strategy that chooses the rows.
    budget : float
        The total to spend. With an ``oracle``, it defaults to the oracle's budget.
    batch_size : int
        The number of rows per round. The last batch is smaller if the money or the pool runs out.
    seed : int
        The seed decides the first batch, ties, a strategy's draws and every unset ``random_state``.
    cost : float
        The price of one label. It defaults to 1, or to the oracle's price.
    first_batch : int or array-like, optional
        The number of random rows to start with (``batch_size`` by default), or their positions.
    metrics : dict, optional
        Your own scores, as ``{name: scorer(model, X, y)}``. An empty dict skips the test set.
    every_round : bool
        Whether to score every round. If False, the history has only the last, which saves time.
    stop : callable, optional
        A function of all the scored models so far and ``X_pool``, which returns True to stop.
    oracle : Oracle, optional
        Your own source of labels. Before it is charged, the method is tried for one round on
        made-up labels, so that a mistake costs nothing.

    Examples
    --------
    >>> from utils import bank_problem, models
    >>> method = Method(models.logistic(), strategies.uncertainty)
    >>> simulate(bank_problem(), method, budget=120).history["spent"].tolist()
    [50, 100, 120]
    """
    check_options(problem, method, batch_size, seed, metrics)
    seller, n_labels = open_account(problem, oracle, budget, cost)
    # Separate streams: what one strategy draws cannot change the first batch, the ties or a model.
    start, ties, draws, model_seeds = np.random.default_rng(seed).spawn(4)
    if first_batch is None:
        first_batch = batch_size
    rows = first_rows(first_batch, seller.n_rows, n_labels, start)
    if oracle is not None:
        n_first = len(rows) if len(rows) > 1 else batch_size
        _rehearse(problem, method, n_first, metrics, stop)
    method = with_seeds(method, model_seeds)

    history, models = [], []
    is_first = True
    while True:
        # Buy the labels, and learn from them.
        labels = seller.ask(rows)  # only the new rows are charged
        now = Round(method, problem, rows, labels, is_first)
        is_first = False
        warn_of_one_class(now, n_labels)

        # Score the model, and decide whether to go on.
        size = min(batch_size, n_labels - len(rows), seller.affordable)
        if stop is not None and not now.one_class:
            models.append(now.model)
            if stop(tuple(models), problem.X_pool):
                size = 0
        if every_round or size == 0:
            history.append(record(now, seller.spent, metrics))
        if size == 0:
            return Run(rows=rows, labels=labels, model=now.model, history=pd.DataFrame(history))

        # Choose the next batch.
        if now.can_choose:
            strategy, rng = method.strategy, draws
        else:
            strategy, rng = strategies.random, start
        state = strategies.State(rng=rng, bought=rows.copy(), labels=labels, batch_size=size)
        scores = strategy_scores(strategy, now.chooser, problem.X_pool, state)
        batch = best_rows(scores, size, excluded=rows, ties=ties)
        rows = np.concatenate([rows, batch])


def _rehearse(
    problem: Problem, method: Method, n_first: int, metrics: Scorers | None, stop: Any
) -> None:
    """Raise now whatever the method or the metrics would raise after the first purchase."""
    made_up = np.resize(problem.classes, len(problem.y_pool))
    n_first = max(n_first, 2 * len(problem.classes))  # two labels of each class
    n_first = min(n_first, len(made_up) - 1)  # and a row left to choose
    n_first = max(n_first, 2)  # but even a tiny pool must show two classes
    with warnings.catch_warnings(action="ignore"):  # a model may not converge on made-up labels
        simulate(
            Problem(problem.X_pool, made_up, problem.X_test, problem.y_test),
            method,
            budget=n_first + 1,
            first_batch=np.arange(n_first),
            metrics=metrics,
            stop=stop,
        )
