"""Folders that the releases of formats 1 and 2 wrote, and folders whose store is lost."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from campaign.format_2.save import USUAL, letters
from campaign.office import (
    beside,
    bytes_in,
    campaign_on,
    edit,
    fill,
    labels,
    lose_the_store,
    other,
    play,
    rewrite,
    truth,
)

from labeling_campaign import Campaign, next_batch, read_table

ALONE = USUAL | {"text": "note", "embed": letters}
TEAM = USUAL | {"text": "note", "labelers": ["east", "west"], "overlap": 0.2}


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copytree(Path(__file__).parent / name, tmp_path / "a")


@pytest.mark.parametrize(
    ("name", "file", "settings", "spent", "out"),
    [
        ("alone", "a.xlsx", ALONE, 16, ["a-batch-03.xlsx"]),
        ("team", "a.csv", TEAM, 12, ["a-batch-02-east.xlsx", "a-batch-02-west.xlsx"]),
    ],
)
def test_a_format_2_folder_opens_whole_and_goes_on(copy_of, name, file, settings, spent, out):
    path = copy_of(f"format_2/{name}") / file
    before, table = bytes_in(path.parent), read_table(beside(path, f"-campaign{path.suffix}"))
    campaign = Campaign(path, **settings)
    assert bytes_in(path.parent).items() > before.items()
    pd.testing.assert_frame_equal(campaign.table, table)
    assert [batch.name for batch in campaign.send()] == out and campaign.spent == spent
    assert all(bytes_in(path.parent)[f] == before[f] for f in ("a-answers.csv", "a-sent.csv"))
    assert ("a-ties-01.xlsx" in [file.name for file in campaign.files]) == (name == "team")
    assert play(campaign, 5).spent == 50 and campaign.send() == []
    assert labels(campaign).items() > table.set_index("id")["y"].dropna().to_dict().items()


def test_the_embeddings_file_is_not_paid_for_again(copy_of):
    asked = []
    embed = {"embed": lambda texts: asked.extend(texts) or letters(texts)}
    Campaign(copy_of("format_2/alone") / "a.xlsx", **ALONE | embed).ranking()
    assert 0 < len(asked) < 5


@pytest.mark.parametrize("lost", ["a.csv", "a-campaign*", "a-answers*", "a-sent*", "a-*s*.csv"])
def test_a_teams_folder_that_lacks_a_file_costs_the_same(copy_of, lost):
    path = copy_of("format_2/team") / "a.csv"
    table = read_table(beside(path, "-campaign.csv")).dropna(subset="y")
    for file in path.parent.glob(lost):
        file.unlink()
    campaign = Campaign(path, **TEAM | {"labelers": ["east", "north"], "seed": 1})
    campaign.collect()
    assert campaign.spent == 18 and campaign.table["audit_sample"].sum() == 8
    pd.testing.assert_frame_equal(campaign.table.loc[table.index], table)


@pytest.mark.parametrize(
    ("file", "change", "settings", "cause"),
    [
        ("a-campaign.csv", None, {"target": "urgent"}, "no column 'urgent'"),
        ("a-campaign.csv", None, {"target": "x", "classes": ()}, "not a campaign on 'x'"),
        ("a-campaign.csv", lambda t: t.rename(columns={"id": "n"}), {}, "no column 'id'"),
        ("a-campaign.csv", lambda t: t.drop(columns="audit_sample"), {}, "audit_sample is gone"),
        ("a-campaign.csv", lambda t: t.assign(y=t["y"][::-1].array), {}, "sorted alone"),
        (
            "a-campaign.csv",
            lambda t: t.assign(id=t["id"][::-1].array),
            {},
            "sorted alone|not where",
        ),
        ("a-answers.csv", lambda t: t.assign(batch="one"), {}, "whole number"),
        ("a.csv", lambda t: t[1:].assign(id=t["id"][:-1].array), {}, "rows are not where"),
    ],
)
def test_what_cannot_be_reconciled_is_refused_by_name(copy_of, file, change, settings, cause):
    path = copy_of("format_2/team") / "a.csv"
    rewrite(path.with_name(file), change or (lambda table: table))
    if file == "a.csv":
        beside(path, "-campaign.csv").unlink()
    before = bytes_in(path.parent)
    with pytest.raises(ValueError, match=cause):
        Campaign(path, **TEAM | settings)
    assert bytes_in(path.parent) == before


def test_an_answers_file_that_lost_the_zeros_of_its_ids(path):
    play(campaign_on(path))
    lose_the_store(path)
    pd.read_csv(beside(path, "-answers.csv")).to_csv(beside(path, "-answers.csv"), index=False)
    with pytest.raises(ValueError, match="drops leading zeros"):
        campaign_on(path)


def test_a_lost_store_is_rebuilt_for_a_table_with_its_own_comments(path):
    rewrite(path, lambda table: table.rename(columns={"town": "comment"}).assign(y=truth))
    campaign = campaign_on(path, audit=0)
    campaign.ask_again(["000"])
    play(campaign)
    lose_the_store(path)
    assert labels(campaign_on(path, audit=0)) == labels(campaign)


def test_an_old_copy_of_the_campaign_file_does_not_block_the_way_back(path):
    campaign = campaign_on(path)
    campaign.correct("000", "no")
    shutil.copy(beside(path, "-campaign.csv"), beside(path, "-campaign - Copy.csv"))
    play(campaign)
    lose_the_store(path)
    beside(path, "-answers.csv").unlink()
    assert labels(again := campaign_on(path)) == labels(campaign) and again.spent == 10


@pytest.fixture
def released(copy_of):
    """Made by format 1's chapter 9: batch 1 is full, batch 2 has 6 of 10, and batch 3 is out."""
    return copy_of("format_1") / "customers.csv"


