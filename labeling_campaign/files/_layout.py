"""Find the table among the rows of a file: its header, its cells, and what is neither."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile, zip_longest
from typing import Any

import pandas as pd

from labeling_campaign._spelling import all_match, bare
from labeling_campaign._terminal import option
from labeling_campaign.files._joined import FIGURE, Numbered, Row, is_header, without_repeats
from utils.common.cells import as_text, check_usable_as_index
from utils.common.errors import listed, warn

_IMPORT_ID = re.compile(r"\{.ImportId.:.*")  # the last header row of Qualtrics
_SENTENCE = re.compile(r"(\S+\s+){2}\S|.*[.!?。！？]$|[\u2e80-\u9fff]{8}")


def split(
    rows: Iterator[Row], header: int | None, *, may_be_survey: bool, is_batch: bool
) -> tuple[list[str], Numbered]:
    """Return the column names, and the data rows that are not empty."""
    top = list(islice(rows, (header or 0) + 50))
    texts = [[as_text(cell) for cell in row] for row in top]
    filled = [sum(map(bool, row)) for row in texts]
    if not any(filled):
        raise ValueError("Found no table: the file is empty.")
    if max(filled) == 1:
        _refuse_whole_lines(["".join(row) for row in texts if any(row)])
    header = header or _find_header(texts, filled)
    if not any(filled[header - 1 : header]):
        raise ValueError(f"The header's row, {header}, is empty. Rows are counted from 1.")
    names, end = texts[header - 1], header
    if may_be_survey and (n_further := _n_survey_rows(texts[header - 1 :])):
        end += n_further
        warn(f"Took rows {header} to {end} as a survey's header. The answers start below them.")
        # SurveyMonkey names a question once, and each of its choices in the second row.
        names = [name or part for name, part in zip_longest(names, texts[header], fillvalue="")]
    elif may_be_survey and _is_words_over_figures(texts[header:]):
        warn(
            f"Kept row {header + 1}, but it may be a second row of the header: "
            f"{listed(filter(None, texts[header]))}. If it is, delete it from the file."
        )
    below = ((n, r) for n, r in enumerate(chain(top[end:], rows), end + 1) if any(map(as_text, r)))
    if is_batch:
        return names, ((number, row) for number, row in below if not is_header(row, names))
    return names, without_repeats(below, texts[:end], texts[header - 1])


def _refuse_whole_lines(lines: list[str]) -> None:
    for sep in "\t;,|:~^":
        if (
            len(lines) > 1
            and sum(sep in line for line in lines) > 0.9 * len(lines)
            and sep in lines[0]
        ):
            raise ValueError(
                "Each row was read as a single column. In Excel, Data > Text to Columns splits "
                f"such rows. For a CSV file, name the separator with {option('sep')}."
            )


def _find_header(texts: list[list[str]], filled: list[int]) -> int:
    header = next(i for i, count in enumerate(filled, 1) if count > max(filled) / 2)
    survey = next((i + 1 for i in range(header) if _n_survey_rows(texts[i:])), None)
    header = survey or header
    row, above = texts[header - 1], texts[header - 2] if header > 1 else []
    if not survey and _looks_like_data(row, texts[header:]):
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
            f"To choose the row, pass {option('header')}."
        )
    return header


def _looks_like_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has numbers wherever the rows below do, or else repeats one of their cells."""
    pairs = [(cell, column) for cell, column in _over(row, below) if cell]
    over_figures = [cell for cell, column in pairs if all_match(FIGURE, column)]
    if over_figures:
        return all_match(FIGURE, over_figures)
    if len(row) == 1 and pairs and _SENTENCE.match(row[0]):
        return True
    below = list(takewhile(lambda other: not is_header(other, row), below))
    return any(cell in column for cell, column in _over(row, below))


def _over(row: list[str], below: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Pair each cell with the filled cells below it, if there are any."""
    columns = [list(filter(None, column)) for column in columns_of(below, len(row), "")]
    return [(cell, column) for cell, column in zip(row, columns, strict=False) if column]


def _n_survey_rows(texts: list[list[str]]) -> int:
    """Count the further header rows below ``texts[0]``, as two survey programs write them."""
    names, second, third = [*texts, [], []][:3]
    for n, row in enumerate([second, third], 1):
        if any(names) and any(row) and all_match(_IMPORT_ID, filter(None, row)):
            return n
    restated = {bare(a) for a, b in zip(names, second, strict=False) if bare(a) == bare(b)}
    is_qualtrics = bool(restated & {"startdate", "recordeddate", "responseid"})
    is_monkey = {"respondentid", "collectorid"} <= {*map(bare, names)} or (
        any(names[:1]) and "Open-Ended Response" in second
    )
    return int(is_qualtrics or (is_monkey and any(second) and not second[0]))


def _is_words_over_figures(texts: list[list[str]]) -> bool:
    """Whether the first row has no number where the others do, as with questions or units."""
    pairs = _over(texts[0], texts[1:]) if len(texts) > 3 else []
    cells = [cell for cell, column in pairs if all_match(FIGURE, column)]
    return any(cells) and not any(map(FIGURE.match, cells))


def columns_of(rows: Sequence[Row], width: int, empty: Any) -> list[tuple[Any, ...]]:
    """Turn rows into at least ``width`` columns."""
    return [column[1:] for column in zip_longest([empty] * width, *rows, fillvalue=empty)]


def assemble(names: list[str], columns: list[pd.Series]) -> pd.DataFrame:
    """Name the columns. Only a column with neither a name nor a cell is left out."""
    check_usable_as_index(names, "name of column")
    kept = [
        (name or f"column {number}", column)
        for number, (name, column) in enumerate(zip_longest(names, columns), 1)
        if name or column.notna().any()
    ]
    counts, seen, named = Counter(name for name, _ in kept), Counter[str](), {}
    for name, column in kept:
        seen[name] += 1
        # None of them keeps the plain name, so that none is taken for the id or the target.
        named[f"{name} ({seen[name]} of {counts[name]})" if counts[name] > 1 else name] = column
    if len(named) < len(kept):
        raise ValueError(f"Every column needs a name of its own, but got {names}.")
    if repeated := [repr(name) for name, count in counts.items() if count > 1]:
        warn(f"More than one column is named {listed(repeated)}, so those columns are numbered.")
    return pd.DataFrame(named)


def refuse_cells(table: pd.DataFrame, is_refused: Callable[[str], Any], why: str) -> None:
    """Raise an error that names the first cell whose text is refused."""
    for name, column in table.items():
        for row, cell in enumerate([name, *(column.tolist() if column.dtype.kind == "O" else [])]):
            if isinstance(cell, str) and is_refused(cell):
                where = f"Data row {row}" if row else "The name"
                raise ValueError(f"{where} of column {name!r} {why}.")
