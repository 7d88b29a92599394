"""Read and write XLSX. Every cell keeps the type that it has in the sheet."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice, repeat
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from labeling_campaign.files import _layout
from utils._shared import as_column, as_text, warn

#: The key in ``DataFrame.attrs`` under which a table carries {column: its drop-down's choices}.
CHOICES = "choices"
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_LONGEST_TEXT, _WIDEST_COLUMN = 32_767, 60
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def read(path: Path, header: int | None = None, sheet: str | None = None) -> pd.DataFrame:
    with path.open("rb") as file:
        try:
            # A real workbook unpacks to about ten times its size.
            unpacked = sum(part.file_size for part in ZipFile(file).infolist())
            if unpacked > max(100e6, 50 * path.stat().st_size):
                raise ValueError(f"It unpacks to {unpacked / 1e6:,.0f} MB. Save the table as CSV.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            titles = [s.title for s in book.worksheets if s.sheet_state == "visible"]
            title = _title(book, titles, sheet)
            names, rows, _ = _layout.split_header(_rows(book[title]), header)
            if sheet is None and len(titles) > 1:
                warn(f"Read the sheet {title!r} of {titles}. Pass sheet= to choose.")
            return _table(names, rows)
        except (BadZipFile, KeyError, ParseError) as error:
            raise ValueError(
                "The file is damaged, has a password, or is no XLSX workbook. "
                "Open it in your spreadsheet and save it again."
            ) from error


def _title(book: Any, titles: list[str], wanted: str | None) -> str:
    """The sheet that was asked for, or the first with two columns, or else the first with one."""
    if wanted is not None:
        if wanted not in book.sheetnames:
            raise ValueError(f"There is no sheet {wanted!r}. The workbook has {titles}.")
        return wanted
    if not titles:
        raise ValueError("The workbook has no visible sheet.")

    def width(title: str) -> int:
        filled = (
            sum(as_text(cell) != "" for cell in row) for row in islice(_rows(book[title]), 50)
        )
        return min(2, max(filled, default=0))

    return max(titles, key=width)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for row in sheet.values:
        cells = [(unescape(cell) or None) if isinstance(cell, str) else cell for cell in row]
        while cells and cells[-1] is None:  # formatting alone can stretch a row to 16,384 cells
            cells.pop()
        yield cells


def _table(names: list[str], rows: Iterator[_layout.Row]) -> pd.DataFrame:
    # By position, so that a stray note far to the right costs one column and not thousands.
    filled = [
        {i: cell for i, cell in enumerate(row) if cell is not None}
        for row in rows
        if any(map(as_text, row))
    ]
    named = {i: name for i, name in enumerate(names) if name}
    used = sorted(set(named).union(*filled))
    return _layout.assemble(
        [named.get(i, f"column {i + 1}") for i in used],
        [as_column([row.get(i) for row in filled]) for i in used],
    )


def write(table: pd.DataFrame, path: Path) -> None:
    if len(table) >= 2**20 or len(table.columns) > 2**14:
        raise ValueError("The table is larger than a sheet. Write it as CSV.")
    columns = [list(map(_storable, [str(name), *cells.tolist()])) for name, cells in table.items()]
    for name, column in zip(table.columns, columns, strict=True):
        for row, cell in enumerate(column):
            if isinstance(cell, str) and len(cell) > _LONGEST_TEXT:
                raise ValueError(
                    f"Data row {row} of column {name!r} is too long for a cell. Write it as CSV."
                )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(columns, 1):
        width = max(len(str(cell)) for cell in column[:1000]) + 3
        sheet.column_dimensions[get_column_letter(number)].width = np.clip(
            width, 10, _WIDEST_COLUMN
        )
    choices = table.attrs.get(CHOICES, {})
    for name, labels in choices.items():
        if name in table.columns and labels and len(table):
            _add_drop_down(book, table.columns.get_loc(name) + 1, len(table), labels)

    header, *rows = zip(*columns, strict=True)
    names = [_cell(sheet, name) for name in header]
    for cell in names:
        cell.font = Font(bold=True)
    sheet.append(names)
    takes_answers = [name in choices for name in table.columns]
    for values in rows:
        sheet.append(list(map(_cell, repeat(sheet), values, takes_answers)))
    book.save(path)


def _add_drop_down(book: Any, column: int, n_rows: int, labels: list[Any]) -> None:
    # A list written into the rule could hold no comma, and only 255 characters.
    hidden = book.create_sheet("labels")
    hidden.sheet_state = "hidden"
    for label in labels:
        hidden.append([_cell(hidden, _storable(as_text(label)))])
    rule = DataValidation(
        type="list",
        formula1=f"{hidden.title}!$A$1:$A${len(labels)}",
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",  # a truly new class must remain possible
        error="This is not one of the known labels.",
    )
    letter = get_column_letter(column)
    rule.add(f"{letter}2:{letter}{n_rows + 1}")
    book["table"].data_validations.append(rule)


def _storable(value: Any) -> Any:
    """The value itself if a sheet can hold it exactly, and else its text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if pd.isna(value) is True:
        return None
    if isinstance(value, datetime):
        exact = value.year >= 1900 and not value.tzinfo and value.microsecond % 1000 == 0
    elif isinstance(value, Real):
        exact = abs(float(value)) < (1e15 if isinstance(value, Integral) else np.inf)
    else:
        exact = isinstance(value, date | time | timedelta)
    if exact:
        midnight = isinstance(value, datetime) and value.time() == time()
        return value.date() if midnight else value
    return _NOT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))


def _cell(sheet: Any, value: Any, takes_answer: bool = False) -> Any:
    if isinstance(value, float):
        cell = WriteOnlyCell(sheet, repr(value))  # openpyxl would round the 17th digit away
        cell.data_type = "n"
    elif isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"  # no formula, even after someone edits it
        if len(value) > _WIDEST_COLUMN - 3 or "\n" in value:
            cell.alignment = _WRAPPED
    elif value is None and takes_answer:
        cell = WriteOnlyCell(sheet)
        cell.number_format = "@"  # or Excel would turn the answer 1-2 into a date
    else:
        return value
    return cell
