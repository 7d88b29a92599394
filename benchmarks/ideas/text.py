"""Change one setting of chapter 10's recipe at a time, on a held-out part of the training set.

python -m benchmarks.ideas.text
"""

from functools import partial
from typing import Any

import pandas as pd
from sklearn.svm import LinearSVC

import utils
from benchmarks.shared.results import publish, with_intervals
from benchmarks.shared.text_problems import held_out
from benchmarks.shared.text_recipe import (
    FIRST_BATCH,
    accuracy,
    buy,
    second_graph,
    spread,
    typical_doubts,
)
from utils import models, strategies
from utils.spreading import neighbor_graph

SEEDS = range(100, 104)


def variants(seed: int) -> dict[str, float]:
    problem = held_out(seed)
    X, graph = problem.X_pool, neighbor_graph(problem.X_pool)
    first = {n: utils.typical_rows(X, n, seed=seed) for n in (200, FIRST_BATCH, 500)}
    rows = {n: buy(problem, start, strategies.margin, seed).rows for n, start in first.items()}
    usual = rows[FIRST_BATCH]
    doubts = buy(problem, first[FIRST_BATCH], typical_doubts, seed).rows
    recipe = spread(problem, usual, graph)
    fitted = {
        "recipe": recipe,
        "200 typical rows": spread(problem, rows[200], graph),
        "500 typical rows, no margin": spread(problem, rows[500], graph),
        "5 neighbors": spread(problem, usual, neighbor_graph(X, n_neighbors=5)),
        "20 neighbors": spread(problem, usual, neighbor_graph(X, n_neighbors=20)),
        "alpha 0.7": spread(problem, usual, graph, alpha=0.7),
        "Last fit with C = 10": spread(problem, usual, graph, model=models.logistic(C=10)),
        "Typical doubts": spread(problem, doubts, graph),
        "A second graph": spread(problem, usual, second_graph(X, recipe)),
    }
    return {name: accuracy(model, problem) for name, model in fitted.items()}


def baselines(seed: int) -> pd.Series:
    scores = {}
    svm: Any = partial(LinearSVC, random_state=seed)
    for features, model_with, penalties, sizes in [
        ("words", models.logistic, (10, 30, 100, 1000), (500, 4000)),
        ("characters", svm, (0.3, 1, 3), (500, 4000)),
        ("embeddings", models.logistic, (10, 30, 100, 1000), (500, 2000)),
    ]:
        problem = held_out(seed, features)  # its pool is in random order
        for size in sizes:
            for C in penalties:
                model = model_with(C=C).fit(problem.X_pool[:size], problem.y_pool[:size])
                scores[f"{size:,} on {features}", C] = accuracy(model, problem)
    return pd.Series(scores)


def main() -> None:
    scores = pd.DataFrame(utils.repeat(variants, seeds=SEEDS, n_jobs=-1))
    gains = utils.mean_interval(scores.drop(columns="recipe").sub(scores["recipe"], axis=0))
    title = f"Gain over the recipe's {scores['recipe'].mean():.3f}"
    publish("text-choices", with_intervals(gains, "+.3f").to_frame(title).rename_axis("Change"))

    means = pd.DataFrame(utils.repeat(baselines, seeds=SEEDS[:2], n_jobs=-1)).mean()
    table = means.map("{:.3f}".format).unstack().loc[means.index.unique(0)]
    publish("text-penalties", table.rename(columns="C = {:g}".format).rename_axis("Random labels"))


if __name__ == "__main__":
    main()
