"""Comparisons and spellings of text that several layers need."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any


def plain_name(name: Any) -> str:
    """Return a column's name in a form that ignores case and spacing."""
    return re.sub(r"[\s_]+", " ", str(name)).strip().casefold()


def all_match(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    return all(map(pattern.fullmatch, texts))


def folded(name: str) -> str:
    """Return the name of a file or a person in a form that ignores case."""
    return unicodedata.normalize("NFC", name).casefold()


def bare(name: str) -> str:
    """Return only a name's letters and digits, without case or accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
