"""The names of a campaign's files, and the other files in its folder."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from labeling_campaign._spelling import folded
from labeling_campaign.files._tables import LIMIT_MB
from utils.common.votes import OWNER

EXPORTS = "campaign", "answers", "sent", "ranked", "labeled"
# What browsers and file managers put around the name of a copy.
_BEFORE_COPY = r"(?:(?:copy of|c[oó]pia d[ei]|copie de|kopie v[oa]n)[ _])*"
_AFTER_COPY = r"(?:[ _-]*(?:\(\d+\)|\d\d?|copy|c[oó]pia|[ck]opie))*"
_SUFFIXES = {"answers": ".csv", "sent": ".csv", "store": ".sqlite"}


class Folder:
    """The files beside the user's original, which itself may be missing."""

    def __init__(self, original: Path) -> None:
        self.original = original

    def path(self, kind: str) -> Path:
        """Return where a file is written. Only the large tables use the original's format."""
        is_large = kind in ("campaign", "ranked", "labeled")
        is_csv = is_large and self.original.suffix.lower() != ".xlsx"
        suffix = _SUFFIXES.get(kind, ".csv" if is_csv else ".xlsx")
        return self.original.with_name(f"{self.original.stem}-{kind}{suffix}")

    def paths(self, kind: str) -> Iterator[Path]:
        """Yield where a file is written, and then where it goes if that place is taken."""
        yield (path := self.path(kind))
        yield from (path.with_stem(f"{path.stem} ({n})") for n in count(2))

    def batch_path(self, number: int, labeler: str) -> Path:
        name = f"ties-{number:02}" if labeler == OWNER else f"batch-{number:02}-{labeler}"
        return self.path(name.removesuffix("-"))

    def copies(self, kind: str) -> list[Path]:
        """Return a file and its copies, such as those that Colab makes of a second upload."""
        pattern = f"({_BEFORE_COPY}{re.escape(folded(self.original.stem))})-{kind}{_AFTER_COPY}"
        suffixes = [".sqlite"] if kind == "store" else LIMIT_MB
        names = {path: folded(path.stem) for path in self.files()}
        # If "Copy of a" is there too, it is an original with a campaign of its own.
        others = set(names.values()) - {folded(self.original.stem)}
        copies = []
        for path, name in names.items():
            match = re.fullmatch(pattern, name)
            if match and match[1] not in others and path.suffix.lower() in suffixes:
                copies.append(path)
        return copies

    def other_stores(self) -> list[Path]:
        own = self.copies("store")
        return [path for path in self.files() if path.match("*-store*.sqlite") and path not in own]

    def of_other_campaigns(self) -> set[Path]:
        """Return the files that are named after another campaign in this folder."""
        names, ours = {path: folded(path.stem) for path in self.files()}, folded(self.original.stem)
        own = {*self.copies("store"), *self.copies("campaign")}
        found = (re.match("(.*)-(store|campaign)", names[path]) for path in names.keys() - own)
        campaigns = sorted({ours, *(match[1] for match in found if match)}, key=len, reverse=True)
        kinds = "|".join(["batch", "ties", *EXPORTS])
        patterns = {c: rf"^{re.escape(c)}$|{re.escape(c)}[ _-]+({kinds})" for c in campaigns}

        def owner_of(name: str) -> str:
            return next((c for c in campaigns if re.search(patterns[c], name)), ours)

        return {path for path, name in names.items() if owner_of(name) != ours}

    def files(self) -> list[Path]:
        """Return the visible files, each before its copies."""
        paths = (p for p in self.original.parent.iterdir() if not p.name.startswith((".", "~$")))
        files = (path for path in paths if path.is_file())
        return sorted(files, key=lambda path: (len(path.stem), path.stem, path.suffix != ".xlsx"))


def is_store(path: Path) -> bool:
    """Only SQLite may open these. On POSIX, closing one would drop this process's locks on it."""
    return ".sqlite" in path.name.lower()


def folder_of(path: Path) -> Folder:
    """Return the folder for the path of an original, or of a store."""
    named = re.fullmatch(f"{_BEFORE_COPY}(.*)-store{_AFTER_COPY}.sqlite", path.name, re.IGNORECASE)
    return Folder(path.with_name(f"{named[1]}.sqlite") if named else path)
