"""Tables to and from CSV and XLSX files."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from utils._validation import check_count
from utils.own_data import _csv, _xlsx

__all__ = ["read_table", "write_table"]

_LIMIT_MB = {".csv": 500, ".tsv": 500, ".txt": 500, ".xlsx": 50}


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV file of up to 500 MB, or an XLSX file of up to 50 MB.

    Only an empty cell is missing, so ``NA`` stays text, as do ``007`` and an 18-digit id.

    Parameters
    ----------
    path : str or Path
    sheet : str, optional
        By default, the first visible sheet that holds a table.
    header : int, optional
        The row with the column names, counted from 1. By default a title above it is skipped.
    sep, decimal, encoding : str, optional
        For a CSV file that leaves them in doubt.

    Examples
    --------
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "a.csv").write_text("id;country;balance\\n007;NA;-1,5\\n")
    ...     read_table(Path(folder, "a.csv"))
        id country  balance
    0  007      NA     -1.5
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _LIMIT_MB:
        raise ValueError(f"Cannot read {path.name}. Save it as .csv or .xlsx.")
    if (size := path.stat().st_size / 1e6) > _LIMIT_MB[suffix]:
        raise ValueError(
            f"{path.name} has {size:,.0f} MB, and the limit is {_LIMIT_MB['.csv']} MB for CSV and "
            f"{_LIMIT_MB['.xlsx']} MB for XLSX. A random sample of the rows makes a good pool."
        )
    if header is not None:
        check_count(header, "header")
    if decimal not in (None, ".", ",") or len(sep or ",") != 1:
        raise ValueError("decimal must be '.' or ',', and sep a single character.")
    try:
        if suffix == ".xlsx":
            return _xlsx.read(path, header, sheet)
        return _csv.read(path, header, sep, decimal, encoding)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error


def write_table(
    table: pd.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a table as CSV or XLSX, without its index. Text never becomes a formula.

    In XLSX, a batch from `next_batch` gets a drop-down of the known labels.

    Parameters
    ----------
    table : DataFrame
    path : str or Path
        Ends in ``.csv`` or ``.xlsx``.
    overwrite : bool
        Whether to replace an existing file. A write that fails leaves that file whole.

    Examples
    --------
    >>> with TemporaryDirectory() as folder:
    ...     write_table(pd.DataFrame({"id": ["007"], "note": ["=1+1"]}), Path(folder, "a.csv"))
    ...     Path(folder, "a.csv").read_text(encoding="utf-8-sig").split()
    ['id,note', "007,'=1+1"]
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise ValueError(f"Cannot write {path.name}. End the name in .csv or .xlsx.")
    if table.columns.has_duplicates or table.columns.empty:
        raise ValueError(f"Every column needs a name of its own, but got {list(table.columns)}.")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path.name} exists. Choose another name, or pass overwrite=True.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}.")

    path = path.resolve()  # replace what a link points to, not the link
    with TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        (_xlsx if suffix == ".xlsx" else _csv).write(table, draft)
        if suffix == ".xlsx" and draft.stat().st_size / 1e6 > _LIMIT_MB[suffix]:
            raise ValueError("read_table would refuse a workbook this large. Write it as CSV.")
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
