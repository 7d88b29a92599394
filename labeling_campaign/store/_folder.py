"""A campaign's files, under the names that browsers, mail programs and people give their copies."""

import hashlib
import re
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from labeling_campaign.files._tables import LIMIT_MB, naming, read_file, read_table, write_file
from utils._shared import texts_of, warn

_BEFORE_COPY = r"(?:(?:copy of|c[oó]pia d[ei]|copie de|kopie v[oa]n)[ _])*"
_AFTER_COPY = r"(?:[ _-]*(?:\(\d+\)|\d\d?|copy|c[oó]pia|[ck]opie))*"


class BatchFile(NamedTuple):
    path: Path
    number: int
    rest: str  # the name after the number, which may start with a labeler's


class Folder:
    """The files beside the reader's original, which need not be there itself."""

    def __init__(self, original: Path, read_options: dict[str, Any]) -> None:
        self.original, self._read_options = original, read_options
        self._stem = re.escape(folded(original.stem))
        self._tables: dict[Path, tuple[bytes, pd.DataFrame]] = {}

    def path(self, kind: str) -> Path:
        """Where a file is written. Only the two large tables follow the original's format."""
        suffix = ".csv" if kind in ("answers", "sent") else ".xlsx"
        if kind == "embeddings":
            suffix = ".npz"
        if kind in ("campaign", "ranked") and self.original.suffix.lower() != ".xlsx":
            suffix = ".csv"
        return self.original.with_name(f"{self.original.stem}-{kind}{suffix}")

    def copies(self, kind: str) -> list[Path]:
        pattern = f"{_BEFORE_COPY}{self._stem}-{kind}{_AFTER_COPY}"
        return [path for path in self._files() if re.fullmatch(pattern, folded(path.stem))]

    def batches(self, kind: str = "batch") -> list[BatchFile]:
        """By number, and of one number the first copy first."""
        found, stems = [], {folded(path.stem) for path in self._files()}
        for path in self._files():
            match = re.fullmatch(rf"((.*){self._stem})-{kind}-(\d+)(.*)", folded(path.stem))
            # "FW customers-batch-01" is ours, unless there is a campaign on "FW customers".
            if match and (
                re.fullmatch(_BEFORE_COPY, match[2])
                or not {match[1], f"{match[1]}-campaign"} & stems
            ):
                found.append(BatchFile(path, int(match[3]), match[4]))
        return sorted(found, key=lambda file: file.number)

    def read(self, path: Path, *, as_text: bool = False) -> pd.DataFrame:
        """A file's table. A campaign looks at every file at every step, and few have changed."""
        digest = _digest(path)
        if self._tables.get(path, [None])[0] != digest:
            if path == self.original:
                self._tables[path] = digest, read_table(path, **self._read_options)
            else:
                self._tables[path] = digest, read_file(path, as_text=as_text)
        return self._tables[path][1].copy()

    def write(self, kind: str, table: pd.DataFrame) -> None:
        """Replace a file, unless it has this table already: someone may have it open."""
        path = self.path(kind)
        is_ledger = kind in ("answers", "sent")
        if (
            kind == "ranked"
            or not path.exists()
            or not _same(self.read(path, as_text=is_ledger), table)
        ):
            back = write_file(table, path, overwrite=True)
            if kind == "campaign":
                self._tables[path] = _digest(path), back

    def warn_of_unread_files(self) -> None:
        read = {self.original, *(file.path for k in ("batch", "ties") for file in self.batches(k))}
        read |= {path for kind in ("campaign", "answers", "sent") for path in self.copies(kind)}
        ours = rf"{_BEFORE_COPY}{self._stem}(-(campaign|answers|batch|ties)\b.*|( ?\(\d+\))+)"
        for path in sorted(set(self.original.parent.iterdir()) - read):
            if path.is_file() and re.fullmatch(ours, folded(path.stem)):
                warn(
                    f"{path.name} is not read. If it should be, save it as XLSX or CSV under the "
                    "name of the file that it stands for."
                )

    def _files(self) -> list[Path]:
        paths = [
            path
            for path in self.original.parent.iterdir()
            if path.suffix.lower() in LIMIT_MB and not path.name.startswith((".", "~$"))
        ]
        return sorted(paths, key=lambda path: (len(path.stem), path.stem, path.suffix != ".xlsx"))


def _digest(path: Path) -> bytes:
    with naming(path):
        return hashlib.sha256(path.read_bytes()).digest()


def _same(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    return a.columns.equals(b.columns) and all(
        np.array_equal(texts_of(a[name]), texts_of(b[name])) for name in a.columns
    )


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
