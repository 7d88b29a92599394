"""The file that a labeling page saves. The site's tests drive the page itself."""

import json
import shutil

import pytest
from bs4 import BeautifulSoup
from campaign.office import beside, campaign_on, customers, labels, lose_the_store

from labeling_campaign import read_table, write_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def data_of(batch):
    page = BeautifulSoup(batch.with_suffix(".html").read_bytes(), "html.parser")
    return json.loads(page.find(id="data").string)


def save(batch, name, answers, time=1, encoding="utf-8"):
    """``answers`` has "label:comment" or None for each of the first rows. Returns the labels."""
    data = data_of(batch)
    said = zip(data["rows"], answers, strict=False)
    rows = [[row[0], *f"{text}:".split(":")[:2]] for row, text in said if text is not None]
    saved = {"labeling_page": data["from"] | {"time": time}, "answers": rows}
    batch.with_name(name).write_text(json.dumps(saved), encoding=encoding)
    return {row_id: label for row_id, label, _ in rows if label}


def test_a_page_has_its_sheets_rows_and_neither_guesses_nor_audit_marks(path):
    write_table(customers().assign(llm="Label: yes", y=None), path, overwrite=True)
    for batch in campaign_on(path, pages=True, guess="llm", labelers=["a", "b"]).send():
        data, page = data_of(batch), batch.with_suffix(".html").read_text("utf-8")
        assert data["columns"] == ["x", "town"] and {len(row) for row in data["rows"]} == {3}
        assert [row[0] for row in data["rows"]] == read_table(batch)["id"].tolist()
        assert not any(word in page for word in ("Label: yes", "audit", "://", "/*{"))


def test_a_page_needs_classes(path):
    with pytest.raises(ValueError, match="pages=True needs classes="):
        campaign_on(path, pages=True, classes=())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_is_known_by_its_content(path, encoding):
    campaign, expected = campaign_on(path, pages=True, labelers=list("abcd"), batch_size=8), {}
    names = "download", "Unknown-2.txt", "my [1]-batch-07-a.csv", "my [1]-batch-01-a.json"
    for batch, name in zip(campaign.send(), names, strict=True):
        expected |= save(batch, name, ["yes", "no"], encoding=encoding)
    campaign.collect()
    assert labels(campaign) == expected and campaign.spent == 8
    assert campaign.answers["labeler"].value_counts().to_dict() == dict.fromkeys("abcd", 2)


@pytest.mark.parametrize("is_late", [False, True])
def test_the_latest_save_counts_and_an_earlier_one_fills_its_gaps(path, is_late):
    campaign = campaign_on(path, pages=True, accept_corrections=is_late)
    (batch,) = campaign.send()
    latest = save(batch, "b", ["no", None, "no"], time=2)
    if is_late:
        campaign.collect()
    earlier = save(batch, "a", ["yes", "yes"], time=1)
    campaign.collect()
    assert labels(campaign) == earlier | latest and len(campaign.answers) == 3


def test_a_change_after_collecting_is_a_correction(path):
    campaign = campaign_on(path, pages=True)
    (batch,) = campaign.send()
    save(batch, "a", ["yes"], time=1)
    campaign.collect()
    first, second = save(batch, "b", ["no", "no"], time=2)
    for _ in range(2):
        with pytest.warns(UserWarning, match=f"id {first} .*collect.accept_corrections=True"):
            campaign.collect()
        assert labels(campaign) == {first: "yes", second: "no"}
    campaign = campaign_on(path, pages=True, accept_corrections=True)
    campaign.collect()
    assert list(labels(campaign).values()) == ["no", "no"]
    back = save(batch, "d", ["yes", "no"], time=3)
    campaign.collect()
    assert labels(campaign) == back and campaign.spent == 2


def test_another_campaigns_file_is_never_taken(path, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    neighbor, namesake = path.with_name("twin.csv"), tmp_path / "elsewhere" / path.name
    shutil.copy(path, neighbor)
    write_table(customers().assign(town="Ayr"), namesake)
    campaign, twin = campaign_on(path, pages=True), campaign_on(neighbor, pages=True, target="z")
    campaign.send()
    save(*twin.send(), "download", ["yes"])
    campaign.collect(), twin.collect()
    save(*campaign_on(namesake, pages=True).send(), "far", ["yes"])
    shutil.copy(namesake.with_name("far"), tmp_path)
    with pytest.warns(UserWarning, match="far is not read"):
        campaign.collect()
    assert (campaign.spent, twin.spent) == (0, 1)


@pytest.mark.parametrize("event", ["lost", "edited", "edited and lost", "renamed"])
def test_a_page_that_is_out_still_counts_after(path, event):
    campaign = campaign_on(path, pages=True)
    (batch,) = campaign.send()
    expected, mark = save(batch, "download", ["yes"] * 10), data_of(batch)["from"]["mark"]
    if "edited" in event:
        campaign.update(campaign.table.assign(town="Ayr"), overwrite=True)
    if "lost" in event:
        lose_the_store(path)
    if event == "lost":
        batch.with_suffix(".html").unlink()
    if event == "renamed":
        campaign.rename({"yes": "sure"})
        expected = dict.fromkeys(expected, "sure")
    campaign = campaign_on(path, pages=True, instructions="Newer")
    assert campaign.send() == [batch]
    assert data_of(batch)["from"]["mark"] == mark or event == "lost"
    assert data_of(batch)["instructions"] == "Newer"
    campaign.collect()
    assert labels(campaign) == expected


def test_a_cut_file_is_named_and_the_others_are_taken(path):
    campaign = campaign_on(path, pages=True, labelers=["a", "b"])
    first, second = campaign.send()
    save(first, "cut", ["yes"])
    (cut := path.with_name("cut")).write_bytes(cut.read_bytes()[:-9])
    expected = save(second, "whole", ["no"])
    with pytest.raises(ValueError, match="cut: .* damaged"):
        campaign.collect()
    assert labels(campaign) == expected


def test_a_page_that_comes_back_in_place_of_its_answers_is_named(path):
    campaign = campaign_on(path, pages=True)
    (batch,) = campaign.send()
    shutil.copy(batch.with_suffix(".html"), beside(batch, " (1).html"))
    with pytest.warns(UserWarning, match="A page holds no answers"):
        campaign.collect()


def comments_in(campaign):
    return campaign.report().comments["comment"].tolist()


@pytest.mark.parametrize("arrivals", [["ab"], ["b", "a"]])
def test_what_a_later_save_has_undone_stays_undone(path, arrivals):
    campaign = campaign_on(path, pages=True, accept_corrections=True)
    (batch,) = campaign.send()
    saves = {"a": (["yes:rude", "no:first draft", "yes"], 1), "b": (["yes", "no:final", ""], 2)}
    for names in arrivals:
        for name in names:
            save(batch, name, *saves[name])
        campaign.collect()
        for name in names:
            batch.with_name(name).unlink()
    assert (len(labels(campaign)), campaign.spent, comments_in(campaign)) == (2, 2, ["final"])


def test_an_undo_after_collecting_is_a_correction_and_the_answer_stays_paid(path):
    campaign = campaign_on(path, pages=True)
    (batch,) = campaign.send()
    first, second = save(batch, "a", ["yes:rude", "no"], time=1)
    campaign.collect()
    save(batch, "b", ["", "no"], time=2)
    with pytest.warns(UserWarning, match=f"id {first} .'yes', now 'skip'"):
        campaign.collect()
    assert len(labels(campaign)) == 2 and comments_in(campaign) == []
    campaign.collect(accept_corrections=True)
    assert labels(campaign) == {second: "no"} and campaign.spent == 2
