"""The bookkeeping around the loop: its options, its budget, its first batch and its history."""

from typing import Any

import numpy as np

from utils._fitting import Round
from utils._validation import as_positions
from utils.common.errors import check_count, warn
from utils.common.money import check_money, labels_for
from utils.common.training import learns_from_unlabeled_rows
from utils.method import Method
from utils.metrics import Scorers, _test_scores
from utils.oracle import BudgetExceeded, Oracle
from utils.problem import Problem


def check_options(
    problem: Problem, method: Method, batch_size: int, seed: int, metrics: Scorers | None
) -> None:
    check_count(batch_size, "batch_size")
    check_count(seed, "seed", least=0)
    if len(problem.classes) < 2:
        raise ValueError(f"The problem holds one class only: {problem.classes.tolist()}.")
    reserved = {"method", "seed", "spent", "labels", "positives"}.intersection(metrics or {})
    if reserved:
        raise ValueError(f"Rename the metrics {sorted(reserved)}: the results use those names.")
    scored = method.model if method.scored_model is None else method.scored_model
    if learns_from_unlabeled_rows(scored) and not method.semi_supervised:
        warn(
            "This semi-supervised model sees the bought rows only. To give it the unlabeled ones "
            "too, use Method(..., semi_supervised=True)."
        )


def open_account(
    problem: Problem, oracle: Oracle | None, budget: float | None, cost: float | None
) -> tuple[Oracle, int]:
    """Return the oracle to ask, and the largest number of labels that the run may buy."""
    if oracle is None:
        if budget is None:
            raise ValueError("Say how much to spend with budget=..., or pass an oracle.")
        oracle = Oracle(problem.y_pool, budget, cost=1 if cost is None else cost)
    elif oracle.n_rows != len(problem.y_pool):
        raise ValueError(
            f"The oracle has {oracle.n_rows} rows, but the pool has {len(problem.y_pool)}."
        )
    elif cost not in (None, oracle.cost):
        raise ValueError(f"cost={cost}, but the oracle charges {oracle.cost}. Leave cost out.")
    if budget is None:
        budget = oracle.budget
    check_money(budget, oracle.cost)
    affordable = labels_for(min(budget, oracle.budget), oracle.cost)
    n_labels = min(affordable, oracle.n_rows)
    if n_labels == 0:
        raise ValueError(f"The budget buys nothing, because one label costs {oracle.cost}.")
    return oracle, n_labels


def first_rows(first: Any, n_rows: int, n_labels: int, rng: np.random.Generator) -> np.ndarray:
    if np.ndim(first) == 0:
        check_count(first, "first_batch")
        return rng.choice(n_rows, size=min(first, n_labels), replace=False)
    rows = as_positions(first, n_rows).copy()
    if len(rows) == 0 or len(np.unique(rows)) < len(rows):
        raise ValueError("first_batch must name at least one row, and no row twice.")
    if len(rows) > n_labels:
        raise BudgetExceeded(f"first_batch has {len(rows)} rows; the budget pays for {n_labels}.")
    return rows


def warn_of_one_class(now: Round, n_labels: int) -> None:
    if now.one_class:
        outcome = "The run ends" if len(now.rows) == n_labels else "Buying at random, for now"
        warn(
            f"The first {len(now.rows)} labels hold only one class, {now.labels.tolist()[0]!r}. "
            f"{outcome} with a model that always predicts it."
        )


def record(now: Round, spent: float, metrics: Scorers | None) -> dict[str, Any]:
    """Return the row of the history that describes this round."""
    row: dict[str, Any] = {"spent": spent, "labels": len(now.rows)}
    if len(now.problem.classes) == 2:
        row["positives"] = np.count_nonzero(now.labels == now.problem.classes[1])
    if now.method.semi_supervised:
        row["unreached"] = getattr(now.model, "n_unreached_", 0)
    if metrics != {}:
        row |= _test_scores(now.model, now.problem, metrics)
    return row
