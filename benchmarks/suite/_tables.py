"""From the stored runs to the tables of the page "Measurements on text"."""

import numpy as np
import pandas as pd

import utils
from benchmarks.shared.results import publish, with_intervals
from benchmarks.shared.text_tasks import BUDGET, CHINESE, NAMES
from benchmarks.suite._runs import RUNS

CHOSEN, RANDOM = "default", "default, random labels"


def publish_all() -> None:
    runs = pd.read_csv(RUNS)

    def of(method: str, features: str, value: str = "accuracy", **key: float) -> pd.DataFrame:
        """A row for each seed, and a column for each dataset."""
        wanted = {"method": method, "features": features, "labels": BUDGET, "wrong": 0} | key
        rows = runs[(runs[list(wanted)] == pd.Series(wanted)).all(axis=1)]
        return rows.pivot(index="seed", columns="dataset", values=value)

    for features in ("encoder", "words"):
        random = {n: of(RANDOM, features, labels=n) for n in (500, 1000, 2000)}
        chosen, noisy = of(CHOSEN, features), of(CHOSEN, features, wrong=0.08)
        rows = {
            "The default": _cells(chosen),
            **{f"{n:,} random labels": _cells(scores) for n, scores in random.items()},
            "Gain over 500 random": _cells(chosen - random[500], "+.3f"),
            "Worth in random labels": _worth(chosen, random),
            "The default, 8% wrong": _cells(noisy),
            "Gain, 8% wrong": _cells(noisy - of(RANDOM, features, wrong=0.08), "+.3f"),
            "Miscalibration": of(CHOSEN, features, "miscalibration").mean().map("{:.2f}".format),
        }
        publish(f"suite-{features}", _table(rows, "Accuracy"))

    random, rows = {n: of(RANDOM, "encoder", labels=n) for n in (500, 1000, 2000)}, {}
    rivals = {
        "The default": CHOSEN,
        "Chapter 10's recipe": "chapter 10",
        "Its model, random labels": "chapter 10, random labels",
        "small-text's best": "small-text",
        "SetFit, random labels": "SetFit",
    }
    for name, method in rivals.items():
        rows[name] = _cells(of(method, "encoder"))
        if method in ("chapter 10", "small-text", "SetFit"):
            rows[f"{name}: worth"] = _worth(of(method, "encoder"), random)
        if "random" not in method:
            rows[f"{name}: seconds"] = (
                of(method, "encoder", "seconds").median().map("{:,.0f}".format)
            )
    rows["small-text's setting"] = of("small-text", "encoder", "setting").iloc[0]
    publish("suite-peers", _table(rows, "With the encoder"))

    ways = [
        ("plain SVM", "words"),
        *((m, f) for m in (RANDOM, CHOSEN) for f in ("words", "encoder")),
    ]
    chinese = {way: _cells(of(*way))[CHINESE] for way in ways}
    publish(
        "suite-chinese", pd.Series(chinese).rename_axis(["Method", "Features"]).to_frame("Accuracy")
    )


def _table(rows: dict[str, pd.Series], title: str) -> pd.DataFrame:
    return pd.DataFrame(rows).T[NAMES].rename_axis(index=title, columns=None)


def _cells(scores: pd.DataFrame, digits: str = ".3f") -> pd.Series:
    if len(scores) == 1:
        return scores.iloc[0].map(lambda score: format(score, digits))
    return with_intervals(utils.mean_interval(scores), digits)


def _worth(scores: pd.DataFrame, random: dict[int, pd.DataFrame]) -> pd.Series:
    """Where the curve of random labels reaches these scores, to the nearest 50 labels."""

    def in_words(n: float) -> str:
        return (
            "over 2,000" if np.isinf(n) else "≤ 500" if n <= BUDGET else f"{round(n / 50) * 50:,}"
        )

    if len(scores) == 1:  # a single run is held against the mean curve
        random = {n: pd.DataFrame([table.mean()], scores.index) for n, table in random.items()}
    parts = {("random", n): table for n, table in random.items()}
    results = pd.concat(parts | {("it", BUDGET): scores}, names=["method", "labels"]).reset_index()
    cells = {}
    for name in scores.columns.intersection(NAMES):
        worth = utils.labels_needed(results, name, method="random", to_match="it", labels=BUDGET)
        middle, *ends = map(in_words, worth.dropna())
        cells[name] = f"{middle} ({ends[0]} to {ends[1]})" if len(set(ends)) > 1 else middle
    return pd.Series(cells)
