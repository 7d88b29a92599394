"""Find the table among the rows of a file: its header, its cells, and what is neither."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

import pandas as pd

from labeling_campaign._spelling import all_match, plain_name
from utils.common.cells import as_text, check_usable_as_index
from utils.common.errors import listed, warn

Row = Sequence[Any]
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")  # a number or a date
_SENTENCE = re.compile(r"(\S+\s+){2}\S|.*[.!?。！？]$|[\u2e80-\u9fff]{8}")


def split_header(rows: Iterator[Row], header: int | None) -> tuple[list[str], Iterator[Row], int]:
    """Return the column names, the rows below them, and the header's row number."""
    top = list(islice(rows, (header or 0) + 50))
    texts = [[as_text(cell) for cell in row] for row in top]
    filled = [sum(map(bool, row)) for row in texts]
    if not any(filled):
        raise ValueError("Found no table: the file is empty.")
    if max(filled) == 1:
        _refuse_whole_lines(["".join(row) for row in texts if any(row)])
    header = header or _find_header(texts, filled)
    if not any(filled[header - 1 : header]):
        raise ValueError(f"header={header}, but that row is empty. Rows are counted from 1.")
    return texts[header - 1], chain(top[header:], rows), header


def _refuse_whole_lines(lines: list[str]) -> None:
    for sep in "\t;,|:~^":
        if (
            len(lines) > 1
            and sum(sep in line for line in lines) > 0.9 * len(lines)
            and sep in lines[0]
        ):
            raise ValueError(
                "Each row was read as a single column. In Excel, Data > Text to Columns splits "
                "such rows. For a CSV file, name the separator with sep=."
            )


def _find_header(texts: list[list[str]], filled: list[int]) -> int:
    header = next(i for i, count in enumerate(filled, 1) if count > max(filled) / 2)
    row, above = texts[header - 1], texts[header - 2] if header > 1 else []
    if _looks_like_data(row, texts[header:]):
        if any(above[len(row) - 1 :]):  # a header whose first names are empty, as pandas writes
            header -= 1
        else:
            warn(
                f"Took row {header} as the header, but it looks like data: {listed(row)}. "
                "If it is, put a row of column names above it."
            )
    if title := " ".join(filter(None, chain(*texts[: header - 1]))):
        warn(
            f"Took row {header} as the header and skipped the title {title[:60]!r}. "
            "To choose the row, pass header=."
        )
    return header


def _looks_like_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has numbers wherever the rows below do, or else repeats one of their cells."""
    columns = [list(filter(None, column)) for column in columns_of(below, len(row), "")]
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=False) if cell and column]
    over_figures = [cell for cell, column in pairs if all_match(_FIGURE, column)]
    if over_figures:
        return all_match(_FIGURE, over_figures)
    if len(row) == 1 and pairs and _SENTENCE.match(row[0]):
        return True
    return any(cell in column for cell, column in pairs) and row not in below


def is_header(row: Row, names: list[str]) -> bool:
    """Whether a row repeats the column names, as it does where two tables were joined."""
    n_same = 0
    for cell, name in zip(row, names, strict=False):
        text = as_text(cell).removeprefix("\ufeff")
        if not text or not name:  # a column that someone added to only one of the tables
            continue
        if plain_name(text) != plain_name(name):
            return False
        n_same += 1
    return n_same >= min(2, len(names))


def columns_of(rows: Sequence[Row], width: int, empty: Any) -> list[tuple[Any, ...]]:
    """Turn rows into at least ``width`` columns."""
    return [column[1:] for column in zip_longest([empty] * width, *rows, fillvalue=empty)]


def assemble(names: list[str], columns: list[pd.Series]) -> pd.DataFrame:
    """Name the columns. Only a column with neither a name nor a cell is left out."""
    check_usable_as_index(names, "name of column")
    named: dict[str, pd.Series] = {}
    for number, (name, column) in enumerate(zip_longest(names, columns), 1):
        if name or column.notna().any():
            name = name or f"column {number}"
            if name in named:
                raise ValueError(
                    f"More than one column is named {name!r}. Rename one, or add a header."
                )
            named[name] = column
    table = pd.DataFrame(named)
    repeats = table
    for name in filter(None, names):
        repeats = repeats[repeats[name].astype(object).isin([name])]
    if len(repeats):
        raise ValueError(
            f"The header appears again as data row {repeats.index[0] + 1}. Delete that row."
        )
    return table


def refuse_cells(table: pd.DataFrame, pattern: re.Pattern[str], why: str) -> None:
    """Raise an error that names the first cell whose text matches the pattern."""
    for name, column in table.items():
        for row, cell in enumerate([name, *(column.tolist() if column.dtype.kind == "O" else [])]):
            if isinstance(cell, str) and pattern.search(cell):
                where = f"Data row {row}" if row else "The name"
                raise ValueError(f"{where} of column {name!r} {why}.")
