"""The notes that people attach to a sheet's cells, which are not part of its table."""

from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from labeling_campaign._spelling import plain_name
from utils.common.cells import as_text


def cell_notes(path: Path, column: Any) -> list[tuple[str, str]]:
    """Return each note in an XLSX file, paired with the value that its row has in ``column``."""
    if path.suffix.lower() != ".xlsx":
        return []
    with ZipFile(path) as parts:
        if not any("comment" in name for name in parts.namelist()):
            return []  # only the slow way to read a workbook finds notes
    notes = []
    for sheet in openpyxl.load_workbook(path, data_only=True):
        cells = [cell for row in sheet for cell in row]
        at = next((c.column for c in cells if plain_name(c.value) == plain_name(column)), None)
        for cell in (cell for cell in cells if cell.comment):
            name = as_text(at and sheet.cell(cell.row, at).value)
            notes.append((name * (plain_name(name) != plain_name(column)), cell.comment.text))
    return notes
