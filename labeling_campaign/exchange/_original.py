"""Read the user's original: the rows that a campaign starts with, and those added later."""

import numpy as np
import pandas as pd

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.exchange._misplaced import contents, have_other_cells, why_ids_do_not_fit
from labeling_campaign.exchange._returned import locate
from labeling_campaign.files._tables import checksum, naming, read_file
from labeling_campaign.files._xlsx import SHEETS
from labeling_campaign.store._state import State
from labeling_campaign.table._columns import AUDIT, find, rounds_of, stacked
from labeling_campaign.table._rows import Rows
from labeling_campaign.table._starting import started
from labeling_campaign.table._texts import Copies
from utils.common.errors import listed, warn
from utils.common.votes import OWNER


def begin(state: State, folder: Folder) -> None:
    rows = started_original(state, folder)
    state.set_cells(rows.table)
    take_first_labels(state, rows, rows.ids.to_numpy())


def started_original(state: State, folder: Folder) -> Rows:
    if not folder.original.exists():
        raise FileNotFoundError(f"Found neither {folder.original} nor a campaign file beside it.")
    table = read_original(state, folder)
    with naming(folder.original):
        return started(table, state.settings, state.former)


def read_original(state: State, folder: Folder) -> pd.DataFrame:
    """Read the same sheet as the first time, even if other sheets now come before it."""
    own, state.seen["original"] = state.settings, checksum(folder.original)
    options = {name: getattr(own, name) for name in ("header", "sep", "decimal", "encoding")}
    table = read_file(folder.original, own.sheet, usual=state.facts["sheet"], **options)
    state.facts["sheet"] = table.attrs.pop(SHEETS, [None])[0]
    return table if find(table, own.target) else table.assign(**{own.target: None})


def take_first_labels(state: State, original: Rows, ids: np.ndarray) -> None:
    """A label in the original is free, and counts only for a row that has no answer."""
    state.facts["labels"] = list((original.known | state.rows.known).values())
    out = {order.id for order in state.out()}  # whose labelers' answers are still to come
    for row in np.flatnonzero(original.labeled & ~pd.Index(ids, object).isin(state.answers.by_id)):
        labeler = OWNER if ids[row] in out else ""
        state.add_answer(ids[row], original.known[original.keys[row]], labeler)
    state.apply_answers()


def take_new_rows(state: State, folder: Folder) -> None:
    if checksum(folder.original) in ("", state.seen.get("original")):
        return
    first = folder.original.with_suffix(state.facts["suffix"])
    if first.exists() and not first.samefile(folder.original):
        return warn(f"This is the campaign on {first.name}, so {folder.original.name} is not read.")
    ours, table = state.rows, read_original(state, folder)
    with naming(folder.original):
        theirs = ours.read_like(table)
    ids, why = _ids_by_content(theirs, state) if theirs.ids is None else _own_ids(theirs, state)
    if why:
        del state.seen["original"]  # so that the warning stays until the file is fixed
        warn(f"No new row or label is taken from {folder.original.name}. {why}")
    if (is_new := (ours.positions(ids) < 0) & (ids != "")).any():
        state.set_cells(_with_new_rows(state, theirs, ids, is_new))
        state.notes.append(
            f"{is_new.sum():,} rows of the original joined the pool, and "
            f"{state.rows.audit.sum() - ours.audit.sum():,} of them joined the audit sample."
        )
    if not why:
        take_first_labels(state, theirs, ids)


def _own_ids(theirs: Rows, state: State) -> tuple[np.ndarray, str]:
    positions = locate(state.rows, theirs.table[theirs.id_column])
    ids = np.where(positions < 0, theirs.ids, state.rows.ids[positions])
    why = why_ids_do_not_fit(theirs, positions, state)
    given = [a.id for a in state.answers.all if (a.labeler, a.batch) == ("", 0)]
    is_fresh = theirs.labeled & ~theirs.ids.isin(list(state.answers.by_id))
    if (theirs.ids.isin(given) & ~theirs.labeled).any() and is_fresh.any():
        why = why or "Its labels have moved to other rows. Was one column sorted alone?"
    fresh = np.flatnonzero(is_fresh & (positions >= 0))
    if len(odd := fresh[have_other_cells(theirs.table.iloc[fresh], state.rows, positions[fresh])]):
        why = why or (
            f"It has labels for the ids {listed(ids[odd])}, but the other cells of those rows "
            "differ from the campaign's. If these are the same rows, move the labels to the "
            "campaign file."
        )
    return np.where(bool(why), "", ids), why


def _ids_by_content(theirs: Rows, state: State) -> tuple[np.ndarray, str]:
    """Recognize rows by their cells. A new row gets a number that no row has ever had."""
    ours, known = state.rows, np.array([*state.rows.ids, *state.deleted], dtype=object)
    deleted = pd.DataFrame(state.deleted.values(), columns=ours.table.columns, dtype=object)

    def numbered(*tables: pd.DataFrame) -> pd.MultiIndex:
        cells = pd.Series(np.concatenate([contents(table, ours, theirs.table) for table in tables]))
        return pd.MultiIndex.from_arrays([cells, cells.groupby(cells).cumcount()])  # twins count

    n_distinct = len(set(contents(theirs.table, theirs, theirs.table)))
    if len(set(contents(theirs.table, ours, theirs.table))) < n_distinct:
        why = (
            "It has no ids, and the campaign file lacks a column that tells its rows apart. Put "
            "that column back."
        )
        return np.full(len(theirs.table), "", dtype=object), why
    positions = numbered(ours.table, deleted).get_indexer(numbered(theirs.table))
    ids, n_new = np.where(positions < 0, "", known[positions]), np.sum(positions < 0)
    if n_new and not ours.ids.isin(ids).all():
        return ids, (
            "It has no ids, and it differs from the campaign by more than added rows, so an edited "
            "row could be mistaken for a new one. Add new rows to the campaign file instead, with "
            "new ids."
        )
    last = max((int(row_id) for row_id in known if row_id.isdecimal()), default=0)
    ids[positions < 0] = [str(last + 1 + n) for n in range(n_new)]
    return ids, ""


def _with_new_rows(state: State, theirs: Rows, ids: np.ndarray, is_new: np.ndarray) -> pd.DataFrame:
    """New rows enter the audit at the rate of the old ones. A row that returns keeps its mark."""
    ours, new, ids = state.rows, theirs.table[is_new].copy(), ids[is_new]
    table, audit = state.cells, find(state.cells, AUDIT)
    if extra := [name for name in new.columns if find(table, name) is None]:
        warn(f"The campaign file lacks the columns {extra}. Add them there.")
    if theirs.ids is None:
        new[ours.id_column] = [int(row_id) if row_id.isdecimal() else row_id for row_id in ids]

    rng, n_old = np.random.default_rng(len(table)), np.sum(rounds_of(ours.table) != 0)
    candidates = rng.permutation(np.flatnonzero(~theirs.labeled[is_new]))
    share = ours.audit.sum() / max(n_old, ours.audit.sum(), 1)
    drawn = np.isin(np.arange(len(new)), candidates[: int(share * len(candidates) + rng.random())])
    marks = [state.deleted.get(i, {}).get(AUDIT, m) for i, m in zip(ids, drawn, strict=True)]
    new[find(new, AUDIT) or AUDIT] = marks

    both = stacked(table, new)
    copies = Copies(both, ours.text)
    as_first_copy = both[audit].groupby(copies.groups).transform("first") & ~copies.is_empty
    return both.assign(**{audit: both[audit].where(both.index < len(table), as_first_copy)})
