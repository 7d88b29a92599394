"""Where a campaign stands: what it cost, what it bought, and what deserves a second look."""

from contextlib import suppress
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

from labeling_campaign.model._learner import Learner, many_classes
from labeling_campaign.report import _scoring
from labeling_campaign.store._answers import Answers
from labeling_campaign.table._columns import rounds_of
from utils import TooFewLabels, agreement, estimate_share, plots, suspects
from utils._shared import AXIS_NAMES, OWNER, NoProbabilities

__all__ = ["Report"]

_MOST_SHOWN = 10


@dataclass(kw_only=True, eq=False)
class Report:
    """What `Campaign.report` shows. A part that cannot be computed yet is None.

    Attributes
    ----------
    text : str
        All of it in words, with the first rows of each table.
    score : DataFrame
        From `Campaign.score`.
    by_round : DataFrame
        The audit's score of the model of each round, against the money ``spent`` by then.
    automatic : Series
        The ``share`` of rows that the model can decide alone, and the ``threshold`` that its
        largest probability must reach.
    shares : DataFrame
        Each class's share of the rows, with its 95% interval.
    agreement : float
        `agreement` among the labelers.
    disagreements, suspects : DataFrame
        The answers where labelers differ, and the labels that the model doubts most.
    """

    text: str = ""
    score: pd.DataFrame | None = None
    by_round: pd.DataFrame | None = None
    automatic: pd.Series | None = None
    shares: pd.DataFrame | None = None
    agreement: float = np.nan
    disagreements: pd.DataFrame | None = None
    suspects: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return self.text

    def _ipython_display_(self) -> None:
        """`Campaign.report` has printed it already."""

    def _say(self, sentence: str, table: pd.DataFrame | None = None, index: bool = True) -> None:
        self.text += f"\n\n{sentence}" if self.text else sentence
        if table is not None and len(table):
            width = 45 if table.shape[1] <= 3 or index else 22
            shown = (
                table[:_MOST_SHOWN].round(2).to_string(index=index, max_colwidth=width, na_rep="")
            )
            more = f"\n... and {len(table) - _MOST_SHOWN} more" * (len(table) > _MOST_SHOWN)
            # Half an emoji cannot be printed.
            self.text += f"\n{shown.encode(errors='replace').decode()}{more}"


def make_report(
    learner: Learner, answers: Answers, money: str, cost: float, precision: float
) -> Report:
    report, rows = Report(), learner.rows
    audited = np.flatnonzero(rows.audit & rows.labeled)
    report._say(f"{money}. {rows.labeled.sum():,} rows have a label, {len(audited)} in the audit.")
    try:
        report.score = _scoring.score(learner)
    except TooFewLabels as reason:
        report._say(
            f"Too few labels for a score, or to say what can be decided automatically. {reason}"
        )
    else:
        report._say("The audit's score, with its 95% interval:", report.score)
        report.by_round = _by_round(learner, answers, cost)
        _draw(report.by_round, report.score)
        _add_automatic(report, learner, audited, precision)
    if len(audited):
        report.shares = _shares(learner, audited)
        report._say("Each class's share of the rows, with its 95% interval:", report.shares)
    _add_team(report, learner, answers)
    _add_suspects(report, learner)
    return report


def _by_round(learner: Learner, answers: Answers, cost: float) -> pd.DataFrame:
    rounds, batches = rounds_of(learner.rows.table), np.array(list(answers.paid().values()))
    metric = "accuracy" if learner.wanted() is None else "average_precision"
    scores = {}
    for last in np.unique(rounds[learner.rows.labeled]):
        with suppress(TooFewLabels):
            score = _scoring.score(learner.as_of(rounds <= last), resamples=200).loc[metric]
            scores[int(last)] = {"spent": cost * np.sum(batches <= last), **score[:3]}
    return pd.DataFrame.from_dict(scores, orient="index").rename_axis(index="round", columns=metric)


def _draw(by_round: pd.DataFrame, score: pd.DataFrame) -> None:
    ax, metric, look = plt.subplots()[1], by_round.columns.name, plots.style("recommended")
    spent, last = by_round["spent"], score.loc[metric, "estimate"]
    ax.fill_between(spent, by_round["low"], by_round["high"], color=look["color"], alpha=0.15, lw=0)
    ax.plot(spent, by_round["estimate"], label="each round's model, 95% interval", **look)
    ax.plot(spent.max(), last, "k*", markersize=14, label="today's model")
    ax.axhline(score.loc[metric, "baseline"], color="black", linestyle=":", label="baseline")
    ax.set(xlabel="Money spent", ylabel=AXIS_NAMES[metric], ylim=(0, 1.05))
    ax.set_title("The audit's score, round by round")
    ax.legend(loc="best")


