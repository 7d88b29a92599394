"""One step: open the store, read what changed in the folder, write it in one transaction."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

from labeling_campaign import _settings, older
from labeling_campaign.batches import _started
from labeling_campaign.exchange import _exports, _original
from labeling_campaign.exchange._edits import take_edits
from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import checksum, naming
from labeling_campaign.files._xlsx import first_sheet
from labeling_campaign.store._answers import Answers
from labeling_campaign.store._copies import fullest
from labeling_campaign.store._database import Store, replace_table
from labeling_campaign.store._state import Order, State
from utils._shared import OWNER, warn


class Steps:
    def __init__(self, original: Path, settings: dict[str, Any]) -> None:
        self.folder, self.settings = Folder(original), settings
        self.store = Store(self.folder.path("store"))
        self._n_changes: int | None = None  # of those made by `Campaign.open`, until the first step

    def run(self, work: Callable[[State], Any] = lambda state: None) -> Any:
        """If another process writes first, all is done again on what it wrote."""
        while True:
            try:
                state, vectors = self._opened()
                take_edits(state, self.folder)
                _original.take_new_rows(state, self.folder)
                state.deleted = {i: c for i, c in state.deleted.items() if i not in state.rows.ids}
                state.cancel([order for order in state.out() if order.id in state.deleted])
                result = work(state)
            except ValueError:
                if self.store.has_changed():  # its files may have been ahead of this state
                    continue
                raise
            if self.store.write(state):
                if vectors[1]:
                    self.store.add_vectors(*vectors)
                self.state, self._n_changes = state, len(state.facts["changes"])
                return result

    def export(self, orders: list[Order]) -> list[Path]:
        """Write the files under the store's lock, and return those that hold these orders."""
        state, folder = self.state, self.folder
        with self.store.transaction(writing=True) as db:
            paths = _exports.files_of(state, folder, orders)
            ties = [
                o for o in state.out() if o.labeler == OWNER and not state.answers.verdict(o.id)
            ]
            if names := ", ".join(path.name for path in _exports.files_of(state, folder, ties)):
                state.notes.append(f"{len(ties)} ties wait for you in {names}.")
            if self.store.has_changed() and (latest := self.store.read()):
                state, latest.settings = latest, state.settings
                state.apply_answers()
            _exports.write_exports(state, folder)
            replace_table(db, "files", list(state.seen.items()))
        return paths

    def _opened(self) -> tuple[State, tuple[str, dict]]:
        """The state before this step, and any vectors that the store has yet to get."""
        folder, state, vectors = self.folder, self.store.read(), ("", dict[bytes, Any]())
        copies = folder.copies("store")
        best = copies != [self.store.path] and fullest(copies)
        if best and best[0] != self.store.path and (copy := Store(best[0]).read()):
            copy.seen = (state.seen if state else {}) | copy.seen
            state, vectors = copy, Store(best[0]).vectors()
        if state and self._n_changes is not None:
            for change in state.facts["changes"][self._n_changes :]:
                self.settings = self.settings | change
        now = _settings.storable(self.settings)
        if state and not (
            state.orders or state.seen.keys() - {"original"} or state.facts["is_old"]
        ):
            # Nothing has gone out or come in yet, so every setting may still be changed.
            found = checksum(folder.original)
            if found and (state.facts["settings"], state.seen.get("original")) != (now, found):
                state = None
        if state is None:
            return self._begun(now)

        stored, sheet = state.facts["settings"], state.facts["sheet"]
        if stored["sheet"] != now["sheet"] and sheet and folder.original.exists():
            with naming(folder.original):
                asked = now["sheet"] or first_sheet(folder.original)
        else:
            asked = sheet and (now["sheet"] or sheet)
        _settings.refuse_another_question(stored | {"sheet": sheet}, now | {"sheet": asked})
        if self._n_changes is None:
            changed = [f"{n}={now[n]!r} (was {stored[n]!r})" for n in now if now[n] != stored[n]]
            state.notes += [f"Changed settings: {', '.join(changed)}."] if changed else []
            state.facts["settings"] = now
        state.settings = SimpleNamespace(**self.settings)
        state.apply_answers()
        return state, vectors

    def _begun(self, now: dict[str, Any]) -> tuple[State, tuple[str, dict]]:
        folder, is_old = self.folder, older.has_files(self.folder)
        facts = {"id": None if is_old else uuid4().hex, "is_old": is_old, "step": 0, "sheet": None}
        facts |= {"settings": now, "changes": [], "labels": [], "suffix": folder.original.suffix}
        state = State(
            facts, None, {}, Answers([]), [], {}, settings=SimpleNamespace(**self.settings)
        )
        if is_old:
            if self.store.path.exists() and not self.store.path.stat().st_size:
                warn(f"{self.store.path.name} is empty, so it is made again from the other files.")
            return state, older.import_folder(state, folder)
        if not folder.original.exists():
            raise FileNotFoundError(f"Found neither {folder.original} nor a store beside it.")
        folder.warn_of_a_namesake()
        table = _original.read_original(state, folder)
        with naming(folder.original):
            rows = _started(table, state.settings)
        state.set_cells(rows.table)
        _original.take_first_labels(state, rows, rows.ids.to_numpy())
        return state, ("", {})
