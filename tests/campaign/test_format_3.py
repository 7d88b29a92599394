"""A team's folder that the release of format 3 left in the middle of a round."""

import json
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from bs4 import BeautifulSoup
from campaign.format_3.save import contents, letters, topic_of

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
