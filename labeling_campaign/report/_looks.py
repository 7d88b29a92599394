"""Divide one risk of a false proof among all of a campaign's looks at its audit.

A look is a test of one model on one set of audit answers. The planned one comes when nothing is
left to send, and gets most of the risk. The k-th of the others gets 1 / (k (k + 1)) of the rest,
and these fractions add up to 1. A look at which every test passes uses nothing up, as in
fixed-sequence testing: a false proof needs luck at the first test that ought to fail.
"""

import numpy as np
import pandas as pd
from scipy import stats

from labeling_campaign.store._history import Look
from labeling_campaign.store._outlook import next_step
from labeling_campaign.store._schema import checksum_of
from labeling_campaign.store._state import State

RISK, PLANNED_RISK = 0.025, 0.02


def next_risk(earlier: list[float], *, is_finished: bool) -> float:
    """Return the risk of a new look, given the risks that were used up."""
    if is_finished and PLANNED_RISK not in earlier:
        return PLANNED_RISK
    k = 1 + sum(risk != PLANNED_RISK for risk in earlier)
    return (RISK - PLANNED_RISK) / (k * (k + 1))


def used_risks(state: State) -> list[float]:
    return [look.risk for look in state.history.looks]


def look_at(state: State, confidence: np.ndarray, right: np.ndarray) -> Look:
    """Return the look at this evidence. Repeating a report is no new look."""
    rows, own = state.rows, state.settings
    classes = pd.factorize(rows.keys[rows.labeled])[0]  # the same after a rename
    evidence = checksum_of(
        [rows.ids[rows.labeled].tolist(), classes.tolist()],
        [len(right), stats.rankdata(confidence)[~right].tolist()],  # where the errors fall
        [list(rows.table), own.drop, own.model, own.embed, own.guess, own.seed],
    )
    same = [look for look in state.history.looks if look.evidence == evidence]
    risk = next_risk(used_risks(state), is_finished=next_step(state) is None)
    return same[-1] if same and risk != PLANNED_RISK else Look(state.step, evidence, risk)
