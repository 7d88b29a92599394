"""The backups beside a store. They are written after a step, and read only by the owner."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from labeling_campaign._spelling import folded
from labeling_campaign._terminal import call
from utils.common.errors import warn

_N_KEPT = 3


def back_up(store: Path) -> None:
    """Add a backup, and delete the oldest. The step is saved already, so a failure only warns."""
    numbered = _numbered(store)
    try:
        copy_without_vectors(store, backup_path(store, f"auto-{max(numbered, default=0) + 1:04}"))
        for number in sorted(numbered, reverse=True)[_N_KEPT - 1 :]:
            numbered[number].unlink(missing_ok=True)
    except OSError as error:
        warn(f"Everything is saved in {store.name}, but it has no new backup. {error}")


def backup_path(store: Path, name: str) -> Path:
    return store.with_name(f"{store.stem.removesuffix('-store')}-backup-{name}.sqlite")


def newest_backup(store: Path) -> Path | None:
    numbered, upgraded = _numbered(store), backup_path(store, "before-upgrade")
    if numbered:
        return numbered[max(numbered)]
    return upgraded if upgraded.exists() else None


def way_back(store: Path) -> str:
    """Say what to do about a store that is missing or damaged."""
    if backup := newest_backup(store):
        return f"Copy {backup.name}, the newest backup, to {store.name}."
    return (
        f"Move it out of the folder, and bring back a good copy. If you have none, {call('start')} "
        "with your settings makes a new store from the campaign's spreadsheets."
    )


def copy_without_vectors(store: Path, path: Path) -> None:
    # SQLite does the copying: closing a plain file on the store would drop this process's locks.
    draft = path.with_name(f".writing-{uuid4().hex}.sqlite")
    try:
        with closing(sqlite3.connect(draft, timeout=120, isolation_level=None)) as db:
            shutil.copymode(store, draft)
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("ATTACH ? AS store", [str(store)])
            db.execute("BEGIN")
            tables = db.execute("SELECT name, sql FROM store.sqlite_master WHERE type = 'table'")
            for name, creation in tables.fetchall():
                db.execute(creation)
                if name != "vectors":
                    db.execute(f"INSERT INTO main.{name} SELECT * FROM store.{name}")
            (version,) = db.execute("PRAGMA store.user_version").fetchone()
            db.execute(f"PRAGMA main.user_version = {version}")
            db.execute("COMMIT")
        os.replace(draft, path)
    except sqlite3.Error as error:
        raise OSError(f"Cannot write {path.name}: {error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _numbered(store: Path) -> dict[int, Path]:
    pattern = re.escape(folded(backup_path(store, "auto-").stem)) + r"(\d+)\.sqlite"
    matches = {path: re.fullmatch(pattern, folded(path.name)) for path in store.parent.iterdir()}
    return {int(match[1]): path for path, match in matches.items() if match}
