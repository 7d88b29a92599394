"""The labelers: how well they agree, how reliable each one is, and where they differ."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from labeling_campaign.report._parts import Report
from labeling_campaign.store._answers import Answers
from labeling_campaign.table._rows import Rows
from utils import agreement, dawid_skene
from utils.common.votes import OWNER

_FEWEST_SHARED = 20


def add_team(report: Report, rows: Rows, answers: Answers) -> None:
    votes = _as_table(answers.compared, rows, answers)
    team = votes[votes["labeler"] != OWNER]
    shared = set(team["id"][team.duplicated("id")])
    report.agreement = agreement(team, classes=rows.named)
    if np.isnan(report.agreement):
        why = "the shared rows all have one label" if shared else "no row has two labelers"
        report._say(f"Agreement is undefined: {why}.")
    else:
        report._say(
            f"Agreement (Krippendorff's alpha) is {report.agreement:.2f}, on {len(shared)} rows."
        )
    if shared:
        is_open = [not answers.verdict(row_id) for row_id in _disputed(votes)]
        is_settled = sum(is_open) <= len(is_open) / 2
        _add_reliability(report, votes[votes["id"].isin(shared)], rows, is_settled)

    votes = _as_table(answers.votes, rows, answers)
    disputed = votes[votes["id"].isin(_disputed(votes))]
    table = disputed.pivot(index="id", columns="labeler", values="label")
    report.disagreements = table.rename_axis(columns=None).reset_index()
    if len(table):
        report._say(
            f"The labelers disagree on {len(table)} rows:", report.disagreements, index=False
        )


def _as_table(votes: Callable[[str], dict[str, str]], rows: Rows, answers: Answers) -> pd.DataFrame:
    cast = [
        (row_id, labeler or "earlier", rows.known.get(key, key))
        for row_id in sorted(answers.by_id)
        for labeler, key in votes(row_id).items()
    ]
    return pd.DataFrame(cast, columns=["id", "labeler", "label"])


def _disputed(votes: pd.DataFrame) -> set[str]:
    team = votes[votes["labeler"] != OWNER]
    return set(team["id"][team.groupby("id")["label"].transform("nunique") > 1])


def _add_reliability(report: Report, votes: pd.DataFrame, rows: Rows, is_settled: bool) -> None:
    """A lone answer says nothing about its labeler, so ``votes`` are those on shared rows."""
    counts = votes.loc[votes["labeler"] != OWNER, "labeler"].value_counts().sort_index()
    if counts.max() < _FEWEST_SHARED:
        return report._say(
            f"Estimating a labeler's reliability takes {_FEWEST_SHARED} shared rows."
        )
    if not is_settled:
        return report._say("Each labeler's reliability is shown once the ties are settled.")
    # So few rows cannot fill a confusion matrix, and much smoothing leaves one figure per labeler.
    accuracy = dawid_skene(votes, classes=rows.named, smoothing=100).accuracy
    report.labelers = pd.DataFrame(
        {"shared_rows": counts, "right": accuracy.where(counts >= _FEWEST_SHARED)}
    ).rename_axis(None)
    report._say("How often each labeler is right, as far as the shared rows show:", report.labelers)
