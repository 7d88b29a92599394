"""The code that travels with each row of a batch, such as ``k7fm-3-qx9m4tbw2cdh``.

It has the campaign's tag, the batch's number, five random characters, four that are computed from
the order, and three from the row's cells. So a store that never placed the order can still tell
what it was, and whether it has the same row under that id.
"""

import hashlib
import re

from labeling_campaign._spelling import folded

# Without vowels, no code spells a word, and no spreadsheet takes one for a date or a number.
_CHARACTERS = "23456789bcdfghjkmnpqrstvwxz"
CODE = re.compile(rf"([{_CHARACTERS}]{{4}})-(\d{{1,9}})-[{_CHARACTERS}]{{12}}")


def tag_from(seed: object) -> str:
    return _digest(seed, 4)


def tag_of(code: str) -> str:
    return code.partition("-")[0]


def batch_of(code: str) -> int:
    return int(code.split("-")[1])


def codes_for(
    tag: str, batch: int, labeler: str, rows: list[tuple[str, int, str]], seed: object
) -> list[str]:
    """Return a code for each (id, ``replaces``, cells). They ascend, in the order of sending."""
    randoms = sorted(_digest((seed, batch, labeler, n), 5) for n in range(len(rows)))
    codes = []
    for random, (row_id, replaces, cells) in zip(randoms, rows, strict=True):
        start = f"{tag}-{batch}-{random}"
        codes.append(start + _check(start, labeler, row_id, replaces) + _digest((start, cells), 3))
    return codes


def was_issued_for(code: str, labeler: str, row_id: str, replaces: int) -> bool:
    return code[-7:-3] == _check(code[:-7], labeler, row_id, replaces)


def fits_cells(code: str, cells: str) -> bool:
    return code[-3:] == _digest((code[:-7], cells), 3)


def _check(start: str, labeler: str, row_id: str, replaces: int) -> str:
    return _digest((start, folded(labeler), row_id, int(replaces)), 4)


def _digest(seed: object, length: int) -> str:
    digest = hashlib.sha256(ascii(seed).encode()).digest()
    return "".join(_CHARACTERS[byte % len(_CHARACTERS)] for byte in digest[:length])
