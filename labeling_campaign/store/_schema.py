"""Turn the history's entries into SQLite's tables and back."""

import hashlib
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple, get_args, get_type_hints

from labeling_campaign.store._history import File, History, Json
from labeling_campaign.store._json import dumps, loads

FORMAT = 4


class Header(NamedTuple):
    tag: str
    suffix: str
    columns: Json
    rows_checksum: str
    seal: str  # a checksum of the fields above and of the history


class Row(NamedTuple):
    cells: str  # a JSON list


_ENTRIES = {name: get_args(hint)[0] for name, hint in get_type_hints(History).items()}
_ENTRIES |= {"campaign": Header, "rows": Row, "files": File}
_FIELDS = {name: get_type_hints(entry) for name, entry in _ENTRIES.items()}
_SQL_TYPES = {str: "TEXT", int: "INTEGER", float: "REAL", bool: "INTEGER", Json: "TEXT"}


def create(db: sqlite3.Connection) -> None:
    """Replace whatever the file holds, except its vectors, by empty tables."""
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'vectors'")
    for (name,) in tables.fetchall():
        db.execute(f"DROP TABLE {name}")
    for name, fields in _FIELDS.items():
        columns = ", ".join(f"{field} {_SQL_TYPES[kind]}" for field, kind in fields.items())
        db.execute(f"CREATE TABLE {name} ({columns})")
    db.execute(
        "CREATE TABLE IF NOT EXISTS vectors (encoder TEXT, texts BLOB, vectors BLOB, crc INTEGER)"
    )
    db.execute(f"PRAGMA user_version = {FORMAT}")


def insert(db: sqlite3.Connection, name: str, entries: Iterable[tuple]) -> None:
    marks = ", ".join("?" * len(_FIELDS[name]))
    db.executemany(f"INSERT INTO {name} VALUES ({marks})", _converted(name, entries, dumps))


def select(db: sqlite3.Connection, name: str) -> list[Any]:
    found = db.execute(f"SELECT * FROM {name}").fetchall()
    try:
        return [_ENTRIES[name](*values) for values in _converted(name, found, loads)]
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError(f"its table {name} cannot be read") from error


def seal_of(header: Header, history: History) -> str:
    tables = [_converted(name, entries, dumps) for name, entries in vars(history).items()]
    return checksum_of(header[:-1], tables)


def checksum_of(*parts: Any) -> str:
    return hashlib.sha256(dumps(parts).encode()).hexdigest()


def check(is_whole: bool) -> None:
    if not is_whole:
        raise sqlite3.DatabaseError("it does not hold what was written")


def _converted(name: str, entries: Iterable[tuple], for_json: Any) -> list[tuple]:
    """Give each field its declared type."""
    kinds = [for_json if kind is Json else kind for kind in _FIELDS[name].values()]
    columns = zip(*entries, strict=True)
    return list(zip(*map(map, kinds, columns), strict=True))
