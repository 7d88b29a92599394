"""Read and write CSV. The format has no types, so a column gets one only if every cell fits it."""

import codecs
import csv
import io
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, groupby, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from labeling_campaign._spelling import all_match
from labeling_campaign._terminal import option
from labeling_campaign.files import _layout, _totals
from labeling_campaign.files._joined import Numbered, Row
from utils.common.cells import PLAIN_NUMBER, as_column, number_pattern
from utils.common.errors import warn

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_MOST_CODES = 200  # a column with more values, some of them repeated, holds measurements
_NOT_FOR_CSV = re.compile("[\0\ud800-\udfff]")
_BOOLEANS = {"True": True, "TRUE": True, "False": False, "FALSE": False}
_NUMBER_WITH = {
    ".": number_pattern(r"\.", "[, \xa0\u202f']"),
    ",": number_pattern(",", "[. \xa0\u202f']"),
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_WEB_OF_SCIENCE = re.compile(r"([A-Z][A-Z\d]\t){4}")  # quotes no cell, until Excel saves it
_HALF_QUOTED_CELL = re.compile(r'\t"(?!([^"\t\r\n]|"")*+"([\t\r\n]|\Z))')
_TAGGED_RECORDS = re.compile(r"\s*((1\.\s+)?TY  - |PMID- \d|FN .*\s+VR \d)")
OTHER_EXPORTS = (
    "From Web of Science, export RIS or a tab-delimited file. From PubMed, export CSV, which has "
    "no abstracts, or open the PubMed format in a reference manager and export RIS from there."
)


def read(
    path: Path,
    header: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    as_text: bool = False,
    joined: bool = False,
    drop_totals: bool = False,
) -> pd.DataFrame:
    text = text_of(path, encoding)
    if _TAGGED_RECORDS.match(text):
        raise ValueError(f"It holds no table. If it is RIS, end its name in .ris. {OTHER_EXPORTS}")
    if "\ufeff" in text:  # another export starts there, perhaps without a line break before it
        first_line = re.split("[\r\n]", text[:100_000], maxsplit=1)[0]
        text = re.sub(f"\n?\ufeff(?={re.escape(first_line)}[\r\n])", "\n", text)
    sep = sep or _separator_of(text[:100_000])
    quoting = _quoting(text, sep)
    if "escapechar" in quoting:
        warn(f"In {path.name}, a backslash is read as an escape before a quotation mark.")
        # Before a letter, as in a path, it stays.
        text = re.sub(r"\\.", lambda m: m[0] if m[0][1] in f'\\"{sep}' else f"\\{m[0]}", text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # StringIO would take four bytes per character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    del text
    rows = _whole_rows(csv.reader(lines, delimiter=sep, strict=True, **quoting), sep)
    names, below = _layout.split(rows, header, may_be_survey=drop_totals, is_batch=joined)
    columns = _text_columns(_fitting_rows(below, names), len(names))

    names = [unescape(name) for name in names]
    if as_text:
        texts = ([unescape(text) or None for text in column.tolist()] for column in columns)
        return _layout.assemble(names, [pd.Series(cells, dtype=object) for cells in texts])

    def typed_table(columns: list[np.ndarray]) -> pd.DataFrame:
        marks = [decimal] * len(names)
        if not decimal and sep not in (",", _NO_SEPARATOR):
            marks = _decimal_marks(names, columns)
        return _layout.assemble(names, list(map(_typed, names, columns, marks)))

    table = typed_table(columns)
    totals = _totals.find(table) if drop_totals else []
    if totals:  # start again, since a word such as Total has changed its column's type
        table = typed_table([np.delete(column, totals) for column in columns])
    return table


def write(table: pd.DataFrame, path: Path) -> None:
    why = "holds NUL or half a character. Write it as XLSX"
    _layout.refuse_cells(table, _NOT_FOR_CSV.search, why)
    safe = table.copy(deep=False)
    for name, column in table.items():
        if column.dtype.kind == "O":
            safe[name] = np.array([escape(cell) for cell in column.tolist()], dtype=object)
    names = [escape(str(name)) for name in table.columns]
    # Unquoted, another separator in every line would make the file ambiguous.
    in_doubt = len(names) == 1 or re.search(r"[\t;|]", "".join(names))
    safe.to_csv(
        path,
        header=names,
        index=False,
        quoting=csv.QUOTE_ALL if in_doubt else csv.QUOTE_MINIMAL,
        encoding="utf-8-sig",  # without the byte-order mark, Excel misreads accents
        lineterminator="\r\n",
    )


def text_of(path: Path, encoding: str | None) -> str:
    if encoding:
        return _decoded(path.read_bytes(), encoding)
    text, is_unicode = decode(path.read_bytes())
    if not is_unicode:
        _warn_of_encoding(path, text)
    return text


def decode(data: bytes) -> tuple[str, bool]:
    """Return the text, and whether it was Unicode. Anything else is taken for Windows-1252."""
    match = charset_normalizer.from_bytes(
        data.removeprefix(codecs.BOM_UTF8),
        # With more code pages to choose from, it takes "café" for Russian and "£5" for Japanese.
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        # Judge no sample of the text: valid UTF-8 must win however odd it looks, whatever it says.
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None or (match.encoding == "cp1252" and _is_broken_utf8(data)):
        return _decoded(data, "UTF-8"), True  # whose error names the line
    return str(match), match.encoding != "cp1252"


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        lines = _LINE_BREAK.split(error.object[: error.start].decode(encoding, "replace"))
        raise ValueError(
            f"Line {len(lines)} has a byte that is not valid {encoding}, after "
            f"{lines[-1][-20:]!r}. Type that character again in an editor. If the whole file has "
            f"another encoding, name it with {option('encoding')}."
        ) from error


def _is_broken_utf8(data: bytes) -> bool:
    """Whether a file says that it is UTF-8, or UTF-8 explains at least half of its accents."""
    text = data.decode(errors="replace")
    # In Windows-1252, an É or ß before a closing quotation mark is valid UTF-8 by chance.
    accents = re.sub("[\0-\x7f\u0240-\u027f\u07c0-\u07ff\ufffd]+", "", text)
    return data.startswith(codecs.BOM_UTF8) or len(accents) >= text.count("\ufffd")


def _warn_of_encoding(path: Path, text: str) -> None:
    first = re.search(r"[^\x00-\x7f]", text)
    start = max(0, first.start() - 10) if first else 0
    sample = text[start : start + 30]
    warn(
        f"{path.name} is not UTF-8, so it was read as Windows-1252. If {sample!r} looks wrong, "
        f"pass {option('encoding')}, such as 'cp1251' for Cyrillic or 'cp932' for Japanese."
    )


def escape(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unescape(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _separator_of(start: str) -> str:
    """Return the separator that appears in the longest run of consecutive lines."""
    if "\0" in start:
        raise ValueError(
            f"The file holds NUL bytes. Delete them, or pass {option('encoding')} if it is UTF-16."
        )
    unquoted = re.sub(r'(?<![^\t;,|\r\n])"[^"]*(?:""[^"]*)*(?:"|\Z)', "x", start)
    lines = [line for line in re.split(r"[\r\n]", unquoted) if line.strip()][:100]

    def longest_runs(sep: str) -> list[int]:
        counts = [line.count(sep) for line in lines]
        runs = groupby(counts, bool), groupby(counts)
        return [max((len(list(run)) for n, run in kind if n), default=0) for kind in runs]

    inner = [sep for sep in _SEPARATORS if any(sep in line.rstrip() for line in lines)]
    sep = max(inner or _SEPARATORS, key=longest_runs)
    # Below any title, a table has its separator in nearly every line. Else it is a single column.
    below_title = list(dropwhile(operator.not_, (sep in line for line in lines)))
    is_table = len(below_title) == len(lines) or sum(below_title) > max(1, 0.8 * len(below_title))
    return sep if is_table else _NO_SEPARATOR


def _quoting(text: str, sep: str) -> dict[str, Any]:
    """Return the options of `csv.reader` for a file whose quotation marks break the usual rules."""
    end = rf"{re.escape(sep)}\r\n"

    def is_made_of(quoted: str, plain: str) -> bool:
        return bool(re.fullmatch(rf'(?:(?:"(?:{quoted})*+"|(?:{plain})*+)(?:[{end}]|\Z))*+', text))

    if _WEB_OF_SCIENCE.match(text) and _has_whole_lines(text, sep):
        return {"quotechar": None} if _HALF_QUOTED_CELL.search(text) else {}
    may_be_bare = sep in ("\t", _NO_SEPARATOR) and '"' in text
    if not (may_be_bare or '\\"' in text) or is_made_of('[^"]++|""', f'[^"{end}]++'):
        return {}
    if '\\"' in text and is_made_of(r'[^"\\]++|""|\\[\s\S]', rf'[^"\\{end}]++|\\[\s\S]'):
        return {"escapechar": "\\"}
    return {"quotechar": None} if may_be_bare and _has_bare_quotes(text, sep) else {}


def _has_bare_quotes(text: str, sep: str) -> bool:
    """Whether some cell goes on after its closing quotation mark, and each line is a whole row."""
    goes_on = re.search(rf'(?:^|[{sep}\r\n])"([^"{sep}\r\n]|"")*+"[^{sep}\r\n]', text)
    return bool(goes_on) and _has_whole_lines(text, sep)


def _has_whole_lines(text: str, sep: str) -> bool:
    lines = filter(str.strip, _LINE_BREAK.split(text))
    rows = list(dropwhile(lambda line: sep not in line, lines))  # below any title
    width = max((row.rstrip().count(sep) for row in rows), default=0)
    return all(row.count(sep) >= width for row in rows)


def _whole_rows(reader: Any, sep: str) -> Iterator[Row]:
    """Refuse an open quotation mark, and a cell that two of them have made out of several rows."""
    line = 0
    try:
        for row in reader:
            for cell in row if reader.line_num > line + 1 else ():
                n_breaks = len(_LINE_BREAK.findall(cell))
                is_rows = cell.count(sep) == n_breaks * (len(row) - 1) > 0
                if is_rows and (
                    sep == "\t" or cell[0] in sep + "\r\n" or (n_breaks > 1 and len(row) > 2)
                ):
                    raise ValueError(
                        f"A quotation mark in line {line + 1}, column {row.index(cell) + 1}, seems "
                        f"to swallow the rows down to line {reader.line_num}. Remove it, or use "
                        "XLSX."
                    )
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise ValueError(
            f"Cannot read the row that starts in line {line + 1}: {error}. Is a quotation mark "
            "left open there, or escaped with a backslash instead of being doubled?"
        ) from error


def _fitting_rows(rows: Numbered, names: list[str]) -> Iterator[Row]:
    short, width = [], len(names)
    last_named = max(number for number, name in enumerate(names, 1) if name)
    for number, row in rows:
        if len(row) > width and any(map(str.strip, row[width:])):
            raise ValueError(
                f"Row {number} has {len(row)} cells, but the header has {width}. "
                "Text that holds the separator needs quotation marks."
            )
        if len(row) < last_named:
            short.append(number)
        yield row
    if short:
        warn(
            f"{len(short)} rows have fewer cells than the header, starting with row {short[0]}. "
            "Their last columns are left empty."
        )


def _text_columns(rows: Iterator[Row], width: int) -> list[np.ndarray]:
    # NumPy's strings take a quarter of the memory of Python's.
    blocks = [np.empty((width, 0), dtype="T")]
    while block := list(islice(rows, 500)):
        blocks.append(np.array(_layout.columns_of(block, width, "")[:width], dtype="T"))
    return list(np.concatenate(blocks, axis=1))


def _decimal_marks(names: list[str], columns: list[np.ndarray]) -> list[str | None]:
    """Find each column's decimal mark. Where both fit, as in 1.234, the other columns decide."""
    fitting = []
    for column in columns:
        texts = [text for text in dict.fromkeys(column.tolist()) if text.strip()]
        marked = next((text for text in texts if "." in text or "," in text), None)
        fitting.append(([m for m in ".," if marked and all_match(_NUMBER_WITH[m], texts)], marked))
    sure = {marks[0] for marks, _ in fitting if len(marks) == 1}
    for name, (marks, example) in zip(names, fitting, strict=True):
        if len(marks) == 2 and len(sure) != 1:
            raise ValueError(
                f"In column {name!r}, the mark in {example!r} may separate decimals or thousands. "
                f"Name the decimal mark with {option('decimal', '.')} or "
                f"{option('decimal', ',')} to go on."
            )
    return [marks[0] if len(marks) == 1 else min(sure, default=".") for marks, _ in fitting]


def _typed(name: str, column: np.ndarray, decimal: str | None) -> pd.Series:
    codes, texts = pd.factorize(column.astype(object))
    filled = np.array([bool(text.strip()) for text in texts], dtype=bool)
    cells = np.full(len(texts), None, dtype=object)
    if all_match(_NUMBER_WITH[decimal] if decimal else PLAIN_NUMBER, texts[filled]):
        plain = texts[filled]
        if decimal:
            marks = dict.fromkeys(map(ord, ".,' \xa0\u202f")) | {ord(decimal): "."}
            plain = [text.translate(marks) for text in plain]
        whole = all(text.strip("- ").isdigit() for text in plain)
        cells[filled] = list(map(int if whole else float, plain))
        if _are_codes(name, texts[filled], cells[filled], is_unique=len(texts) == len(codes)):
            cells[filled] = texts[filled]
    elif all(text in _BOOLEANS for text in texts[filled]):
        cells[filled] = [_BOOLEANS[text] for text in texts[filled]]
    else:
        if all_match(_ISO_DATE, texts[filled]):
            with suppress(ValueError):  # a date that does not exist keeps the column text
                dates = pd.to_datetime(np.where(filled, texts, None), format="ISO8601")
                return pd.Series(dates[codes])
        cells[:] = [unescape(text) or None for text in texts]
    return as_column(cells).take(codes).reset_index(drop=True)


def _are_codes(name: str, texts: np.ndarray, numbers: np.ndarray, is_unique: bool) -> bool:
    """Whether ids or classes such as 1.1 and 1.10 would become the same number."""
    if len(set(numbers)) == len(texts) or not (is_unique or len(texts) <= _MOST_CODES):
        return False
    spelled: dict[float, str] = {}
    for text, number in zip(map(str.strip, texts), numbers, strict=True):
        other = spelled.setdefault(number, text)
        if other != text and (is_unique or number % 1):
            warn(
                f"Column {name!r} stays text, because it has both {other} and {text}, which would "
                "be the same number."
            )
            return True
    return False
