"""Two comparisons of text that several layers need."""

import re
from collections.abc import Iterable
from typing import Any


def plain_name(name: Any) -> str:
    """Return a column's name in a form that ignores case and spacing."""
    return re.sub(r"[\s_]+", " ", str(name)).strip().casefold()


def all_match(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    return all(map(pattern.fullmatch, texts))
