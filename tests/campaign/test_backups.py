"""A store that is lost or damaged, and an older one that is put back."""

import os
import re
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from campaign.office import (
    beside,
    bytes_in,
    campaign_on,
    customers,
    fill,
    history_in,
    labels,
    play,
    rewrite,
)

from labeling_campaign import Campaign, read_table

STORE = "-store.sqlite"
DAMAGE = {
    "gone": lambda data: None,
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "another file": lambda data: b"id,y\n" * 500,
    "a page": lambda data: data[:4096] + b"\xff" * 4096 + data[8192:],
    "one label": lambda data: data.replace(b"yes", b"yet"),
    "one cell": lambda data: data.replace(b"0.126", b"0.127"),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("reopen", [campaign_on, Campaign.open])
def test_the_error_names_the_newest_backup_and_its_advice_works(path, damage, reopen):
    campaign, store = play(campaign_on(path, model=None), 2), beside(path, STORE)
    data = DAMAGE[damage](store.read_bytes())
    store.unlink() if data is None else store.write_bytes(data)
    before = bytes_in(path.parent)
    with pytest.raises(ValueError, match="the newest backup") as error:
        reopen(path)
    assert bytes_in(path.parent) == before
    shutil.copy(path.with_name(re.search("Copy (.*), the newest", str(error.value))[1]), store)
    assert history_in(again := reopen(path)) == history_in(campaign)
    assert play(again).spent == 30


def test_the_last_few_steps_have_backups_without_vectors(path):
    campaign = campaign_on(path, text="town", audit=0, embed=lambda texts: [[1, 2]] * len(texts))
    campaign.send()
    for row_id in ("000", "001", "002", "003"):
        campaign.correct(row_id, "no")
    counts = []
    for store in [*sorted(path.parent.glob("*-backup-*")), campaign.files[0]]:
        with closing(sqlite3.connect(store)) as db:
            tables = "answers", "vectors"
            counts.append([db.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in tables])
    assert counts == [[2, 0], [3, 0], [4, 0], [4, 1]]


def test_a_backup_that_fails_loses_no_step_and_no_older_backup(path, monkeypatch):
    def disk_full(draft, final, replace=os.replace):
        if "backup" in final.name:
            raise OSError("No space left")
        replace(draft, final)

    campaign = play(campaign_on(path))
    backups = sorted(path.parent.glob("*backup*"))
    monkeypatch.setattr(os, "replace", disk_full)
    with pytest.warns(UserWarning, match="no new backup.*No space"):
        campaign.correct("119", "no")
    assert "119" in labels(campaign_on(path)) and sorted(path.parent.glob("*backup*")) == backups


LATER = {
    "alone": {},
    "a team": {"labelers": ["east", "west"], "overlap": 0.2},
    "new names": {"labelers": ["Ann Lee", "east-2"]},
}


@pytest.mark.filterwarnings("ignore:.*has changed since")
@pytest.mark.parametrize("later", LATER)
def test_batches_that_an_older_store_never_sent_are_taken_and_charged(path, later):
    campaign = play(campaign_on(path, budget=60))
    older = beside(path, STORE).read_bytes()
    campaign = play(campaign_on(path, budget=60, **LATER[later]))
    campaign.ask_again(list(labels(campaign))[:3])
    for batch in campaign.send():
        fill(batch, slice(1, None), answers="no")
    campaign.collect()

    beside(path, STORE).write_bytes(older)
    again = campaign_on(path, budget=60)
    assert again.spent == 10
    again.collect()
    pd.testing.assert_frame_equal(again.table, campaign.table)
    assert again.spent == campaign.spent
    assert sorted(again.answers["labeler"]) == sorted(campaign.answers["labeler"])


@pytest.mark.filterwarnings("ignore:.*has changed since")
@pytest.mark.parametrize("seed", [0, 1])
def test_an_older_store_issues_no_code_again(path, tmp_path_factory, seed):
    campaign = play(campaign_on(path, strategy=None))
    older = beside(path, STORE).read_bytes()
    away = shutil.move(campaign.send()[0], tmp_path_factory.mktemp("labeler") / "done.xlsx")
    beside(path, STORE).write_bytes(older)
    campaign = campaign_on(path, seed=seed)
    (batch,) = campaign.send()
    assert set(read_table(batch)["order_code"]).isdisjoint(read_table(away)["order_code"])

    done = fill(away)
    campaign.collect(away)
    assert set(done) < labels(campaign).keys() and campaign.spent == 20
    batch.unlink()
    assert set(done).isdisjoint(read_table(*campaign.send())["id"])


def test_an_older_store_overwrites_no_batch_and_says_to_collect(path):
    campaign = play(campaign_on(path))
    older = beside(path, STORE).read_bytes()
    fill(batch := campaign.send()[0])
    work = batch.read_bytes()
    beside(path, STORE).write_bytes(older)
    with pytest.warns(UserWarning) as said:
        assert campaign.send() != [batch]
    assert batch.read_bytes() == work and any("call collect" in str(w.message) for w in said)


@pytest.mark.filterwarnings("ignore:.*has changed since")
def test_an_older_store_takes_no_answer_for_another_row_with_the_same_id(path):
    rewrite(path, lambda table: table[:10].drop(columns="id"))
    campaign = play(campaign_on(path, audit=0))
    older = beside(path, STORE).read_bytes()
    first, sent, other = (
        customers(r).drop(columns="id") for r in (range(10), range(20), range(5, 15))
    )
    campaign.update(sent)
    fill(*campaign.send())
    beside(path, STORE).write_bytes(older)
    campaign.update(pd.concat([first, other]))
    with pytest.raises(ValueError, match="fit no order.*older store"):
        campaign.collect()
    assert campaign.spent == 10


@pytest.mark.filterwarnings("ignore:.*(has changed since|cannot undo)")
@pytest.mark.parametrize("question", ["tie", "asked again"])
def test_what_an_older_store_learns_from_files_undoes_no_later_correction(path, question):
    campaign = campaign_on(path, labelers=["a", "b"], overlap=1, classes=["no", "yes", "mine"])
    for batch, answer in zip(campaign.send(), ["no", "yes"], strict=True):
        row_id = min(fill(batch, answers=answer))
    if question == "asked again":
        campaign.collect()
    older = beside(path, STORE).read_bytes()
    if question == "tie":
        campaign.collect()
        fill(beside(path, "-ties-01.xlsx"), answers="no")
    else:
        campaign.ask_again([row_id])
        for batch in campaign.send():
            fill(batch, answers="no")
    beside(path, STORE).write_bytes(older)
    campaign.correct(row_id, "mine")
    campaign.collect()
    assert labels(campaign)[row_id] == "mine"


def test_the_owners_own_copies_are_never_deleted(path):
    campaign = campaign_on(path)
    copies = [
        shutil.copy(campaign.files[0], beside(path, f"-backup-{n}.sqlite")) for n in (1, 2030)
    ]
    play(campaign, 3)
    assert all(copy.exists() for copy in copies)
