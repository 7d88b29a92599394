"""Read and write XLSX. Every cell keeps the type that it has in the sheet."""

import re
import warnings
from datetime import date, datetime, time, timedelta
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from utils.own_data import _layout
from utils.own_data._cells import as_column, as_text

#: The key in ``DataFrame.attrs`` under which a batch carries {answer column: known labels}.
CHOICES = "choices"
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read(path: Path, header: int | None, sheet: str | None) -> pd.DataFrame:
    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return _first_table(book, header, sheet)
        except (BadZipFile, KeyError, ParseError) as error:
            raise ValueError(
                "The file is damaged, has a password, or is no XLSX workbook. "
                "Open it in your spreadsheet and save it again."
            ) from error


def _first_table(book: Any, header: int | None, wanted: str | None) -> pd.DataFrame:
    titles = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if wanted is not None and wanted not in book.sheetnames:
        raise ValueError(f"There is no sheet {wanted!r}. The workbook has {titles}.")
    failure = ValueError("The workbook has no visible sheet.")
    for title in titles if wanted is None else [wanted]:
        book[title].reset_dimensions()  # some programs record a wrong size
        try:
            names, rows, _ = _layout.split_header(book[title].values, header)
        except _layout.NoTable as error:
            failure = error
            continue
        if wanted is None and len(titles) > 1:
            warnings.warn(
                f"Read the sheet {title!r} of {titles}. Pass sheet= to choose.", stacklevel=4
            )
        cells = [list(map(_value, row)) for row in rows if any(map(as_text, row))]
        columns = _layout.columns_of(cells, len(names), None)
        return _layout.assemble(names, [as_column(column) for column in columns])
    raise failure


def _value(cell: Any) -> Any:
    return (unescape(cell) or None) if isinstance(cell, str) else cell


def write(table: pd.DataFrame, path: Path) -> None:
    if len(table) >= 2**20 or len(table.columns) > 2**14:
        raise ValueError("The table is larger than a sheet. Write it as CSV.")
    columns = [[str(name), *map(_storable, column.tolist())] for name, column in table.items()]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(columns, 1):
        longest = max(len(str(cell)) for cell in column[:1000])
        sheet.column_dimensions[get_column_letter(number)].width = min(max(longest + 3, 10), 60)
    for name, labels in table.attrs.get(CHOICES, {}).items():
        if name in table.columns and labels and len(table):
            _add_drop_down(book, table.columns.get_loc(name) + 1, len(table), labels)

    header, *rows = zip(*columns, strict=True)
    names = [_cell(sheet, name) for name in header]
    for cell in names:
        cell.font = Font(bold=True)
    sheet.append(names)
    for row in rows:
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _add_drop_down(book: Any, column: int, n_rows: int, labels: list[Any]) -> None:
    # A list written into the rule could hold no comma, and only 255 characters.
    hidden = book.create_sheet("labels")
    hidden.sheet_state = "hidden"
    for label in labels:
        hidden.append([_cell(hidden, _storable(label))])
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
    text = _NOT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text) > 32_767:
        raise ValueError(f"The text {text[:30]!r}... is too long for a cell. Write it as CSV.")
    return text


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, float):
        cell = WriteOnlyCell(sheet, repr(value))  # openpyxl would round the 17th digit away
        cell.data_type = "n"
    elif isinstance(value, str):
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.number_format = "s", "@"  # no formula, even after someone edits it
    else:
        return value
    return cell
