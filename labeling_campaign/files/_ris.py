"""Read the RIS files of literature databases and reference managers, with a row per record."""

import hashlib
import re

import pandas as pd
import rispy

from labeling_campaign.files._csv import OTHER_EXPORTS
from utils.common.errors import warn

# Exporters use different tags for one field. ID is often missing or repeated, so it is not the id.
_NAMES = rispy.TAG_KEY_MAPPING | {"ID": "reference_id", "LB": "reference_label", "Y1": "year"}
_NAMES |= {"T1": "title", "N2": "abstract", "A1": "authors"}
_NAMES |= dict.fromkeys(["JF", "JO", "T2"], "journal")
_IDENTIFYING = ["title", "abstract", "authors", "year", "doi"]
# Where files were joined, the next one may start in the line of the last ER.
_TAGGED = re.compile(r"(?:ER  -)?[\s\ufeff]*([A-Z][A-Z0-9])\s\s[-–](.*)")


def read(text: str) -> pd.DataFrame:
    lines = _regular_lines(text)
    names = {line[:2]: line[:2] for line in lines} | _NAMES  # an unknown tag names its column
    records = rispy.loads(
        "\n".join(lines), mapping=names, list_tags=list(names), delimiter_tags_mapping={}
    )
    table = pd.DataFrame(
        [{name: _cell(name, record[name]) for name in record} for record in records]
    )
    table = table.reindex(columns=list(dict.fromkeys([*_IDENTIFYING, *table])))
    table.insert(0, "id", _ids(table))
    return table


def _regular_lines(text: str) -> list[str]:
    """Give each field one line and each record an end, since rispy silently drops other forms."""
    lines, tags, is_open = list[str](), set[str](), False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        tag, value = match.groups() if (match := _TAGGED.match(line)) else ("", line)
        if tag == "TY":
            lines += ["ER  - ", f"TY  - {value}"]
            tags, is_open = {tag}, True
        elif tag == "ER":
            is_open = False
        elif line.startswith("TY - ") or (tag and not is_open and (tag in tags or not tags)):
            raise ValueError(f"The record in line {number} must start like 'TY  - JOUR'.")
        elif tag:  # Ovid writes a field below the ER of its record
            lines.append(f"{tag}  - {value.rstrip()}")
            tags.add(tag)
        elif is_open and line.strip():  # EndNote tags only the first of its keywords
            lines[-1] += f"{';' if lines[-1].startswith('KW') else ''} {line.strip()}"
    if not lines:
        raise ValueError(f"No line starts a RIS record, as 'TY  - JOUR' does. {OTHER_EXPORTS}")
    if is_open:
        warn("The last record has no ER line. It is kept, but the file may have been cut off.")
    return [*lines[1:], "ER  - "]  # the first ER would end no record


def _cell(name: str, values: str | list[str]) -> str | None:
    values = [values] if isinstance(values, str) else values
    values = [value.rstrip("/") for value in values] if name in ("year", "date") else values
    kept = values if name.endswith("authors") else dict.fromkeys(values)  # people share names
    return "; ".join(filter(None, kept)) or None


def _ids(table: pd.DataFrame) -> pd.Series:
    """Name records by their content, so that `update` can tell new ones in another export."""
    contents = ("\n".join(row) for row in table[_IDENTIFYING].astype(object).to_numpy(na_value=""))
    ids = pd.Series([f"r{hashlib.sha256(text.encode()).hexdigest()[:10]}" for text in contents])
    copy_numbers = ids.groupby(ids).cumcount() + 1
    return ids.where(copy_numbers == 1, ids + "-" + copy_numbers.astype(str))
