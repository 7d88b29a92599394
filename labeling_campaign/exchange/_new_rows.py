"""Rows that the reader has added to the original file since the campaign began."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from labeling_campaign.exchange._misplaced import misplaced_rows, plain
from labeling_campaign.exchange._returned import locate
from labeling_campaign.table._columns import AUDIT, ROUND, find
from labeling_campaign.table._rows import Rows
from labeling_campaign.table._texts import Copies
from utils._shared import as_column, listed, warn


def positions_in_campaign(original: Rows, campaign: Rows) -> np.ndarray:
    """Where each of the original's rows is in the campaign's table, or -1 if it is new."""
    if original.ids is None:
        return _by_content(original, campaign)
    positions = locate(campaign, original.table[original.id_column])
    refuse_lost_zeros(original.ids[positions < 0], campaign, "The original")
    if (moved := misplaced_rows(original.table, campaign, positions, may_be_edited=True)).any():
        raise ValueError(
            "The original and the campaign file describe different rows under the ids "
            f"{listed(original.ids[moved])}. Was one column sorted alone? Put that right first."
        )
    return positions


def refuse_lost_zeros(missing_ids: Iterable[str], campaign: Rows, source: str) -> None:
    """Ids that a table lacks may be those of deleted or new rows, but not if 007 is there as 7."""
    if missing := {name.lstrip("0"): name for name in missing_ids}:
        for name in campaign.ids:
            if (other := missing.get(name.lstrip("0"))) and name.isdecimal():
                raise ValueError(
                    f"{source} has the id {other} where the campaign file has {name}. A spreadsheet"
                    " that saves a CSV file drops such zeros. Go back to a copy that has them."
                )


def _by_content(original: Rows, campaign: Rows) -> np.ndarray:
    shared = [c for c in original.table.columns if c in campaign.table and c != original.target]

    def contents(rows: Rows) -> pd.MultiIndex:
        joined = map("|".join, zip(*(plain(rows.table[c]) for c in shared), strict=True))
        cells = pd.Series(map(ascii, joined))  # pyarrow cannot hold half an emoji
        return pd.MultiIndex.from_arrays([cells, cells.groupby(cells).cumcount()])  # twins count

    positions = contents(campaign).get_indexer(contents(original))
    if (positions < 0).any() and (positions >= 0).sum() < len(campaign.table):
        warn(
            "The original has no ids, and differs from the campaign file by more than added rows. "
            "An edited row would pass for a new one, so none is added. Add rows, with new ids, "
            "to the campaign file."
        )
        return positions[:0]
    return positions


def with_new_rows(campaign: Rows, original: Rows, is_new: np.ndarray) -> pd.DataFrame:
    """The campaign's table and the new rows, which enter the audit at the rate of the old ones."""
    table, new = campaign.table, original.table[is_new].reset_index(drop=True)
    if extra := [name for name in new.columns if find(table, name) is None]:
        warn(f"The campaign file lacks the columns {extra}. Add them there.")
    new = new.rename(columns=lambda name: find(table, name) or name)
    if original.ids is None:
        last = int(pd.to_numeric(table[campaign.id_column], errors="coerce").max())
        new[campaign.id_column] = np.arange(last + 1, last + 1 + len(new))

    was_unlabeled = pd.to_numeric(table[find(table, ROUND)]).fillna(1) > 0
    rng = np.random.default_rng(len(table))
    candidates = rng.permutation(np.flatnonzero(~original.labeled[is_new]))
    share = campaign.audit.sum() / max(was_unlabeled.sum(), campaign.audit.sum(), 1)
    drawn = candidates[: int(share * len(candidates) + rng.random())]
    new[find(table, AUDIT)] = np.isin(np.arange(len(new)), drawn)

    table = table.assign(**{find(table, AUDIT): campaign.audit})
    new = new.reindex(columns=table.columns)
    both = pd.DataFrame({c: as_column([*table[c].tolist(), *new[c].tolist()]) for c in table})
    copies, marks = Copies(both, campaign.text), both[find(table, AUDIT)]
    as_first_copy = marks.groupby(copies.groups).transform("first") & ~copies.is_empty
    both[find(table, AUDIT)] = marks.where(both.index < len(table), as_first_copy)
    return both
