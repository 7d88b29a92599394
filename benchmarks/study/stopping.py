"""Chapter 9's stopping rule on many campaigns: where each bar stops, and what that gives up."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import utils
from benchmarks.shared.results import publish, with_intervals
from utils import Method, models, strategies

SEEDS = range(1000, 1030)
BARS = [0.75, 0.8, 0.85, 0.9]
MOST_LABELS, BATCH = 1200, 50


def share_kept(before: np.ndarray, after: np.ndarray) -> float:
    """The overlap of the top 12% by two models' probabilities for the same rows."""
    size = int(0.12 * len(after))
    earlier, later = (np.argsort(-p, kind="stable")[:size] for p in (before, after))
    return float(np.isin(later, earlier).mean())


def one_seed(seed: int) -> pd.DataFrame:
    problem, fitted = utils.bank_problem(seed, known_before=True), list[Any]()

    def keep_model(so_far: Any, X_pool: Any) -> bool:
        fitted.append(so_far[-1])
        return False

    method = Method(models.smooth_forest(), strategies.recommended)
    run = utils.simulate(
        problem,
        method,
        budget=MOST_LABELS,
        batch_size=BATCH,
        seed=seed,
        metrics={},
        stop=keep_model,
    )
    sizes = run.history["labels"].iloc[-len(fitted) :]  # a round with one class has no model
    on_pool = {n: m.predict_proba(problem.X_pool)[:, 1] for n, m in zip(sizes, fitted, strict=True)}

    kept = {}
    for before, after in pairwise(on_pool):
        unlabeled = np.setdiff1d(np.arange(len(problem.y_pool)), run.rows[:after])
        kept[after] = share_kept(on_pool[before][unlabeled], on_pool[after][unlabeled])
    last_two = pd.Series(kept).rolling(2).mean()

    def precision_with(n_labels: int) -> float:
        model = fitted[list(sizes).index(n_labels)]
        return average_precision_score(problem.y_test, model.predict_proba(problem.X_test)[:, 1])

    rows = []
    for bar in BARS:
        is_met = last_two >= bar
        stop = int(is_met.idxmax()) if is_met.any() else MOST_LABELS
        lost = precision_with(MOST_LABELS) - precision_with(stop)
        rows.append({"bar": bar, "seed": seed, "met": is_met.any(), "labels": stop, "lost": lost})
    return pd.DataFrame(rows)


def main() -> None:
    results = pd.concat(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1))
    by_bar = results.groupby("bar")
    lost = utils.mean_interval(results.pivot(index="seed", columns="bar", values="lost"))
    table = {
        "Campaigns that meet it": by_bar["met"].mean().map("{:.0%}".format),
        "Labels: median (fewest to most)": with_intervals(
            by_bar["labels"].agg(["median", "min", "max"]), ",.0f"
        ),
        "Average precision given up": with_intervals(lost, ".3f"),
    }
    publish("stopping", pd.DataFrame(table).rename("{:.0%}".format).rename_axis("Bar"))
