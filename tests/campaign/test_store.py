"""The one file that holds a campaign: its copies, and what may befall it."""

import builtins
import io
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime, time, timedelta

import joblib
import numpy as np
import pandas as pd
import pytest
from campaign.office import (
    before_each_write,
    beside,
    bytes_in,
    campaign_on,
    customers,
    fill,
    labels,
    other,
    play,
)

from labeling_campaign import Campaign, read_table, write_table
from labeling_campaign.files import _csv, _xlsx
from utils import strategies

STORE = "-store.sqlite"


def moved(store, folder, name=None):
    folder.mkdir(exist_ok=True)
    return shutil.copy(store, folder / (name or store.name))


@pytest.mark.parametrize("name", ["my [1].csv", "my [1]-store (2).sqlite"])
def test_the_store_alone_carries_the_campaign(path, tmp_path, name):
    campaign = play(campaign_on(path, labelers=["east", "west"], cost=0.5, model=None))
    out = [read_table(batch) for batch in campaign.send()]
    moved(campaign.files[0], tmp_path / "elsewhere", "my [1]-store (2).sqlite")
    again = Campaign.open(tmp_path / "elsewhere" / name)
    pd.testing.assert_frame_equal(again.table, campaign.table)
    pd.testing.assert_frame_equal(again.answers, campaign.answers)
    assert all(a.equals(read_table(b)) for a, b in zip(out, again.send(), strict=True))
    assert play(again).spent == 10
    assert [file.name for file in again.files] == [file.name for file in campaign.files]


def test_every_cell_comes_back_in_its_type(tmp_path):
    odd = [datetime(2024, 1, 2, 3, 4), date(1999, 1, 1), time(7), timedelta(1.5), "\0\ud83d", 0.1]
    columns = {"odd": pd.Series(odd, dtype=object), "x": range(6), "gaps": [True, None] * 3}
    write_table(pd.DataFrame(columns), path := tmp_path / "a.xlsx")
    campaign = Campaign(path, target="y", budget=np.int64(5), classes=np.arange(2), drop="odd")
    campaign.collect()
    again = Campaign.open(path)
    pd.testing.assert_frame_equal(again.table[list(columns)], read_table(path))
    assert read_table(again.files[1])["odd"].tolist() == read_table(path)["odd"].tolist()


def test_a_step_reads_no_file_that_is_unchanged(path, monkeypatch):
    play(campaign_on(path), 2)
    for file_format in (_csv, _xlsx):
        monkeypatch.delattr(file_format, "read")
    monkeypatch.delattr(_xlsx, "read_every_sheet")
    campaign = campaign_on(path)
    campaign.collect()
    campaign.correct("000", "no")
    assert len(campaign.ranking()) == 120 - len(labels(campaign))
    monkeypatch.undo()
    assert read_table(beside(path, "-campaign.csv"))["y"][0] == "no"


def test_results_follow_the_store(path):
    campaign = play(campaign_on(path, audit=20), 2)
    play(campaign_on(path, audit=20), 2)
    assert "Spent 40" in campaign.report().text
    table, before = campaign.table, campaign.score()
    audited, elsewhere = table.query("audit_sample"), campaign_on(path, audit=20)
    elsewhere.correct(audited["id"].iloc[0], other(audited["y"].iloc[0]))
    assert not campaign.score().equals(before)
    first = campaign.ranking()["id"].iloc[0]
    elsewhere.remove([first])
    assert first not in set(campaign.ranking()["id"])
    elsewhere.update(table[["id"]].assign(x=-table["x"]), overwrite=True)
    assert campaign.model().predict(pd.DataFrame({"x": [-3], "town": "Ély"})) == ["yes"]


@pytest.mark.filterwarnings("error:.*has changed since")
def test_a_process_killed_at_any_write(path, tmp_path_factory, monkeypatch):
    with before_each_write(path.parent, tmp_path_factory, monkeypatch) as remains:
        whole = play(campaign_on(path, budget=10))
    assert sum(any(folder.glob("*-journal")) for folder in remains) > 4
    for folder in remains:
        again = play(campaign_on(folder / path.name, budget=10))
        assert (labels(again), again.spent, len(again.answers)) == (labels(whole), 10, 10)
        assert read_table(again.files[1]).equals(read_table(whole.files[1]))


def test_two_processes_lose_nothing_and_order_one_batch(path):
    def at_work(path, row_ids):
        campaign = campaign_on(path, verbose=False)
        for row_id in row_ids:
            campaign.correct(row_id, "no")
        return campaign.send()

    ids = customers()["id"][:20].tolist()
    first, second = joblib.Parallel(2)(joblib.delayed(at_work)(path, ids[n::2]) for n in (0, 1))
    assert first == second == [beside(path, "-batch-01.xlsx")]
    assert read_table(beside(path, "-campaign.csv"))["y"].count() == 20
    assert len(read_table(beside(path, "-sent.csv"))) == len(read_table(*first)) == 10


