"""The audit of a campaign that has begun. It can grow, but never shrink."""

import numpy as np
import pandas as pd

from labeling_campaign._terminal import option
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import rounds_of
from utils.common.errors import check_count, warn


def came_back(state: State) -> np.ndarray:
    """Mark the audit rows that a labeler has answered, skipped, or left empty in a returned batch.

    The others are a random part of the audit. These are not: labelers skip what is hard.
    """
    rows, returned = state.rows, state.returned()
    left_empty = [order.id for order in state.history.orders if order.hand in returned]
    is_seen = rows.ids.isin([*state.answers.by_id, *left_empty])
    has_labeled_copy = rows.copies.of(rows.labeled) & ~rows.labeled
    return rows.copies.of(rows.audit) & is_seen & ~has_labeled_copy


def gaps(state: State) -> tuple[int, int]:
    """Count the audit rows without a label: those still to come, and those that came back."""
    rows = state.rows
    missing = rows.audit & rows.copies.one_each(besides=rows.labeled)
    is_back = rows.copies.of(came_back(state))
    return int(np.sum(missing & ~is_back)), int(np.sum(missing & is_back))


def unsent(state: State) -> set[str]:
    """Return the ids that must still be ordered to complete the audit."""
    rows = state.rows
    is_asked = rows.ids.isin([*state.answers.by_id, *(order.id for order in state.out())])
    return set(rows.ids[rows.audit & rows.copies.one_each(besides=is_asked)])


def n_removed_as_hard(state: State) -> int:
    """Count the audit rows that were skipped or tied, and then removed."""
    removed = state.removed & {mark.id for mark in state.history.audit} & state.answers.by_id.keys()
    return sum(not state.answers.verdict(row_id) for row_id in removed)


def resize_audit(state: State, wanted: int) -> None:
    rows = state.rows
    check_count(wanted, "audit", least=0)
    size = rows.copies.n_different(rows.audit)
    if wanted < size:
        warn(f"The audit keeps its {size} rows. It can grow, but not shrink to {wanted}.")
    elif n_more := wanted - size:
        new = _drawn(state, n_more)
        if len(set(rows.keys[rows.training & ~new])) < min(2, len(set(rows.keys[rows.training]))):
            raise ValueError(
                f"{option('audit', wanted)} would leave too few labels to train a model on. Choose "
                "a smaller audit."
            )
        state.add_to_audit(rows.ids[new])
        state.apply_answers()
        state.notes.append(
            f"The audit grows by {n_more} random rows. Of those, {np.sum(new & rows.labeled)} have "
            "a label already, and the model no longer learns from them. The rest are sent in the "
            "next rounds."
        )


def _drawn(state: State, n: int) -> np.ndarray:
    """Draw from the bought rows too. They are the hard ones, which an unbiased audit needs."""
    rows = state.rows
    given = [a.id for a in state.answers.all if (a.labeler, a.batch) == ("", 0)]  # with the table
    free = np.flatnonzero(rows.copies.one_each(besides=rows.audit | rows.ids.isin(given)))
    if n > len(free) or n + rows.audit.sum() == len(rows.table):
        raise ValueError(f"The audit cannot grow by {n} rows: only {len(free)} are left.")
    rng = np.random.default_rng([state.settings.seed, rows.audit.sum()])
    return rows.copies.draw(free, n, rng)


def audit_new_rows(state: State, n_new: int) -> None:
    """Draw the table's last rows at the rate of the others. A text's copies share one mark."""
    rows, n_old = state.rows, len(state.rows.table) - n_new
    n_audited, n_eligible = rows.audit.sum(), np.sum(rounds_of(rows.table)[:n_old] != 0)
    share = n_audited / max(n_eligible, n_audited, 1)

    rng, marks = np.random.default_rng(n_old), rows.audit.copy()
    unlabeled = n_old + rng.permutation(np.flatnonzero(~rows.labeled[n_old:]))
    marks[unlabeled[: int(share * len(unlabeled) + rng.random())]] = True
    as_first_copy = pd.Series(marks).groupby(rows.copies.groups).transform("first").to_numpy()
    state.add_to_audit(rows.ids[n_old:][(as_first_copy & ~rows.copies.is_empty)[n_old:]])
    state.apply_answers()
