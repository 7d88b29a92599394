"""Chapter 6's audit on 30 seeds, with chapter 7's stochastic batches beside it."""

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import utils
from benchmarks.shared.random_labels import on_random_labels
from benchmarks.shared.results import FEATURE_SETS, publish, with_intervals
from utils import Method, models, strategies
from utils.plots import _AXIS_NAMES

SEEDS = range(30)
FORESTS = {"case study": models.forest(), "smoother": models.smooth_forest()}
SEMI_SUPERVISED = {
    "self-training": models.self_training(),
    "label spreading": models.label_spreading(),
}
TWIN = "7 neighbors"  # label spreading without the unlabeled rows
METRICS = ["f1", "f1_equal_calls", "average_precision", "roc_auc"]
FIRST_SETTING = "Protocol, case study"


def one_seed(seed: int) -> pd.DataFrame:
    histories = {}
    for features, known_before in FEATURE_SETS.items():
        problem = utils.bank_problem(seed, known_before=known_before)
        for kind, forest in FORESTS.items():
            setting = f"{features}, {kind}"
            for size in (500, 1000, 2000):
                name = "random" if size == 500 else f"random, {size:,} labels"
                histories[setting, name] = on_random_labels(problem, forest, seed, [size])
            methods = {
                "uncertainty": Method(forest, strategies.uncertainty),
                "stochastic": Method(forest, strategies.stochastic),
                "committee": Method(models.committee(), strategies.committee, scored_model=forest),
            }
            for name, method in methods.items():
                curve = not known_before  # the savings are read off the protocol's curves
                run = utils.simulate(problem, method, budget=500, seed=seed, every_round=curve)
                histories[setting, name] = run.history

    problem = utils.bank_problem(seed)
    for name, model in SEMI_SUPERVISED.items():
        history = on_random_labels(problem, model, seed, [500], semi_supervised=True)
        histories[FIRST_SETTING, name] = history
    histories[FIRST_SETTING, TWIN] = on_random_labels(problem, KNeighborsClassifier(7), seed, [500])
    results = pd.concat(histories, names=["setting", "method"])
    return results.reset_index(["setting", "method"]).assign(seed=seed)


def saving(results: pd.DataFrame, method: str, metric: str) -> str:
    needed = utils.labels_needed(results, metric, method=method, to_match="random", labels=500)
    words = ["not reached" if np.isinf(n) else f"{500 - n:.0f}" for n in needed]
    return "{0} ({2} to {1})".format(*words)


def report(results: pd.DataFrame) -> None:
    ends = results.drop_duplicates(["setting", "method", "seed"], keep="last")
    first = ends[ends["setting"] == FIRST_SETTING]

    means = first.groupby("method", sort=False)[[*METRICS, "positives"]].mean()
    text = means[METRICS].map("{:.3f}".format).assign(positives=means["positives"].map(round))
    publish("audit-means", text.rename(columns=_AXIS_NAMES).rename_axis("Method"))

    gains = {_AXIS_NAMES[m]: with_intervals(utils.paired_gain(first, m), "+.3f") for m in METRICS}
    publish("audit-gains", pd.DataFrame(gains).rename_axis("Gain over random"))

    settings = {}
    for setting, group in ends.groupby("setting", sort=False):
        mean = group.groupby("method", sort=False)["average_precision"].mean().map("{:.3f}".format)
        gain = with_intervals(utils.paired_gain(group, "average_precision"), "+.3f")
        settings[setting] = (mean + "<br>" + gain).fillna(mean)
    table = pd.DataFrame(settings).reindex(means.index.drop([*SEMI_SUPERVISED, TWIN]))
    publish("audit-settings", table.rename_axis("Columns, forest"))

    savings = {
        f"{method}, {kind} forest": {
            _AXIS_NAMES[m]: saving(results[results["setting"] == f"Protocol, {kind}"], method, m)
            for m in METRICS
        }
        for kind in FORESTS
        for method in ("uncertainty", "committee", "stochastic")
    }
    publish("audit-savings", pd.DataFrame(savings).T.rename_axis("USD saved"))


def main() -> None:
    report(pd.concat(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1)))
