"""Find the returned files, and take or refuse each of them as a whole."""

from pathlib import Path

from labeling_campaign._terminal import call
from labeling_campaign.exchange._arrivals import Arrival, read_arrival
from labeling_campaign.exchange._folder import EXPORTS, Folder, is_store
from labeling_campaign.exchange._matching import FileName
from labeling_campaign.exchange._pages import is_saved_by_a_page
from labeling_campaign.exchange._returned import DAMAGED_IDS
from labeling_campaign.exchange._taking import take
from labeling_campaign.files._tables import LIMIT_MB, checksum, naming
from labeling_campaign.store._database import Store
from labeling_campaign.store._history import COLLECTED, File
from labeling_campaign.store._state import State
from utils.common.errors import listed, warn
from utils.common.votes import OWNER

# Files that may well hold a returned batch, and get a warning because they cannot be read.
_UNREADABLE = ".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip"


def collect(state: State, folder: Folder, named: list[Path], may_correct: bool) -> list[str]:
    """Take the answers in the ``named`` files, or else in the folder. Return what was refused."""
    arrivals, checksums, faults = list[Arrival](), {}, []
    n_orders, others = len(state.history.orders), set() if named else folder.of_other_campaigns()
    for path in named or _candidates(state, folder, others):
        try:
            checksums[path] = checksum(path)
            if named or not _is_known(state, path, checksums[path]):
                arrivals += filter(None, [_read(state, folder, path, bool(named), path in others)])
        except (ValueError, PermissionError) as error:  # both name their file
            faults.append(str(error))
        except Exception as error:  # whatever one file does to a library, the others are taken
            faults.append(f"{path.name} cannot be read ({error!r}). Open it and save it again.")

    if restored := state.history.orders[n_orders:]:
        state.notes.append(
            f"{len(restored)} orders are known only by their codes, as after an older store was "
            f"put back. They get today's cost of {state.settings.cost:,}."
        )

    # The latest save of a page comes first, so that an answer changed on the page is no conflict.
    arrivals.sort(key=lambda arrival: (arrival.time is not None, -(arrival.time or 0)))
    done, sound, refused = [], [], []
    for arrival in arrivals:
        if arrival.sorted_alone and not (named and may_correct):
            arrival.problems.append(_sorted_alone(arrival.path))
        try:
            with naming(arrival.path):
                is_done = take(state, arrival, may_correct, is_named=bool(named))
        except ValueError as error:
            refused.append((arrival, str(error)))
        else:
            sound.append(arrival.answered)
            done += [arrival.path] * is_done
    state.apply_answers()

    for arrival, fault in refused:
        # In Colab, a fixed file arrives as a new copy, and the faulty one stays.
        if arrival.problems and arrival.answered and any(map(arrival.answered.issubset, sound)):
            state.notes.append(f"{arrival.path.name} is faulty, and another copy replaces it.")
            done.append(arrival.path)
        else:
            faults.append(fault)
    state.files += [File(COLLECTED, checksums[path], path.name) for path in done]
    return faults


def _candidates(state: State, folder: Folder, others: set[Path]) -> list[Path]:
    own = {folder.original, *folder.copies("campaign")}  # every step says if these have changed
    own |= {folder.batch_path(*order.hand).with_suffix(".html") for order in state.history.orders}
    paths = []
    for path in (path for path in folder.files() if path not in own and not is_store(path)):
        suffix, megabytes = path.suffix.lower(), path.stat().st_size / 1e6
        if megabytes < LIMIT_MB.get(suffix, 0) or is_saved_by_a_page(path):
            paths.append(path)
        elif path in others:
            continue
        elif suffix in LIMIT_MB:
            warn(f"{path.name} is not read, because it is too large for a batch.")
        elif suffix in _UNREADABLE:
            warn(f"{path.name} is not read. If it holds answers, save them as XLSX or CSV.")
        elif suffix in (".html", ".htm") and megabytes < 50 and b'"mark":' in path.read_bytes():
            warn(
                f"{path.name} is not read. A page holds no answers. Its labeler must send the file "
                "that Save downloads."
            )
    return paths


def _is_known(state: State, path: Path, found: str) -> bool:
    """Whether a file is the campaign's own, or is as `collect` last read it under this name."""
    read = [file for file in state.files if (file.role, file.name) == (COLLECTED, path.name)]
    return state.has_seen(found) or bool(read and read[-1].checksum == found)


def _read(
    state: State, folder: Folder, path: Path, is_named: bool, is_anothers: bool
) -> Arrival | None:
    """Read a file. If it is no batch of this campaign but looks like one, say so."""
    name, is_from_page = FileName(path, folder.original.stem), is_saved_by_a_page(path)
    sent = {(order.batch, order.labeler == OWNER) for order in state.history.orders}
    is_named_as_sent = (name.number, name.is_ties) in sent
    is_expected = is_named or (is_named_as_sent and not is_anothers)
    try:
        arrival = read_arrival(state, path, name, is_from_page)
    except ValueError as error:
        if is_expected or is_from_page:
            raise
        if not is_anothers:
            warn(f"{error} If it holds answers, they are not read.")
        return None

    is_foreign = bool(arrival.other_tags) and not arrival.has_our_codes
    if arrival.has_our_codes and arrival.other_tags - _tags_beside(folder):
        warn(f"Some rows of {path.name} have the codes of another campaign, and are not read.")
    if is_anothers and not arrival.has_our_codes:
        return Arrival(path)
    if is_foreign and not is_named and arrival.other_tags <= _tags_beside(folder):
        return Arrival(path)
    if arrival.is_export and not is_named and any(path in folder.copies(k) for k in EXPORTS):
        return Arrival(path)
    why = _why_unread(state, arrival, is_foreign, is_expected)
    is_anonymous = not (arrival.has_our_codes or is_named or name.names_campaign)
    if is_anonymous and arrival.answered and folder.other_stores():
        is_expected = False
        why = (
            "It has no codes, and this folder has several campaigns. If it answers this one, pass "
            f"its name to {call('collect')}."
        )
    if not why:
        return arrival
    if is_named or arrival.has_our_codes or (is_expected and not is_foreign):
        arrival.problems.append(why)
        return arrival
    warn(f"{path.name} is not read. {why}")
    return None


def _why_unread(state: State, arrival: Arrival, is_foreign: bool, is_expected: bool) -> str:
    if arrival.unsent:
        return (
            f"The ids {listed(arrival.unsent)} were never sent. {DAMAGED_IDS}, if that is the "
            f"cause. To add labels of your own, use {call('update')}."
        )
    if arrival.entries or arrival.problems or arrival.has_our_codes:
        return ""
    if is_foreign:
        return "It answers a batch of another campaign."
    if arrival.is_export:
        return f"It is a copy of an export. To take your edits, pass it to {call('update')}."
    if is_expected or arrival.has_open_rows:
        names = f"{state.rows.id_column!r} and {state.rows.target!r}"
        return f"It has no codes, and no answers under the column names {names}."
    return ""


def _tags_beside(folder: Folder) -> set[str]:
    return {Store(path).tag() for path in folder.other_stores()}


def _sorted_alone(path: Path) -> str:
    return (
        "Its answers are sorted, while its rows are in the order in which they were sent. If the "
        "column of answers was sorted alone, its labeler must undo that or answer again. If the "
        f"answers are right, use {call('collect', path.name, accept_corrections=True)}."
    )
