"""What each step of chapter 10's recipe is worth, on seeds that decided nothing.

python -m benchmarks.study.text
"""

import warnings
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

import utils
from benchmarks.shared.results import publish, with_intervals
from benchmarks.shared.text_problems import official, reviews
from benchmarks.shared.text_recipe import (
    BUDGET,
    FIRST_BATCH,
    accuracy,
    buy,
    second_graph,
    spread,
    typical_doubts,
)
from utils import Problem, models, strategies
from utils.spreading import neighbor_graph

SEEDS = range(1000, 1020)
ALL = 10_003
SIZES = {
    "words": [500, 4000, 7000, ALL],
    "characters": [500, ALL],
    "embeddings": [500, 1000, 1500, 2000, 3000, ALL],
}
RECIPE, EXTENDED = "typical, margin, spread", "typical, typical doubts, spread twice"
TUNED = "embeddings, cross-validated C"
STEPS = {  # each method, and the one that it differs from by a single step
    "words": None,
    "characters": "words",
    "embeddings": "words",
    "typical, random": "embeddings",
    "typical, least confidence": "typical, random",
    "typical, margin": "typical, random",
    RECIPE: "typical, margin",
    "typical, typical doubts, spread": RECIPE,
    EXTENDED: "typical, typical doubts, spread",
    "50 random, least confidence": "embeddings",
    "50 random, margin": "embeddings",
    TUNED: "embeddings",
}


def on_rows(problem: Problem, rows: np.ndarray, features: str) -> float:
    """A supervised baseline, with the penalty that `make ideas` supports."""
    model = models.text_logistic()
    if features == "characters":
        model = LinearSVC(C=3 if len(rows) <= BUDGET else 1, random_state=0)
    elif len(rows) > BUDGET:
        model = models.logistic(C=30)
    return accuracy(model.fit(problem.X_pool[rows], problem.y_pool[rows]), problem)


@cache
def on_all_rows(features: str) -> float:
    return on_rows(official(features), np.arange(ALL), features)


@cache
def official_graph() -> Any:
    return neighbor_graph(official().X_pool)


def on_banking(seed: int) -> dict[tuple[str, int], float]:
    problem, graph, scores = official(), official_graph(), {}
    shuffled = np.random.default_rng(seed).permutation(ALL)
    for name, sizes in SIZES.items():
        for size in sizes:
            if size == ALL:
                scores[name, size] = on_all_rows(name)
            else:
                scores[name, size] = on_rows(official(name), shuffled[:size], name)

    fitted, first = recipe_steps(problem, graph, seed)
    fitted |= from_a_random_start(problem, shuffled[:50], seed)
    doubts = buy(problem, first, typical_doubts, seed).rows
    once = spread(problem, doubts, graph)
    fitted |= {
        "typical, least confidence": buy(problem, first, strategies.uncertainty, seed).model,
        "typical, typical doubts, spread": once,
        EXTENDED: spread(problem, doubts, second_graph(problem.X_pool, once)),
    }
    return scores | {(name, BUDGET): accuracy(model, problem) for name, model in fitted.items()}


def recipe_steps(problem: Problem, graph: Any, seed: int) -> tuple[dict[str, Any], np.ndarray]:
    """The model after each step, and the first batch."""
    first = utils.typical_rows(problem.X_pool, FIRST_BATCH, seed=seed)
    run = buy(problem, first, strategies.margin, seed)
    fitted = {
        "typical, random": buy(problem, first, strategies.random, seed).model,
        "typical, margin": run.model,
        RECIPE: spread(problem, run.rows, graph),
    }
    return fitted, first


def from_a_random_start(problem: Problem, first: np.ndarray, seed: int) -> dict[str, Any]:
    ways = {"least confidence": strategies.uncertainty, "margin": strategies.margin}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # 50 rows of 77 intents
        return {
            f"50 random, {name}": buy(problem, first, way, seed).model for name, way in ways.items()
        }


def on_reviews(seed: int) -> dict[tuple[str, int], float]:
    problem, rows = reviews(seed), np.arange(BUDGET)  # the pool is in random order
    fitted, _ = recipe_steps(problem, neighbor_graph(problem.X_pool), seed)
    candidates = [models.logistic(C=C) for C in (1, 3, 10, 100)]
    tuned = GridSearchCV(Pipeline([("model", candidates[0])]), {"model": candidates}, cv=3)
    scores = {
        "words": on_rows(reviews(seed, "words"), rows, "words"),
        "embeddings": on_rows(problem, rows, "embeddings"),
        **{name: accuracy(model, problem) for name, model in fitted.items()},
        TUNED: accuracy(tuned.fit(problem.X_pool[rows], problem.y_pool[rows]), problem),
    }
    return {(name, BUDGET): score for name, score in scores.items()}


def one_seed(seed: int) -> pd.DataFrame:
    scores = pd.concat(
        {"banking": pd.Series(on_banking(seed)), "reviews": pd.Series(on_reviews(seed))}
    )
    return (
        scores.rename_axis(["data", "method", "labels"])
        .reset_index(name="accuracy")
        .assign(seed=seed)
    )


def steps(results: pd.DataFrame) -> pd.DataFrame:
    scores = results[results["labels"] == BUDGET].pivot(
        index="seed", columns="method", values="accuracy"
    )
    number = {name: i for i, name in enumerate((name for name in STEPS if name in scores), 1)}
    pairs = {name: STEPS[name] for name in number if STEPS[name]}
    gains = pd.DataFrame({name: scores[name] - scores[before] for name, before in pairs.items()})
    table = {
        "Row": pd.Series(number).astype(str),
        "500 labels": pd.Series(list(number), index=list(number)),
        "Accuracy": with_intervals(utils.mean_interval(scores), ".3f"),
        "Gain": with_intervals(utils.mean_interval(gains), "+.3f"),
        "Over row": pd.Series({name: str(number[str(before)]) for name, before in pairs.items()}),
    }
    return pd.DataFrame(table).loc[list(number)].set_index("Row")


def curves(results: pd.DataFrame) -> pd.DataFrame:
    means = results.pivot_table(index="labels", columns="method", values="accuracy")[list(SIZES)]
    return means.map("{:.3f}".format, na_action="ignore").rename(index="{:,}".format)


def worth(results: pd.DataFrame) -> pd.DataFrame:
    def needed(baseline: str, method: str) -> str:
        labels = utils.labels_needed(
            results, "accuracy", method=baseline, to_match=method, labels=BUDGET
        )
        text = with_intervals(labels.round(-1).to_frame().T, ",.0f").item()
        return text.replace("not reached", f"over {SIZES[baseline][-1]:,}")

    baselines = ["words", "embeddings"]
    methods = ["typical, margin", RECIPE, EXTENDED]
    table = {name: {baseline: needed(baseline, name) for baseline in baselines} for name in methods}
    return pd.DataFrame(table).T.rename_axis("Worth this many random labels on")


def report(results: pd.DataFrame) -> None:
    banking = results[results["data"] == "banking"]
    publish("text-steps", steps(banking))
    publish("text-curves", curves(banking).rename_axis("Random labels"))
    publish("text-worth", worth(banking))
    publish("text-reviews", steps(results[results["data"] == "reviews"]))


def main() -> None:
    report(pd.concat(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1)))


if __name__ == "__main__":
    main()
