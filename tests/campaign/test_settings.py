"""The settings live in the store, and change only when an argument says so."""

import shutil

import pandas as pd
import pytest
from campaign.office import beside, bytes_in, campaign_on, customers, fill, labels, play, rewrite

from labeling_campaign import Campaign, read_table, write_table
from utils import models, strategies


@pytest.mark.parametrize("reopen", [Campaign, Campaign.open])
def test_a_setting_that_is_left_out_stays(path, reopen, capsys):
    rewrite(path, lambda table: table.assign(leak=table["x"] > 0, llm="yes"))
    settings = {"cost": 2, "drop": "leak", "labelers": ["a", "b"], "overlap": 0.2, "guess": "llm"}
    play(campaign_on(path, model=None, instructions="Look.", pages=True, **settings))
    campaign = reopen(path)
    batches = campaign.send()
    assert "Changed" not in (said := capsys.readouterr().out) and said.count("leak (dropped)") == 2
    assert [len(read_table(batch)) for batch in batches] == [4, 4]
    assert "llm" not in read_table(batches[0])
    assert "Look." in batches[0].with_suffix(".html").read_text("utf-8")
    assert play(campaign, 2).spent == 40


def test_an_empty_value_clears_a_setting(path, capsys):
    play(campaign_on(path, drop=["town"], labelers=["a", "b"], overlap=0.2, instructions="Look."))
    capsys.readouterr()
    (batch,) = Campaign(path, drop=[], labelers=[], instructions="", model=None).send()
    assert batch.name.endswith("batch-02.xlsx") and "town (dropped)" not in capsys.readouterr().out
    with pytest.raises(ValueError, match="no sheet 'how to label'"):
        read_table(batch, sheet="how to label")


@pytest.mark.parametrize("reopen", [Campaign, Campaign.open])
def test_a_change_is_said_and_binds_a_campaign_that_is_open(path, reopen, capsys):
    campaign = play(campaign_on(path, model=None))
    reopen(path, budget=15, labelers=["east"])
    assert "Changed settings: budget=15 (was 40), labelers=" in capsys.readouterr().out
    assert play(campaign, 3).spent == 15
    assert campaign.answers["labeler"].tolist() == [""] * 10 + ["east"] * 5


@pytest.mark.parametrize("reopen", [Campaign, Campaign.open])
def test_code_must_be_given_again(path, reopen):
    play(campaign_on(path, strategy=strategies.margin))
    with pytest.raises(ValueError, match="Pass model= and strategy= again"):
        reopen(path)
    assert reopen(path, model=models.logistic(), strategy=None).spent == 10
    assert reopen(path, model=None).spent == reopen(path).spent == 10


def test_only_campaign_starts_one_and_it_needs_a_target_and_a_budget(path):
    with pytest.raises(FileNotFoundError, match="store.sqlite"):
        Campaign.open(path, target="y", budget=5)
    with pytest.raises(ValueError, match="needs budget="):
        Campaign(path, target="y")
    assert list(path.parent.iterdir()) == [path]


def test_an_order_keeps_the_price_that_it_was_placed_at(path):
    campaign = play(campaign_on(path, cost=0.1, budget=9, audit=20))
    fill(*campaign.send())
    campaign = campaign_on(path, cost=2, budget=9, audit=20)
    campaign.collect()
    assert campaign.spent == 2
    assert play(campaign, 2).spent == 8 and len(labels(campaign)) == 23
    assert read_table(beside(path, "-sent.csv"))["price"].tolist() == [0.1] * 20 + [2] * 3


def test_the_permission_to_correct_is_not_stored(path):
    play(campaign_on(path, model=None, accept_corrections=True))
    rewrite(beside(path, "-batch-01.xlsx"), lambda table: table.assign(y="skip"))
    with pytest.raises(ValueError, match="accept_corrections"):
        Campaign.open(path).collect()


@pytest.mark.parametrize("names", [{"yes": "accepted"}, {"no": "zilch"}, {"no": "b", "yes": "a"}])
@pytest.mark.parametrize("again", [{}, {"positive": None}])
def test_the_positive_class_is_inferred_once(path, names, again):
    campaign = play(campaign_on(path, strategy=strategies.greedy), 2)
    before = campaign.ranking()["id"].tolist()
    campaign.rename(names)
    campaign = campaign_on(path, strategy=strategies.greedy, **again)
    assert campaign.ranking()["id"].tolist() == before
    assert set(read_table(*campaign.send())["id"]) == set(before[:10])


def test_with_a_third_class_the_ranking_keeps_its_class_until_it_is_cleared(path):
    before = play(campaign_on(path), 2).ranking()["id"].tolist()
    assert campaign_on(path, classes=["no", "yes", "z"]).ranking()["id"].tolist() == before
    ranked = campaign_on(path, classes=["no", "yes", "z"], positive=None).ranking()
    assert ranked["probability"].min() >= 0.5


@pytest.mark.parametrize("name", ["JOSÉ ANN", "Jose\u0301 Ann", "jose_ann", " José-Ann "])
def test_a_labeler_in_another_spelling_is_the_same_person(path, name):
    out = campaign_on(path, labelers=["José Ann", "west"]).send()
    campaign = campaign_on(path, labelers=[name, "west"])
    assert campaign.send() == out
    assert set(play(campaign, 2).answers["labeler"]) == {"José Ann", "west"}


