"""One step: open the store, read what changed in the folder, write it in one transaction."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from labeling_campaign import _settings, older
from labeling_campaign._spelling import plain_name
from labeling_campaign.exchange import _batches, _exports, _original
from labeling_campaign.exchange._edits import take_edits
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import checksum
from labeling_campaign.files._xlsx import first_sheet
from labeling_campaign.store import _classes
from labeling_campaign.store._audit import resize_audit
from labeling_campaign.store._copies import fullest
from labeling_campaign.store._database import Store, replace_table
from labeling_campaign.store._state import Order, State
from labeling_campaign.table._labels import as_list
from utils.common.votes import OWNER


class Steps:
    def __init__(self, original: Path, settings: dict[str, Any]) -> None:
        self.folder, self.settings = Folder(original), settings
        self.store = Store(self.folder.path("store"))
        self._n_changes: int | None = None  # changes by `open` and `rename` seen so far

    def run(self, work: Callable[[State], Any] = lambda state: None) -> None:
        """Run one step. If another process writes first, start again from what it wrote."""
        while True:
            try:
                state, vectors = self._opened()
                before = state.rows.ids
                take_edits(state, self.folder)
                _original.take_new_rows(state, self.folder)
                state.withdraw_deleted_rows(before)
                _classes.note_new_classes(state)
                work(state)
            except ValueError:
                if self.store.has_changed():  # the files may be newer than this state
                    continue
                raise
            if self.store.write(state):
                if vectors[1]:
                    self.store.add_vectors(*vectors)
                self._follow_changes(state)
                self.state, self._n_changes = state, len(state.facts["changes"])
                return

    def export(self, orders: list[Order], labeled: pd.DataFrame | None = None) -> list[Path]:
        """Write the files under the store's lock, and return those that hold these orders."""
        state, folder = self.state, self.folder
        with self.store.transaction(writing=True) as db:
            paths = _batches.files_of(state, folder, orders)
            ties = [
                o for o in state.out() if o.labeler == OWNER and not state.answers.verdict(o.id)
            ]
            if names := ", ".join(path.name for path in _batches.files_of(state, folder, ties)):
                state.notes.append(f"{len(ties)} ties wait for you in {names}.")
            if self.store.has_changed() and (latest := self.store.read()):
                state, latest.settings = latest, state.settings
                state.apply_answers()
            _exports.write_exports(state, folder, labeled)
            replace_table(db, "files", list(state.seen.items()))
        return paths

    def _opened(self) -> tuple[State, tuple[str, dict]]:
        """Return the state before this step, and any vectors that are not in the store yet."""
        folder, store = self.folder, self.store
        state, vectors = store.read(), ("", dict[bytes, Any]())
        best = folder.copies("store") != [store.path] and fullest(folder.copies("store"))
        if best and best[0] != store.path and (copy := Store(best[0]).read()):
            copy.seen = (state.seen if state else {}) | copy.seen
            state, vectors = copy, Store(best[0]).vectors()
        former = state.former if state else older.former_names(folder)
        if state:
            self._follow_changes(state)
        if former and self._n_changes is None:
            self.settings = self.settings | _classes.by_todays_names(self.settings, former)
        now = _settings.storable(self.settings)
        stored = state.facts["settings"] if state else now
        audit_before = stored["audit"] if state else None

        if state is None or self._is_outdated_draft(state, now):
            has_first_batch = state is None and any(f.number == 1 for f in folder.batches())
            is_old = older.has_files(folder) or has_first_batch
            state = State.empty(SimpleNamespace(**self.settings), is_old)
            state.facts |= {"settings": now, "suffix": folder.original.suffix}
            state.facts["former"] = [*former.items()]
            if is_old:
                vectors = older.import_folder(state, folder)
            else:
                _original.begin(state, folder)
                folder.warn_of_a_namesake()
        else:
            self._refuse_another_question(state, now)
            state.settings = SimpleNamespace(**self.settings)
            state.apply_answers()
        if self._n_changes is None and now["audit"] not in (None, audit_before):
            resize_audit(state)
        if self._n_changes is None and now != stored:
            if changed := _settings.differences(now, stored):
                state.notes.append(f"Changed settings: {', '.join(changed)}.")
            state.facts["settings"] = now
        return state, vectors

    def _follow_changes(self, state: State) -> None:
        if self._n_changes is not None:
            for change in state.facts["changes"][self._n_changes :]:
                self.settings = self.settings | change

    def _is_outdated_draft(self, state: State, now: dict[str, Any]) -> bool:
        """Until anything is sent or edited, a campaign follows its settings and its original."""
        if state.orders or state.seen.keys() - {"original"} or not self.folder.original.exists():
            return False
        if any(answer.labeler == OWNER for answer in state.answers.all):
            return False
        made_of = state.facts["settings"], state.seen.get("original")
        return made_of != (now, checksum(self.folder.original)) or older.has_files(self.folder)

    def _refuse_another_question(self, state: State, now: dict[str, Any]) -> None:
        stored, sheet = state.facts["settings"], state.facts["sheet"]
        asked = sheet and (now["sheet"] or sheet)
        if sheet and stored["sheet"] and not now["sheet"] and self.folder.original.exists():
            asked = first_sheet(self.folder.original)
        stored, now = stored | {"sheet": sheet}, now | {"sheet": asked}
        for name in ("target", "id_column", "text", "sheet"):
            before, after = (sorted(map(plain_name, as_list(s[name]))) for s in (stored, now))
            if before != after:
                raise ValueError(
                    f"This campaign has {name}={stored[name]!r}, which cannot become "
                    f"{now[name]!r}. To start another campaign, copy the original under another "
                    "name."
                )
