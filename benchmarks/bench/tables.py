"""Time and memory from a CSV file of 20 columns to the next batch.

python -m benchmarks.bench.tables
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import utils
from benchmarks.shared.results import publish
from labeling_campaign import next_batch, read_table

SIZES = (100_000, 1_000_000)
N_LABELS = 500


def write_customers(path: Path, n_rows: int) -> None:
    """Bank customers, with an id, a date, an amount, free text and 5,000 towns."""
    rng = np.random.default_rng(0)
    bank = utils.load_dataset("bank").drop(columns=["duration", "day"])
    table = bank.sample(n_rows, replace=True, random_state=0).reset_index(drop=True)
    table.assign(
        id=[f"{row:08}" for row in range(n_rows)],
        joined=np.datetime64("2015-01-01") + rng.integers(3650, size=n_rows),
        income=rng.lognormal(10, 1, n_rows).round(2),
        note=[f"Called about ticket {ticket}" for ticket in rng.integers(10**9, size=n_rows)],
        town=[f"town {town}" for town in rng.integers(5000, size=n_rows)],
        y=table["y"].where(table.index < N_LABELS),
    ).to_csv(path, index=False)


def measure(path: Path) -> dict[str, str]:
    start = time.perf_counter()
    table = read_table(path)
    read = time.perf_counter()
    next_batch(table, target="y", id_column="id", size=50, verbose=False)
    end = time.perf_counter()
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return {
        "Table": "{:,} rows × {} columns".format(*table.shape),
        "CSV (MB)": f"{path.stat().st_size / 1e6:.0f}",
        "Read (s)": f"{read - start:.1f}",
        "Choose (s)": f"{end - read:.1f}",
        "File to batch (s)": f"{end - start:.1f}",
        "Peak memory (GB)": f"{peak / 1e9:.2f}",
    }


def main() -> None:
    rows = []
    # A new process for each step, so that a peak belongs to that step alone.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, fresh:
        for n_rows in SIZES:
            path = Path(folder, "customers.csv")
            fresh.submit(write_customers, path, n_rows).result()
            rows.append(fresh.submit(measure, path).result())
    publish("tables", pd.DataFrame(rows).set_index("Table"))


if __name__ == "__main__":
    main()
