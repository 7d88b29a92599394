"""What labelers are told, what they say besides a label, and how they spell one."""

import openpyxl
import pandas as pd
import pytest
from campaign.office import beside, campaign_on, customers, fill, labels, rewrite
from openpyxl.comments import Comment

from labeling_campaign import Campaign, merge_labels, read_table, write_table

CLASSES = {"yes": "=Above zero", "no": "Zero or below"}
RULE = "Look at x.\nIgnore the town."


def guidelines(batch):
    sheet = openpyxl.load_workbook(batch)["how to label"]
    assert sheet.sheet_state == "visible"
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    return {name: text for name, text in sheet.values if name}


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_batch_has_the_guidelines_and_still_reads_as_one_table(path):
    (batch,) = campaign_on(path, classes=CLASSES, instructions=RULE).send()
    found = guidelines(batch)
    assert found["Instructions"] == RULE and list(found.items())[-2:] == list(CLASSES.items())
    assert list(read_table(batch)) == ["id", "x", "town", "y", "comment", "order_code"]


def test_a_batch_without_guidelines_has_a_column_for_comments_too(path):
    (batch,) = campaign_on(path).send()
    assert list(read_table(batch)) == ["id", "x", "town", "y", "comment", "order_code"]


def test_open_keeps_the_guidelines_also_when_a_list_adds_a_class(path, capsys):
    campaign_on(path, classes={0: "Not", 1: "Surely"}, instructions=RULE, model=None).collect()
    Campaign.open(path, classes=[0, 1, 2])
    assert "Changed settings: classes (added 2)." in capsys.readouterr().out
    found = guidelines(*Campaign.open(path).send())
    assert [found[name] for name in ("Instructions", "0", "1", "2")] == [
        RULE,
        "Not",
        "Surely",
        None,
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("column", ["comment", "Remarks", "column 5"])
def test_comments_are_kept_once_with_or_without_an_answer(path, column, suffix):
    campaign = campaign_on(path)
    (batch,) = campaign.send()
    table, copy = read_table(batch), beside(batch, f" (1){suffix}")
    table[column] = ["=unsure, <b>", "no idea"] + [None] * 8
    write_table(table.assign(y=["yes"] + [None] * 9), copy)
    campaign.collect()
    write_table(table.assign(y=["yes", None] + ["no"] * 8), copy, overwrite=True)
    campaign.collect()
    report = campaign_on(path).report()
    assert (
        report.comments[["id", "comment"]].values.tolist()
        == table[["id", column]][:2].values.tolist()
    )
    assert report.comments["label"].fillna("").tolist() == ["yes", ""]
    assert "=unsure, <b>" in report.text and campaign.spent == 9


def test_a_note_on_a_cell_and_a_remark_below_the_rows_are_comments(path):
    campaign = campaign_on(path, instructions=RULE)
    (batch,) = campaign.send()
    book = openpyxl.load_workbook(batch)
    book["table"]["D3"].comment, book["table"]["E14"] = Comment("Close call", "me"), "Too hard"
    book.save(batch)
    campaign.collect()
    comments = campaign.report().comments.set_index("comment")["id"].to_dict()
    assert comments == {"Close call": book["table"]["A3"].value, "Too hard": ""}


def test_a_tables_own_column_of_comments_is_no_labelers(path):
    write_table(customers().rename(columns={"town": "Comment"}), path, overwrite=True)
    campaign = campaign_on(path, instructions=RULE)
    (batch,) = campaign.send()
    rewrite(batch, lambda table: table.assign(y="no", label_comment=["odd"] + [None] * 9))
    campaign.collect()
    assert campaign.report().comments["comment"].tolist() == ["odd"]


def merged(answer, classes):
    table = pd.DataFrame({"id": [1], "y": [None]})
    return merge_labels(table, table.assign(y=answer), target="y", classes=classes)["y"][0]


TOOLS = ["visual-studio", "git_lfs", "c++ basics", "1-2", "a", 1, "e-mail", "e mail"]


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        *((typed, TOOLS[0]) for typed in ["visual studio", "Visual_Studio", "visualstudio"]),
        ("visual – studio", TOOLS[0]),
        ("git-lfs", "git_lfs"),
        ("c++-basics", "c++ basics"),
        ("1 - 2", "1-2"),
        ("E Mail", "e mail"),
    ],
)
def test_hyphens_underscores_and_spaces_do_not_count(answer, label):
    assert merged(answer, TOOLS) == label


@pytest.mark.parametrize("answer", ["e_mail", "-1", "12", "a-", "visual", "git_lfs broke, a lot"])
def test_an_answer_that_fits_two_classes_or_means_something_else_is_a_stray(answer):
    with pytest.raises(ValueError, match="Stray labels"):
        merged(answer, TOOLS)


@pytest.mark.parametrize("between", [", ", ";", " / ", "|", " and ", " or ", " & ", "\n", " "])
def test_two_labels_in_a_cell_are_named_as_such(between):
    with pytest.raises(ValueError, match=r"only one label.*\(id 1\)") as error:
        merged(f"Visual Studio{between}git_lfs", TOOLS)
    assert "classes=" not in str(error.value)


def test_the_owner_may_spell_loosely_everywhere(path):
    write_table(customers().assign(y=["not at all"] + [None] * 119), path, overwrite=True)
    campaign = campaign_on(path, classes=["not-at-all", "very_much"])
    (first,) = fill(*campaign.send(), rows=slice(1), answers="very much")
    campaign.collect()
    campaign.correct("001", "Very-Much")
    exported = beside(path, "-campaign.csv")
    rewrite(exported, lambda t: t.assign(y=t["y"].mask(t["id"] == "002", "not_at_all")))
    campaign.update(exported)
    expected = {"000": "not-at-all", "001": "very_much", "002": "not-at-all", first: "very_much"}
    assert labels(campaign) == expected


def test_a_tables_own_spelling_of_a_class_stays():
    table = pd.DataFrame({"id": [1, 2], "y": ["Git", None]})
    batch = pd.DataFrame({"id": [2], "y": ["git"]})
    assert set(merge_labels(table, batch, target="y", classes=["git", "svn"])["y"]) == {"Git"}
