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

    The result has one row per round, with ``method``, ``seed`` and the `Run` history's columns.

    Parameters
    ----------
    problem : callable or Problem
        A function that makes a problem from a seed, or one problem to use for all seeds.
    methods : dict of str to Method
        The methods to compare, each under the name that it should have in the results.
    seeds : iterable of int
        The seeds to run. The same seeds give the same results, whatever ``n_jobs`` is.
    n_jobs : int, optional
        The number of processes, or -1 for all cores. By default, joblib's configuration decides.
    progress : bool
        Whether to show a progress bar.
    **options
        The options to pass to `simulate`, such as ``budget``, but not ``oracle`` or ``seed``.

    Examples
    --------
    >>> from utils import bank_problem, models, strategies
    >>> methods = {"random": Method(models.logistic(), strategies.random)}
    >>> results = compare(bank_problem, methods, budget=100, seeds=[0, 1], progress=False)
    >>> results[["seed", "spent"]].to_numpy().tolist()
    [[0, 50], [0, 100], [1, 50], [1, 100]]
    """
    given = methods.values() if isinstance(methods, Mapping) else []
    if not given or not all(isinstance(method, Method) for method in given):
        raise ValueError("methods must map at least one name to a utils.Method.")
    if "oracle" in options or "seed" in options:
        raise ValueError("Each run makes its own oracle and seed. Pass budget, cost and seeds.")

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
        A function that takes a seed and returns the result of one repetition.
    seeds : iterable of int
        The seeds to run. No seed may appear twice.
    n_jobs : int, optional
        The number of processes, or -1 for all cores. By default, joblib's configuration decides.
    progress : bool
        Whether to show a progress bar.
    """
    seeds = list(seeds) if isinstance(seeds, Iterable) else []
    if not seeds or len(set(seeds)) < len(seeds):
        raise ValueError("seeds must list at least one seed and none twice, as range(10) does.")
    jobs = (delayed(_on_one_thread)(experiment, seed) for seed in seeds)
    results = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
    bar = "{bar:20} {n}/{total} seeds, {remaining} left"
    # Notebooks paint standard error red, as if something had gone wrong.
    results = tqdm(results, total=len(seeds), bar_format=bar, file=sys.stdout, disable=not progress)
    return list(results)


def _on_one_thread(experiment: Callable[[int], Any], seed: int) -> Any:
    # Sums and neighbor searches can differ with the number of threads, which n_jobs would change.
    with threadpool_limits(1):
        return experiment(seed)
