"""What 500 labels from `strategies.recommended` are worth, on seeds that decided nothing."""

import pandas as pd

import utils
from benchmarks.shared.other_datasets import OTHER_DATASETS, gains_elsewhere
from benchmarks.shared.random_labels import on_random_labels
from benchmarks.shared.results import FEATURE_SETS, publish, with_intervals
from utils import Method, models, strategies

SEEDS = range(1000, 1030)
SIZES = [250, 500, 750, 1000, 1500, 2000, 3000]


def on_the_bank(seed: int) -> pd.DataFrame:
    histories, forest = {}, models.smooth_forest()
    for features, known_before in FEATURE_SETS.items():
        problem = utils.bank_problem(seed, known_before=known_before)
        histories[features, "random"] = on_random_labels(problem, forest, seed, SIZES)
        method = Method(forest, strategies.recommended)
        run = utils.simulate(problem, method, budget=500, seed=seed, every_round=False)
        histories[features, "recommended"] = run.history
    results = pd.concat(histories, names=["features", "method"])
    return results.reset_index(["features", "method"]).assign(seed=seed)


def against_random(results: pd.DataFrame) -> dict[str, str]:
    scores = results.pivot(index="seed", columns=["method", "labels"])

    def gain(metric: str, random_labels: int) -> str:
        difference = scores[metric, "recommended", 500] - scores[metric, "random", random_labels]
        return with_intervals(utils.mean_interval(difference.to_frame("gain")), "+.3f").item()

    precision = "average_precision"
    worth = utils.labels_needed(
        results, precision, method="random", to_match="recommended", labels=500
    )
    return {
        "Average precision": f"{scores[precision, 'recommended', 500].mean():.3f}",
        **{f"Gain over {n:,} random": gain(precision, n) for n in (500, 1000, 2000)},
        "AUC gain over 500 random": gain("roc_auc", 500),
        "Worth this many random labels": with_intervals(worth.to_frame().T, ",.0f")
        .item()
        .replace("not reached", f"over {SIZES[-1]:,}"),
    }


def main() -> None:
    bank = pd.concat(utils.repeat(on_the_bank, seeds=SEEDS, n_jobs=-1))
    table = {name: against_random(group) for name, group in bank.groupby("features", sort=False)}
    publish("efficiency", pd.DataFrame(table).rename_axis("500 recommended labels"))
    publish("efficiency-elsewhere", gains_elsewhere(list(OTHER_DATASETS), SEEDS))
