"""The labeling loop: buy a batch, fit, score, choose the next batch."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier

from utils import strategies
from utils._validation import as_positions, check_count, check_money
from utils.method import Method, _choose, _fit, _seeded
from utils.metrics import Scorers, _test_scores
from utils.oracle import BudgetExceeded, Oracle, _labels_for
from utils.problem import Problem

__all__ = ["Run", "simulate"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """What one campaign bought and learned.

    Attributes
    ----------
    rows : ndarray
        Pool positions, in order of purchase.
    labels : ndarray
        The oracle's answers for those rows.
    model : estimator
        The scored model after the last round.
    history : DataFrame
        A row a round, with ``spent`` and ``labels`` (a count). Two classes add ``positives``
        (bought so far), ``f1`` (threshold 0.5), ``f1_equal_calls`` (saying "yes" as often as the
        test set does), ``average_precision`` and ``roc_auc``. More classes add ``accuracy`` and
        ``macro_f1``. A semi-supervised method adds ``unreached``; see `SemiSupervised`.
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
    stop: Callable[[Sequence[Any], Any], bool] | None = None,
    oracle: Oracle | None = None,
) -> Run:
    """Spend a budget with one method, and score the model after every round.

    While the labels hold only one class, the loop warns, buys its batches at random, and scores a
    model that always predicts that class.

    Parameters
    ----------
    problem : Problem
    method : Method
    budget : float
        The money to spend. With an ``oracle`` it defaults to the oracle's budget.
    batch_size : int
        Rows a round. The last batch is shorter if the money or the pool runs out.
    seed : int
        Decides the first batch, the ties, the strategy's draws and every unset ``random_state``.
    cost : float
        The price of a label: 1, or the oracle's.
    first_batch : int or array-like, optional
        How many random rows to start with (``batch_size`` by default), or their positions.
    metrics : dict, optional
        ``{name: scorer(model, X, y)}`` in place of the default scores. ``{}`` skips the test set.
    stop : callable, optional
        ``(models, X_pool) -> bool``, given every round's scored model so far. True ends the run.
    oracle : Oracle, optional
        Your own source of labels. Before it is charged, the method is rehearsed for one round on
        made-up labels, so that a mistake costs nothing.

    Examples
    --------
    >>> from utils import bank_problem, models
    >>> method = Method(models.logistic(), strategies.uncertainty)
    >>> simulate(bank_problem(), method, budget=120).history["spent"].tolist()
    [50, 100, 120]
    """
    check_count(batch_size, "batch_size")
    check_count(seed, "seed", least=0)
    if len(problem.classes) < 2:
        raise ValueError(f"The problem holds one class only: {problem.classes.tolist()}.")
    if reserved := {"method", "seed", "spent", "labels", "positives"} & set(metrics or {}):
        raise ValueError(f"Rename the metrics {sorted(reserved)}: the results use those names.")
    seller, n_labels = _open_account(problem, oracle, budget, cost)

    # Separate streams: what one strategy draws cannot change the first batch, the ties or a model.
    start, ties, draws, model_seeds = np.random.default_rng(seed).spawn(4)
    model_seed = int(model_seeds.integers(2**31))
    chooser = _seeded(method.model, model_seed)
    scored = chooser if method.scored_model is None else _seeded(method.scored_model, model_seed)

    X_pool, classes = problem.X_pool, problem.classes
    first = batch_size if first_batch is None else first_batch
    rows = _first_rows(first, seller.n_rows, n_labels, start)
    if oracle is not None:
        _rehearse(problem, method, len(rows) if len(rows) > 1 else batch_size, metrics, stop)

    history, models = [], []
    while True:
        labels = seller.ask(rows)  # only the new rows are charged
        one_class = bool((labels == labels[0]).all())
        if one_class:
            model = _always(labels[:1], classes)
            _warn_of_one_class(labels, n_labels)
        else:
            model = _fit(scored, X_pool, rows, labels, method.semi_supervised)

        record: dict[str, Any] = {"spent": seller.spent, "labels": len(rows)}
        if len(classes) == 2:
            record["positives"] = np.count_nonzero(labels == classes[1])
        if method.semi_supervised:
            record["unreached"] = getattr(model, "n_unreached_", 0)
        history.append(record | _test_scores(model, problem, metrics))

        size = min(batch_size, n_labels - len(rows), seller.affordable)
        if stop is not None and not one_class:
            models.append(model)
            size = 0 if stop(tuple(models), X_pool) else size
        if size == 0:
            return Run(rows=rows, labels=labels, model=model, history=pd.DataFrame(history))

        strategy, rng = (strategies.random, start) if one_class else (method.strategy, draws)
        if chooser is not scored and not one_class:
            model = _fit(chooser, X_pool, rows, labels)
        state = strategies.State(rng=rng, bought=rows.copy(), labels=labels, batch_size=size)
        rows = np.concatenate([rows, _choose(strategy, model, X_pool, state, ties)])


