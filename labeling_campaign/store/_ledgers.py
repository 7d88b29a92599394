"""The two files that only grow: every answer that was taken, and every row that was sent."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from labeling_campaign.store._folder import Folder
from labeling_campaign.table._columns import require
from labeling_campaign.table._labels import key
from utils._shared import elect, texts_of

OWNER, SKIP = "owner", "skip"


class Answer(NamedTuple):
    id: str
    label: str
    labeler: str  # empty if there is no team
    batch: int  # 0 if it came in no batch, and so cost nothing


class Sent(NamedTuple):
    id: str
    labeler: str
    batch: int
    audit_sample: str


def read_ledger(folder: Folder, kind: str, entry: Any) -> list[Any]:
    """The entries of all copies of a ledger: the longest copy's, then what only another has."""
    copies = []
    for path in folder.copies(kind):
        table = folder.read(path, as_text=True)
        columns = {name: texts_of(table[require(table, name, path.name)]) for name in entry._fields}
        if not all(map(str.isdecimal, columns["batch"])):
            raise ValueError(f"{path.name}: every row needs a whole number as its batch.")
        columns["batch"] = columns["batch"].astype(int).astype(object)
        copies.append(list(map(entry, *columns.values())))
    entries: list[Any] = []
    for copy in sorted(copies, key=len, reverse=True):
        seen = set(entries)
        entries += [row for row in copy if row not in seen]
    return entries


class Answers:
    """Every answer in the order of its arrival, and the label that follows for each id."""

    def __init__(self, answers: Iterable[Answer], *, can_skip: bool) -> None:
        self.all: list[Answer] = []
        self.by_id: dict[str, list[Answer]] = defaultdict(list)
        self.skip = SKIP if can_skip else None
        for answer in answers:
            self.add(answer)

    def add(self, answer: Answer) -> None:
        self.all.append(answer)
        self.by_id[answer.id].append(answer)

    def keys_from(self, labeler: str, row_id: str) -> list[str]:
        """All that a labeler has ever said about a row."""
        return [key(a.label) for a in self.by_id.get(row_id, ()) if a.labeler == labeler]

    def votes(self, row_id: str, upto: int | None = None) -> dict[str, str]:
        """Each labeler's last word on a row, unless that is "skip"."""
        last: dict[str, str] = {}
        for answer in self.by_id.get(row_id, [])[:upto]:
            if answer.labeler == "" and "" in last:  # with no team, the latest correction counts
                last.pop(OWNER, None)
            last[answer.labeler] = key(answer.label)
        return {labeler: vote for labeler, vote in last.items() if vote != self.skip}

    def verdict(self, row_id: str, upto: int | None = None) -> str:
        """The key of a row's label: the owner's, or else the majority's. A tie gives none."""
        votes = self.votes(row_id, upto)
        return votes[OWNER] if OWNER in votes else elect(votes.values(), nobody="")[0]

    def past_verdicts(self, row_id: str) -> set[str]:
        """Every label that a saved campaign file can have held for this row."""
        return {self.verdict(row_id, n + 1) for n in range(len(self.by_id.get(row_id, ())))}

    def ties(self) -> list[str]:
        return sorted(i for i in self.by_id if self.votes(i) and not self.verdict(i))

    def paid(self) -> dict[tuple[str, str], int]:
        """The batch of each (id, labeler) that cost money. Only a first answer does."""
        first = {(a.id, a.labeler): a.batch for a in reversed(self.all)}
        return {pair: batch for pair, batch in first.items() if batch and pair[1] != OWNER}

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.all, columns=Answer._fields)
