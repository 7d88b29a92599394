"""The newest ties file lists every open tie, and the earlier ones still count."""

import pytest
from campaign.office import beside, campaign_on, edit, labels

from labeling_campaign import read_table, write_table


def disagree(campaign):
    """One round, in which east says yes and west says no to everything."""
    for batch, label in zip(campaign.send(), ["yes", "no"], strict=True):
        sheet = read_table(batch).assign(y=label, comment=f"=why {label}")
        write_table(sheet, batch, overwrite=True)
    campaign.collect()


@pytest.fixture
def tied(path):
    """A campaign, its two ties files, and an id that is in both."""
    campaign = campaign_on(path, labelers=["east", "west"], overlap=0.2, audit=0, pages=True)
    disagree(campaign)
    disagree(campaign)
    old, new = (beside(path, f"-ties-0{n}.xlsx") for n in (1, 2))
    return campaign, old, new, read_table(old)["id"][0]


def test_the_newest_file_has_all_open_ties_with_what_was_said(tied, path, capsys):
    campaign, old, new, row_id = tied
    sheet = read_table(new)
    assert len(sheet) == 4 and set(read_table(old)["id"]) < set(sheet["id"])
    assert set(sheet["answers_given"]) == {"east: yes; west: no"} and sheet["y"].isna().all()
    assert set(sheet["remarks_given"]) == {"east: =why yes; west: =why no"}
    assert "east: =why yes" in new.with_suffix(".html").read_text("utf-8")

    edit(old, row_id, "no")
    kept = old.read_bytes(), new.read_bytes()
    disagree(campaign)
    assert f"5 ties wait for you in {path.stem}-ties-03.xlsx." in capsys.readouterr().out
    assert labels(campaign)[row_id] == "no" and (old.read_bytes(), new.read_bytes()) == kept
    assert row_id not in set(read_table(beside(path, "-ties-03.xlsx"))["id"])
    assert [ties["rows"] for ties in campaign.status()["ties"]] == [5]


@pytest.mark.filterwarnings("ignore:.*has earlier answers")
@pytest.mark.parametrize("steps", ["old new collect", "old collect new", "new collect old"])
def test_of_two_files_that_answer_a_tie_the_newer_counts(tied, steps, capsys):
    campaign, old, new, row_id = tied
    for step in [*steps.split(), "collect"]:
        if step == "collect":
            campaign.collect()
        else:
            edit(*{"old": (old, row_id, "no"), "new": (new, row_id, "yes")}[step])
    assert labels(campaign)[row_id] == "yes" and campaign.spent == 24
    assert ("replaces your earlier" in capsys.readouterr().out) == steps.startswith("old")


@pytest.mark.filterwarnings("ignore:.*has earlier answers")
@pytest.mark.parametrize("skips_first", [False, True])
def test_a_skip_in_the_newer_file_does_not_undo_a_decision(tied, skips_first):
    campaign, old, new, row_id = tied
    for file, answer in [(old, "no"), (new, "skip")][:: -1 if skips_first else 1]:
        edit(file, row_id, answer)
        campaign.collect()
    assert labels(campaign)[row_id] == "no"


def test_what_the_labelers_said_does_not_become_the_owners_comment(tied):
    campaign, _, new, _ = tied
    sheet = read_table(new).assign(y="yes")
    write_table(sheet[["id", "y", *sheet.columns.drop(["id", "y"])]], new, overwrite=True)
    campaign.collect()
    assert campaign.status()["ties"] == [] and len(campaign.report().comments) == 24
