"""The files of format 2 that a store replaces: the answers, the sent rows and the vectors."""

from contextlib import suppress
from zipfile import BadZipFile

import numpy as np

from labeling_campaign.exchange._folder import Folder
from labeling_campaign.files._tables import read_file
from labeling_campaign.table._columns import find, require
from utils._shared import texts_of

COLUMNS = {
    "answers": ["id", "label", "labeler", "batch"],
    "sent": ["id", "labeler", "batch", "audit_sample", "cancelled"],
}


def read_ledger(folder: Folder, kind: str) -> list[tuple]:
    """The entries of all copies: the longest copy's, then what only another has."""
    copies = []
    for path in folder.copies(kind):
        table = read_file(path, as_text=True, needs=COLUMNS[kind][:3])
        table = table if find(table, "cancelled") else table.assign(cancelled=False)
        columns = {name: texts_of(table[require(table, name, path.name)]) for name in COLUMNS[kind]}
        if not all(map(str.isdecimal, columns["batch"])) or not all(columns["id"]):
            raise ValueError(
                f"{path.name}: every row needs an id, and a whole number as its batch."
            )
        columns["batch"] = columns["batch"].astype(int).astype(object)
        copies.append(list(zip(*columns.values(), strict=True)))
    entries: list[tuple] = []
    for copy in sorted(copies, key=len, reverse=True):
        seen = set(entries)
        entries += [row for row in copy if row not in seen]
    return entries


def read_vectors(folder: Folder) -> dict[bytes, np.ndarray]:
    """The vectors of a missing or damaged file are simply made again."""
    with (
        suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
        np.load(folder.path("embeddings").with_suffix(".npz")) as kept,
    ):
        return dict(zip(map(bytes, kept["texts"]), kept["vectors"], strict=True))
    return {}
