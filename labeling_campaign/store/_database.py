"""The SQLite file. A step reads it, works without a lock, and writes if nobody else has since."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labeling_campaign.store._answers import Answer, Answers
from labeling_campaign.store._json import dumps, loads
from labeling_campaign.store._state import Order, State
from utils.common.cells import as_column
from utils.common.errors import warn

FORMAT = 3
_TABLES = {
    "facts": "name TEXT PRIMARY KEY, value TEXT",
    "rows": "is_deleted INTEGER, cells TEXT",
    "orders": "id TEXT, labeler TEXT, batch INTEGER, cancelled INTEGER, replaces INTEGER",
    "answers": "id TEXT, label TEXT, labeler TEXT, batch INTEGER, step INTEGER, replaces INTEGER",
    "files": "name TEXT PRIMARY KEY, checksum TEXT",
    "vectors": "encoder TEXT, texts BLOB, vectors BLOB, crc INTEGER",
}


class Store:
    def __init__(self, path: Path) -> None:
        self.path, self._seal, self._seen = path, "", dict[str, str]()
        self._rows: tuple[Any, ...] = None, None, None  # checksum, cells, deleted: slow to load

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=120, isolation_level=None)) as db:
                db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if (found := _select(db, "pragma_user_version")[0][0]) > FORMAT:
                    raise ValueError(
                        f"{self.path.name} has the newer format {found}. Upgrade the tool."
                    )
                if writing and not found:
                    for name, columns in _TABLES.items():
                        db.execute(f"CREATE TABLE {name} ({columns})")
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                yield db
                db.execute("COMMIT")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE):
                raise OSError(f"Cannot use {self.path.name}: {error}. Try again.") from error
            raise ValueError(
                f"{self.path.name} is damaged ({error}). Move it out of the folder, and bring back "
                "a good copy. If you have none, Campaign(...) with your settings makes a new store "
                "from the campaign, answers and sent files."
            ) from error

    def read(self, *, with_rows: bool = True) -> State | None:
        self._seal, self._seen = "", {}
        if not self.path.exists():
            return None
        with self.transaction() as db:
            if not _select(db, "sqlite_master"):  # a download failed, or its first write did
                warn(f"{self.path.name} is empty, so it is treated as lost.")
                return None
            texts, self._seen = dict(_select(db, "facts")), dict(_select(db, "files"))
            orders, answers = _select(db, "orders"), _select(db, "answers")
            if not (texts or orders or answers):  # so far it has only vectors
                return None
            self._seal = texts.pop("seal", "")
            _check(self._seal == _checksum([*texts.items()], orders, answers))
            facts = {name: loads(text) for name, text in texts.items()}
            if with_rows and facts["rows"] != self._rows[0]:
                rows = _select(db, "rows")
                _check(facts["rows"] == _checksum(facts["columns"], rows))
                _check(_select(db, "pragma_quick_check") == [("ok",)])
                live, deleted = (
                    loads(f"[{','.join(c for d, c in rows if d == n)}]") for n in (0, 1)
                )
                columns = map(as_column, zip(*live, strict=True))
                cells = pd.DataFrame(dict(zip(facts["columns"], columns, strict=True)))
                self._rows = facts["rows"], cells, dict(deleted)
        taken, placed = Answers(Answer(*a) for a in answers), [Order(*o) for o in orders]
        return State(facts, self._rows[1], self._rows[2], taken, placed, dict(self._seen))

    def write(self, state: State) -> bool:
        """Write a whole step, or nothing if the file has changed since `read`. Return which."""
        tables: dict[str, list[Any]] = {"answers": [tuple(a) for a in state.answers.all]}
        tables["orders"] = [(*o[:3], int(o.cancelled), o.replaces) for o in state.orders]
        if state.cells is not self._rows[1] or not self._seal:
            cells = zip(*(column.tolist() for _, column in state.cells.items()), strict=True)
            rows = [(0, dumps(row)) for row in cells]
            tables["rows"] = rows + [(1, dumps(row)) for row in state.deleted.items()]
            state.facts["columns"] = list(state.cells.columns)
            state.facts["rows"] = _checksum(state.facts["columns"], tables["rows"])

        def sealed() -> dict[str, str]:
            texts = {name: dumps(value) for name, value in sorted(state.facts.items())}
            seal = _checksum([*texts.items()], tables["orders"], tables["answers"])
            return texts | {"seal": seal}

        if sealed()["seal"] == self._seal and state.seen == self._seen:
            return True
        state.facts["step"] += 1
        tables |= {"facts": list(sealed().items()), "files": list(state.seen.items())}
        with self.transaction(writing=True) as db:
            now = dict(_select(db, "facts")).get("seal", ""), dict(_select(db, "files"))
            if now != (self._seal, self._seen):
                return False
            for name, entries in tables.items():
                replace_table(db, name, entries)
        self._rows = state.facts["rows"], state.cells, state.deleted
        return True

    def has_changed(self) -> bool:
        other = Store(self.path)
        other.read(with_rows=False)
        return (other._seal, other._seen) != (self._seal, self._seen)

    def vectors(self) -> tuple[str, dict[bytes, np.ndarray]]:
        """Return the encoder's mark, and each vector under the 16-byte digest of its text."""
        encoder, found = "", dict[bytes, np.ndarray]()
        with self.transaction(writing=not self._seal) as db:  # a new store needs its tables
            for encoder, texts, vectors, crc in db.execute("SELECT * FROM vectors"):  # noqa: B007
                if zlib.crc32(texts + vectors) != crc:  # damaged vectors are simply made again
                    continue
                digests = [texts[at : at + 16] for at in range(0, len(texts), 16)]
                matrix = np.frombuffer(vectors, "<f4").reshape(len(digests), -1)
                found.update(zip(digests, matrix, strict=True))
        return encoder, found

    def add_vectors(self, encoder: str, vectors: dict[bytes, np.ndarray]) -> None:
        """Store these vectors, and delete those of any other encoder."""
        with self.transaction(writing=True) as db:
            db.execute("DELETE FROM vectors WHERE encoder != ?", [encoder])
            digests = list(vectors)
            for part in (digests[at : at + 256] for at in range(0, len(digests), 256)):
                block = b"".join(part), np.array([vectors[d] for d in part], "<f4").tobytes()
                crc = zlib.crc32(b"".join(block))
                db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?)", [encoder, *block, crc])


_NO_DAMAGE = tuple(f"SQLITE_{why}" for why in ("BUSY", "FULL", "READONLY", "CANTOPEN", "IOERR"))


def replace_table(db: sqlite3.Connection, name: str, entries: list[Any]) -> None:
    db.execute(f"DROP TABLE {name}")
    db.execute(f"CREATE TABLE {name} ({_TABLES[name]})")
    db.executemany(f"INSERT INTO {name} VALUES (?{',?' * _TABLES[name].count(',')})", entries)


def _select(db: sqlite3.Connection, name: str) -> list[Any]:
    return db.execute(f"SELECT * FROM {name}").fetchall()


def _checksum(*parts: Any) -> str:
    return hashlib.sha256(dumps(parts).encode()).hexdigest()


def _check(is_whole: bool) -> None:
    if not is_whole:
        raise sqlite3.DatabaseError("it does not hold what was written")
