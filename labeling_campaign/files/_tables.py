"""What the formats share: size limits, safe writing, and errors that name their file."""

import codecs
import hashlib
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from labeling_campaign._terminal import option
from labeling_campaign.files import _csv, _ris, _xlsx
from utils.common.cells import texts_of
from utils.common.errors import check_count

LIMIT_MB = {".csv": 500, ".tsv": 500, ".txt": 500, ".xlsx": 50}


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV or RIS file of up to 500 MB, or an XLSX file of up to 50 MB.

    Only an empty cell counts as missing, so ``NA`` stays text. So do ``007`` and an 18-digit id.
    A row of totals at the end is left out, with a warning.

    Parameters
    ----------
    path : str or Path
        The file to read. Its name must end in ``.csv``, ``.tsv``, ``.txt``, ``.ris`` or
        ``.xlsx``.
    sheet : str, optional
        The name of the sheet to read from an XLSX file. The default is the first visible sheet that
        holds a table.
    header : int, optional
        The number of the row that holds the column names, counted from 1. By default, that row is
        detected, and any title above it is skipped.
    sep : str, optional
        The character that separates the cells of a CSV file. By default, a comma, semicolon, tab or
        vertical bar is detected.
    decimal : {".", ","}, optional
        The decimal mark of the numbers in a CSV file. By default it is detected, except that a file
        separated by commas is assumed to use a point.
    encoding : str, optional
        The encoding of a CSV or RIS file. By default, UTF-8 and UTF-16 with a byte-order mark are
        detected, and any other file is read as Windows-1252, with a warning.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("id;country;balance\\n007;NA;-1,5\\n")
    ...     read_table(Path(folder, "a.csv"))
        id country  balance
    0  007      NA     -1.5
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must name one file, but its type is {type(path).__name__}.")
    check_options(header, sep, decimal, encoding)
    table = read_file(Path(path), sheet, header=header, sep=sep, decimal=decimal, encoding=encoding)
    table.attrs.clear()
    return table


def check_table(table: Any, name: str = "table") -> None:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(
            f"{name} must be one pandas DataFrame, but its type is {type(table).__name__}. Read a "
            "file with read_table, and pass several tables one at a time."
        )


