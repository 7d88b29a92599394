"""Whole campaigns on text, through real files and with the defaults.

`make own-text` uses the stored embeddings, and `make own-text-encoder` the real encoder.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.shared.answering import answer_every_batch
from benchmarks.shared.text_tasks import BUDGET, task
from labeling_campaign import Campaign, write_table
from tools.text_data import ENCODER


def by_campaign(pool: pd.DataFrame, embed: Callable | None) -> Any:
    with TemporaryDirectory() as folder:
        write_table(pool[["text"]].reset_index(names="id"), path := Path(folder, "messages.xlsx"))
        campaign = Campaign(
            path,
            target="label",
            classes=sorted(set(pool["label"])),
            text="text",
            embed=embed,
            budget=BUDGET,
            audit=0,
            verbose=False,
        )
        answer_every_batch(campaign, pool["label"])
        return campaign.model()


def accuracy() -> None:
    """One seed, as a check: the suite has the figures, without the files."""
    for name in ("Banking77", "Reviews"):
        data = task(name)
        for features, embed in {"n-grams": None, "embeddings": data.embed}.items():
            model = by_campaign(data.pool, embed)
            print(f"{name}, {features}: {model.score(data.test, data.test['label']):.3f}")


def encoder() -> None:
    from sentence_transformers import SentenceTransformer

    data = task("Banking77")
    model = by_campaign(data.pool, SentenceTransformer(ENCODER).encode)
    print(f"Test accuracy: {model.score(data.test, data.test['label']):.3f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["encoder"]:
        encoder()
    else:
        accuracy()
