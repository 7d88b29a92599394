"""`Campaign`, through what people really do with its files."""

import numpy as np
import pandas as pd
import pytest
from campaign.office import (
    beside,
    campaign_on,
    customers,
    edit,
    fill,
    labels,
    lose_the_store,
    other,
    truth,
)

from labeling_campaign import read_table, write_table


def after_a_round(path, **settings):
    campaign = campaign_on(path, **settings)
    (batch,) = campaign.send()
    ids = fill(batch)
    campaign.collect()
    return campaign, batch, ids[0], labels(campaign)[ids[0]]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_from_the_first_batch_to_the_last_dollar(tmp_path, suffix):
    path = tmp_path / f"customers{suffix}"
    write_table(customers(), path)
    original, names = path.read_bytes(), []
    while batches := campaign_on(path, budget=25).send():
        assert campaign_on(path, budget=25).send() == batches
        fill(*batches)
        campaign_on(path, budget=25).collect()
        names.append(batches[0].name)
    assert names == [f"customers-batch-0{n}.xlsx" for n in (1, 2, 3)]
    saved = read_table(tmp_path / f"customers-campaign{suffix}")
    assert list(saved) == ["id", "x", "town", "y", "audit_sample", "label_round"]
    assert (saved["y"] == truth(saved)).sum() == campaign_on(path).spent == 25
    assert saved["label_round"].value_counts().to_dict() == {1: 10, 2: 10, 3: 5}
    answers = read_table(tmp_path / "customers-answers.csv")
    assert list(answers) == ["id", "label", "labeler", "batch"] and len(answers) == 25
    assert path.read_bytes() == original


def test_a_correction_in_a_copy_needs_consent_is_free_and_stays(path):
    campaign, batch, row_id, label = after_a_round(path)
    edit(batch, row_id, other(label), to=beside(path, "-batch-01 (1).xlsx"))
    with pytest.raises(ValueError, match=f"(?s)01 .1..xlsx.*id {row_id} .*accept_corrections"):
        campaign.collect()
    assert labels(campaign)[row_id] == label
    for accept in (True, True, False):
        campaign = campaign_on(path, accept_corrections=accept)
        campaign.collect()
        assert (labels(campaign)[row_id], campaign.spent) == (other(label), 10)
    assert campaign.answers.query("id == @row_id")["label"].tolist() == [label, other(label)]


def test_without_a_team_the_latest_correction_counts(path):
    campaign, batch, row_id, _ = after_a_round(
        path, classes=["no", "yes", "a", "b"], accept_corrections=True
    )
    campaign.correct(row_id, "a")
    edit(batch, row_id, "b")
    assert labels(campaign)[row_id] == "a"
    campaign.collect()
    assert labels(campaign)[row_id] == "b"


def test_a_mended_copy_replaces_a_faulty_one_and_good_files_are_saved_meanwhile(path):
    campaign = campaign_on(path)
    (first,) = campaign.send()
    fill(first, slice(5))
    campaign.collect()
    (second,) = campaign.send()
    fill(first, answers=["y"] * 10, to=beside(path, "-batch-01 (1).xlsx"))
    fill(second)
    with pytest.raises(ValueError, match=r"(?s)01 \(1\).xlsx.*Stray labels.*'y'"):
        campaign.collect()
    assert campaign_on(path).spent == 15
    fill(first, to=beside(path, "-batch-01 (2).xlsx"))
    campaign.collect()
    assert campaign.spent == 20


@pytest.mark.parametrize("name", ["-campaign (2).csv", "-campaign - Copy.xlsx"])
@pytest.mark.parametrize("lost", [[], [".csv", "-answers.csv", "-sent.csv"]])
def test_coming_back_with_a_renamed_campaign_file(path, name, lost):
    campaign, *_ = after_a_round(path)
    write_table(campaign.table, beside(path, name))
    lose_the_store(path)
    for rest in ["-campaign.csv", *lost]:
        beside(path, rest).unlink()
    again = campaign_on(path)
    assert labels(again) == labels(campaign) and again.spent == 10
    assert again.send() == [beside(path, "-batch-02.xlsx")]


