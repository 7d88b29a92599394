"""Report which rows the model may decide on its own, or why the audit cannot prove that."""

import math

import numpy as np
import pandas as pd

from labeling_campaign.model._learner import Learner
from labeling_campaign.report._parts import Report
from labeling_campaign.store._answers import Answers
from labeling_campaign.table._rows import Rows
from utils import safe_threshold
from utils.common.errors import NoProbabilities
from utils.common.thresholds import threshold_tests
from utils.common.votes import OWNER

_REPLAYS = 100


def add_automatic(report: Report, learner: Learner, answers: Answers, precision: float) -> None:
    rows = learner.rows
    n_votes = np.array([_n_votes(answers, row_id) for row_id in rows.ids[rows.audit]])
    audited, n_votes = np.flatnonzero(rows.audit)[n_votes > 0], n_votes[n_votes > 0]
    try:
        confidence = learner.probabilities(audited).max(axis=1)
    except NoProbabilities:
        return report._say("Automatic decisions need a model that gives probabilities.")
    # A tie has no label and counts as an error, because leaving out hard rows would bias the test.
    right = learner.predict(audited) == rows.keys[audited]

    if (threshold := safe_threshold(confidence, right, precision)) is not None:
        others = learner.probabilities(learner.unlabeled).max(axis=1)
        share = np.mean(np.r_[confidence, others] >= threshold)
        report.automatic = pd.Series({"share": share, "threshold": threshold})
        which = "" if learner.guesses is None else " This applies to the model with guesses."
        shown = f"{threshold:.{3 if threshold < 0.99 else 6}f}"  # many rows may crowd near 1
        report._say(
            f"About {share:.0%} of rows can be decided automatically with {precision:.0%} "
            f"precision: those whose largest probability is at least {shown}.{which}"
        )
    elif (tests := threshold_tests(confidence, right, precision)).empty:
        report._say(
            f"Too few labels to say what can be decided automatically with {precision:.0%} "
            f"precision. Proving that takes {_fewest_rows(precision)} audit rows without an error, "
            "and more rows for each error."
        )
    else:
        n_rows, n_errors, n_allowed = tests.iloc[0]
        report._say(
            f"No automatic decisions are proved at {precision:.0%} precision. The {n_rows} audit "
            f"rows where the model is most confident hold {n_errors} errors, and a proof allows "
            f"{n_allowed}."
        )
    if n_tied := np.sum(~rows.labeled[audited]):
        return report._say(f"The audit's {n_tied} ties count as errors here, so settle them first.")
    if threshold is None and len(tests):
        _blame_labels(report, _share_wrong(answers), np.mean(n_votes == 1), precision)
    if threshold is None or share < 0.95:
        _add_forecast(report, _larger_audits(rows, precision), confidence, right, precision)


def _n_votes(answers: Answers, row_id: str) -> float:
    votes = answers.votes(row_id)
    return np.inf if OWNER in votes else len(votes)


def _share_wrong(answers: Answers) -> float:
    """Estimate the labelers' error rate as half their disagreement. It needs 20 shared rows."""
    ballots = map(answers.compared, answers.by_id)
    said = ([key for name, key in votes.items() if name != OWNER] for votes in ballots)
    differ = [keys[0] != keys[1] for keys in said if len(keys) > 1]
    return np.mean(differ) / 2 if len(differ) >= 20 else np.nan


def _blame_labels(report: Report, wrong: float, share_single: float, precision: float) -> None:
    remedy = "Call campaign.second_opinions() to have another labeler answer the audit's rows too."
    if np.isnan(wrong) and share_single > 0.5:
        report._say(
            "A wrong label in the audit counts against the model too, and too few rows have two "
            f"answers to tell how often labelers err. {remedy}"
        )
    elif wrong * share_single >= (1 - precision) / 5:
        report._say(
            f"Labelers' errors limit what this audit can prove. Their disagreements suggest that "
            f"{wrong:.0%} of single answers are wrong, so even a perfect model would score about "
            f"{1 - wrong * share_single:.0%}. {remedy}"
        )


def _larger_audits(rows: Rows, precision: float) -> list[int]:
    """Return twice and four times today's audit size, where that is at most half of the table."""
    size = max(rows.copies.n_different(rows.audit), 50 * math.ceil(_fewest_rows(precision) / 50))
    return [n for n in (2 * size, 4 * size) if n <= rows.copies.n_different() / 2]


def _fewest_rows(precision: float) -> int:
    return math.ceil(math.log(0.025) / math.log(precision))


def _add_forecast(
    report: Report, sizes: list[int], confidence: np.ndarray, right: np.ndarray, goal: float
) -> None:
    """Simulate larger audits by resampling the rows of this one."""
    if not sizes:
        return None
    rng, table = np.random.default_rng(0), {}
    for size in sizes:
        shares = np.zeros(_REPLAYS)
        for n in range(_REPLAYS):
            drawn = rng.integers(len(right), size=size)
            threshold = safe_threshold(confidence[drawn], right[drawn], goal)
            shares[n] = 0 if threshold is None else np.mean(confidence >= threshold)
        proved = shares[shares > 0]
        table[size] = len(proved) / _REPLAYS, np.median(proved) if len(proved) else 0
    report.forecast = pd.DataFrame.from_dict(table, "index", columns=["chance", "share"])
    report.forecast.index = report.forecast.index.rename("audit")
    if report.automatic is None and report.forecast["chance"].max() < 0.5:
        return report._say(
            "A larger audit is unlikely to prove this precision. You would need a better model, "
            "better labels or a lower precision."
        )
    report._say(
        "If further rows are like these, this is the chance that a larger audit proves a "
        "threshold, and the share of rows that the model could then decide:",
        report.forecast.reset_index(),
        index=False,
    )
