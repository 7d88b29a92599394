"""How long a campaign's steps take on a large table.

python -m benchmarks.bench.steps
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import utils
from benchmarks.shared.results import publish
from labeling_campaign import Campaign, read_table, write_table

SIZES = (6_000, 10_000, 100_000)


def seconds(step: Callable[[], Any]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def measured(path: Path, n_rows: int) -> dict[str, float]:
    """The bank's customers, with an id and 16 other columns."""
    table = utils.load_dataset("bank").sample(n_rows, replace=True, random_state=0)
    table = table.reset_index(drop=True).reset_index(names="id")
    truth = table.pop("y")
    write_table(table, path)
    settings: dict[str, Any] = {"target": "y", "classes": ["no", "yes"], "budget": 500}
    opened = partial(Campaign, path, verbose=False, **settings)
    times = {"Start and first `send`": seconds(lambda: opened().send())}

    campaign = opened()
    (file,) = campaign.send()
    batch = read_table(file)
    write_table(batch.assign(y=batch["id"].map(truth)), file, overwrite=True)
    times["Open again"] = seconds(opened)
    command = [sys.executable, "-m", "labeling_campaign", "status", str(path)]
    times["The command `status`"] = seconds(partial(subprocess.check_output, command))
    times["`collect` a batch"] = seconds(campaign.collect)
    times["`collect` nothing"] = seconds(campaign.collect)
    times["Next `send`"] = seconds(campaign.send)
    corrections = [partial(campaign.correct, row, "yes") for row in range(10)]
    times["Slowest of ten `correct`"] = max(map(seconds, corrections))

    file = path.with_stem(f"{path.stem}-campaign")
    write_table(campaign.table.assign(remark="seen"), file, overwrite=True)
    times["`update` from the campaign file"] = seconds(partial(campaign.update, file))
    return times


def main() -> None:
    rows = {}
    for suffix, n_rows in product(["xlsx", "csv"], SIZES):
        with TemporaryDirectory() as folder:
            rows[f"{n_rows:,}, {suffix.upper()}"] = measured(Path(folder, f"a.{suffix}"), n_rows)
    publish("steps", pd.DataFrame(rows).T.map("{:.2f}".format).rename_axis("Rows"))


if __name__ == "__main__":
    main()
