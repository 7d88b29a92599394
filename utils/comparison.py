"""Paired comparisons: several methods, on the same splits, over many seeds."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from utils.loop import simulate
from utils.method import Method
from utils.problem import Problem

__all__ = ["compare", "repeat"]


def compare(
    problem: Problem | Callable[[int], Problem],
    methods: Mapping[str, Method],
    *,
    seeds: Iterable[int] = range(10),
    n_jobs: int | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Simulate every method on every seed. For one seed, all share the split and the first batch.

    Parameters
    ----------
    problem : callable or Problem
        ``seed -> Problem``, or one problem for all seeds.
    methods : dict of str to Method
    seeds, n_jobs, progress
        As for `repeat`. The results depend on the seeds alone.
    **options
        ``budget``, ``batch_size`` and the other options of `simulate`, except ``oracle``.

    Returns
    -------
    DataFrame
        A row a round: ``method``, ``seed`` and the columns of `Run.history <Run>`.

    Examples
    --------
    >>> from utils import bank_problem, models, strategies
    >>> methods = {"random": Method(models.logistic(), strategies.random)}
    >>> results = compare(bank_problem, methods, budget=100, seeds=[0, 1], progress=False)
    >>> results[["seed", "spent"]].to_numpy().tolist()
    [[0, 50], [0, 100], [1, 50], [1, 100]]
    """
    listed = methods.values() if isinstance(methods, Mapping) else []
    if not listed or not all(isinstance(method, Method) for method in listed):
        raise ValueError("methods must map at least one name to a utils.Method.")
    if "oracle" in options or "seed" in options:
        raise ValueError("Each run gets its own oracle and seed. Pass budget, cost and seeds.")

    def one_seed(seed: int) -> pd.DataFrame:
        split = problem(seed) if callable(problem) else problem
        histories = {
            name: simulate(split, method, seed=seed, **options).history
            for name, method in methods.items()
        }
        table = pd.concat(histories, names=["method"]).reset_index("method")
        table.insert(1, "seed", seed)
        return table

    tables = repeat(one_seed, seeds=seeds, n_jobs=n_jobs, progress=progress)
    return pd.concat(tables, ignore_index=True)


def repeat(
    experiment: Callable[[int], Any],
    *,
    seeds: Iterable[int],
    n_jobs: int | None = None,
    progress: bool = True,
) -> list[Any]:
    """Return ``[experiment(seed) for seed in seeds]``, computed through joblib.

    Parameters
    ----------
    experiment : callable
    seeds : iterable of int
    n_jobs : int, optional
        The number of processes; -1 uses every core. By default joblib's configuration decides.
    progress : bool
        Show a progress bar.

    Examples
    --------
    >>> repeat(lambda seed: seed * 10, seeds=range(3), progress=False)
    [0, 10, 20]
    """
    seeds = list(seeds) if isinstance(seeds, Iterable) else []
    if not seeds or len(set(seeds)) < len(seeds):
        raise ValueError("seeds must list at least one seed and none twice, as range(10) does.")
    jobs = (delayed(_on_one_thread)(experiment, seed) for seed in seeds)
    results = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    bar = "{bar:20} {n}/{total} seeds, {remaining} left"
    # Notebooks paint standard error red, as if something had gone wrong.
    return list(
        tqdm(results, total=len(seeds), bar_format=bar, file=sys.stdout, disable=not progress)
    )


def _on_one_thread(experiment: Callable[[int], Any], seed: int) -> Any:
    # Sums and neighbor searches can differ with the number of threads, which n_jobs would change.
    with threadpool_limits(1):
        return experiment(seed)
