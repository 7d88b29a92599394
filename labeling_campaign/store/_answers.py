"""Every answer that was collected, and the label that these answers give each row."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from utils.common.cells import key
from utils.common.votes import OWNER, SKIP, standing_votes, verdict

Question = tuple[str, str, int]  # an order's id, labeler and ``replaces``. Each is paid for once


class Answer(NamedTuple):
    id: str
    label: str  # as it was given, whatever the class is called today
    labeler: str  # empty if there is no team
    batch: int  # 0 if it answers no order, and so cost nothing
    step: int
    replaces: int = 0  # for a row that was asked again, how many answers it had by then


class Answers:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self.all: list[Answer] = []
        self.by_id: dict[str, list[Answer]] = defaultdict(list)
        self.skip: str | None = SKIP
        self.former: dict[str, Any] = {}
        for answer in answers:
            self.add(answer)

    def add(self, answer: Answer) -> None:
        self.all.append(answer)
        self.by_id[answer.id].append(answer)

    def key_of(self, answer: Answer) -> str:
        """Return the key of the answer's class, under that class's current name."""
        given = key(answer.label)
        return key(self.former[given]) if given in self.former else given

    def keys_from(self, labeler: str, row_id: str, replaces: int | None = None) -> list[str]:
        """Return all of a labeler's answers about a row, or only those to one question about it."""
        said = (a for a in self.by_id.get(row_id, ()) if a.labeler == labeler)
        return [self.key_of(a) for a in said if replaces in (None, a.replaces)]

    def n_replaced(self, row_id: str, step: float = float("inf")) -> int:
        """Count a row's first answers that a new one has replaced. A skip replaces nothing."""
        new = (a for a in self.by_id.get(row_id, ()) if a.replaces and a.step <= step)
        return max((a.replaces for a in new if self.key_of(a) != self.skip), default=0)

    def counted(self, row_id: str, step: float = float("inf")) -> list[Answer]:
        """Return the answers to the latest question about a row, and the owner's since then."""
        start = self.n_replaced(row_id, step)
        later = (a for a in self.by_id.get(row_id, [])[start:] if a.step <= step)
        return [a for a in later if a.replaces == start or a.labeler == OWNER]

    def votes(self, row_id: str, step: float = float("inf")) -> dict[str, str]:
        said = ((a.labeler, self.key_of(a)) for a in self.counted(row_id, step))
        return standing_votes(said, self.skip)

    def compared(self, row_id: str) -> dict[str, str]:
        """Return the votes that labelers are judged by. Asking again must not erase a dispute."""
        votes = self.votes(row_id)
        if len(votes.keys() - {OWNER}) > 1 or not self.n_replaced(row_id):
            return votes
        first = (a for a in self.by_id[row_id] if not a.replaces and a.labeler != OWNER)
        earlier = standing_votes(((a.labeler, self.key_of(a)) for a in first), self.skip)
        if len(set(earlier.values())) > 1 and (label := verdict(votes)):
            return earlier | {OWNER: label}  # the new answer settled it
        return earlier if len(earlier) > 1 else votes

    def verdict(self, row_id: str, step: float = float("inf")) -> str:
        """Return the key of a row's label, now or after an earlier step. A tie gives ""."""
        return verdict(self.votes(row_id, step))

    def paid(self) -> dict[Question, int]:
        """Return the batch of each question that cost money. Only its first answer is charged."""
        first = {(a.id, a.labeler, a.replaces): a.batch for a in reversed(self.all)}
        return {asked: batch for asked, batch in first.items() if batch and asked[1] != OWNER}
