"""Where a campaign stands: what it cost, what it bought, and what deserves a second look."""

from contextlib import suppress

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

from labeling_campaign.model._learner import Learner, many_classes
from labeling_campaign.report import _scoring
from labeling_campaign.report._parts import MOST_SHOWN, Report
from labeling_campaign.store._answers import Answers
from labeling_campaign.store._classes import labels_before_new_classes
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, COMMENT, find, rounds_of
from utils import TooFewLabels, agreement, estimate_share, plots, suspects
from utils._shared import AXIS_NAMES, OWNER, NoProbabilities, as_column, listed

__all__ = ["Report"]  # a released address


def make_report(learner: Learner, state: State, money: str, precision: float) -> Report:
    report, rows, answers = Report(), learner.rows, state.answers
    audited = np.flatnonzero(rows.audit & rows.labeled)
    report._say(f"{money}. {rows.labeled.sum():,} rows have a label, {len(audited)} in the audit.")
    _add_new_classes(report, state)
    try:
        report.score = _scoring.score(learner)
    except TooFewLabels as reason:
        report._say(
            f"Too few labels for a score, or to say what can be decided automatically. {reason}"
        )
    else:
        report._say("The audit's score, with its 95% interval:", report.score)
        report.by_round = _by_round(learner, answers, state.settings.cost)
        _draw(report.by_round, report.score)
        _add_automatic(report, learner, audited, precision)
    if len(audited):
        report.shares = _shares(learner, audited)
        report._say("Each class's share of the rows, with its 95% interval:", report.shares)
    _add_team(report, learner, answers)
    _add_suspects(report, learner)
    _add_comments(report, state)
    return report


def _by_round(learner: Learner, answers: Answers, cost: float) -> pd.DataFrame:
    rows = learner.rows
    rounds, batches = rounds_of(rows.table), np.array(list(answers.paid().values()))
    metric = "accuracy" if learner.wanted() is None else "average_precision"
    scores = {}
    again = [  # each row that was asked again: where it is, in which batch, and its label before
        (rows.ids.get_loc(a.id), a.batch, answers.verdict(a.id, a.step - 1))
        for a in reversed(answers.all)
        if a.replaces and a.id in rows.ids and a.batch
    ]
    for last in np.unique([*rounds[rows.labeled], *(batch for _, batch, _ in again)]):
        keys = np.where(rounds <= last, rows.keys, "")
        for row, batch, earlier in again:
            if rounds[row] <= last < batch:
                keys[row] = earlier if earlier in rows.known else ""
        with suppress(TooFewLabels):
            score = _scoring.score(learner.as_of(keys), 200, with_rivals=False).loc[metric]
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
        which = "" if learner.guesses is None else " This is for the model that needs the guesses."
        return report._say(
            f"About {share:.0%} of rows can be decided automatically with {precision:.0%} "
            f"precision: those whose largest probability is at least {threshold:.3f}.{which}"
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
    report.suspects = rows.table.iloc[labeled[order[:MOST_SHOWN]]][shown].reset_index(drop=True)
    report._say("Suspect labels to check again. Many will be right:", report.suspects, index=False)


def _add_new_classes(report: Report, state: State) -> None:
    rows, found = state.rows, labels_before_new_classes(state)
    is_earlier = rows.ids.isin([row_id for ids in found.values() for row_id in ids])
    text = [find(rows.table, name) for name in rows.text]
    table = rows.table[[rows.id_column, *text, rows.target]].assign(**{AUDIT: rows.audit})
    report.earlier = table[is_earlier].reset_index(drop=True)
    n_again = len({answer.id for answer in state.answers.all if answer.replaces})
    done = f" So far, {n_again:,} other rows were asked again." * bool(n_again)
    for names, ids in found.items():
        report._say(
            f"Added along the way: {listed(map(repr, names))}. {len(ids):,} earlier labels, "
            f"{rows.audit[rows.positions(ids)].sum()} of them in the audit, could not use "
            f"{'it' if len(names) == 1 else 'them'}, so the shares and the score may be off."
            " report.earlier lists them. Pass those that may belong there, in the audit too, to "
            f"campaign.ask_again.{done}"
        )


def _add_comments(report: Report, state: State) -> None:
    rows, columns = state.rows, ["id", "labeler", "batch", COMMENT]
    comments = pd.DataFrame(state.facts["comments"], columns=columns, dtype=object)
    pairs = list(zip(comments["id"], rows.positions(comments["id"]), strict=True))
    ids, labels = (rows.table[name].tolist() for name in (rows.id_column, rows.target))
    comments.insert(1, "label", as_column([labels[n] if n >= 0 else None for _, n in pairs]))
    comments["id"] = as_column([ids[n] if n >= 0 else row_id for row_id, n in pairs])
    report.comments = comments
    if len(comments):
        shown = comments[["id", *["labeler"] * any(comments["labeler"]), "label", COMMENT]][::-1]
        sentence = "The labelers' comments, the latest first. report.comments has them all:"
        report._say(sentence, shown, index=False)
