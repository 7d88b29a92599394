"""The table of all runs, which the summaries and chapter 10 read."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.shared.text_tasks import BUDGET, Task

RUNS = Path(__file__).parents[2] / "datasets" / "text_suite.csv.gz"
SEEDS = range(3000, 3005)  # no setting was chosen on these
_KEY = ["dataset", "method", "features", "wrong", "labels", "seed"]
Run = dict[str, Any]


def timed(measure: Callable[[Task, int], Any], task: Task, seed: int, **key: Any) -> Run:
    """A row of the table, with the processor's seconds on one thread."""
    with threadpool_limits(1):
        start = time.process_time()
        scores = measure(task, seed)
        seconds = round(time.process_time() - start, 1)
    usual = {
        "features": "encoder",
        "wrong": 0.0,
        "labels": BUDGET,
        "seed": seed,
        "seconds": seconds,
    }
    return usual | key | (scores if isinstance(scores, dict) else {"accuracy": scores})


def record(rows: list[Run]) -> None:
    """Replace what the table has for these runs."""
    new = pd.DataFrame(rows)
    if RUNS.exists():
        old = pd.read_csv(RUNS)
        new = pd.concat([old, new]).drop_duplicates(_KEY, keep="last")
    new = new[[*_KEY, *sorted(new.columns.difference(_KEY))]].sort_values(_KEY).round(5)
    new.to_csv(RUNS, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0})