def _open_account(
    problem: Problem, oracle: Oracle | None, budget: float | None, cost: float | None
) -> tuple[Oracle, int]:
    """The oracle to ask, and the most labels that the run may hold."""
    if oracle is None:
        if budget is None:
            raise ValueError("Say how much to spend with budget=..., or pass an oracle.")
        oracle = Oracle(problem.y_pool, budget, cost=1 if cost is None else cost)
    elif oracle.n_rows != len(problem.y_pool):
        raise ValueError(f"The oracle knows {oracle.n_rows} rows, the pool {len(problem.y_pool)}.")
    elif cost not in (None, oracle.cost):
        raise ValueError(f"cost={cost}, but the oracle charges {oracle.cost}. Leave cost out.")
    budget = oracle.budget if budget is None else budget
    check_money(budget, oracle.cost)
    n_labels = min(_labels_for(min(budget, oracle.budget), oracle.cost), oracle.n_rows)
    if n_labels == 0:
        raise ValueError(f"The budget buys nothing: a label costs {oracle.cost}.")
    return oracle, n_labels


def _first_rows(first: Any, n_rows: int, n_labels: int, rng: np.random.Generator) -> np.ndarray:
    if np.ndim(first) == 0:
        check_count(first, "first_batch")
        return rng.choice(n_rows, size=min(first, n_labels), replace=False)
    rows = as_positions(first, n_rows).copy()
    if len(rows) == 0 or len(np.unique(rows)) < len(rows):
        raise ValueError("first_batch must name at least one row, and no row twice.")
    if len(rows) > n_labels:
        raise BudgetExceeded(f"first_batch has {len(rows)} rows; the budget pays for {n_labels}.")
    return rows


def _rehearse(
    problem: Problem, method: Method, n_first: int, metrics: Scorers | None, stop: Any
) -> None:
    """Raise now whatever the method or the metrics would raise after the first purchase."""
    made_up = np.resize(problem.classes, len(problem.y_pool))
    n_first = max(2, min(len(made_up) - 1, max(n_first, 2 * len(problem.classes))))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a model may well fail to converge on nonsense
        simulate(
            Problem(problem.X_pool, made_up, problem.X_test, problem.y_test),
            method,
            budget=n_first + 1,
            first_batch=np.arange(n_first),
            metrics=metrics,
            stop=stop,
        )


def _always(label: np.ndarray, classes: np.ndarray) -> DummyClassifier:
    """A model that predicts one label, yet has the column for every class that scorers expect."""
    y = np.union1d(classes, label)
    return DummyClassifier().fit(np.zeros((len(y), 1)), y, sample_weight=y == label)


def _warn_of_one_class(labels: np.ndarray, n_labels: int) -> None:
    outcome = "The run ends" if len(labels) == n_labels else "Buying at random, for now"
    warnings.warn(
        f"The first {len(labels)} labels hold only one class, {labels[:1].tolist()[0]!r}. "
        f"{outcome} with a model that always predicts it.",
        stacklevel=3,
    )
