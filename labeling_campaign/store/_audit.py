"""Resize the audit of a campaign that has begun. It can grow, but never shrink."""

import numpy as np

from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, find
from utils.common.errors import check_count, warn


def resize_audit(state: State) -> None:
    rows, wanted = state.rows, state.settings.audit
    check_count(wanted, "audit", least=0)
    size = rows.copies.n_different(rows.audit)
    if wanted < size:
        warn(f"The audit keeps its {size} rows. It can grow, but not shrink to {wanted}.")
    elif n_more := wanted - size:
        new = _drawn(state, n_more)
        if len(set(rows.keys[rows.training & ~new])) < min(2, len(set(rows.keys[rows.training]))):
            raise ValueError(
                f"audit={wanted} would leave too few labels to train a model on. Choose a smaller "
                "audit."
            )
        state.set_cells(state.cells.assign(**{find(state.cells, AUDIT): rows.audit | new}))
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
