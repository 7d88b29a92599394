"""Labelers who err: how well they agree, what most of them say, and which labels to doubt."""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import _safe_indexing, indexable

from utils._cells import check_usable_as_index
from utils._held_out import held_out_probabilities
from utils._validation import TooFewLabels, as_labels, check_count, explaining_missing_probabilities

__all__ = ["agreement", "majority_vote", "suspects"]


def agreement(answers: pd.DataFrame) -> float:
    """Krippendorff's alpha for labels with no order: 1 is perfect, and 0 is what chance gives.

    It is NaN if no id has two answers, or if the ids that do all have one and the same label.

    Parameters
    ----------
    answers : DataFrame
        A row an answer, with the columns ``id`` and ``label``. An id can have any number of
        answers. A missing label is no answer.

    Examples
    --------
    >>> answers = pd.DataFrame({"id": [1, 1, 2, 2, 3, 3], "label": list("aabbab")})
    >>> round(agreement(answers), 2)
    0.44
    """
    pairs = _given(answers).groupby(["id", "label"], observed=True, sort=False)
    counts = pairs.size().reset_index(name="count")
    counts["votes"] = counts.groupby("id", observed=True)["count"].transform("sum")
    counts = counts[counts["votes"] > 1]  # a lone answer has nothing to agree with
    totals = counts.groupby("label", observed=True, sort=False)["count"].sum()
    if len(totals) < 2:
        return np.nan
    n = totals.sum()
    observed = (counts["count"] * (counts["count"] - 1) / (counts["votes"] - 1)).sum() / n
    by_chance = (totals * (totals - 1) / (n - 1)).sum() / n
    return float((observed - by_chance) / (1 - by_chance))


def majority_vote(answers: pd.DataFrame) -> pd.DataFrame:
    """The most frequent label of each id.

    Parameters
    ----------
    answers : DataFrame
        As for `agreement`.

    Returns
    -------
    DataFrame
        Indexed by id, in sorted order: the ``label``, which is missing on a tie; the number of
        ``votes`` cast, for any label; and the ``share`` of them that the leading label got.

    Examples
    --------
    >>> majority_vote(pd.DataFrame({"id": [1, 1, 1, 1, 2, 2], "label": list("aabaab")}))
       label  votes  share
    id...
    1      a      4   0.75
    2    NaN      2   0.50
    """
    given = _given(answers)
    codes, labels = pd.factorize(given["label"])
    ids = answers.groupby(answers["id"], observed=True).size().index
    ballots: list[list[int]] = [[] for _ in ids]
    for row, code in zip(ids.get_indexer(given["id"]).tolist(), codes.tolist(), strict=True):
        ballots[row].append(code)
    elections = [_elect(ballot, nobody=-1) for ballot in ballots]
    winners, most = np.array(elections, dtype=int).reshape(-1, 2).T

    label = pd.Series(labels.infer_objects()[winners[winners >= 0]], index=ids[winners >= 0])
    if len(label) < len(ids) and label.dtype.kind in "biu":
        label = label.convert_dtypes()  # or one tie would turn every 1 into 1.0
    votes = pd.Series(map(len, ballots), index=ids, dtype=int)
    return pd.DataFrame({"label": label.reindex(ids), "votes": votes, "share": most / votes})


def _elect(votes: Iterable[Any], *, nobody: Any) -> tuple[Any, int]:
    """The most frequent vote, or ``nobody`` on a tie, and how many votes the leader has."""
    (leader, most), (_, second), *_ = *Counter(votes).most_common(), (nobody, 0), (nobody, 0)
    return (leader if most > second else nobody), most


def suspects(model: Any, X: Any, y: ArrayLike, *, seed: int = 0) -> np.ndarray:
    """The positions of all labeled rows, the likeliest wrong label first.

    They are sorted by the probability that a model gives to a row's label when it was fitted
    without that row, in five folds. A class's only row cannot be judged so, and comes last.
    A suspect is a row to check again: many are right, and only hard for the model.

    Parameters
    ----------
    model : classifier
        With ``predict_proba``. It is cloned, and never fitted in place.
    X : array, sparse matrix, DataFrame or list
        Whatever the model takes.
    y : array-like
        A label for each row. Rows whose label is missing are left out.
    seed : int
        Decides the folds and every unset ``random_state``.

    Raises
    ------
    TooFewLabels
        Until two classes have two labels each.

    Examples
    --------
    >>> from utils import models
    >>> X, y = np.arange(20).reshape(-1, 1), ["low"] * 10 + ["high"] * 10
    >>> y[2] = "high"
    >>> suspects(models.logistic(), X, y)[:1].tolist()
    [2]
    """
    check_count(seed, "seed", least=0)
    if np.ndim(y) != 1:
        raise ValueError(f"y must hold one label a row, but its shape is {np.shape(y)}.")
    X, given = indexable(X, np.asarray(y, dtype=object))
    labeled = np.flatnonzero(pd.notna(given))
    labels = as_labels(given[labeled], "y")
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes > 1) < 2:
        raise TooFewLabels("Finding suspects takes two classes with at least two labels each.")
    alone = sizes[codes] == 1
    rows, labels = labeled[~alone], labels[~alone]
    classes, codes = np.unique(labels, return_inverse=True)

    with warnings.catch_warnings():
        # Two rows of a class are enough: they never share a fold.
        warnings.filterwarnings("ignore", "The least populated class")
        splitter = StratifiedKFold(min(5, sizes.max()), shuffle=True, random_state=seed)
        folds = list(splitter.split(rows, codes))
    X = _safe_indexing(X, rows)
    with explaining_missing_probabilities("suspects"):
        try:
            p = held_out_probabilities(model, X, labels, folds, classes, seed)
        except ValueError:  # some models, such as XGBoost, take no classes but 0, 1, 2 and so on
            p = held_out_probabilities(model, X, codes, folds, np.unique(codes), seed)
    belief = p[np.arange(len(rows)), codes]
    return np.concatenate([rows[np.argsort(belief, kind="stable")], labeled[alone]])


def _given(answers: pd.DataFrame) -> pd.DataFrame:
    """The id and the label of each answer that has a label."""
    if not isinstance(answers, pd.DataFrame) or not {"id", "label"} <= set(answers.columns):
        raise ValueError("answers must be a DataFrame with the columns 'id' and 'label'.")
    given = answers[["id", "label"]].dropna(subset="label", ignore_index=True)
    if given["id"].isna().any():
        raise ValueError(f"{given['id'].isna().sum()} answers have no id.")
    for name, cells in given.items():
        check_usable_as_index(cells.unique(), name)
    return given
