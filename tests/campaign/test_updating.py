"""The owner's edits come in through `update` and `remove`, and in no other way."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from campaign.office import (
    beside,
    campaign_on,
    customers,
    edit,
    fill,
    history_in,
    labels,
    other,
    play,
    put_a_sheet_in_front,
    rewrite,
    truth,
)
from openpyxl.comments import Comment

from labeling_campaign import final_model, read_table, write_table

FILE = "-campaign.csv"


def shifted(name):
    return lambda table: table.assign(**{name: np.roll(table[name], 1)})


REFUSED = {
    "labels shifted": (shifted("y"), "would replace.*\nIn 'y': id"),
    "ids shifted": (shifted("id"), "would replace.*\nIn 'x': id"),
    "renumbered": (lambda t: t[1:].assign(id=t["id"][:-1].array), "would replace"),
    "zeros dropped": (lambda t: t.assign(id=t["id"].astype(int)), "another spelling.*007 into 7"),
    "an id twice": (lambda t: pd.concat([t, t[:1]]), "repeated ids"),
    "a stray label": (lambda t: t.assign(y=t["y"].replace("yes", "si")), "Stray"),
    "a label for nobody": (lambda t: pd.DataFrame({"id": ["x"], "y": "no"}), "Unknown ids: x"),
    "a leak renamed": (lambda t: t.rename(columns={"town": "place"}), "copy of 'town'"),
    "no number": (lambda t: t.assign(z=np.inf), "infinite"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_edit_is_read_only_by_update_and_refused_whole(path, name):
    campaign, (change, cause) = play(campaign_on(path, drop="town"), 2), REFUSED[name]
    before, file = history_in(campaign), beside(path, FILE)
    rewrite(file, change)
    edited = file.read_bytes()
    with pytest.warns(UserWarning, match=r"update\('my \[1\]-campaign.csv'\)"):
        campaign.collect()
        campaign = campaign_on(path)
        with pytest.raises(ValueError, match=cause):
            campaign.update(file)
        assert history_in(campaign_on(path)) == before and file.read_bytes() == edited


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("as_file", [False, True])
def test_what_replaces_nothing_is_free_and_the_rest_needs_overwrite(path, as_file):
    rewrite(path, lambda table: table.assign(town=table["town"].mask(table["id"] == "119")))
    campaign = play(campaign_on(path))
    row_id, label = next(iter(labels(campaign).items()))

    def update(table, **options):
        if as_file:
            write_table(table, table := beside(path, FILE), overwrite=True)
        changes = campaign.update(table, **options)
        return {tuple(change) for change in changes.itertuples(index=False)}

    table = campaign.table.assign(town="Ély", size=1).set_index("id", drop=False)
    table.loc["118", "y"] = "NO"
    table = pd.concat([table, customers([500]).assign(y="yes", size=2)]).sort_values("x")
    assert {change[:3] for change in update(table.rename(columns={"x": "X"}))} == {
        ("filled", "119", "town"),
        ("filled", "118", "y"),
        ("new column", None, "size"),
        ("new row", "500", "id"),
    }
    assert update(table) == set()

    table.loc[row_id, ["y", "town"]] = [other(label), "Rye"]
    with pytest.raises(
        ValueError, match=f"2 of the stored values.*\n.*id {row_id} .'Ély', now 'Rye'"
    ):
        campaign.update(table)
    assert update(table, overwrite=True) == {
        ("replaced", row_id, "y", label, other(label)),
        ("replaced", row_id, "town", "Ély", "Rye"),
    }
    now = read_table(beside(path, FILE)).set_index("id")
    assert now["y"][[row_id, "118", "500"]].tolist() == [other(label), "no", "yes"]
    assert now["size"].sum() == 122 and now.index[:120].tolist() == customers()["id"].tolist()
    assert play(campaign).spent == 20


def test_it_deletes_nothing_and_cannot_change_the_audit(path):
    campaign = play(campaign_on(path))
    before, table = history_in(campaign), campaign.table
    table = table.assign(y=None, x=None, audit_sample=True, label_round=7).drop(columns="town")
    with pytest.warns(UserWarning) as said:
        assert campaign.update(table[:60], overwrite=True).empty
    for advice in ("keep their stored values", "keep their labels", "use remove"):
        assert any(advice in str(warning.message) for warning in said)
    assert campaign.update(table[:0]).empty and history_in(campaign) == before


@pytest.mark.parametrize("form", ["{0.month}/{0.day}/{0.year}", "{0:%d.%m.%Y}", "{0:%d-%b-%y}"])
def test_what_a_spreadsheet_respells_is_no_edit(path, form):
    days = pd.date_range("2024-03-01", periods=120)
    cells = {"branch": "007", "day": days, "third": 1 / 3, "card": "1234567890123456789"}
    write_table(customers().assign(id=range(120), flag=True, **cells), path, overwrite=True)
    campaign = play(campaign_on(path))
    before = campaign.table
    respelled = {"branch": 7, "third": 0.333333333, "card": "1.23457E+18", "flag": "WAHR"}
    shown = before.assign(day=[*map(form.format, days)], **respelled)
    shown.loc[5, "x"] = 9.5
    shown.to_csv(beside(path, FILE), index=False)
    changes = campaign.update(beside(path, FILE), overwrite=True)
    assert changes[["id", "column"]].values.tolist() == [[5, "x"]]
    pd.testing.assert_frame_equal(campaign.table.drop(index=5), before.drop(index=5))


@pytest.mark.parametrize("columns", [["id", "x"], ["x"]])
def test_added_rows_wait_for_update_and_join_the_pool_and_the_audit(path, columns):
    write_table(customers()[columns], path, overwrite=True)
    before = play(campaign_on(path, audit=12, budget=100)).table
    write_table(customers(range(240))[columns], path, overwrite=True)
    with pytest.warns(UserWarning, match="update"):
        campaign = campaign_on(path, budget=100, audit=12)
    assert len(campaign.table) == 120
    assert [len(campaign.update(path)) for _ in range(2)] == [120, 0]
    pd.testing.assert_frame_equal(campaign.table[:120], before, check_dtype=False)
    assert campaign.table["audit_sample"][120:].sum() == 12 and campaign.table["id"].is_unique


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.sort_values("x"),
        lambda t: t[1:],
        lambda t: t[:-1],
        lambda t: pd.concat([t[:1].assign(x=7.5), t]),
        lambda t: t.assign(x=t["x"].mask(t.index == 60, 7.5)),
        lambda t: t[[]].assign(y="no"),
    ],
)
def test_a_table_without_ids_must_start_with_the_stored_rows(path, change):
    rewrite(path, lambda table: table.drop(columns="id"))
    campaign = play(campaign_on(path))
    with pytest.raises(ValueError, match=r"no column 'id'.*my \[1\]-campaign.csv"):
        campaign.update(change(read_table(path)), overwrite=True)


def test_predictions_and_batches_are_no_edits(path):
    campaign = play(campaign_on(path), 2)
    fill(batch := campaign.send()[0])
    campaign.export()
    for file, cause in {batch: "campaign.collect", beside(path, "-labeled.csv"): "model's"}.items():
        with pytest.raises(ValueError, match=cause):
            campaign.update(file, overwrite=True)
    changes = campaign.update(campaign.ranking()[:2].assign(y="yes"))
    assert changes["column"].tolist() == ["y", "y"] and "probability" not in campaign.table


def test_the_owners_label_is_not_the_answer_of_a_row_that_is_out(path):
    campaign = campaign_on(path)
    row = read_table(batch := campaign.send()[0])[:1]
    campaign.update(row[["id"]].assign(y=(label := other(truth(row)[0]))))
    assert campaign.send() == [batch]
    assert (play(campaign).spent, labels(campaign)[row["id"][0]]) == (10, label)


@pytest.mark.parametrize("kind", ["campaign", "ranked", "labeled", "answers", "sent"])
def test_a_changed_export_is_left_alone_and_the_new_one_goes_beside_it(path, kind):
    campaign, file = play(campaign_on(path), 2), beside(path, f"-{kind}.csv")
    campaign.ranking(), campaign.export()
    n_rows = len(read_table(file))
    file.write_text("my notes")
    with pytest.warns(UserWarning) as said:
        for _ in range(2):
            play(campaign).ranking(), campaign.export()
    assert any(file.name in str(w.message) and "update" in str(w.message) for w in said)
    assert file.read_text() == "my notes" and not beside(file, " (3).csv").exists()
    assert abs(len(read_table(beside(file, " (2).csv"))) - n_rows) == 20 * (n_rows != 120)
    assert {file, beside(file, " (2).csv")} < set(campaign.files)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_workbook_that_update_has_taken_is_kept_with_all_else_that_it_holds(tmp_path):
    write_table(customers(), path := tmp_path / "a.xlsx")
    campaign, file = play(campaign_on(path)), tmp_path / "a-campaign.xlsx"
    edit(file, "119", "no")
    book = openpyxl.load_workbook(file)
    book["table"]["B2"].comment = Comment("ask sales", "me")
    book.save(file)
    put_a_sheet_in_front(file, ["id", "count"], ["no", 5], ["yes", 5])
    work = file.read_bytes()
    with pytest.warns(UserWarning, match="has changed"):
        play(campaign)
    assert len(campaign.update(file)) == 1 and not beside(file, " (2).xlsx").exists()
    assert (tmp_path / "a-campaign-kept.xlsx").read_bytes() == work
    assert read_table(file)["y"].count() == 21


def test_a_name_that_fits_two_files_is_refused(path, tmp_path_factory, monkeypatch):
    campaign = campaign_on(path)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    write_table(customers(range(130)), path.name)
    with pytest.raises(ValueError, match="full path"):
        campaign.update(path.name)


@pytest.mark.parametrize("name", ["more.csv", "more.xlsx"])
def test_a_row_of_totals_below_new_rows_is_no_new_row(path, name):
    more = customers(range(200, 210)).assign(id=range(200, 210), x=range(100, 110))
    write_table(pd.concat([more, pd.DataFrame({"id": ["Total"], "x": 1045})]), path.with_name(name))
    with pytest.warns(UserWarning, match="row of totals"):
        assert len(campaign_on(path).update(name)) == 10


def test_an_edited_upload_is_pointed_out(path):
    campaign = play(campaign_on(path))
    edit(beside(path, FILE), "119", "no", to=beside(path, "-campaign (1).csv"))
    with pytest.warns(UserWarning, match=r"update\('my \[1\]-campaign \(1\).csv'\)"):
        campaign.collect()
    assert campaign.update("my [1]-campaign (1).csv")["id"].tolist() == ["119"]


@pytest.mark.parametrize("columns", [["id", "x"], ["x"]])
def test_a_removed_row_is_gone_for_good_and_its_answer_stays_paid(path, columns):
    write_table(customers()[columns], path, overwrite=True)
    campaign = play(campaign_on(path, budget=25), 2)
    gone = [next(iter(labels(campaign))), campaign.table["id"].iloc[-1]]
    for _ in range(2):
        campaign.remove(gone)
    assert (campaign.spent, len(labels(campaign))) == (20, 19)
    assert gone[0] in set(campaign.answers["id"])

    assert campaign.update(path, overwrite=True).empty
    (new,) = campaign.update(customers(range(121))[columns])["id"]
    tables = campaign.table, campaign.export(), campaign.ranking(), read_table(beside(path, FILE))
    assert new not in gone and not any(table["id"].isin(gone).any() for table in tables)
    with pytest.raises(ValueError, match="no id"):
        campaign.correct(gone[0], "no")


def test_removing_frees_the_money_of_open_orders_and_refuses_what_cannot_be_meant(path):
    campaign = campaign_on(path, budget=10)
    batch = read_table(*campaign.send())
    for ids, cause in [(["000", "nine"], "no id nine"), (campaign.table, "every row")]:
        with pytest.raises(ValueError, match=cause):
            campaign.remove(ids)
    assert len(campaign.table) == 120
    campaign.remove(batch)
    assert set(labels(play(campaign))).isdisjoint(batch["id"]) and campaign.spent == 10


def test_a_copy_of_the_labels_is_no_feature(path):
    table = play(campaign_on(path), 2).table
    with pytest.warns(UserWarning, match="'urgent' repeats the labels"):
        model = final_model(table.assign(urgent=table["y"]), target="y")
    assert len(model.predict(customers())) == 120


def test_labels_with_a_round_in_the_original_are_free(path, tmp_path_factory):
    copy = tmp_path_factory.mktemp("elsewhere") / "b.csv"
    campaign = campaign_on(shutil.copy(play(campaign_on(path), 2).files[1], copy))
    assert (campaign.spent, len(labels(campaign))) == (0, 20)


def test_an_exported_label_does_not_settle_a_tie_that_came_after_it(path):
    campaign = campaign_on(path, labelers=["a", "b"], overlap=1)
    first, second = campaign.send()
    fill(first, answers="no")
    campaign.collect()
    exported = campaign.table.assign(note="seen")
    fill(second, answers="yes")
    campaign.collect()
    with pytest.warns(UserWarning, match="have lost their labels since"):
        assert campaign.update(exported, overwrite=True)["change"].tolist() == ["new column"]
    assert labels(campaign) == {}


def test_a_day_and_a_month_can_be_swapped(path):
    rewrite(path, lambda table: table.assign(day=pd.Timestamp("2024-03-04")))
    campaign = campaign_on(path)
    for day in (pd.Timestamp("2024-04-03"), "2024-03-04"):
        assert len(campaign.update(pd.DataFrame({"id": ["000"], "day": day}), overwrite=True)) == 1


def test_another_file_is_read_in_the_originals_encoding_unless_it_is_utf8(path):
    customers().assign(town="Тверь").to_csv(path, index=False, encoding="cp1251")
    campaign, more = campaign_on(path, encoding="cp1251"), path.with_name("more.csv")
    for row, encoding in [(200, "cp1251"), (201, "utf-8")]:
        customers([row]).assign(id=f"n{row}", town="Тверь").to_csv(
            more, index=False, encoding=encoding
        )
        campaign.update(more)
    assert campaign.table["town"].tolist() == ["Тверь"] * 122
