"""The strategies' gains over random labels on chapter 8's other tables."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
from sklearn.metrics import accuracy_score

import utils
from benchmarks.shared.results import with_intervals
from utils import Method, models, strategies

OTHER_DATASETS: dict[str, tuple[Any, dict[str, Any]]] = {  # as in chapter 8
    "spambase": (models.forest(), {"budget": 200, "batch_size": 20}),
    "digits": (models.logistic(), {"budget": 100, "batch_size": 10, "first_batch": 20}),
    "breast_cancer": (models.logistic(), {"budget": 78, "batch_size": 10, "first_batch": 28}),
}


def elsewhere(datasets: Iterable[str], seed: int) -> pd.DataFrame:
    rows = []
    for dataset in datasets:
        model, options = OTHER_DATASETS[dataset]
        table, pixels = utils.load_dataset(dataset), dataset == "digits"
        if pixels:
            table.iloc[:, :-1] /= 16
        problem = utils.make_problem(table, target=table.columns[-1], scale=not pixels, seed=seed)
        for name in ("random", "margin", "stochastic", "recommended"):
            method = Method(model, getattr(strategies, name))
            run = utils.simulate(problem, method, seed=seed, metrics={}, **options)
            accuracy = accuracy_score(problem.y_test, run.model.predict(problem.X_test))
            rows.append({"dataset": dataset, "method": name, "seed": seed, "accuracy": accuracy})
    return pd.DataFrame(rows)


def gains_elsewhere(datasets: list[str], seeds: range) -> pd.DataFrame:
    results = pd.concat(utils.repeat(partial(elsewhere, datasets), seeds=seeds, n_jobs=-1))
    gains = {
        name: with_intervals(utils.paired_gain(group, "accuracy"), "+.3f")
        for name, group in results.groupby("dataset", sort=False)
    }
    return pd.DataFrame(gains).rename_axis("Accuracy gain over random")
