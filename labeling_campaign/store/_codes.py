"""The code that travels with each row of a batch, such as ``k7fm-3-qx9m4tbw2c``.

It has the campaign's tag, the batch's number, six random characters, and four that are computed
from the order. So a store that never placed the order can still tell what it was.
"""

import hashlib
import re

from labeling_campaign._spelling import folded

# Without vowels, no code spells a word, and no spreadsheet takes one for a date or a number.
_CHARACTERS = "23456789bcdfghjkmnpqrstvwxz"
CODE = re.compile(rf"([{_CHARACTERS}]{{4}})-(\d{{1,9}})-[{_CHARACTERS}]{{10}}")


def tag_from(seed: object) -> str:
    return _digest(seed, 4)


def tag_of(code: str) -> str:
    return code.partition("-")[0]


def batch_of(code: str) -> int:
    return int(code.split("-")[1])


def codes_for(
    tag: str, batch: int, labeler: str, rows: list[tuple[str, int]], seed: object
) -> list[str]:
    """Return a code for each (id, ``replaces``). They ascend, and so tell the order of sending."""
    randoms = sorted(_digest((seed, batch, labeler, n), 6) for n in range(len(rows)))
    starts = [f"{tag}-{batch}-{random}" for random in randoms]
    return [start + _check(start, labeler, *row) for start, row in zip(starts, rows, strict=True)]


def was_issued_for(code: str, labeler: str, row_id: str, replaces: int) -> bool:
    return code[-4:] == _check(code[:-4], labeler, row_id, replaces)


def _check(start: str, labeler: str, row_id: str, replaces: int) -> str:
    return _digest((start, folded(labeler), row_id, int(replaces)), 4)


def _digest(seed: object, length: int) -> str:
    digest = hashlib.sha256(ascii(seed).encode()).digest()
    return "".join(_CHARACTERS[byte % len(_CHARACTERS)] for byte in digest[:length])
