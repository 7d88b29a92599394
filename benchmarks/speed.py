"""Time the loop against its limit and its peers. docs/speed.md explains the method.

python -m benchmarks.speed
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
from benchmarks import speed_checks
from benchmarks.report import publish
from benchmarks.speed_loops import PEERS, bank_pool, limit, with_utils
from utils import models, strategies

MODELS = {"Forest": models.forest(seed=0), "Logistic regression": models.logistic()}
# Model, pool rows, the target as a multiple of the limit, repeats.
LOOPS = [
    ("Forest", 8_000, 1.1, 15),
    ("Logistic regression", 8_000, 1.3, 15),
    ("Logistic regression", 100_000, 1.2, 7),
    ("Logistic regression", 1_000_000, 1.2, 3),
]
Verdict = tuple[str, str, str, bool]  # work, target, measured, met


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


def time_loops() -> list[Verdict]:
    rows, verdicts, ours = {}, [], {}
    for name, n_rows, target, repeats in LOOPS:
        problem, model, work = bank_pool(n_rows), MODELS[name], f"{name}, pool of {n_rows:,}"
        print(work, flush=True)
        loops = {"utils": with_utils} | PEERS
        contenders = {library: partial(loop, problem, model) for library, loop in loops.items()}
        seconds = interleaved({"limit": limit(problem, model), **contenders}, repeats)
        ratios = seconds.div(seconds["limit"], axis=0)
        ratio, ours[name, n_rows] = ratios.median(), seconds["utils"].median()
        rows[work] = {"Repeats": repeats, "Limit (s)": f"{seconds['limit'].median():.3f}"} | {
            library: "{:.2f} × ({:.2f} to {:.2f})".format(*ratios[library].quantile([0.5, 0, 1]))
            for library in loops
        }
        mine = ratio["utils"]
        verdicts.append((work, f"at most {target} × the limit", f"{mine:.2f} ×", mine <= target))
        if n_rows >= 100_000:
            lead = ratio[list(PEERS)].min() / mine
            verdicts.append((work, "ahead of both peers", f"{lead:.2f} × as fast", lead > 1))
    publish("speed-loops", pd.DataFrame.from_dict(rows, orient="index").rename_axis("Work"))

    memory, most = speed_checks.memory_in_pools(problem), speed_checks.MOST_MEMORY
    growth = ours[name, 1_000_000] / ours[name, 100_000]
    return [
        *verdicts,
        (work, f"no copy: under {most} × the pool's memory", f"{memory:.2f} ×", memory < most),
        ("Ten times the rows", "linear: at most 12 × the time", f"{growth:.1f} ×", growth <= 12),
    ]


def time_vote_entropy() -> Verdict:
    votes = np.random.default_rng(0).integers(2, size=(1_000_000, 3))
    ours, theirs = interleaved(
        {"ours": lambda: utils.vote_entropy(votes), "theirs": lambda: vote_entropy(votes, [0, 1])},
        repeats=5,
    ).median()
    measured = f"{ours:.3f} s against {theirs:.3f} s"
    return "Vote entropy, 1,000,000 rows × 3", "ahead of scikit-activeml", measured, ours < theirs


def time_compare() -> Verdict:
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
    return (
        "`compare`, 20 forest seeds, two cores",
        "at least 1.6 × one core, identical results",
        f"{one / two:.2f} × ({one:.0f} s to {two:.0f} s), identical",
        one / two >= 1.6,
    )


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
    speed_checks.main()
    verdicts = [*time_loops(), time_vote_entropy(), time_compare()]
    table = pd.DataFrame(verdicts, columns=["Work", "Target", "Measured", "Met"]).set_index("Work")
    publish("speed-targets", table.assign(Met=np.where(table["Met"], "yes", "**no**")))
    publish("speed-machine", machine())


if __name__ == "__main__":
    main()
