"""Chapter 10's recipe beside small-text, on the same embeddings and with the same model.

python -m benchmarks.bench.text_peers
"""

import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from small_text import (
    BreakingTies,
    EmbeddingKMeans,
    PoolBasedActiveLearner,
    SklearnClassifierFactory,
    SklearnDataset,
)

import utils
from benchmarks.shared.results import publish, with_intervals
from benchmarks.shared.text_problems import official
from benchmarks.shared.text_recipe import BUDGET, FIRST_BATCH, accuracy, buy
from utils import Problem, models, strategies

SEEDS = range(1000, 1005)
BATCH = 50


def their_dataset(problem: Problem) -> SklearnDataset:
    return SklearnDataset(problem.X_pool, problem.y_pool, target_labels=problem.classes)


def their_first_batch(problem: Problem, seed: int) -> np.ndarray:
    np.random.seed(seed)  # noqa: NPY002 (small-text draws from NumPy's global generator)
    pool, nothing = np.arange(len(problem.y_pool)), np.array([], dtype=int)
    data = their_dataset(problem)
    return EmbeddingKMeans().query(
        None, data, pool, nothing, nothing, n=FIRST_BATCH, embeddings=problem.X_pool
    )


def their_rounds(problem: Problem, first: np.ndarray) -> Any:
    factory = SklearnClassifierFactory(models.text_logistic(), len(problem.classes))
    data = their_dataset(problem)
    learner = PoolBasedActiveLearner(factory, BreakingTies(), data)
    learner.initialize_data(first, problem.y_pool[first])
    while len(learner.indices_labeled) < BUDGET:
        learner.update(problem.y_pool[learner.query(BATCH)])
    assert len(set(learner.indices_labeled)) == BUDGET
    return learner.classifier.model  # its own predict returns columns, which are not labels


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def one_seed(seed: int) -> pd.DataFrame:
    warnings.filterwarnings("ignore", "The number of unique classes")  # 50 rows of 77 intents
    problem, rows = official(), {}

    def record(name: str, model: Any, *seconds: float) -> None:
        rows[name] = [accuracy(model, problem), *seconds, sum(seconds)]

    at_random = np.random.default_rng(seed).choice(len(problem.y_pool), BATCH, replace=False)
    model, rounds = timed(their_rounds, problem, at_random)
    record("small-text: 50 random, `BreakingTies`", model, 0, rounds, 0)

    first, start = timed(their_first_batch, problem, seed)
    model, rounds = timed(their_rounds, problem, first)
    record("small-text: 300 by `EmbeddingKMeans`, `BreakingTies`", model, start, rounds, 0)

    first, start = timed(utils.typical_rows, problem.X_pool, FIRST_BATCH, seed=seed)
    run, rounds = timed(buy, problem, first, strategies.margin, seed)
    record("`utils`: 300 typical, margin", run.model, start, rounds, 0)

    spreading = utils.SemiSupervised(models.spread_and_fit())
    model, last = timed(spreading.fit, problem.X_pool, run.labels, rows=run.rows)
    record("`utils`: the same, and spreading", model, start, rounds, last)

    columns = ["Accuracy", "First batch (s)", "Rounds (s)", "Spreading (s)", "In all (s)"]
    return pd.DataFrame(rows, index=columns).T


def main() -> None:
    results = pd.concat(utils.repeat(one_seed, seeds=SEEDS), keys=SEEDS)
    table = results.groupby(level=1, sort=False).median().map("{:.1f}".format)
    table["Accuracy"] = with_intervals(utils.mean_interval(results["Accuracy"].unstack()), ".3f")
    versions = ", ".join(f"{name} {version(name)}" for name in ("small-text", "scikit-learn"))
    publish("text-peers", table.rename_axis(versions))


if __name__ == "__main__":
    main()
