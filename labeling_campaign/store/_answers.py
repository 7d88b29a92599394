"""Every answer that was taken, and the label that follows for each row."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from utils._shared import OWNER, SKIP, key, standing_votes, verdict


class Answer(NamedTuple):
    id: str
    label: str
    labeler: str  # empty if there is no team
    batch: int  # 0 if it answers no order, and so cost nothing
    step: int


class Answers:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self.all: list[Answer] = []
        self.by_id: dict[str, list[Answer]] = defaultdict(list)
        self.skip: str | None = SKIP
        for answer in answers:
            self.add(answer)

    def add(self, answer: Answer) -> None:
        self.all.append(answer)
        self.by_id[answer.id].append(answer)

    def keys_from(self, labeler: str, row_id: str) -> list[str]:
        """All that a labeler has ever said about a row."""
        return [key(a.label) for a in self.by_id.get(row_id, ()) if a.labeler == labeler]

    def votes(self, row_id: str, step: float = float("inf")) -> dict[str, str]:
        said = ((a.labeler, key(a.label)) for a in self.by_id.get(row_id, ()) if a.step <= step)
        return standing_votes(said, self.skip)

    def verdict(self, row_id: str, step: float = float("inf")) -> str:
        """The key of a row's label, today or after an earlier step. A tie gives none."""
        return verdict(self.votes(row_id, step))

    def paid(self) -> dict[tuple[str, str], int]:
        """The batch of each (id, labeler) that cost money. Only a first answer does."""
        first = {(a.id, a.labeler): a.batch for a in reversed(self.all)}
        return {pair: batch for pair, batch in first.items() if batch and pair[1] != OWNER}