def test_the_campaign_file_is_made_again_with_its_audit_marks(path):
    campaign, *_ = after_a_round(path)
    lose_the_store(path)
    beside(path, "-campaign.csv").unlink()
    again = campaign_on(path, seed=1)
    labeled = [c.table.dropna(subset="y") for c in (campaign, again)]
    pd.testing.assert_frame_equal(*labeled)
    assert again.table["audit_sample"].sum() == 10


def test_rows_that_are_out_keep_their_money_even_if_their_file_is_gone(path):
    campaign, sent = campaign_on(path, budget=25), []
    (first,) = campaign.send()
    late = read_table(first).assign(y=truth)
    sent += read_table(first)["id"].tolist()
    fill(first, slice(4))
    campaign.collect()
    first.unlink()
    while (batches := campaign.send()) != [first]:
        sent += fill(*batches)
        campaign.collect()
    assert len(sent) == len(set(sent)) == 25 and campaign.spent == 19
    write_table(late, path.with_name("late.xlsx"))
    campaign.collect()
    assert campaign.spent == 25 and campaign.send() == []


def test_an_original_without_ids_that_was_sorted_cannot_stand_in_for_the_store(path):
    write_table(customers().drop(columns="id"), path, overwrite=True)
    after_a_round(path)
    beside(path, "-campaign.csv").unlink()
    write_table(customers().drop(columns="id").sort_values("x"), path, overwrite=True)
    lose_the_store(path)
    with pytest.raises(ValueError, match="rows are not where"):
        campaign_on(path)


def test_an_answer_for_a_row_that_was_never_sent(path):
    campaign = campaign_on(path)
    (batch,) = campaign.send()
    stranger = min(set(customers()["id"]) - set(read_table(batch)["id"]))
    write_table(pd.DataFrame({"id": [stranger], "y": "no"}), batch, overwrite=True)
    with pytest.raises(ValueError, match=f"ids {stranger} were never sent"):
        campaign.collect()


def test_a_skipped_row_is_no_class_and_is_not_sent_again(path):
    campaign = campaign_on(path, budget=200, batch_size=60)
    skipped = fill(*campaign.send(), answers=["Skip"] * 60)
    campaign.collect()
    assert not set(fill(*campaign.send())) & set(skipped)
    campaign.collect()
    assert (campaign.spent, len(labels(campaign)), campaign.send()) == (120, 60, [])


def test_labels_from_before_are_free(path):
    write_table(customers().assign(y=["no", "yes"] + [None] * 118), path, overwrite=True)
    campaign, *_ = after_a_round(path)
    assert (campaign.spent, len(labels(campaign))) == (10, 12)


def test_the_ranked_file_follows_the_settings(path):
    write_table(customers().assign(z=np.arange(120) % 7), path, overwrite=True)
    after_a_round(path, batch_size=30)
    for drop in ([], ["x"]):
        ranked = campaign_on(path, drop=drop).ranking()
        assert read_table(beside(path, "-ranked.csv"))["id"].tolist() == ranked["id"].tolist()
        assert ranked["x"][:30].gt(0).all() != bool(drop)


def test_money_case_and_reading_options(path):
    table = customers().assign(town="Тверь", Y=None)
    path.write_bytes(table.to_csv(sep=":", index=False).encode("cp1251"))
    options = {"budget": 7, "cost": 0.07, "batch_size": 500, "sep": ":", "encoding": "cp1251"}
    campaign = campaign_on(path, **options)
    batch = read_table(*campaign.send())
    assert len(batch) == 100 and list(batch)[-3] == "Y" and batch["town"][0] == "Тверь"

    with pd.ExcelWriter(path.with_name("book.xlsx")) as book:
        for name, rows in [("a", range(50)), ("b", range(70))]:
            customers(rows).to_excel(book, sheet_name=name, index=False)
    assert len(campaign_on(path.with_name("book.xlsx"), sheet="b").table) == 70


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"drop": ["leek"]}, "no column 'leek'"),
        ({"positive": "si"}, "not among"),
        ({"cost": 0}, "cost must be"),
        ({"strategy": "margin"}, "Expected a function"),
        ({"target": "town"}, "one class"),
        ({"labelers": ["a/b"]}, "needs a different name"),
        ({"overlap": 0.1}, "two labelers"),
    ],
)
def test_a_wrong_setting_writes_nothing(path, settings, cause):
    with pytest.raises(ValueError, match=cause):
        campaign_on(path, **settings)
    assert list(path.parent.iterdir()) == [path]
