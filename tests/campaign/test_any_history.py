"""Whatever happens: no paid answer is lost, none is on a wrong row, and the budget is kept."""

import os
import shutil

import numpy as np
import pytest
from campaign.office import campaign_on, customers, labels

from labeling_campaign import read_table, write_table

BUDGET, CLASSES = 24, list("abcdefgh")  # with many classes, a misplaced answer shows


class PowerCut(BaseException):
    pass


class Office:
    """Does things to a campaign's folder, and keeps its own account of them."""

    def __init__(self, folder, rng, monkeypatch):
        self.path, self.rng, self.monkeypatch = folder / "a.csv", rng, monkeypatch
        self.batches = {}  # the name of each that was handed out, and the labeler's copy
        self.said = {}  # every label ever given to an id, in order
        self.taken, self.n_copies, self.n_rows = {}, 0, 40
        write_table(customers(range(self.n_rows)), self.path)
        self.restart()

    def restart(self):
        settings = {"budget": BUDGET, "batch_size": 6, "audit": 4, "classes": CLASSES}
        self.campaign = campaign_on(self.path, accept_corrections=True, **settings)

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))]

    def new_label(self, row_id):
        said = self.said.setdefault(row_id, [])
        said.append(self.pick(label for label in CLASSES if label not in said))
        return said[-1]

    def send(self):
        for path in self.campaign.send():
            self.batches.setdefault(path.stem[:10], read_table(path).astype({"y": object}))
        ids = [row_id for batch in self.batches.values() for row_id in batch["id"]]
        assert len(ids) == len(set(ids)) <= BUDGET

    def hand_back(self, name):
        self.n_copies += 1
        copy = f"{name} ({self.n_copies}){self.pick(['.csv', '.xlsx'])}"
        write_table(
            self.batches[name].sample(frac=1, random_state=self.rng), self.path.with_name(copy)
        )

    def fill(self, share=0.6):
        for name, batch in self.batches.items():
            rows = batch.index[batch["y"].isna() & (self.rng.random(len(batch)) < share)]
            if len(rows):
                batch.loc[rows, "y"] = [self.new_label(row_id) for row_id in batch["id"][rows]]
                self.hand_back(name)

    def collect(self):
        self.campaign.collect()
        self.taken = labels(self.campaign)
        assert self.taken == {row_id: said[-1] for row_id, said in self.said.items()}
        assert self.campaign.answers.groupby("id")["label"].agg(list).to_dict() == self.said
        assert self.campaign.spent == len(self.said) <= BUDGET

    def correct(self):
        """The owner corrects a row in the campaign file, or the labeler in a copy of its batch."""
        self.collect()
        row_id = self.pick(self.taken or [None])
        if row_id and self.rng.random() < 0.5:
            table = read_table(saved := self.path.with_name("a-campaign.csv"))
            table.loc[table["id"] == row_id, "y"] = self.new_label(row_id)
            write_table(table, saved, overwrite=True)
        elif row_id:
            (name,) = [name for name, batch in self.batches.items() if row_id in set(batch["id"])]
            self.batches[name].loc[lambda b: b["id"] == row_id, "y"] = self.new_label(row_id)
            self.hand_back(name)

    def copy(self):
        path = self.path.with_name(f"a-{self.pick(['campaign', 'answers', 'sent'])}.csv")
        self.n_copies += 1
        if path.exists():
            shutil.copy(path, path.with_stem(f"{path.stem} ({self.n_copies})"))

    def lose_files(self):
        self.collect()
        for path in self.path.parent.glob(self.pick(["a-batch*", "a-campaign*"])):
            path.unlink()

    def add_rows(self):
        self.n_rows += 5
        write_table(customers(range(self.n_rows)), self.path, overwrite=True)

    def stop_between_writes(self):
        writes, replace = iter(range(self.rng.integers(3))), os.replace

        def failing(draft, path):
            if next(writes, None) is None:
                raise PowerCut
            replace(draft, path)

        self.fill()
        with self.monkeypatch.context() as patch:
            patch.setattr(os, "replace", failing)
            try:
                self.campaign.collect()
                self.campaign.send()
            except PowerCut:
                self.restart()


STEPS = "send send fill collect correct copy lose_files add_rows stop_between_writes restart"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(6))
def test_any_history(tmp_path, monkeypatch, seed):
    office = Office(tmp_path, np.random.default_rng(seed), monkeypatch)
    for step in office.rng.choice(STEPS.split(), 20):
        getattr(office, step)()
    for _ in range(BUDGET // 6 + 1):
        office.send()
        office.fill(share=1)
        office.collect()
    assert office.campaign.spent == BUDGET and office.campaign.send() == []
