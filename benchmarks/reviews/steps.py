"""The seconds that a step of a search takes on 20,000 abstracts, made from those of the reviews."""

import io
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.shared.results import publish
from benchmarks.shared.searching import examples, fill, started
from labeling_campaign import Campaign

N_ROWS, TEXT = 20_000, ["title", "abstract"]


def many_records(files: list[str]) -> pd.DataFrame:
    """Each repeat of an abstract has its words in another order, which makes new pairs of words."""
    rng = np.random.default_rng(0)
    table = pd.concat(map(pd.read_csv, files)).dropna(subset="abstract")[[*TEXT, "include"]]
    table = table.sample(N_ROWS, replace=True, random_state=0, ignore_index=True)
    is_repeat = table.duplicated()
    shuffled = [" ".join(rng.permutation(text.split())) for text in table["abstract"][is_repeat]]
    table.loc[is_repeat, "abstract"] = shuffled
    return table


def seconds(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.1f}"


def in_a_fresh_process(path: Path, verb: str) -> None:
    code = f"import sys, labeling_campaign as tool; tool.Campaign(sys.argv[1]).{verb}()"
    subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True)


def timed(campaign: Campaign, path: Path, truth: np.ndarray) -> dict[str, str]:
    row = {"`send`": seconds(campaign.send)}
    fill(campaign.send()[0], truth.take)
    row |= {"`collect`": seconds(campaign.collect), "`report`": seconds(campaign.report)}
    row["Fresh `send`"] = seconds(lambda: in_a_fresh_process(path, "send"))
    fill(campaign.send()[0], truth.take)
    return row | {"Fresh `collect`": seconds(lambda: in_a_fresh_process(path, "collect"))}


def main(files: list[str]) -> None:
    table, rows = many_records(files), {}
    truth = table["include"].to_numpy()
    for suffix in (".csv", ".xlsx"):
        with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
            path = Path(folder, "a").with_suffix(suffix)
            campaign = started(path, table, examples(truth == "yes", 0), text=TEXT, recall=0.99)
            for n_read in (500, 5000, 12_000):
                while campaign.spent < n_read:  # large batches only get there sooner
                    Campaign(path, batch_size=int(min(n_read - campaign.spent, 1000)))
                    fill(campaign.send()[0], truth.take)
                    campaign.collect()
                Campaign(path, batch_size=50)
                rows[f"{suffix[1:].upper()}, {n_read:,} read"] = timed(campaign, path, truth)
    publish("search-speed", pd.DataFrame(rows).T.rename_axis("Seconds"))


if __name__ == "__main__":
    main(sys.argv[1:])
