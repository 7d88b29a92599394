"""One step: read the store, do a verb's work, and write the result in one transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labeling_campaign._terminal import call
from labeling_campaign.exchange._exports import warn_of_unread_changes
from labeling_campaign.exchange._folder import Folder, folder_of, is_store
from labeling_campaign.store import _backups, _classes, _copies
from labeling_campaign.store._database import Store
from labeling_campaign.store._schema import FORMAT
from labeling_campaign.store._state import State
from utils.common.errors import listed, warn


class NoStore(FileNotFoundError, ValueError):
    """The store is not there, whether the file is lost or the arguments name no campaign."""


class Steps:
    state: State  # after the last step

    def __init__(self, path: Path) -> None:
        self.folder = folder_of(path)
        self.store = Store(self.folder.path("store"))
        self.vectors: tuple[str, dict] = "", {}  # from an older file, until they are in the store

    @contextmanager
    def step(
        self, verb: str, work: Callable[[State], Any], start: Callable[[], State] | None = None
    ) -> Iterator[State]:
        """Make a step, and yield its result so that files can be written from it."""
        is_new = self._save(verb, work, start)
        try:
            warn_of_unread_changes(self.store, self.state, self.folder)
            yield self.state
        finally:
            if is_new:  # only now, so that the backup knows the files of this step
                _backups.back_up(self.store.path)

    def peek(self) -> State:
        """Read the campaign, and write nothing."""
        self.require_a_store()
        if not (state := self._read()):
            raise self.no_store()
        return state

    def require_a_store(self) -> None:
        if not any(Store(path).format() for path in self.folder.copies("store")):
            raise self.no_store()

    def no_store(self, advice: str = "") -> NoStore:
        advice = (
            advice or f"Check the name and the folder, or start a campaign with {call('start')}."
        )
        if _backups.newest_backup(self.store.path):
            advice = _backups.way_back(self.store.path)
        others = listed(path.name for path in self.folder.other_stores())
        beside = f" The folder has {others}. If you renamed its original, rename it back."
        return NoStore(f"Found no {self.store.path}. {advice}{beside * bool(others)}")

    def _save(self, verb: str, work: Callable, start: Callable[[], State] | None) -> bool:
        """Return whether the store has changed. If another process writes first, start again."""
        store = self.store
        while True:
            state, seal = self._read(), store.seal
            if not state and store.format() == FORMAT:
                continue  # another process has started it just now
            if not state:
                if not start or _backups.newest_backup(store.path):
                    raise self.no_store()
                state = start()
            work(state)
            _classes.note_classes(state, state.rows.known.values())
            _classes.assume_positive(state)
            state.end_step(verb)
            if 0 < store.format() < FORMAT:
                before_upgrade = _backups.backup_path(store.path, "before-upgrade")
                _backups.copy_without_vectors(store.path, before_upgrade)
            if store.write(state, *self.vectors):
                break
        self.state, self.vectors = state, ("", {})
        return store.seal != seal

    def _read(self) -> State | None:
        state = self.store.read()
        paths = self.folder.copies("store")
        if not state or len(paths) > 1:
            state = self._latest(state, paths)
        if state:
            self._find_the_original(state)
            state.apply_answers()
        return state

    def _latest(self, own: State | None, paths: list[Path]) -> State | None:
        """Return the campaign from the latest of these stores, in whichever format it is."""
        found = {path: read_any_format(Store(path), with_rows=False) for path in paths}
        if not (states := {path: state for path, state in found.items() if state}):
            return None
        store = Store(_copies.latest(states))
        if own and store.path.samefile(self.store.path):
            return own
        state = read_any_format(store)
        if state and store.format() < FORMAT:
            from labeling_campaign import older

            older.note_collected_files(state, self.folder)
            state.notes.append(f"Upgraded {store.path.name} to the format of this version.")
        if state and store.path != self.store.path:
            state.files = (own.files if own else []) + state.files
            self.vectors = store.vectors()
        return state

    def _find_the_original(self, state: State) -> None:
        given = self.folder.original
        first = given.with_suffix(state.suffix)
        is_another = given.exists() and first.exists() and not first.samefile(given)
        if is_another and not state.is_draft:
            warn(f"This is the campaign on {first.name}, so {given.name} is not read.")
        if is_store(given) or not given.exists() or (is_another and not state.is_draft):
            self.folder = Folder(first)


def read_any_format(store: Store, *, with_rows: bool = True) -> State | None:
    if store.format() in (0, FORMAT):
        return store.read(with_rows=with_rows)
    from labeling_campaign import older

    return older.read_format_3(store)
