"""Whatever happens: no paid answer is lost, none is on a wrong row, and the budget is kept."""

import os
import re
import shutil
import sqlite3
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from campaign.office import beside, campaign_on, customers, rewrite

from labeling_campaign import Campaign, read_table, write_table
from utils import models

BUDGET, CLASSES = 40, list("abcdefgh")  # with many classes, a misplaced answer shows
TEAMS = [[], ["ann", "bob"], ["Bob", "eve"], ["ann"]]


class PowerCut(BaseException):
    pass


class Office:
    """Does things to a campaign's folder, and keeps its own simple account of labels and money.

    It knows a row by its ``x``, so that nothing that happens to the ids can mislead it.
    """

    def __init__(self, folder, rng, monkeypatch, has_ids):
        self.path, self.rng, self.monkeypatch = folder / "a.csv", rng, monkeypatch
        self.has_ids, self.n_files, self.n_rows = has_ids, 0, 50
        self.team, self.cost = self.pick(TEAMS), 1
        self.batches = {}  # by name, each labeler's own copy, with the price of its rows
        self.said, self.paid = {}, {}  # by row: its labeler's latest answer, and what it cost
        self.owners, self.removed = {}, set()  # what only the store knows
        write_table(self.rows(), self.path)
        settings = {"budget": BUDGET, "batch_size": 6, "audit": 4, "classes": CLASSES}
        self.campaign = campaign_on(self.path, labelers=self.team, verbose=False, **settings)
        self.send()
        self.keep_a_backup()

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))]

    def rows(self):
        table = customers(range(self.n_rows)).assign(x=np.arange(self.n_rows) * 7 + 1000)
        return table.iloc[:, 0 if self.has_ids else 1 :]

    def id_of(self, x):
        return self.campaign.table.set_index("x")["id"][x]

    def restart(self, **changes):
        self.campaign = Campaign(self.path, model=models.logistic(), verbose=False, **changes)

    def send(self):
        for path in self.campaign.send():
            assert self.is_in_the_team(path.stem)
            self.batches.setdefault(path.stem, (read_table(path).astype({"y": object}), self.cost))

    def is_in_the_team(self, batch_name):
        labeler = re.sub(r"a-batch-\d+-?", "", batch_name).lower()
        return labeler in ([name.lower() for name in self.team] or [""])

    def hand_back(self, *batches):
        self.n_files += 1
        name = self.path.with_name(f"file {self.n_files}{self.pick(['.csv', '.xlsx'])}")
        write_table(pd.concat(batches).sample(frac=1, random_state=self.rng), name)

    def fill(self, share=0.6):
        changed = []
        for name, (batch, price) in self.batches.items():
            if not self.is_in_the_team(name):
                continue
            is_open = ~batch["x"].isin([*self.removed, *self.said])
            for row in batch.index[is_open & (self.rng.random(len(batch)) < share)]:
                x = batch["x"][row]
                batch.loc[row, "y"] = self.said[x] = self.pick(CLASSES)
                self.paid[x] = price
            changed.append(batch)
        if changed:
            self.hand_back(*changed)

    def collect(self):
        self.campaign.collect(accept_corrections=True)
        table = self.campaign.table.set_index("x")
        assert table.index.tolist() == [x for x in self.rows()["x"] if x not in self.removed]
        expected = {x: y for x, y in (self.said | self.owners).items() if x not in self.removed}
        assert table["y"].dropna().to_dict() == expected
        assert self.campaign.spent == sum(self.paid.values()) <= BUDGET

    def correct(self):
        self.collect()
        if rows := sorted(self.said.keys() - self.removed):
            x, label = self.pick(rows), self.pick(CLASSES)
            if self.rng.random() < 0.5:
                self.campaign.correct(self.id_of(x), label)
            elif label == (self.said | self.owners)[x]:
                return
            else:
                table = pd.DataFrame({"id": [self.id_of(x)], "y": label})
                self.campaign.update(table, overwrite=True)
            self.owners[x] = label

    def scramble_an_export(self):
        if (file := beside(self.path, "-campaign.csv")).exists():
            rewrite(file, lambda table: table.assign(y=np.roll(table["y"], 1))[1:])

    def scramble_the_original(self):
        table = self.rows()[1:].sample(frac=1, random_state=self.rng).assign(y="a")
        write_table(table, self.path, overwrite=True)

    def copy(self):
        file = self.pick(self.campaign.files)
        self.n_files += 1
        shutil.copy(file, file.with_stem(f"{file.stem} ({self.n_files + 100})"))

    def stray_file(self):
        self.hand_back(self.campaign.table[-9:].assign(y=self.pick(["a", None])))

    def lose_files(self):
        for path in self.path.parent.glob(self.pick(["a-bac*", "a-c*", "a-a*", "a-se*", "a.csv"])):
            path.unlink()

    def add_rows(self):
        self.n_rows += 5
        write_table(self.rows(), self.path, overwrite=True)
        assert len(self.campaign.update(self.path)) == 5

    def remove_rows(self):
        self.collect()
        sent = {x for batch, _ in self.batches.values() for x in batch["x"]}
        gone = {self.pick(sorted(sent)), self.rows()["x"].iloc[-1]} - self.removed
        self.campaign.remove([*map(self.id_of, gone)])
        self.removed |= gone

    def change_team(self):
        self.collect()
        self.team = self.pick(TEAMS)
        self.restart(labelers=self.team)
        self.send()
        self.batches = {n: batch for n, batch in self.batches.items() if self.is_in_the_team(n)}

    def change_cost(self):
        self.cost = self.pick([1, 2])
        self.restart(cost=self.cost)
        self.keep_a_backup()  # an older store cannot know a later price

    def keep_a_backup(self):
        newest = max(self.path.parent.glob("a-backup-*"), default=self.campaign.files[0])
        self.backup = newest.read_bytes(), deepcopy((self.owners, self.removed, self.n_rows))

    def restore_the_backup(self):
        """The owner's later edits are gone. The answers are not, since their files are there."""
        for copy in self.path.parent.glob("a-store*"):
            copy.unlink()
        beside(self.path, "-store.sqlite").write_bytes(self.backup[0])
        self.owners, removed, n_rows = deepcopy(self.backup[1])
        self.restart(labelers=["ann", "bob", "eve"])
        self.campaign.update(self.rows())
        self.campaign.remove([*map(self.id_of, self.removed - removed)])
        self.collect()
        self.restart(labelers=self.team)
        self.send()

    def stop_between_writes(self):
        writes, replace, connect = iter(range(self.rng.integers(8))), os.replace, sqlite3.connect

        def or_stop(action):
            def stopping(*args, **options):
                if next(writes, None) is None:
                    raise PowerCut
                return action(*args, **options)

            return stopping

        self.fill()
        with self.monkeypatch.context() as patch, suppress(PowerCut):
            patch.setattr(os, "replace", or_stop(replace))
            patch.setattr(sqlite3, "connect", or_stop(connect) if self.n_files % 2 else connect)
            self.campaign.collect()
            self.campaign.send()
        self.restart()
        self.send()


STEPS = """send send send fill fill fill collect correct correct scramble_an_export copy stray_file
scramble_the_original lose_files add_rows remove_rows change_team change_cost keep_a_backup
restore_the_backup restore_the_backup stop_between_writes restart"""


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(8))
def test_any_history(tmp_path, monkeypatch, seed):
    office = Office(tmp_path, np.random.default_rng(seed), monkeypatch, has_ids=seed % 2)
    for step in office.rng.choice(STEPS.split(), 25):
        getattr(office, step)()
    for _ in range(BUDGET):
        office.collect()
        if not office.campaign.send():
            break
        office.send()
        office.fill(share=1)
    assert BUDGET - office.cost < office.campaign.spent <= BUDGET