def test_a_team_can_shrink_to_one(path):
    campaign_on(path, labelers=["east", "west"], overlap=0.2, model=None).send()
    assert len(labels(play(Campaign.open(path, labelers=["east"])))) == 10


@pytest.mark.parametrize(
    "change", [{"target": "urgent"}, {"id_column": "x"}, {"text": "town"}, {"sheet": "b"}]
)
def test_another_question_is_refused_before_anything_is_written(tmp_path, change):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for name in "ab":
            customers().to_excel(book, sheet_name=name, index=False)
    with pytest.warns(UserWarning, match="sheet="):
        play(campaign_on(path))
    before = bytes_in(tmp_path)
    assert campaign_on(path, sheet="a", target="Y ").spent == 10
    assert campaign_on(path, sheet=None, text=None).spent == 10
    with pytest.raises(ValueError, match=f"has {[*change][0]}=.* cannot become"):
        campaign_on(path, **change)
    assert bytes_in(tmp_path) == before


@pytest.mark.filterwarnings("error:.*has changed since")
def test_a_draft_reads_the_original_again_and_keeps_its_settings(path):
    campaign_on(path, target="typo", audit=5, model=None, cost=4).collect()
    rewrite(path, lambda _: customers(range(50, 110)).assign(y=["no", "yes"] + [None] * 58))
    campaign = Campaign(path, target="y", audit=7)
    assert "typo" not in campaign.table and campaign.table["audit_sample"].sum() == 7
    assert labels(campaign) == {"050": "no", "051": "yes"} and play(campaign).spent == 40


def test_a_drafts_exports_follow_its_original(path):
    for label in ("no", "yes"):
        write_table(customers().assign(y=[label] + [None] * 119), path, overwrite=True)
        campaign_on(path).collect()
        assert read_table(beside(path, "-campaign.csv"))["y"][0] == label


ENDS = {
    "send": lambda campaign: campaign.send(),
    "correct": lambda campaign: campaign.correct("000", "no"),
    "update": lambda campaign: campaign.update(customers()),
    "remove": lambda campaign: campaign.remove(["000"]),
}


@pytest.mark.parametrize("verb", ENDS)
def test_the_first_verb_ends_the_draft(path, verb):
    ENDS[verb](campaign := campaign_on(path))
    rewrite(path, lambda _: customers(range(130)))
    with pytest.warns(UserWarning, match=r"update\('my \[1\].csv'\)"):
        assert campaign_on(path).table.equals(campaign.table)


COPIES = {
    "renamed.csv": lambda path, to: path.rename(to),
    "my [1] (1).csv": shutil.copy,
    "sorted.xlsx": lambda path, to: write_table(read_table(path).sort_values("x"), to),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_renamed_original_starts_no_new_campaign(path, name):
    play(campaign_on(path))
    COPIES[name](path, path.with_name(name))
    before = bytes_in(path.parent)
    with pytest.raises(ValueError, match=r"my \[1\]-store.*back to my \[1\].csv.*another folder"):
        campaign_on(path.with_name(name))
    with pytest.raises(FileNotFoundError, match=r"my \[1\]-store.*rename it back"):
        Campaign.open(path.with_name(name))
    assert bytes_in(path.parent) == before
    assert campaign_on(path.with_name(name), target="urgent").spent == 0


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_campaign_on_other_rows_starts_and_one_on_more_rows_is_warned(path):
    play(campaign_on(path))
    write_table(customers(range(200, 320)).assign(id=customers()["id"]), path.with_name("b.csv"))
    write_table(customers(range(130)), path.with_name("c.csv"))
    campaign_on(path.with_name("b.csv"))
    with pytest.warns(UserWarning, match="campaign on 120 of these rows"):
        campaign_on(path.with_name("c.csv"))


def test_a_copy_of_a_workbook_starts_a_campaign_on_another_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for name, rows in {"north": range(120), "south": range(200, 260)}.items():
            customers(rows).to_excel(book, sheet_name=name, index=False)
    campaign_on(path, sheet="north").send()
    assert len(campaign_on(shutil.copy(path, tmp_path / "b.xlsx"), sheet="south").table) == 60


def test_another_file_of_the_same_name_is_not_mixed_in(path):
    play(campaign_on(path))
    write_table(customers(range(200, 300)), path.with_suffix(".xlsx"))
    with pytest.warns(UserWarning, match="campaign on my .1..csv"):
        assert len(campaign_on(path.with_suffix(".xlsx")).table) == 120


def test_a_campaign_on_a_file_called_copy_of_is_another_campaign(path):
    campaign = campaign_on(path)
    write_table(customers(range(200, 300)), copy := path.with_name(f"Copy of {path.name}"))
    play(campaign_on(copy))
    assert campaign_on(path).table.equals(campaign.table) and play(campaign).spent == 10


@pytest.mark.parametrize("wrong", [{"encoding": "nope"}, {"header": "x"}, {"budget": None}])
def test_a_wrong_value_is_not_stored(path, wrong):
    play(campaign_on(path, labelers=["a", "b"], overlap=0.2))
    with pytest.raises(ValueError, match=[*wrong][0]):
        campaign_on(path, **wrong)
    assert play(campaign_on(path, overlap=None, guess=[])).spent == 22