def test_a_step_that_another_overtakes_starts_again(path):
    pending = []

    def slow(*args):
        while pending:
            pending.pop()()
        return strategies.margin(*args)

    campaign = play(campaign_on(path, strategy=slow), 2)
    row_id = campaign.ranking()["id"].iloc[0]
    pending.append(lambda: campaign_on(path, strategy=slow, budget=24).correct(row_id, "no"))
    (batch,) = campaign.send()
    assert not pending and len(read_table(batch)) == 4 and labels(campaign)[row_id] == "no"


def test_an_export_that_is_saved_while_its_successor_is_written_is_left_alone(path, monkeypatch):
    campaign, file, write = play(campaign_on(path)), beside(path, "-campaign.csv"), _csv.write

    def slow(table, draft):
        if "x" in table:
            file.write_text("my work")
        write(table, draft)

    monkeypatch.setattr(_csv, "write", slow)
    campaign.correct("119", "no")
    assert file.read_text() == "my work"


def test_a_file_that_is_open_in_excel_holds_nothing_up(path, monkeypatch):
    def refuse(*names):
        raise PermissionError

    campaign = campaign_on(path)
    fill(*campaign.send())
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="open in Excel"):
        patch.setattr(os, "replace", refuse)
        campaign.collect()
    campaign.collect()
    assert read_table(beside(path, "-campaign.csv"))["y"].count() == campaign.spent == 10


def test_a_newer_format_is_named(path):
    play(campaign_on(path))
    with closing(sqlite3.connect(beside(path, STORE))) as db:
        db.execute("PRAGMA user_version = 5")
    with pytest.raises(ValueError, match="newer format 5"):
        campaign_on(path)


def test_nothing_but_sqlite_opens_a_store(path, monkeypatch):
    """Closing any other handle on the file would drop this process's locks, on POSIX."""
    opened, plain_open = [], io.open

    def watched(file, *args, **options):
        opened.append(str(file))
        return plain_open(file, *args, **options)

    campaign = play(campaign_on(path, pages=True))
    shutil.copy(beside(path, STORE), beside(path, "-store (1).sqlite"))
    monkeypatch.setattr(io, "open", watched)
    monkeypatch.setattr(builtins, "open", watched)
    play(campaign).export()
    with pytest.raises(ValueError, match="is a store"):
        campaign.update(campaign.files[0])
    assert opened and not [name for name in opened if ".sqlite" in name]


def test_reading_a_campaign_changes_no_file(path):
    campaign = play(campaign_on(path, audit=20), 3)
    before = bytes_in(path.parent)
    campaign.score(), campaign.model(), campaign.files, campaign_on(path, audit=20).collect()
    assert bytes_in(path.parent) == before


@pytest.mark.filterwarnings("error::UserWarning")
def test_of_all_downloads_together_the_fullest_store_counts(path, tmp_path):
    campaign, laptop = campaign_on(path), tmp_path / "laptop"
    for copy in ("", " (1)", " (2)"):
        for file in play(campaign).files:
            moved(file, laptop, f"{file.stem}{copy}{file.suffix}")
        campaign.update(customers(range(len(campaign.table) + 5)))
    again = campaign_on(laptop / path.name)
    pd.testing.assert_frame_equal(again.table, campaign.table[:-5])
    assert play(again).spent == campaign_on(laptop / path.name).spent == 40


@pytest.mark.parametrize("cause", ["have diverged", "different campaigns"])
def test_stores_that_do_not_belong_together_are_named(path, tmp_path, cause):
    campaign, theirs = play(campaign_on(path)), moved(path, tmp_path / "theirs")
    if cause == "have diverged":
        moved(beside(path, STORE), theirs.parent)
    campaign.correct("000", "no")
    shutil.copy(play(campaign_on(theirs)).files[0], beside(path, "-store (1).sqlite"))
    with pytest.raises(ValueError, match=rf"store.sqlite, .*store \(1\).sqlite .*{cause}"):
        campaign.send()


@pytest.mark.parametrize("change", [{"budget": 25}, {"drop": ["town"]}])
def test_a_setting_is_a_step_that_a_copy_cannot_pass_over(path, tmp_path, change):
    laptop = moved(play(campaign_on(path)).files[0], tmp_path / "laptop")
    campaign_on(path, **change)
    shutil.copy(play(campaign_on(laptop)).files[0], beside(path, "-store (1).sqlite"))
    with pytest.raises(ValueError, match="have diverged"):
        campaign_on(path)


def test_a_draft_gives_way_to_the_store_that_is_uploaded_after_it(path, tmp_path):
    campaign = play(campaign_on(path))
    campaign_on(fresh := moved(path, tmp_path / "colab"))
    moved(campaign.files[0], fresh.parent, "my [1]-store (1).sqlite")
    assert labels(campaign_on(fresh)) == labels(campaign)