def test_a_format_1_folder_opens_whole_and_goes_on(released):
    before = read_table(beside(released, "-campaign.csv"))
    campaign = campaign_on(released, budget=50)
    campaign.collect()
    pd.testing.assert_frame_equal(read_table(beside(released, "-campaign.csv")), before)
    pd.testing.assert_frame_equal(campaign.table, before, check_dtype=False)
    assert (campaign.spent, len(campaign.answers)) == (16, 20)
    assert campaign.send() == [beside(released, "-batch-03.xlsx")]
    while batches := campaign.send():
        for batch in batches:
            fill(batch)
        campaign.collect()
    assert campaign.spent == 50 and (campaign.table["y"] == truth(before)).sum() == 54
    assert len(next_batch(campaign.table, target="y", size=5)) == 5


@pytest.mark.parametrize("where", ["-campaign.csv", "-batch-01 (1).xlsx"])
def test_a_correction_in_a_format_1_folder(released, where):
    row_id, label = read_table(beside(released, "-batch-01.xlsx"))[["id", "y"]].iloc[0]
    source = beside(released, where.replace(" (1)", ""))
    edit(source, row_id, other(label), to=beside(released, where))
    for _ in range(2):
        campaign = campaign_on(released, accept_corrections=True)
        campaign.collect()
        assert (labels(campaign)[row_id], campaign.spent) == (other(label), 16)


def test_a_rebuilt_store_keeps_the_prices_and_knows_the_batches_that_are_away(path, tmp_path):
    campaign = play(campaign_on(path, cost=2))
    (batch,) = campaign_on(path, cost=0.5).send()
    fill(batch)
    (tmp_path / "away").mkdir()
    away = [shutil.move(file, tmp_path / "away") for file in path.parent.glob("*-batch-*")]
    lose_the_store(path)
    campaign = campaign_on(path, cost=0.5)
    campaign.collect(away)
    assert (campaign.spent, len(labels(campaign))) == (25, 20)


def test_rows_that_a_format_2_campaign_had_not_read_wait_for_update(copy_of):
    path = copy_of("format_2/team") / "a.csv"
    table = read_table(path)
    rewrite(path, lambda table: pd.concat([table, table[:1].assign(id="new", note="Fresh")]))
    with pytest.warns(UserWarning, match=r"update\('a.csv'\)"):
        campaign = Campaign(path, **TEAM)
    assert len(campaign.table) == len(table)
    assert campaign.update(path)["id"].tolist() == ["new"]
