"""Estimate each class's share of the rows, from the known labels and the model's predictions."""

import numpy as np
import pandas as pd

from labeling_campaign.model._learner import Learner
from labeling_campaign.report._parts import Report
from utils import TooFewLabels, estimate_share
from utils.common.errors import NoProbabilities, listed

_MOST_GUESSED = 10_000


def add_shares(report: Report, learner: Learner) -> None:
    rows, copies = learner.rows, learner.rows.copies
    if not (rows.audit & rows.labeled & ~copies.is_empty).any():
        return
    report.shares = shares(learner)
    which = "rows that have a text" if copies.is_empty.any() else "rows"
    note = (
        " Here, every copy of a text counts. For the score and the threshold, a text counts once."
    )
    report._say(
        f"Each class's share of the {which}, with its 95% interval:"
        if np.mean(copies.counts[~copies.is_empty] > 1) < 0.05
        else f"Each class's share of the {which}, with its 95% interval.{note}",
        report.shares,
    )
    if (unknown := copies.are_many & copies.one_each(besides=rows.labeled)).any():
        report._say(
            f"The texts of the ids {listed(rows.ids[unknown])} fill "
            f"{np.mean(copies.of(unknown)):.0%} of the rows and have no label, which widens "
            "these intervals. Pass the ids to campaign.ask_again."
        )


def shares(learner: Learner) -> pd.DataFrame:
    rows, copies, classes = learner.rows, learner.rows.copies, list(learner.rows.known)
    of_a_copy = pd.Series(rows.keys, dtype=object).where(rows.labeled).groupby(copies.groups)
    keys = np.where(rows.labeled, rows.keys, of_a_copy.transform("first").fillna(""))
    # A sample cannot represent a text that fills much of the table, so such texts count separately.
    is_known = (keys != "") & (~rows.audit | copies.are_many) & ~copies.is_empty
    is_unknown = (keys == "") & copies.are_many
    rest = np.flatnonzero(~(is_known | is_unknown | copies.is_empty))

    low = pd.Series(keys[is_known], dtype=object).value_counts().reindex(classes, fill_value=0)
    first = np.flatnonzero(is_unknown & copies.one_each(besides=~is_unknown))
    guessed = copies.counts[first] @ _probabilities(learner, first)
    counts = np.c_[low + guessed, low, low + is_unknown.sum()] + len(rest) * _audited(learner, rest)
    table = pd.DataFrame(counts, list(rows.known.values()), ["mean", "low", "high"])
    return (table / np.sum(~copies.is_empty)).sort_values("mean", ascending=False, kind="stable")


def _audited(learner: Learner, rest: np.ndarray) -> np.ndarray:
    """Estimate the shares among these rows from the model's probabilities and the audit."""
    rows, copies = learner.rows, learner.rows.copies
    audited = rest[(rows.audit & rows.labeled)[rest]]
    audited = audited[np.unique(copies.groups[audited], return_index=True)[1]]
    if not len(audited):
        return np.tile([1 / len(rows.known), 0, 1], (len(rows.known), 1))
    some = np.union1d(audited, np.random.default_rng(0).permutation(rest)[:_MOST_GUESSED])
    # The audit was drawn from the different texts, so the copies of one shared a single chance.
    sample, chances = np.searchsorted(some, audited), 1 / copies.counts[some]
    columns = zip(rows.known, _probabilities(learner, some).T, strict=True)
    return np.array(
        [estimate_share(p, sample, rows.keys[audited] == k, chances=chances) for k, p in columns]
    )


def _probabilities(learner: Learner, positions: np.ndarray) -> np.ndarray:
    """Return each known class's probability. With no model, use the guesses or equal chances."""
    classes = list(learner.rows.known)
    try:
        p = pd.DataFrame(learner.probabilities(positions), columns=learner.class_keys)
    except (TooFewLabels, NoProbabilities):
        if learner.guesses is not None:
            return (learner.guesses[positions, None] == classes).astype(float)
        return np.full((len(positions), len(classes)), 1 / len(classes))
    return p.reindex(columns=classes, fill_value=0).to_numpy(dtype=float).clip(0, 1)
