"""Find the table among the rows of a file: its header, its cells, and what is neither."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import pandas as pd

from utils.own_data._cells import as_text

Row = Sequence[Any]


class NoTable(ValueError):
    """No row has two cells."""


def split_header(rows: Iterator[Row], header: int | None) -> tuple[list[str], Iterator[Row], int]:
    """The column names, the rows below them, and the header's row number."""
    top = list(islice(rows, (header or 0) + 50))
    filled = [sum(as_text(cell) != "" for cell in row) for row in top]
    if max(filled, default=0) < 2:
        raise NoTable(
            "Found no table: the file is empty, or each row sits whole in one column. In Excel, "
            "Data > Text to Columns splits such rows. For a CSV file, name the separator with sep=."
        )
    if header is None:
        header = next(i for i, count in enumerate(filled, 1) if count > max(filled) / 2)
        if title := [as_text(cell) for row in top[: header - 1] for cell in row if as_text(cell)]:
            warnings.warn(
                f"Took row {header} as the header and skipped the title {' '.join(title)[:60]!r}. "
                "To choose the row, pass header=.",
                stacklevel=4,
            )
    if not any(filled[header - 1 : header]):
        raise ValueError(f"header={header}, but that row is empty.")
    return [as_text(cell) for cell in top[header - 1]], chain(top[header:], rows), header


def columns_of(rows: Sequence[Row], width: int, empty: Any) -> list[tuple[Any, ...]]:
    """Turn rows into at least ``width`` columns."""
    return [column[1:] for column in zip_longest([empty] * width, *rows, fillvalue=empty)]


def assemble(names: list[str], columns: list[pd.Series]) -> pd.DataFrame:
    """Name the columns. Only a column with neither a name nor a cell is left out."""
    named: dict[str, pd.Series] = {}
    for number, (name, column) in enumerate(zip_longest(names, columns), 1):
        if name or column.notna().any():
            name = name or f"column {number}"
            if name in named:
                raise ValueError(f"More than one column is named {name!r}. Rename one of them.")
            named[name] = column
    table = pd.DataFrame(named)
    repeats = table
    for name in filter(None, names):
        repeats = repeats[repeats[name].isin([name])]
    if len(repeats):
        raise ValueError(
            f"The header appears again as data row {repeats.index[0] + 1}. Delete that row."
        )
    return table
