"""A campaign in memory: its table, its answers, and the rows that were sent."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labeling_campaign.files._xlsx import CHOICES
from labeling_campaign.store._folder import Folder
from labeling_campaign.store._ledgers import OWNER, Answers, Sent
from labeling_campaign.table import _labels
from labeling_campaign.table._columns import ROUND, find
from labeling_campaign.table._rows import Rows, understand
from utils._shared import as_column


@dataclass(eq=False)
class State:
    folder: Folder
    rows: Rows
    answers: Answers
    sent: list[Sent]
    notes: list[str] = field(default_factory=list)  # to be said once all is saved

    def set_table(self, table: pd.DataFrame) -> None:
        rows = self.rows
        self.rows = understand(
            table, rows.target, rows.id_column, rows.named, text=rows.text, check_labels=False
        )

    def spellings(self) -> dict[str, object]:
        answered = _labels.spellings(answer.label for answer in self.answers.all)
        return answered | self.rows.known | _labels.spellings(self.rows.named)

    def apply_answers(self) -> None:
        """Make the table's labels and rounds follow from the answers."""
        answers, table, spelled = self.answers, self.rows.table.copy(), self.spellings()
        labels, rounds = np.full((2, len(table)), None, dtype=object)
        ids = list(answers.by_id)
        for row_id, row in zip(ids, self.rows.positions(ids), strict=True):
            if row >= 0 and (verdict := answers.verdict(row_id)):
                batches = [a.batch for a in answers.by_id[row_id] if a.labeler != OWNER]
                labels[row], rounds[row] = spelled[verdict], min(batches, default=0)
        table[self.rows.target] = as_column(labels).array
        table[find(table, ROUND)] = pd.array(rounds, dtype="Int64")
        self.set_table(table)

    def out(self) -> list[Sent]:
        """What was sent and is not answered. Deleting a row from the table withdraws it."""
        return [
            entry
            for entry in self.sent
            if entry.id in self.rows.ids and not self.answers.keys_from(entry.labeler, entry.id)
        ]

    def n_committed(self) -> int:
        """The answers that are paid for, or will have to be."""
        owed = {(entry.id, entry.labeler) for entry in self.out() if entry.labeler != OWNER}
        return len(self.answers.paid()) + len(owed)

    def note_sent(self, ids: list[str], labeler: str, batch: int) -> None:
        marks = self.rows.audit[self.rows.positions(ids)]
        self.sent += [Sent(i, labeler, batch, str(m)) for i, m in zip(ids, marks, strict=True)]

    def save(self) -> None:
        """The answers go first: the campaign file can be made again from them."""
        self.folder.write("answers", self.answers.table())
        table = self.rows.table.copy(deep=False)
        table.attrs = {CHOICES: {self.rows.target: list(self.rows.known.values())}}
        self.folder.write("campaign", table)
        self.folder.write("sent", pd.DataFrame(self.sent, columns=Sent._fields))
