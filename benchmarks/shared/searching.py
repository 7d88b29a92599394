"""Start a search on a table whose true labels are known, and answer its batches."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign import Campaign, read_table, write_table


def examples(truth: np.ndarray, seed: int) -> list[int]:
    """One random positive and one random negative, which are known at the start."""
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(truth == label))) for label in (True, False)]


def started(path: Path, table: pd.DataFrame, known: list[int], **options: Any) -> Campaign:
    """``table`` has a column ``include`` of yes and no. Its index becomes the ids."""
    write_table(table.assign(include=table["include"][known]).reset_index(names="id"), path)
    search: dict[str, Any] = {"target": "include", "classes": ["no", "yes"], "find": "yes"}
    return Campaign(path, verbose=False, **search | options)


def fill(path: Path, answer: Callable[[np.ndarray], Any]) -> list[int]:
    batch = read_table(path)
    write_table(batch.assign(include=answer(batch["id"].to_numpy())), path, overwrite=True)
    return batch["id"].tolist()
