"""Read a table of answers, whatever the spelling and the type of its ids and labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from utils.common.cells import as_text, check_usable_as_index, distinct_texts, key, texts_of
from utils.common.votes import SKIP, standing_votes


def votes_by_id(answers: pd.DataFrame, classes: Iterable[Any]) -> dict[str, dict[Any, str]]:
    """For the text of each id, return the `key` of each labeler's label."""
    if not isinstance(answers, pd.DataFrame) or not {"id", "label"} <= set(answers.columns):
        raise ValueError("answers must be a DataFrame with the columns 'id' and 'label'.")
    ids = texts_of(answers["id"])
    codes, texts = distinct_texts(answers["label"])
    keys = np.array([key(text) for text in texts], dtype=object)[codes]
    n_nameless = np.sum((ids == "") & (keys != ""))
    if n_nameless:
        raise ValueError(f"{n_nameless} answers have no id. Fill it in, or drop those rows.")
    check_usable_as_index(set(ids), "id")
    check_usable_as_index(texts, "label")

    # Without names, each answer counts as another labeler's.
    labelers = texts_of(answers["labeler"]) if "labeler" in answers else np.arange(len(ids))
    if "superseded" in answers:
        is_superseded = [key(mark) == key(True) for mark in answers["superseded"]]
        keys = np.where(is_superseded, "", keys)
    said = defaultdict(list)
    for row in np.flatnonzero(keys != ""):
        said[ids[row]].append((labelers[row], keys[row]))
    skip = None if SKIP in map(key, classes) else SKIP
    return {row_id: standing_votes(pairs, skip) for row_id, pairs in said.items()}


def sorted_ids(answers: pd.DataFrame) -> pd.Index:
    """Return each id once, in sorted order. The number 7 and the text "7" are one id."""
    ids = answers.groupby(answers["id"], observed=True).size().index
    texts = pd.Index(map(as_text, ids), dtype=object)
    return ids[~texts.duplicated()]


def label_spellings(answers: pd.DataFrame) -> dict[str, Any]:
    """For the `key` of each label, return its most frequent spelling."""
    counts = Counter(answers["label"].dropna().tolist())
    spellings: dict[str, Any] = {}
    for label, _ in counts.most_common():
        spellings.setdefault(key(label), label)
    return spellings
