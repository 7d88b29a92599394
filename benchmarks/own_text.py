"""Whole campaigns on text, through real files and with the defaults.

python -m benchmarks.own_text              accuracy on the stored embeddings and on n-grams
python -m benchmarks.own_text speed        from a file to the next batch
python -m benchmarks.own_text encoder      one campaign with the real encoder
"""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import utils
from benchmarks.report import publish
from labeling_campaign import Campaign, final_model, read_table, write_table

SEEDS, BUDGET = range(2000, 2003), 500


def dataset(name: str) -> tuple[pd.DataFrame, pd.DataFrame, Callable]:
    """The pool and the test set, with the columns text and truth, and their stored embeddings."""
    table = utils.load_dataset(name)
    vectors = dict(zip(table["text"], utils.load_embeddings(name), strict=True))
    if name == "banking77":
        truth, is_test = table["intent"], table["split"] == "test"
    else:
        medians = utils.load_dataset("review_ratings").groupby("id")["rating"].median()
        truth = np.sign(table["id"].map(medians)).map({-1: "negative", 0: "neutral", 1: "positive"})
        is_test = np.random.default_rng(0).permutation(len(table)) < 1000
    table = pd.DataFrame({"id": range(len(table)), "text": table["text"], "truth": truth})
    return table[~is_test], table[is_test], lambda texts: [vectors[text] for text in texts]


def by_campaign(pool: pd.DataFrame, embed: Callable | None, seed: int) -> Any:
    with TemporaryDirectory() as folder:
        write_table(pool[["id", "text"]], path := Path(folder, "messages.xlsx"))
        campaign = Campaign(
            path,
            target="label",
            classes=sorted(set(pool["truth"])),
            text="text",
            embed=embed,
            budget=BUDGET,
            audit=0,
            seed=seed,
            verbose=False,
        )
        while paths := campaign.send():
            batch = read_table(paths[0])
            batch["label"] = batch["id"].map(pool["truth"])
            write_table(batch, paths[0], overwrite=True)
            campaign.collect()
        return campaign.model()


def by_chance(pool: pd.DataFrame, embed: Callable | None, seed: int) -> Any:
    """Random labels for the same features and the same supervised model."""
    table = pool.assign(truth=pool["truth"].sample(BUDGET, random_state=seed))
    model = embed and utils.models.text_logistic()
    classes = sorted(set(pool["truth"]))
    return final_model(
        table, target="truth", classes=classes, text="text", embed=embed, model=model
    )


def one_seed(seed: int) -> pd.Series:
    scores = {}
    for name in ("banking77", "reviews"):
        pool, test, stored = dataset(name)
        for features, embed in {"n-grams": None, "embeddings": stored}.items():
            for way, run in {"Random labels": by_chance, "Campaign": by_campaign}.items():
                model = run(pool, embed, seed)
                scores[f"{name}, {features}", way] = model.score(test, test["truth"])
    return pd.Series(scores)


def accuracy() -> None:
    scores = pd.DataFrame(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1))
    cells = scores.apply(lambda s: f"{s.mean():.3f} ({s.min():.3f} to {s.max():.3f})")
    publish("own-text", cells.unstack().iloc[::-1, ::-1].sort_index().rename_axis("Test accuracy"))


def write_messages(path: Path, n_rows: int, n_labels: int) -> None:
    """Banking77's messages, each made different by a number."""
    table = dataset("banking77")[0].sample(n_rows, replace=True, random_state=0, ignore_index=True)
    table["id"], table["text"] = table.index, table["text"] + table.index.map(" (ticket {})".format)
    write_table(table.assign(truth=table["truth"][:n_labels]), path, overwrite=True)


def to_next_batch(path: Path) -> dict[str, str]:
    classes = sorted(set(utils.load_dataset("banking77")["intent"]))
    start = time.perf_counter()
    options: dict[str, Any] = {"text": "text", "classes": classes, "verbose": False}
    Campaign(path, target="truth", budget=BUDGET, **options).send()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return {
        "File to batch (s)": f"{time.perf_counter() - start:.0f}",
        "Peak memory (GB)": f"{peak / 1e9:.2f}",
    }


def speed() -> None:
    rows = {}
    # A new process for each step, so that a peak belongs to that step alone.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for n_rows, n_labels in [(25_000, 500), (100_000, 500), (100_000, 0)]:
            with TemporaryDirectory() as folder:
                fresh.submit(
                    write_messages, path := Path(folder, "a.csv"), n_rows, n_labels
                ).result()
                rows[f"{n_rows:,} texts, {n_labels} labels"] = fresh.submit(
                    to_next_batch, path
                ).result()
    publish("own-text-speed", pd.DataFrame(rows).T.rename_axis("CSV file"))


def encoder() -> None:
    from sentence_transformers import SentenceTransformer

    pool, test, _ = dataset("banking77")
    embed = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode
    print(f"Test accuracy: {by_campaign(pool, embed, SEEDS[0]).score(test, test['truth']):.3f}")


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed, "encoder": encoder}[(sys.argv[1:] or ["accuracy"])[0]]()
