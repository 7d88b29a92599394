"""Whatever happens: no paid answer is lost, none is on a wrong row, and the budget is kept."""

import os
import re
import shutil
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from campaign.office import beside, campaign_on, customers, rewrite

from labeling_campaign import read_table, write_table

BUDGET, CLASSES = 24, list("abcdefgh")  # with many classes, a misplaced answer shows
TEAMS = [[], ["ann", "bob"], ["bob", "eve"], ["ann"]]


class PowerCut(BaseException):
    pass


class Office:
    """Does things to a campaign's folder, and keeps its own simple account of labels and money.

    It knows a row by its ``x``, so that nothing that happens to the ids can mislead it.
    """

    def __init__(self, folder, rng, monkeypatch, has_ids):
        self.path, self.rng, self.monkeypatch = folder / "a.csv", rng, monkeypatch
        self.has_ids, self.team, self.n_copies, self.n_rows = has_ids, self.pick(TEAMS), 0, 40
        self.batches = {}  # by (number, labeler), the labeler's copy of each that was handed out
        self.said = {}  # every label ever given to a row, in order
        self.paid, self.owners, self.deleted = set(), set(), set()
        self.write_original()
        self.restart()

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))]

    def copy_name(self, stem, suffix):
        self.n_copies += 1
        return self.path.with_name(f"{stem} ({self.n_copies}){suffix}")

    def rows(self):
        table = customers(range(self.n_rows)).assign(x=np.arange(self.n_rows) * 7 + 1000)
        return table[~table["x"].isin(self.deleted)].iloc[:, 0 if self.has_ids else 1 :]

    def write_original(self):
        write_table(self.rows(), self.path, overwrite=True)

    def restart(self):
        settings = {"budget": BUDGET, "batch_size": 6, "audit": 4, "classes": CLASSES}
        self.campaign = campaign_on(
            self.path, accept_corrections=True, labelers=self.team, verbose=False, **settings
        )

    def new_label(self, x):
        said = self.said.setdefault(x, [])
        said.append(self.pick(label for label in CLASSES if label not in said))
        return said[-1]

    def open_rows(self, batch):
        return batch.index[batch["y"].isna() & ~batch["x"].isin(self.deleted)]

    def send(self):
        self.batches = {k: b for k, b in self.batches.items() if k[1] in (self.team or [""])}
        for path in self.campaign.send():
            number, labeler = re.match(r"a-batch-(\d+)-?([a-z]*)", path.stem).groups()
            assert labeler in (self.team or [""])
            self.batches.setdefault((number, labeler), read_table(path).astype({"y": object}))
        out = [x for batch in self.batches.values() for x in batch["x"][self.open_rows(batch)]]
        assert len({*out, *self.paid}) == len(out) + len(self.paid) <= BUDGET

    def hand_back(self, number, labeler):
        name = self.copy_name(f"a-batch-{number}-{labeler}", self.pick([".csv", ".xlsx"]))
        write_table(self.batches[number, labeler].sample(frac=1, random_state=self.rng), name)

    def fill(self, share=0.6):
        for key, batch in self.batches.items():
            rows = [row for row in self.open_rows(batch) if self.rng.random() < share]
            if rows:
                batch.loc[rows, "y"] = [self.new_label(x) for x in batch["x"][rows]]
                self.paid |= set(batch["x"][rows])
                self.hand_back(*key)

    def collect(self):
        self.campaign.collect()
        table = self.campaign.table
        assert sorted(table["x"]) == self.rows()["x"].tolist()
        self.taken = table.set_index("x")["y"].dropna().to_dict()
        assert self.taken == {x: said[-1] for x, said in self.said.items() if x not in self.deleted}
        histories = self.campaign.answers.groupby("id")["label"].agg(tuple)
        assert Counter(histories) == Counter(map(tuple, self.said.values()))
        assert self.campaign.spent == len(self.paid) <= BUDGET

    def correct(self):
        """The owner corrects a row in the campaign file, or the labeler in a copy of its batch."""
        self.collect()
        x = self.pick(self.taken or [None])
        keys = [key for key, b in self.batches.items() if x in set(b.dropna(subset="y")["x"])]
        if keys and x not in self.owners and self.rng.random() < 0.5:
            self.batches[keys[0]].loc[lambda b: b["x"] == x, "y"] = self.new_label(x)
            self.hand_back(*keys[0])
        elif x:
            self.owners.add(x)
            label = self.new_label(x)
            rewrite(
                beside(self.path, "-campaign.csv"),
                lambda t: t.assign(y=t["y"].mask(t["x"] == x, label)),
            )

    def copy(self):
        file = self.pick(self.campaign.files or [self.path])
        shutil.copy(file, self.copy_name(file.stem, file.suffix))

    def stray_file(self):
        name = self.copy_name(f"a-batch-{self.pick([0, 77, 99])}", ".csv")
        write_table(self.campaign.table[:9].assign(y=self.pick(["a", None])), name)

    def lose_files(self):
        self.collect()
        for path in self.path.parent.glob(self.pick(["a-b*", "a-c*", "a-a*", "a-st*", "a.csv"])):
            path.unlink()

    def add_rows(self):
        self.n_rows += 5
        self.write_original()

    def delete_rows(self):
        self.collect()
        wanted = {*self.paid, *(x for batch in self.batches.values() for x in batch["x"])}
        self.deleted |= {self.pick(sorted(wanted) or [1000]), self.rows()["x"].iloc[-1]}
        self.write_original()
        rewrite(beside(self.path, "-campaign.csv"), lambda t: t[~t["x"].isin(self.deleted)])
        self.collect()

    def renumber(self):
        self.collect()
        table = self.rows()[1:].sample(frac=1, random_state=self.rng)
        if self.has_ids:
            table["id"] = self.rows()["id"][:-1].array
        write_table(table, self.path, overwrite=True)
        self.collect()

    def change_team(self):
        self.team = self.pick(TEAMS)
        self.restart()
        self.send()

    def stop_between_writes(self):
        writes, replace = iter(range(self.rng.integers(3))), os.replace

        def failing(draft, path):
            if next(writes, None) is None:
                raise PowerCut
            replace(draft, path)

        self.fill()
        with self.monkeypatch.context() as patch, suppress(PowerCut):
            patch.setattr(os, "replace", failing)
            self.campaign.collect()
            self.send()
        self.restart()


STEPS = """send send send fill fill collect correct copy stray_file lose_files lose_files add_rows
delete_rows renumber change_team stop_between_writes restart"""


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(8))
def test_any_history(tmp_path, monkeypatch, seed):
    office = Office(tmp_path, np.random.default_rng(seed), monkeypatch, has_ids=seed % 2)
    for step in office.rng.choice(STEPS.split(), 25):
        getattr(office, step)()
    for _ in range(BUDGET):
        office.send()
        office.fill(share=1)
        office.collect()
        if len(office.paid) == BUDGET:
            break
    assert office.campaign.spent == BUDGET and office.campaign.send() == []
