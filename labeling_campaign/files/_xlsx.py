"""Read and write XLSX. Every cell keeps the type that it has in the sheet."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from labeling_campaign._spelling import plain_name
from labeling_campaign.files import _layout
from utils.common.cells import as_column, as_text
from utils.common.errors import warn

#: The key in ``DataFrame.attrs`` under which a table carries {column: its drop-down's choices}.
CHOICES = "choices"
SHEETS = "sheets"  # likewise, the sheet that a table was read from, and then any others
GUIDELINES = "how to label"  # likewise, the rows of a second sheet with this title
AS_TABLE = "as table"  # likewise, whether to write it as an Excel table, which sorts whole rows
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
LONGEST_TEXT, _WIDEST_COLUMN = 32_767, 60
_TOO_LONG = re.compile(rf"\A.{{{LONGEST_TEXT + 1}}}", re.DOTALL)
_WRAPPED = Alignment(wrap_text=True, vertical="top")


def read(
    path: Path, header: int | None = None, sheet: Any = None, needs: Any = (), usual: str = ""
) -> pd.DataFrame:
    with _opened(path) as book:
        titles, n_fitting = _titles(book, needs, usual)
        if sheet is not None and sheet not in book.sheetnames:
            raise ValueError(f"There is no sheet {sheet!r}. The workbook has {titles}.")
        names, rows, _ = _layout.split_header(_rows(book[sheet or titles[0]]), header)
        if sheet is None and n_fitting > 1 and (needs or usual != titles[0]):
            advice = (
                "If that is the wrong sheet, remove it"
                if needs
                else "Pass sheet= to choose another"
            )
            warn(f"Read the sheet {titles[0]!r} of {titles}. {advice}.")
        table = _table(names, rows)
    table.attrs[SHEETS] = [sheet] if sheet else titles
    return table


def read_every_sheet(path: Path) -> list[pd.DataFrame]:
    tables, problems = [], []
    with _opened(path) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible" or sheet.title == GUIDELINES:
                continue
            try:
                names, rows, _ = _layout.split_header(_rows(sheet), None)
                table = _table(names, _layout.without_header(rows, names))
            except ValueError as error:
                problems.append(f"Sheet {sheet.title!r}: {error}")
            else:
                table.attrs[SHEETS] = [sheet.title]
                tables.append(table)
    if not tables:
        raise ValueError(" ".join(problems) or "The workbook has no visible sheet with a table.")
    return tables


def first_sheet(path: Path) -> str:
    with _opened(path) as book:
        return _titles(book, (), "")[0][0]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            # A real workbook unpacks to about ten times its size.
            unpacked = sum(part.file_size for part in ZipFile(file).infolist())
            if unpacked > max(100e6, 50 * path.stat().st_size):
                raise ValueError(f"It unpacks to {unpacked / 1e6:,.0f} MB. Save the table as CSV.")
            yield openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (BadZipFile, KeyError, ParseError) as error:
            raise ValueError(
                "The file is damaged, has a password, or is not an XLSX workbook. Open it in your "
                "spreadsheet and save it again."
            ) from error


def _titles(book: Any, needs: Any, usual: str) -> tuple[list[str], int]:
    """Return the visible sheets, likeliest table first, and how many have the columns ``needs``."""
    fit = {}
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        top = [[*filter(None, map(as_text, row))] for row in islice(_rows(sheet), 50)]
        has_all = any({*map(plain_name, needs)} <= {*map(plain_name, row)} for row in [[], *top])
        has_all &= sheet.title != GUIDELINES
        fit[sheet.title] = has_all, sheet.title == usual, min(2, max(map(len, top), default=0))
    if not fit:
        raise ValueError("The workbook has no visible sheet.")
    return sorted(fit, key=fit.__getitem__, reverse=True), sum(has for has, *_ in fit.values())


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
    _layout.refuse_cells(table, _TOO_LONG, "is too long for a cell. Write it as CSV")
    columns = [[str(name), *cells.tolist()] for name, cells in table.items()]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("table")
    sheet.freeze_panes, choices = "A2", table.attrs.get(CHOICES, {})
    for number, column in enumerate(columns, 1):
        width = max(len(str(c)) for c in [*column[:1000], *choices.get(column[0], ())]) + 3
        sheet.column_dimensions[get_column_letter(number)].width = np.clip(
            width, 10, _WIDEST_COLUMN
        )
    if guidelines := table.attrs.get(GUIDELINES):
        _add_guidelines(book.create_sheet(GUIDELINES), guidelines)
    for name, labels in choices.items():
        if name in table.columns and labels and len(table):
            _add_drop_down(book, table.columns.get_loc(name) + 1, len(table), labels)

    names = [_cell(sheet, _storable(str(name))) for name in table.columns]
    for cell in names:
        cell.font = Font(bold=True)
    sheet.append(names)
    # openpyxl takes a second for 30,000 cells, and a campaign writes its table at every step. So
    # it writes only the rest of the file and the styles, and the data rows are written here.
    style = cache(lambda example: _cell(sheet, example).style_id)
    cells = [
        _as_xml(column[1:], get_column_letter(number), style, name in choices)
        for number, (name, column) in enumerate(zip(table.columns, columns, strict=True), 1)
    ]
    rows = (
        f'<row r="{n}">{"".join(row)}</row>' for n, row in enumerate(zip(*cells, strict=True), 2)
    )
    data = f"{''.join(rows)}</sheetData>".encode()
    book.save(frame := io.BytesIO())
    with ZipFile(frame) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as file:
        for name in parts.namelist():
            part = parts.read(name)
            file.writestr(name, part.replace(b"</sheetData>", data) if "sheet1" in name else part)


def _as_xml(values: list[Any], letter: str, style: Callable, takes_answer: bool) -> Iterator[str]:
    @lru_cache(10_000, typed=True)
    def rest(value: Any) -> str:
        if isinstance(value := _storable(value), str):
            look = style("\n" if len(value) > _WIDEST_COLUMN - 3 or "\n" in value else "text")
            return f's="{look}" t="inlineStr"><is><t xml:space="preserve">{escape(value)}</t></is>'
        if value is None:  # an answer's cell is text, or Excel would turn 1-2 into a date
            return f's="{style("text")}">' if takes_answer else ""
        if isinstance(value, date | time | timedelta):
            return f's="{style(value)}"><v>{to_excel(value)!r}</v>'
        return f't="b"><v>{value:d}</v>' if isinstance(value, bool) else f"><v>{value!r}</v>"

    for n, value in enumerate(values, 2):
        xml = rest(value if pd.api.types.is_scalar(value) else str(value))
        yield xml and f'<c r="{letter}{n}" {xml}</c>'


def _add_guidelines(sheet: Any, rows: list[list[Any]]) -> None:
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 30, 90
    for row in rows:
        cells = [_cell(sheet, _storable(as_text(text))) for text in row]
        for number, cell in enumerate(cells):
            cell.alignment, cell.font = _WRAPPED, Font(bold=number == 0)
        sheet.append(cells)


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
    """Return the value itself if a sheet can hold it exactly, and otherwise its text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if pd.isna(value) is True:
        return None
    if isinstance(value, datetime):
        exact = value.year >= 1900 and not value.tzinfo and value.microsecond % 1000 == 0
    elif isinstance(value, int | float):
        exact = abs(float(value)) < (1e15 if isinstance(value, int) else np.inf)
    else:
        exact = isinstance(value, date | time | timedelta)
    if exact:
        midnight = isinstance(value, datetime) and value.time() == time()
        return value.date() if midnight else value
    return _NOT_FOR_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))


def _cell(sheet: Any, value: Any) -> Any:
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        cell.data_type, cell.number_format = "s", "@"  # no formula, even after someone edits it
        if len(value) > _WIDEST_COLUMN - 3 or "\n" in value:
            cell.alignment = _WRAPPED
    return cell
