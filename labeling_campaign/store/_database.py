"""The SQLite file. A step reads it, works without a lock, and writes if nobody else has since."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd

from labeling_campaign.store import _schema
from labeling_campaign.store._backups import way_back
from labeling_campaign.store._history import File, History
from labeling_campaign.store._json import dumps, loads
from labeling_campaign.store._schema import FORMAT, Header
from labeling_campaign.store._state import Cells, State
from utils.common.cells import as_column

_NO_DAMAGE = tuple(f"SQLITE_{why}" for why in ("BUSY", "FULL", "READONLY", "CANTOPEN", "IOERR"))


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # What the file held when it was last read or written.
        self._header: Header | None = None
        self._history, self._files = History(), list[File]()
        self._cells, self.rows_checksum = Cells(pd.DataFrame()), ""  # slow to load, so kept

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=120, isolation_level=None)) as db:
                db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE):
                raise OSError(f"Cannot use {self.path.name}: {error}. Try again.") from error
            message = f"{self.path.name} is damaged ({error}). {way_back(self.path)}"
            raise ValueError(message) from error

    def format(self) -> int:
        """Return the number of the file's format, or 0 if it is missing or holds no campaign."""
        if not self.path.exists():
            return 0
        with self.transaction() as db:
            return self._format_in(db)

    def tag(self) -> str:
        """Return the campaign's part of its codes, or "" if this file cannot tell."""
        with suppress(ValueError, OSError), self.transaction() as db:
            header = self._header_in(db)
            return header.tag if header else ""
        return ""

    def read(self, *, with_rows: bool = True) -> State | None:
        """Return the campaign, if the file has one in the current format."""
        self._header, self._history, self._files = None, History(), []
        if not self.path.exists():
            return None
        with self.transaction() as db:
            if not (header := self._header_in(db)):
                return None
            self._header = header
            self._history = History(**{name: _schema.select(db, name) for name in vars(History())})
            _schema.check(header.seal == _schema.seal_of(header, self._history))
            self._files = _schema.select(db, "files")
            if with_rows and header.rows_checksum != self.rows_checksum:
                self._cells, self.rows_checksum = _read_cells(db, header), header.rows_checksum
        history, files = self._history.copy(), list(self._files)
        return State(header.tag, header.suffix, self._cells, history, files)

    def write(self, state: State, encoder: str, vectors: dict[bytes, np.ndarray]) -> bool:
        """Write a whole step, or nothing if the file has changed since `read`. Return which."""
        has_new_cells = state.cells is not self._cells or not self._header
        new_files = state.files[len(self._files) :]
        if not has_new_cells and state.history == self._history and not new_files:
            return True
        columns, rows, checksum = list(state.cells.table), [], self.rows_checksum
        if has_new_cells:
            cells = zip(*(column.tolist() for _, column in state.cells.table.items()), strict=True)
            rows = [dumps(row) for row in cells]
            checksum = _checksum_of_rows(columns, rows)
        header = Header(state.tag, state.suffix, columns, checksum, "")
        header = header._replace(seal=_schema.seal_of(header, state.history))

        with self.transaction(writing=True) as db:
            if self.has_changed(db):
                return False
            if not self._header:
                _schema.create(db)
            if has_new_cells:
                _bring_up_to_date(db, "rows", None, [(row,) for row in rows])
            for name, entries in vars(state.history).items():
                _bring_up_to_date(db, name, getattr(self._history, name), entries)
            _bring_up_to_date(db, "campaign", None, [header])
            _schema.insert(db, "files", new_files)
            if vectors:
                _insert_vectors(db, encoder, vectors)
        self._header, self._history, self._files = header, state.history.copy(), list(state.files)
        self._cells, self.rows_checksum = state.cells, checksum
        return True

    @property
    def seal(self) -> str:
        """A checksum of the campaign as it was last read or written."""
        return self._header.seal if self._header else ""

    def has_changed(self, db: sqlite3.Connection) -> bool:
        """Whether someone else has made a step since this object last read or wrote."""
        return self._header_in(db) != self._header

    def file_with(self, checksum: str, *roles: str) -> File | None:
        """Return the latest record of a file. Another process may have added it a moment ago."""
        with self.transaction() as db:
            found = db.execute("SELECT role, shows FROM files WHERE checksum = ?", [checksum])
            files = [File(role, checksum, shows=shows) for role, shows in found if role in roles]
        return files[-1] if files else None

    def add_file(self, file: File) -> None:
        with self.transaction(writing=True) as db:
            _schema.insert(db, "files", [file])

    def vectors(self) -> tuple[str, dict[bytes, np.ndarray]]:
        """Return the encoder's mark, and each vector under the 16-byte digest of its text."""
        encoder, found = "", dict[bytes, np.ndarray]()
        with self.transaction() as db:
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
            _insert_vectors(db, encoder, vectors)

    def _format_in(self, db: sqlite3.Connection) -> int:
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise ValueError(f"{self.path.name} has the newer format {found}. Upgrade the tool.")
        # Only a store whose first step was cut short has no format, and then it has no tables.
        _schema.check(found >= 3 or not db.execute("SELECT * FROM sqlite_master").fetchall())
        return found

    def _header_in(self, db: sqlite3.Connection) -> Header | None:
        if self._format_in(db) != FORMAT:
            return None
        headers = _schema.select(db, "campaign")
        _schema.check(len(headers) == 1)
        return headers[0]


def _bring_up_to_date(db: sqlite3.Connection, name: str, old: list | None, new: list) -> None:
    """Append the new entries. A table is written anew only if it does not begin with the old."""
    if old is None or new[: len(old)] != old:
        db.execute(f"DELETE FROM {name}")
        old = []
    _schema.insert(db, name, new[len(old) :])


def _insert_vectors(db: sqlite3.Connection, encoder: str, vectors: dict[bytes, np.ndarray]) -> None:
    db.execute("DELETE FROM vectors WHERE encoder != ?", [encoder])
    digests = list(vectors)
    for part in (digests[at : at + 256] for at in range(0, len(digests), 256)):
        block = b"".join(part), np.array([vectors[d] for d in part], "<f4").tobytes()
        crc = zlib.crc32(b"".join(block))
        db.execute("INSERT INTO vectors VALUES (?, ?, ?, ?)", [encoder, *block, crc])


def _read_cells(db: sqlite3.Connection, header: Header) -> Cells:
    rows = [cells for (cells,) in db.execute("SELECT cells FROM rows")]
    _schema.check(header.rows_checksum == _checksum_of_rows(header.columns, rows))
    _schema.check(db.execute("PRAGMA quick_check").fetchall() == [("ok",)])
    return Cells(table_from(header.columns, loads(f"[{','.join(rows)}]")))


def _checksum_of_rows(columns: list[str], rows: list[str]) -> str:
    return hashlib.sha256("\n".join([dumps(columns), *rows]).encode()).hexdigest()


def table_from(names: list[str], rows: list[list]) -> pd.DataFrame:
    columns = map(as_column, zip(*rows, strict=True))
    return pd.DataFrame(dict(zip(names, columns, strict=True)))
