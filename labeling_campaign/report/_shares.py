"""Estimate each class's share of the rows, from the known labels and the model's predictions."""

import numpy as np
import pandas as pd

from labeling_campaign._terminal import call
from labeling_campaign.model._learner import Learner
from labeling_campaign.report._parts import Report
from labeling_campaign.report._scoring import known_probabilities
from labeling_campaign.report._wrong_answers import allowing_for_errors
from labeling_campaign.store._audit import came_back
from labeling_campaign.store._state import State
from utils import estimate_share
from utils.common.errors import listed

_MOST_GUESSED = 10_000


def add_shares(report: Report, learner: Learner, state: State) -> None:
    rows, copies = learner.rows, learner.rows.copies
    if not (rows.audit & rows.labeled & ~copies.is_empty).any():
        return
    table, errors, advice = shares(learner, state)
    table = pd.DataFrame(table, list(rows.known.values()), ["mean", "low", "high"])
    report.shares = table.sort_values("mean", ascending=False, kind="stable")
    which = "rows that have a text" if copies.is_empty.any() else "rows"
    notes = [errors] * bool(errors)
    if copies.are_common:
        notes.append(
            "Here, every copy of a text counts. For the score and the threshold, a text counts "
            "once."
        )
    end = f". {' '.join(notes)}" if notes else ":"
    sentence = f"Each class's share of the {which}, with its 95% interval{end}"
    report._say(sentence, report.shares, topic="shares", advice=advice)
    if (unknown := copies.are_many & copies.one_each(besides=rows.labeled)).any():
        report._say(
            f"Some texts fill {np.mean(copies.of(unknown)):.0%} of the rows and have no label, "
            "which widens these intervals.",
            topic="shares",
            advice=f"Pass their ids, {listed(rows.ids[unknown])}, to {call('ask_again')}.",
        )


def shares(learner: Learner, state: State) -> tuple[np.ndarray, str, str]:
    """Return each known class's mean, low and high, and a note and advice on labelers' errors."""
    rows, copies, classes = learner.rows, learner.rows.copies, list(learner.rows.known)
    keys = rows.keys_with_copies
    # A sample cannot represent a text that fills much of the table, so such texts count separately.
    is_known = (keys != "") & (~rows.audit | copies.are_many) & ~copies.is_empty
    is_unknown = (keys == "") & copies.are_many
    rest = np.flatnonzero(~(is_known | is_unknown | copies.is_empty))

    low = np.sum(keys[is_known, None] == classes, axis=0)
    first = np.flatnonzero(is_unknown & copies.one_each(besides=~is_unknown))
    guessed = copies.counts[first] @ known_probabilities(learner, first)
    counts = np.c_[low + guessed, low, low + is_unknown.sum()]
    counts += len(rest) * _audited(learner, state, rest)
    n_rows = np.sum(~copies.is_empty)
    return allowing_for_errors(counts / n_rows, learner, state.answers, len(rest) / n_rows)


def _audited(learner: Learner, state: State, rest: np.ndarray) -> np.ndarray:
    """Estimate the shares among these rows from the model's probabilities and the audit."""
    rows, copies = learner.rows, learner.rows.copies
    audited = np.intersect1d(rest, copies.firsts(came_back(state)))
    keys, has_label = rows.keys[audited], rows.labeled[audited]
    if not has_label.any():
        return np.tile([1 / len(rows.known), 0, 1], (len(rows.known), 1))
    some = np.union1d(audited, np.random.default_rng(0).permutation(rest)[:_MOST_GUESSED])
    # The audit was drawn from the different texts, so the copies of one shared a single chance.
    sample, chances = np.searchsorted(some, audited), 1 / copies.counts[some]
    # A tie could be either of its answers, and a skipped row could be anything.
    choices = [state.answers.votes(row_id).values() or rows.known for row_id in rows.ids[audited]]

    table = []
    for key, p in zip(rows.known, known_probabilities(learner, some).T, strict=True):
        is_class = keys == key
        mean, low, high = estimate_share(p, sample[has_label], is_class[has_label], chances=chances)
        if not has_label.all():
            may_be = np.where(has_label, is_class, [key in choice for choice in choices])
            low = min(mean, estimate_share(p, sample, is_class, chances=chances)["low"])
            high = max(mean, estimate_share(p, sample, may_be, chances=chances)["high"])
        table.append([mean, low, high])
    return np.array(table)
