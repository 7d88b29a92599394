"""Find a campaign's files, including copies that browsers, mail programs or people renamed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from labeling_campaign.files._tables import LIMIT_MB
from utils.common.errors import warn
from utils.common.votes import OWNER

_BEFORE_COPY = r"(?:(?:copy of|c[oó]pia d[ei]|copie de|kopie v[oa]n)[ _])*"
_AFTER_COPY = r"(?:[ _-]*(?:\(\d+\)|\d\d?|copy|c[oó]pia|[ck]opie))*"
_GAP = "[ _-]+"
_SUFFIXES = {"answers": ".csv", "sent": ".csv", "store": ".sqlite"}


class BatchFile(NamedTuple):
    path: Path
    number: int
    rest: str  # the name after the number, which may start with a labeler's

    def labeler(self, names: Iterable[str]) -> str:
        fitting = [n for n in names if re.match(rf"{_GAP}{_loose(n)}(?![^\W_])", self.rest)]
        return max(fitting, key=lambda n: (f"-{folded(n)}" in self.rest, len(n)), default="")


class Folder:
    """The files beside the user's original, which itself may be missing."""

    def __init__(self, original: Path) -> None:
        self.original, self._stem = original, re.escape(folded(original.stem))

    def path(self, kind: str) -> Path:
        """Return where a file is written. Only the large tables use the original's format."""
        is_large = kind in ("campaign", "ranked", "labeled")
        is_csv = is_large and self.original.suffix.lower() != ".xlsx"
        suffix = _SUFFIXES.get(kind, ".csv" if is_csv else ".xlsx")
        return self.original.with_name(f"{self.original.stem}-{kind}{suffix}")

    def batch_path(self, number: int, labeler: str) -> Path:
        name = f"ties-{number:02}" if labeler == OWNER else f"batch-{number:02}-{labeler}"
        return self.path(name.removesuffix("-"))

    def saved_by_pages(self) -> list[Path]:
        return [path for path in self._files() if _is_saved_by_a_page(path)]

    def is_of_a_neighbor(self, campaign: str) -> bool:
        """Whether another campaign in this folder has that name."""
        stores = {folded(path.stem) for path in self._files([".sqlite"])}
        return folded(f"{campaign}-store") in stores - {folded(self.path("store").stem)}

    def copies(self, kind: str) -> list[Path]:
        pattern = f"{_BEFORE_COPY}{self._stem}-{kind}{_AFTER_COPY}"
        paths = self._files([".sqlite"] if kind == "store" else LIMIT_MB)
        return [path for path in paths if re.fullmatch(pattern, folded(path.stem))]

    def batches(self, kind: str = "batch") -> list[BatchFile]:
        """Return the batch files in order of their number, with an original before its copies."""
        pattern = rf"(.*{_loose(self.original.stem)}){_GAP}{kind}[ _-]*(\d+)(.*)"
        matches = {path: re.fullmatch(pattern, folded(path.stem)) for path in self._files(LIMIT_MB)}
        others = self._neighbors()
        found = [
            BatchFile(p, int(m[2]), m[3]) for p, m in matches.items() if m and m[1] not in others
        ]
        found = [file for file in found if not _is_saved_by_a_page(file.path)]
        return sorted(found, key=lambda file: file.number)

    def warn_of_unread_files(self) -> None:
        read = {self.original, *(file.path for k in ("batch", "ties") for file in self.batches(k))}
        read |= {path for kind in ("campaign", "answers", "sent") for path in self.copies(kind)}
        pages = rf"{self._stem}-(batch|ties)-\d+(-[\w .-]+)?"
        read |= {path for path in self._files([".html"]) if re.fullmatch(pages, folded(path.stem))}
        read |= set(self.saved_by_pages())
        ours = rf"{_BEFORE_COPY}{self._stem}({_GAP}(campaign|answers|batch|ties).*|( ?\(\d+\))+)"
        others = self._neighbors()
        for path in self._files():
            batch = re.match(r"(.*?)[ _-]*batch[ _-]*\d", name := folded(path.stem))
            if path not in read and (re.fullmatch(ours, name) or batch and batch[1] not in others):
                advice = (
                    "A page holds no answers. Its labeler must send the file that Save downloads."
                    if path.suffix.lower() == ".html"
                    else (
                        "If it should be read, save it as XLSX or CSV under the name that the "
                        "campaign gave it."
                    )
                )
                warn(f"{path.name} is not read. {advice}")

    def warn_of_a_namesake(self) -> None:
        """Warn if a new campaign starts on a copy, as when Colab names an upload m (1).xlsx."""
        plain = re.sub(f"^{_BEFORE_COPY}|{_AFTER_COPY}$", "", folded(self.original.stem))
        pattern = f"{_BEFORE_COPY}{re.escape(plain)}{_AFTER_COPY}-(store|campaign){_AFTER_COPY}"
        for path in self._files():
            if re.fullmatch(pattern, folded(path.stem)) and path != self.path("store"):
                return warn(
                    f"A new campaign begins on {self.original.name}. To continue the one in "
                    f"{path.name} instead, give your file the name that it had then."
                )

    def _neighbors(self) -> set[str]:
        """Return the names that other campaigns in this folder may have, to skip their batches."""
        stems = {re.sub("-(campaign|store)$", "", folded(path.stem)) for path in self._files()}
        return {stem for stem in stems if not re.fullmatch(_BEFORE_COPY + self._stem, stem)}

    def _files(self, suffixes: Iterable[str] = ()) -> list[Path]:
        paths = (p for p in self.original.parent.iterdir() if not p.name.startswith((".", "~$")))
        wanted = (
            p for p in paths if p.is_file() and (not suffixes or p.suffix.lower() in suffixes)
        )
        return sorted(wanted, key=lambda path: (len(path.stem), path.stem, path.suffix != ".xlsx"))


def _is_saved_by_a_page(path: Path) -> bool:
    """Recognize such a file by its first bytes, since browsers and mail programs rename it."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.match(rb'\W*"labeling_page":', file.read(100).replace(b"\0", b"")))
    return False


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _loose(name: str) -> str:
    return _GAP.join(map(re.escape, re.split(_GAP, folded(name))))
