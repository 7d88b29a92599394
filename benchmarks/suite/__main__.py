"""The default for text on several datasets, beside random labels and beside other tools.

python -m benchmarks.suite [default] [chapter-10] [small-text] [setfit] [tables] [--held-out]

With no part named, it runs them all. It needs the dependency group ``suite``.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.shared.text_tasks import CHINESE, NAMES, Task, task
from benchmarks.suite import _ours, _peers, _tables
from benchmarks.suite._runs import SEEDS, Run, record, timed

# The number of random labels, or 0 for chosen ones, and the share of answers drawn at random.
PLANS = [(0, 0.0), (500, 0.0), (1000, 0.0), (2000, 0.0), (0, 0.08), (500, 0.08)]


def default(name: str, data: Task, seeds: range) -> list[Run]:
    runs, plans = [], PLANS[:2] if name == CHINESE else PLANS
    for features, (n_random, wrong), seed in product(["encoder", "words"], plans, seeds):
        measure = partial(
            _ours.default, encoder=features == "encoder", wrong=wrong, n_random=n_random
        )
        method = "default, random labels" if n_random else "default"
        key = {"features": features, "wrong": wrong, "labels": n_random or 500}
        runs.append(timed(measure, data, seed, method=method, **key))
    if name == CHINESE:
        key = {"method": "plain SVM", "features": "words"}
        runs += [timed(_ours.plain_svm, data, seed, **key) for seed in seeds]
    return runs


def chapter_10(name: str, data: Task, seeds: range) -> list[Run]:
    ways = {"chapter 10": False, "chapter 10, random labels": True}
    return [
        timed(partial(_ours.chapter_10, is_random=is_random), data, seed, method=method)
        for (method, is_random), seed in product(ways.items(), seeds)
    ]


def small_text(name: str, data: Task, seeds: range) -> list[Run]:
    """Every setting on one seed, and the two best on all. Picking on the test set favors it."""

    def run(setting: tuple[str, float], seed: int) -> Run:
        measure = partial(_peers.small_text, strategy=setting[0], C=setting[1])
        return timed(measure, data, seed, method="small-text", setting="{}, C={}".format(*setting))

    settings = product(_peers.STRATEGIES, _peers.PENALTIES)
    best = sorted(settings, key=lambda setting: run(setting, seeds[0])["accuracy"])[-2:]
    finals = [[run(setting, seed) for seed in seeds] for setting in best]
    return max(finals, key=lambda runs: sum(each["accuracy"] for each in runs))


def setfit(name: str, data: Task, seeds: range) -> list[Run]:
    return [timed(_peers.setfit, data, seeds[0], method="SetFit")]


PARTS = {"default": default, "chapter-10": chapter_10, "small-text": small_text, "setfit": setfit}


def on_dataset(part: Callable[..., list[Run]], name: str, held_out: bool) -> list[Run]:
    runs = part(name, task(name, held_out=held_out), range(2) if held_out else SEEDS)
    return [run | {"dataset": name} for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*PARTS, "tables"])
    parser.add_argument(
        "--held-out", action="store_true", help="for choosing: no test set, and nothing is stored"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, "tables"}:
        parser.error(f"No part {unknown.pop()!r}.")
    for part in (PARTS[name] for name in options.parts if name != "tables"):
        names = [*NAMES, CHINESE] if part is default else NAMES
        for name in names:
            task(name)  # one download, before the workers start
        jobs = (delayed(on_dataset)(part, name, options.held_out) for name in names)
        for runs in Parallel(-1, return_as="generator_unordered")(jobs):
            by = ["dataset", "method", "features", "wrong", "labels"]
            print(pd.DataFrame(runs).groupby(by)["accuracy"].mean().round(3), flush=True)
            if not options.held_out:
                record(runs)
    if "tables" in options.parts and not options.held_out:
        _tables.publish_all()


if __name__ == "__main__":
    main()