def check_options(header: Any, sep: Any, decimal: Any, encoding: Any) -> None:
    if header is not None:
        check_count(header, "header")
    if decimal not in (None, ".", ",") or len(sep or ",") != 1:
        raise ValueError("decimal must be '.' or ',', and sep a single character.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise ValueError(f"There is no encoding {encoding!r}. Try 'utf-8' or 'cp1252'.") from error


def read_file(
    path: Path, sheet: str | None = None, needs: Any = (), usual: Any = "", **options: Any
) -> pd.DataFrame:
    """Without ``sheet``, prefer a sheet that has the columns ``needs``, then the ``usual`` one."""
    _check_readable(path, LIMIT_MB | {".ris": LIMIT_MB[".csv"]})  # never a batch or an export
    # Files with known columns are mostly the tool's own, in which every row counts.
    drop_totals = options.pop("drop_totals", not needs)
    with naming(path):
        if path.suffix.lower() == ".xlsx":
            usual = usual or ("table" if needs else "")
            return _xlsx.read(path, options.get("header"), sheet, needs, usual, drop_totals)
        if path.suffix.lower() == ".ris":
            return _ris.read(_csv.text_of(path, options.get("encoding")))
        return _csv.read(path, drop_totals=drop_totals, **options)


def unless_utf8(path: Path, encoding: str | None) -> str | None:
    """The exports are UTF-8. Any other text file is likely to have the original's ``encoding``."""
    return encoding if encoding and "\ufffd" in path.read_text("utf-8", "replace") else None


def read_every_table(path: Path) -> list[pd.DataFrame]:
    """Read a returned batch: each visible sheet that holds a table, or a CSV file's cells as text.

    Batches that were joined into one table are welcome, so a repeated header is left out.
    """
    _check_readable(path)
    with naming(path), warnings.catch_warnings(action="ignore", category=UserWarning):
        if path.suffix.lower() == ".xlsx":
            return _xlsx.read_every_sheet(path)
        return [_csv.read(path, as_text=True, joined=True)]


def _check_readable(path: Path, limits: dict[str, int] = LIMIT_MB) -> None:
    suffix = path.suffix.lower()
    if suffix in (".ciw", ".nbib"):
        raise ValueError(f"Cannot read {path.name}. {_csv.OTHER_EXPORTS}")
    if suffix not in limits:
        raise ValueError(f"Cannot read {path.name}. Save it as .csv or .xlsx.")
    size = path.stat().st_size / 1e6
    if size > limits[suffix]:
        raise ValueError(
            f"{path.name} has {size:,.0f} MB, and the limit is {LIMIT_MB['.csv']} MB for CSV and "
            f"{LIMIT_MB['.xlsx']} MB for XLSX. Use a random sample of the rows as your pool."
        )


def write_table(
    table: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a table as CSV or XLSX, without its index. Text never becomes a formula.

    If the table could not be read back correctly, it is refused before any file changes.

    Parameters
    ----------
    table : DataFrame
        The table to write. In XLSX, a batch from `next_batch` gets a drop-down list of the known
        labels.
    path : str or Path
        The file to write. Its name must end in ``.csv`` or ``.xlsx``.
    overwrite : bool
        Whether to replace an existing file. If the write fails, that file is left unchanged.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_table(pd.DataFrame({"id": ["007"], "note": ["=1+1"]}), Path(folder, "a.csv"))
    ...     Path(folder, "a.csv").read_text(encoding="utf-8-sig").split()
    ['id,note', "007,'=1+1"]
    """
    check_table(table)
    if Path(path).exists() and not overwrite:
        raise FileExistsError(
            f"{Path(path).name} exists. Choose another name, or pass {option('overwrite', True)}."
        )
    with drafted(table, Path(path), read_back=True) as draft, naming(Path(path)):
        os.replace(draft, Path(path).resolve())


def check_destination(path: Path, suffixes: tuple[str, ...] = (".csv", ".xlsx")) -> None:
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path.name}. End the name in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}.")


@contextmanager
def drafted(table: pd.DataFrame, path: Path, read_back: bool = False) -> Iterator[Path]:
    """Yield a finished, hidden file that can replace ``path.resolve()``. If unused, delete it."""
    check_destination(path)
    suffix = path.suffix.lower()
    if table.columns.has_duplicates or table.columns.empty:
        raise ValueError(f"Every column needs a name of its own, but got {list(table.columns)}.")

    path = path.resolve()  # replace what a link points to, not the link
    # A draft in the same folder gets its permissions. On Windows, one from elsewhere would not.
    draft = path.with_name(f".writing-{uuid4().hex}{suffix}")
    file_format = _xlsx if suffix == ".xlsx" else _csv
    try:
        with naming(path):
            file_format.write(table, draft)
            if draft.stat().st_size / 1e6 > LIMIT_MB[suffix]:
                raise ValueError(
                    "The file would be too large to read back: the limit is "
                    f"{LIMIT_MB[suffix]} MB in this format."
                )
            if read_back:
                with warnings.catch_warnings(action="ignore"):
                    _check_same(table, file_format.read(draft))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def checksum(path: Path) -> str:
    """Return the file's checksum, or "" if the file does not exist."""
    with naming(path):
        if not path.exists():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _check_same(table: pd.DataFrame, back: pd.DataFrame) -> None:
    """Refuse a file whose rows or text would be different when it is read back."""
    rows = np.arange(len(table))
    if len(back) < len(table):  # empty rows are left out
        rows = np.flatnonzero(np.any([texts_of(column) != "" for _, column in table.items()], 0))
    if len(back) != len(rows):
        raise ValueError(f"Its {len(rows)} rows would read back as {len(back)}. Name every column.")
    for name, column in table.items():
        if column.dtype.kind == "O" and name in back.columns:
            for row, ours, theirs in zip(rows, column.iloc[rows], back[name].tolist(), strict=True):
                if isinstance(ours, str) and isinstance(theirs, str) and ours != theirs:
                    raise ValueError(
                        f"Data row {row + 1} of column {name!r} would not read back as it was "
                        "written. Change that cell, or write the other format."
                    )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Add the file's name to any error about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
    except PermissionError as error:
        raise PermissionError(
            f"Cannot access {path.name}. If it is open in Excel, close it and try again. If not, "
            "check that you have permission to use the file and its folder."
        ) from error
