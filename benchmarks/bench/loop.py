"""Time the loop against its limit and its peers. docs/speed.md explains the method.

python -m benchmarks.bench.loop
"""

import gc
import platform
import re
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from skactiveml.pool import vote_entropy
from threadpoolctl import threadpool_limits

import utils
from benchmarks.bench_check import loop as checks
from benchmarks.shared.peer_loops import PEERS, bank_pool, limit, with_utils
from benchmarks.shared.results import publish
from utils import models, strategies

MODELS = {"Forest": models.forest(seed=0), "Logistic regression": models.logistic()}
LOOPS = [  # model, pool rows, repeats
    ("Forest", 8_000, 15),
    ("Logistic regression", 8_000, 15),
    ("Logistic regression", 100_000, 7),
    ("Logistic regression", 1_000_000, 3),
]


def interleaved(contenders: dict[str, Callable[[], Any]], repeats: int) -> pd.DataFrame:
    """CPU seconds on one thread, a row a repeat. Contenders take turns, in a rotating order."""
    seconds = pd.DataFrame(np.nan, index=range(repeats), columns=list(contenders))
    with threadpool_limits(1):
        for repeat in range(repeats):
            for name in np.roll(list(contenders), repeat):
                gc.collect()
                start = time.process_time()
                contenders[name]()
                seconds.loc[repeat, name] = time.process_time() - start
    return seconds


def time_loops() -> dict[str, str]:
    rows, ours = {}, {}
    for name, n_rows, repeats in LOOPS:
        problem, model, work = bank_pool(n_rows), MODELS[name], f"{name}, pool of {n_rows:,}"
        print(work, flush=True)
        loops = {"utils": with_utils} | PEERS
        contenders = {library: partial(loop, problem, model) for library, loop in loops.items()}
        seconds = interleaved({"limit": limit(problem, model), **contenders}, repeats)
        ratios = seconds.div(seconds["limit"], axis=0)
        ours[name, n_rows] = seconds["utils"].median()
        rows[work] = {"Repeats": repeats, "Limit (s)": f"{seconds['limit'].median():.3f}"} | {
            library: "{:.2f} × ({:.2f} to {:.2f})".format(*ratios[library].quantile([0.5, 0, 1]))
            for library in loops
        }
    publish("speed-loops", pd.DataFrame.from_dict(rows, orient="index").rename_axis("Work"))

    memory, growth = checks.memory_in_pools(problem), ours[name, 10**6] / ours[name, 10**5]
    return {
        "The loop's memory, pool of 1,000,000": f"{memory:.2f} × the pool's",
        "The loop, from 100,000 rows to 1,000,000": f"{growth:.1f} × the time",
    }


def time_vote_entropy() -> dict[str, str]:
    votes = np.random.default_rng(0).integers(2, size=(1_000_000, 3))
    ours, theirs = interleaved(
        {"ours": lambda: utils.vote_entropy(votes), "theirs": lambda: vote_entropy(votes, [0, 1])},
        repeats=5,
    ).median()
    return {"Vote entropy, 1,000,000 rows × 3": f"{ours:.3f} s; scikit-activeml {theirs:.3f} s"}


def time_compare() -> dict[str, str]:
    print("compare, on one core and on two", flush=True)
    methods = {"uncertainty": utils.Method(models.forest(), strategies.uncertainty)}
    seconds, results = [], []
    for n_jobs in (1, 2):
        start = time.perf_counter()
        results.append(
            utils.compare(
                utils.bank_problem,
                methods,
                budget=500,
                seeds=range(20),
                n_jobs=n_jobs,
                progress=False,
            )
        )
        seconds.append(time.perf_counter() - start)
    pd.testing.assert_frame_equal(*results, check_exact=True)
    one, two = seconds
    measured = f"{one:.0f} s on one core, {two:.0f} s on two; identical results"
    return {"`compare`, 20 forest seeds": measured}


def machine() -> pd.DataFrame:
    info = Path("/proc/cpuinfo")  # on Linux, platform.processor() gives no model
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    packages = ["numpy", "scikit-learn", "modAL-python", "scikit-activeml"]
    facts = {
        "Processor": f"{names[0] if names else platform.processor()}, {joblib.cpu_count()} cores",
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "Packages": ", ".join(f"{package} {version(package)}" for package in packages),
    }
    return pd.Series(facts, name="Measured on").rename_axis("Part").to_frame()


def main() -> None:
    checks.main()
    measured = time_loops() | time_vote_entropy() | time_compare()
    publish("speed-other", pd.Series(measured, name="Measured").rename_axis("Work").to_frame())
    publish("speed-machine", machine())


if __name__ == "__main__":
    main()