def _add_automatic(report: Report, learner: Learner, audited: np.ndarray, precision: float) -> None:
    sureness = learner.probabilities(audited).max(axis=1)
    is_right = learner.predict(audited) == learner.rows.keys[audited]
    threshold = safe_threshold(sureness, is_right, precision)
    if threshold is not None:
        share = np.mean(sureness >= threshold)
        report.automatic = pd.Series({"share": share, "threshold": threshold})
        return report._say(
            f"About {share:.0%} of rows can be decided automatically with {precision:.0%} "
            f"precision: those whose largest probability is at least {threshold:.3f}."
        )
    n_needed = int(np.ceil(np.log(0.025) / np.log(precision)))
    hits = np.cumsum(is_right[np.argsort(-sureness, kind="stable")])
    n_good = np.max(np.flatnonzero(hits >= precision * np.arange(1, len(hits) + 1)), initial=-1) + 1
    report._say(
        f"Too few labels to say what can be decided automatically with {precision:.0%} precision. "
        f"The surest {n_good / len(audited):.0%} of the audit's rows reach it, but that may be "
        f"luck. Proof takes {n_needed} rows without an error, and more for each error."
    )


def safe_threshold(sureness: np.ndarray, is_right: np.ndarray, precision: float) -> float | None:
    """The lowest threshold above which the whole 95% interval of the precision is high enough."""
    groups = pd.Series(is_right).groupby(sureness).agg(["sum", "size"])[::-1].cumsum()
    lows = stats.beta.ppf(0.025, groups["sum"], groups["size"] - groups["sum"] + 1)
    return min(groups.index[lows >= precision], default=None)


def _shares(learner: Learner, audited: np.ndarray) -> pd.DataFrame:
    rows = learner.rows
    # The audit was drawn from the different texts, so their copies do not count.
    others = learner.features.copies.one_each(besides=rows.audit & rows.labeled)
    counted = np.union1d(audited, np.flatnonzero(others))
    guesses = np.full(len(counted), "") if learner.guesses is None else learner.guesses[counted]
    sample, labels = np.searchsorted(counted, audited), rows.keys[audited]
    shares = {
        label: estimate_share(guesses == key, sample, labels == key)
        for key, label in rows.known.items()
    }
    return pd.DataFrame(shares).T.sort_values("mean", ascending=False, kind="stable")


def _add_team(report: Report, learner: Learner, answers: Answers) -> None:
    rows = learner.rows
    votes = pd.DataFrame(
        [
            (row_id, labeler or "earlier", rows.known.get(key, key))
            for row_id in sorted(answers.by_id)
            for labeler, key in answers.votes(row_id).items()
        ],
        columns=["id", "labeler", "label"],
    )
    team = votes[votes["labeler"] != OWNER]
    report.agreement, n_shared = (
        agreement(team, classes=rows.named),
        (team["id"].value_counts() > 1).sum(),
    )
    if np.isnan(report.agreement):
        why = "the shared rows all have one label" if n_shared else "no row has two labelers"
        report._say(f"Agreement is undefined: {why}.")
    else:
        report._say(
            f"Agreement (Krippendorff's alpha) is {report.agreement:.2f}, on {n_shared} rows."
        )
    disputed = team["id"][team.groupby("id")["label"].transform("nunique") > 1]
    table = votes[votes["id"].isin(disputed)].pivot(index="id", columns="labeler", values="label")
    report.disagreements = table.rename_axis(columns=None).reset_index()
    if len(table):
        report._say(
            f"The labelers disagree on {len(table)} rows:", report.disagreements, index=False
        )


def _add_suspects(report: Report, learner: Learner) -> None:
    rows, labeled = learner.rows, np.flatnonzero(learner.rows.labeled)
    try:
        model, y = learner.model, rows.labels(rows.keys[labeled])
        with many_classes():
            order = suspects(model, learner.features.of(labeled), y, seed=learner.seed)
    except TooFewLabels:
        return None
    except NoProbabilities:
        return report._say("Finding suspect labels takes a model that gives probabilities.")
    shown = [rows.id_column, *learner.features.text[:1], rows.target]
    report.suspects = rows.table.iloc[labeled[order[:_MOST_SHOWN]]][shown].reset_index(drop=True)
    report._say("Suspect labels to check again. Many will be right:", report.suspects, index=False)
