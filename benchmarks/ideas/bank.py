"""Try each variation on the bank, on the choosing seeds, which no reported figure uses."""

import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import utils
from benchmarks.ideas.variations import IDEAS
from benchmarks.shared.other_datasets import gains_elsewhere
from benchmarks.shared.results import FEATURE_SETS, publish, with_intervals
from utils.data import _ABOUT_THE_CALL

SEEDS = range(100, 120)


def try_ideas(seed: int) -> list[dict[str, object]]:
    rows = []
    for features, known_before in FEATURE_SETS.items():
        # The usual pool of 8,000, with ten times the test rows: the gaps to be seen are small.
        problem = utils.make_problem(
            utils.load_dataset("bank"),
            target="y",
            positive="yes",
            drop=["duration", *(_ABOUT_THE_CALL if known_before else [])],
            sample=28_000,
            test_size=20_000,
            seed=seed,
        )
        for name, idea in IDEAS.items():
            p = idea(problem, seed).predict_proba(problem.X_test)[:, 1]
            rows.append(
                {
                    "features": features,
                    "method": name,
                    "seed": seed,
                    "average precision": average_precision_score(problem.y_test, p),
                    "AUC": roc_auc_score(problem.y_test, p),
                }
            )
    return rows


def main() -> None:
    results = pd.concat(map(pd.DataFrame, utils.repeat(try_ideas, seeds=SEEDS, n_jobs=-1)))
    gains = {
        f"{features}: {metric}": with_intervals(
            utils.paired_gain(group, metric, baseline="stochastic"), "+.3f"
        )
        for metric in ("average precision", "AUC")
        for features, group in results.groupby("features", sort=False)
    }
    publish("ideas", pd.DataFrame(gains).rename_axis("Gain over stochastic batches"))
    publish("ideas-digits", gains_elsewhere(["digits"], SEEDS))


if __name__ == "__main__":
    main()
