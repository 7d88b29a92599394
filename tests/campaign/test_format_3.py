"""A team's folder that the release of format 3 left in the middle of a round."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from bs4 import BeautifulSoup
from campaign.format_3.save import contents, letters, topic_of
from campaign.office import before_each_write, rewrite

import labeling_campaign
from labeling_campaign import Campaign, read_table, write_table

STORED = Path(__file__).with_name("format_3")
EXPECTED = json.loads((STORED / "team.json").read_bytes())


@pytest.fixture
def path(tmp_path):
    yield shutil.copytree(STORED / "team", tmp_path / "team") / "a.xlsx"
    plt.close("all")


def answer(batches):
    for batch in batches:
        table = read_table(batch)
        write_table(table.assign(topic=table["message"].map(topic_of)), batch, overwrite=True)


@pytest.mark.parametrize("lost", [[], ["a.xlsx", "a-campaign.xlsx", "a-answers.csv", "a-sent.csv"]])
def test_it_opens_whole_and_takes_the_sheet_and_the_page_that_are_back(path, lost):
    for name in lost:
        path.with_name(name).unlink()
    campaign = Campaign.open(path, embed=letters)
    assert contents(campaign) == EXPECTED["opened"]
    campaign.collect()
    assert contents(campaign) == EXPECTED["collected"]


def test_it_goes_on_with_its_settings_and_its_wishes(path):
    campaign = Campaign.open(path, embed=letters)
    campaign.collect()
    (north,) = campaign.send()
    assert north.name == "a-batch-02-north.xlsx"
    answer([north])
    campaign.collect()
    assert campaign.table.set_index("id")["topic"]["005"] == "other"  # north has broken the tie

    batches = campaign.send()
    assert "035" in [row for batch in batches for row in read_table(batch)["id"]]  # ask_again
    page = BeautifulSoup(batches[0].with_suffix(".html").read_bytes(), "html.parser")
    shown = json.loads(page.find(id="data").string)
    assert shown["instructions"] == "Label the main request."
    assert dict(shown["classes"]) == {
        "billing": "Invoices and charges",
        "access": "Cannot get in",
        "other": "",
    }
    while batches:
        answer(batches)
        campaign.collect()
        batches = campaign.send()
    assert campaign.spent == 120
    assert set(campaign.table["topic"].dropna()) == {"billing", "access", "other"}


def test_its_vectors_are_not_paid_for_again(path):
    asked = []

    def counting(texts):
        asked.extend(texts)
        return letters(texts)

    Campaign.open(path, embed=counting).ranking()
    assert 0 < len(asked) < 5


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_folder_without_unread_edits_goes_on_without_a_warning(path):
    before = path.with_name("a-campaign.xlsx").read_bytes()
    Campaign.open(path, embed=letters).collect()
    assert path.with_name("a-campaign.xlsx").read_bytes() != before
    assert not [*path.parent.glob("a-campaign?*.xlsx")]


def test_edits_that_were_not_read_are_left_alone_for_update(path):
    file = path.with_name("a-campaign.xlsx")
    rewrite(
        file, lambda table: table.assign(topic=table["topic"].mask(table["id"] == "000", "other"))
    )
    edited = file.read_bytes()
    with pytest.warns(UserWarning, match=r"update\('a-campaign.xlsx'\)"):
        campaign = Campaign.open(path, embed=letters)
        campaign.collect()
        assert contents(campaign) == EXPECTED["collected"] and file.read_bytes() == edited
    assert campaign.update(file, overwrite=True)["id"].tolist() == ["000"]


def test_a_kill_during_the_upgrade_loses_nothing(path, tmp_path_factory, monkeypatch):
    with before_each_write(path.parent, tmp_path_factory, monkeypatch) as remains:
        Campaign.open(path, embed=letters)
    assert sum(any(folder.glob("*-journal")) for folder in remains) > 1
    for folder in remains[:: len(remains) // 6 + 1]:
        campaign = Campaign.open(folder / path.name, embed=letters)
        campaign.collect()
        assert contents(campaign) == EXPECTED["collected"]


@pytest.mark.parametrize("name", ["a-store.sqlite", "a-store (1).sqlite"])
def test_the_backup_from_before_the_upgrade_is_an_older_store_of_the_same_campaign(path, name):
    campaign = Campaign.open(path, embed=letters)
    for _ in range(3):
        campaign.collect()
        answer(campaign.send())
    campaign.collect()
    shutil.copy(path.with_name("a-backup-before-upgrade.sqlite"), path.with_name(name))
    again = Campaign.open(path, embed=letters)
    again.collect()
    assert again.spent == campaign.spent > EXPECTED["collected"]["spent"] + 20
    assert again.table.equals(campaign.table)


def test_opening_a_current_store_loads_none_of_the_upgrade(path):
    Campaign.open(path, embed=None)
    code = "import sys; from labeling_campaign import Campaign; Campaign(sys.argv[1]).collect();"
    code += "sys.exit('labeling_campaign.older' in sys.modules)"
    home = Path(labeling_campaign.__file__).parents[1]
    assert subprocess.run([sys.executable, "-c", code, path], cwd=home).returncode == 0
