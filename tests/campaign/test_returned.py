"""Each returned row answers its own order, is charged once, and stays within the budget."""

import shutil
from contextlib import nullcontext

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
    rewrite,
    truth,
    without_codes,
)

from labeling_campaign import Campaign, read_table, write_table


def ids_in(*batches):
    return {row_id for batch in batches for row_id in read_table(batch)["id"]}


@pytest.mark.parametrize("name", ["-batch-02.xlsx", "-batch-99.xlsx", "-ties-01.xlsx"])
@pytest.mark.parametrize("is_empty", [False, True])
def test_a_file_that_answers_no_order_is_named_and_changes_nothing(path, name, is_empty):
    campaign = play(campaign_on(path, budget=20))
    write_table(customers().assign(y="no"), beside(path, name))
    if is_empty:
        beside(path, name).write_bytes(b"")
    for _ in range(2):
        with pytest.warns(UserWarning, match=f"{name}.* not read"):
            play(campaign)
        assert campaign.spent == len(labels(campaign)) == 20


@pytest.mark.parametrize("spelling", ["{}.0", "{},00"])
def test_whole_ids_that_come_back_with_decimals(path, spelling):
    rewrite(path, lambda table: table.assign(id=range(120)))
    campaign = campaign_on(path)
    batch = without_codes(*campaign.send())
    batch.assign(id=batch["id"].map(spelling.format), y="no").to_csv(
        beside(path, "-batch-01.csv"), index=False
    )
    campaign.collect()
    assert set(labels(campaign)) == set(batch["id"])


def test_a_fault_is_not_hidden_by_a_copy_with_other_rows(path):
    campaign = campaign_on(path)
    (batch,) = campaign.send()
    fill(batch, slice(5), to=beside(path, "-batch-01 a.xlsx"), answers=["no"] * 4 + ["yse"])
    fill(batch, slice(5, None), to=beside(path, "-batch-01 bb.xlsx"))
    for _ in range(2):
        with pytest.raises(ValueError, match="'yse'"):
            campaign.collect()
    assert campaign.spent == 5


def test_late_answers_whose_money_has_gone_wait_for_a_larger_budget(path):
    campaign = campaign_on(path, budget=10, audit=0)
    (batch,) = campaign.send()
    answered = fill(batch, slice(4, None))
    gone = ids_in(batch) - set(answered)
    campaign.remove(gone)
    campaign.collect()
    play(campaign)
    fill(batch)
    with pytest.warns(UserWarning, match="budget cannot pay for the answers"):
        campaign.collect()
    richer = campaign_on(path, budget=20)
    richer.collect()
    assert (campaign.spent, richer.spent) == (10, 14)


def test_less_money_than_the_open_rows_cost(path):
    play(campaign_on(path)).send()
    campaign = campaign_on(path, budget=16)
    with pytest.warns(UserWarning, match="only 6 of the 10 open rows"):
        fill(*campaign.send())
    with pytest.warns(UserWarning, match="budget cannot pay for the answers"):
        campaign.collect()
    assert len(labels(campaign)) == 16 and campaign.send() == []


@pytest.mark.parametrize("team", [["east", "north"], ["east"], []])
@pytest.mark.parametrize("east_is_back", [False, True])
def test_when_a_labeler_leaves_their_open_rows_go_to_the_others(path, team, east_is_back):
    campaign = campaign_on(path, labelers=["east", "west"], budget=10, audit=0)
    east, west = campaign.send()
    open_rows = ids_in(west) - set(fill(west, slice(2)))
    if east_is_back:
        fill(east)
    campaign.collect()
    campaign = campaign_on(path, labelers=team, budget=10)
    batches = campaign.send()
    assert west not in batches and ids_in(*batches) - ids_in(east) == open_rows
    assert set(labels(play(campaign))) == ids_in(east, west) and campaign.spent == 10
    assert campaign_on(path, labelers=["east", "west"], budget=10).send() == []


def test_a_text_that_is_too_long_for_a_sheet_is_cut_in_the_batch_alone(path):
    rewrite(path, lambda table: table[:10].assign(town=["word " * 8000] + ["Rye"] * 9))
    with pytest.warns(UserWarning, match="too long for a sheet"):
        campaign = play(campaign_on(path, audit=0))
    assert campaign.spent == 10 and len(campaign.table["town"][0]) == 40_000


def test_no_drop_down_offers_only_skip(path):
    assert openpyxl.load_workbook(*campaign_on(path, classes=()).send()).sheetnames == ["table"]


TEAM = {"labelers": ["east", "west"], "overlap": 0.5}


def said_by(campaign):
    return {(a.id, a.labeler): a.label for a in campaign.answers.itertuples()}


def filled_by_the_team(campaign):
    """East says no and west yes, so an answer that is credited to the wrong one shows."""
    east, west = (read_table(batch) for batch in campaign.send())
    expected = {(i, "east"): "no" for i in east["id"]} | {(i, "west"): "yes" for i in west["id"]}
    return east.assign(y="no"), west.assign(y="yes"), expected


def in_sheets(folder, east, west):
    with pd.ExcelWriter(folder / "all.xlsx") as book:
        for name, table in {"notes": pd.DataFrame({"a": [1]}), "e": east, "w": west}.items():
            table.to_excel(book, sheet_name=name, index=False)


def saved_as(folder, **tables):
    for name, table in tables.items():
        write_table(table, folder / f"{name}.xlsx", overwrite=True)


def end_to_end(folder, *tables):
    parts = (table.to_csv(index=False).encode("utf-8-sig") for table in tables)
    (folder / "all.csv").write_bytes(b"".join(parts))


FORMS = {
    "renamed": lambda f, e, w: saved_as(f, answers=e, done=w),
    "named as exports": lambda f, e, w: saved_as(f, **{"my [1]-labeled": e, "my [1]-answers": w}),
    "names swapped": lambda f, e, w: saved_as(f, **{"my [1]-batch-01-west": e, "batch-9-east": w}),
    "joined": lambda f, e, w: saved_as(f, all=pd.concat([e, w]).sort_values("id")),
    "split": lambda f, e, w: saved_as(f, a=pd.concat([e[:3], w[5:]]), b=e[3:], c=w[:5]),
    "twice": lambda f, e, w: saved_as(f, a=pd.concat([e.assign(y=None), e, e]), b=w, c=w),
    "in sheets": in_sheets,
    "end to end": end_to_end,
    "ids damaged": lambda f, e, w: end_to_end(
        f, *(t.assign(id=t["id"].astype(int)) for t in (e, w))
    ),
    "codes alone": lambda f, e, w: saved_as(f, a=pd.concat([e, w])[["order_code", "y"]]),
    "capitals": lambda f, e, w: saved_as(
        f,
        a=pd.concat([e, w])
        .rename(columns=str.upper)
        .map(lambda cell: str(cell).upper())
        .drop(columns="COMMENT"),
    ),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("form", FORMS)
def test_codes_make_a_files_name_and_shape_irrelevant(path, form):
    campaign = campaign_on(path, **TEAM)
    east, west, expected = filled_by_the_team(campaign)
    FORMS[form](path.parent, east, west)
    for _ in range(2):
        campaign.collect()
        assert said_by(campaign) == expected and campaign.spent == len(campaign.answers) == 15


def test_named_files_are_read_anywhere_and_alone(path, tmp_path_factory):
    campaign, downloads = campaign_on(path, **TEAM), tmp_path_factory.mktemp("downloads")
    east, west, _ = filled_by_the_team(campaign)
    saved_as(downloads, a=east[:2], b=east[2:])
    saved_as(path.parent, c=west)
    campaign.collect(downloads / "a.xlsx", [str(downloads / "b.xlsx")])
    assert campaign.answers["labeler"].tolist() == ["east"] * len(east)
    campaign.collect("c.xlsx")
    assert campaign.spent == 15
    for file in (path, *campaign.files[:4]):
        with pytest.raises(ValueError, match=file.suffix):
            campaign.collect(file)
    with pytest.raises(FileNotFoundError, match="d.xlsx"):
        campaign.collect("d.xlsx")


@pytest.mark.parametrize("name", ["my_[1]_batch_01_east.xlsx", "From EAST (2).csv", "done.csv"])
def test_a_row_without_a_code_goes_to_its_one_order(path, name):
    campaign = campaign_on(path, **TEAM)
    east, west, expected = filled_by_the_team(campaign)
    write_table(east.drop(columns="order_code"), path.with_name(name))
    if name == "done.csv":
        shared = [row_id for row_id in east["id"] if row_id in set(west["id"])]
        with pytest.raises(ValueError, match=f"{', '.join(shared)} have no code.*more than once"):
            campaign.collect()
        rewrite(path.with_name(name), lambda table: table[~table["id"].isin(shared)])
    campaign.collect()
    assert said_by(campaign).items() < expected.items()
    assert campaign.spent == len(read_table(path.with_name(name)))


@pytest.mark.filterwarnings("error::UserWarning")
def test_other_files_in_the_folder_are_no_answers(path):
    campaign = play(campaign_on(path))
    (batch,) = campaign.send()
    neighbor = campaign_on(shutil.copy(path, path.with_name(f"old {path.name}")), target="z")
    theirs = read_table(*neighbor.send()).assign(z="yes", y="yes")
    saved_as(path.parent, renamed=theirs, prices=pd.DataFrame({"id": ["000"], "price": [1]}))
    write_table(theirs.drop(columns="order_code"), path.with_name("old my [1]-batch-01.csv"))
    path.with_name("photo.jpg").write_bytes(b"\xff\xd8")
    before = history_in(campaign)
    campaign.collect()
    assert history_in(campaign) == before

    labeled = campaign.export()
    write_table(labeled[labeled["id"].isin(ids_in(batch))], path.with_name("for sales.csv"))
    with pytest.warns(UserWarning, match="for sales.csv is not read.*export"):
        campaign.collect()
    assert history_in(campaign) == before


def test_files_that_may_hold_answers_and_are_not_read_are_named(path, tmp_path_factory):
    elsewhere = campaign_on(shutil.copy(path, tmp_path_factory.mktemp("elsewhere")))
    campaign = campaign_on(path)
    (batch,) = campaign.send()
    fill(*elsewhere.send(), to=path.with_name("theirs.xlsx"))
    path.with_name("answers.ods").touch()
    path.with_name("cut.xlsx").write_bytes(batch.read_bytes()[:500])
    with pytest.warns(UserWarning) as said:
        campaign.collect()
    named = [
        name
        for name in ("theirs.xlsx", "answers.ods", "cut.xlsx")
        for w in said
        if name in str(w.message)
    ]
    assert len(set(named)) == 3 and campaign.spent == 0


@pytest.mark.parametrize("column", ["id", "x", "order_code"])
def test_another_column_sorted_alone_moves_no_label(path, column):
    campaign = campaign_on(path)
    fill(batch := campaign.send()[0])
    rewrite(batch, lambda table: table.assign(**{column: np.sort(table[column].to_numpy())}))
    with pytest.raises(ValueError, match="sorted alone"):
        campaign.collect()
    assert campaign.answers.empty


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("copy", [read_table, without_codes])
@pytest.mark.parametrize(
    "in_order", [["no", "yes"], ["apple", "Banana", "cherry"], [2, 10, 30], ["ea", "éb", "f"]]
)
def test_answers_sorted_alone_are_taken_only_on_request(path, in_order, copy, way):
    campaign = campaign_on(path, classes=in_order, batch_size=24, accept_corrections=True)
    (batch,) = campaign.send()
    answers = [*np.repeat(in_order, 18 // len(in_order))[::way], *[None] * 6]
    write_table(copy(batch).assign(y=answers), batch, overwrite=True)
    with pytest.raises(ValueError, match="sorted.*accept_corrections=True"):
        campaign.collect()
    assert campaign.answers.empty
    campaign.collect(batch, accept_corrections=True)
    campaign.collect()
    assert campaign.spent == 18


@pytest.mark.parametrize(
    ("n_no", "n_yes", "is_taken"), [(6, 7, True), (7, 7, False), (49, 1, True)]
)
def test_sorted_answers_are_taken_where_chance_explains_them(path, n_no, n_yes, is_taken):
    """Of 13 such answers, 2 orders in 1,716 are sorted. Of 14, it is 2 in 3,432."""
    campaign = campaign_on(path, batch_size=n_no + n_yes, budget=50)
    rewrite(*campaign.send(), lambda table: table.assign(y=["no"] * n_no + ["yes"] * n_yes))
    with nullcontext() if is_taken else pytest.raises(ValueError, match="sorted"):
        campaign.collect()
    assert campaign.spent == (n_no + n_yes) * is_taken


def test_a_labeler_may_skip_the_last_rows(path):
    campaign = campaign_on(path, batch_size=30)
    rewrite(*campaign.send(), lambda table: table.assign(y=["no"] * 15 + ["skip"] * 15))
    campaign.collect()
    assert campaign.spent == 30


def test_whole_rows_sorted_by_their_answer_are_taken(path):
    campaign = campaign_on(path, batch_size=40)
    (batch,) = campaign.send()
    assert openpyxl.load_workbook(batch).active.tables
    rewrite(batch, lambda table: table.assign(y=truth).sort_values("y", kind="stable"))
    campaign.collect()
    assert campaign.spent == 40


@pytest.mark.parametrize("classes", [["no", "yes"], []])
@pytest.mark.parametrize("column", ["verdict", "comment", "left"])
def test_answers_in_another_column_are_pointed_out(path, column, classes):
    campaign = campaign_on(path, classes=classes)
    table = read_table(batch := campaign.send()[0]).assign(**{column: truth})
    write_table(
        table[[column, *table.columns.drop(column)]] if column == "left" else table,
        batch,
        overwrite=True,
    )
    with pytest.raises(ValueError, match=f"column '{column}' seems to hold answers"):
        campaign.collect()
    assert campaign.report().comments.empty


def test_a_renamed_column_of_answers_is_pointed_out(path):
    campaign = campaign_on(path)
    table = read_table(*campaign.send()).assign(y=truth).rename(columns={"y": "mine"})
    saved_as(path.parent, done=table)
    with pytest.raises(ValueError, match="done.xlsx.*\n.*no column 'y'"):
        campaign.collect()


def test_an_answer_that_is_changed_back_counts_and_an_old_copy_does_not(path):
    campaign = campaign_on(path)
    row_id = fill(*campaign.send(), to=(file := path.with_name("done.csv")))[0]
    campaign.collect()
    label, first_bytes = labels(campaign)[row_id], file.read_bytes()
    edit(file, row_id, other(label))
    campaign.collect(accept_corrections=True)
    path.with_name("old.csv").write_bytes(first_bytes)
    with pytest.warns(UserWarning, match=f"old.csv has earlier answers for the ids {row_id}"):
        campaign.collect(accept_corrections=True)
    assert labels(campaign)[row_id] == other(label)

    file.write_bytes(first_bytes)
    with pytest.raises(ValueError, match=f"id {row_id} .*accept_corrections"):
        campaign.collect()
    campaign.collect(accept_corrections=True)
    assert (labels(campaign)[row_id], campaign.spent) == (label, 10)


def test_only_collect_reads_a_returned_file(path):
    campaign = play(campaign_on(path, model=None, **TEAM))
    for batch in campaign.send():
        fill(batch)
    before = history_in(campaign)
    campaign = Campaign(path, labelers=["east"])
    campaign.send(), campaign.export(), campaign.update(path)
    assert history_in(campaign) == before


def test_a_batch_still_counts_after_its_rows_were_edited(path):
    rewrite(path, lambda table: table.assign(size=np.arange(120) % 7, kind="a"))
    campaign = campaign_on(path)
    fill(*campaign.send())
    campaign.update(campaign.table.assign(size=99, kind="b", town="Rye"), overwrite=True)
    campaign.collect()
    assert campaign.spent == 10


def test_a_row_whose_code_names_another_campaign_is_pointed_out(path):
    campaign = campaign_on(path)
    table = read_table(*campaign.send()).assign(y=truth)
    table.loc[0, "order_code"] = "zzzz" + table["order_code"][0][4:]
    saved_as(path.parent, done=table)
    with pytest.warns(UserWarning, match="Some rows of done.xlsx .* another campaign"):
        campaign.collect()
    assert campaign.spent == 9


def test_beside_another_campaign_a_file_without_codes_or_a_name_is_taken_only_on_request(path):
    campaign = campaign_on(path)
    write_table(customers(range(200, 320)).assign(id=customers()["id"]), path.with_name("b.csv"))
    campaign_on(path.with_name("b.csv")).send()
    saved_as(path.parent, done=read_table(*campaign.send())[["id"]].assign(y="no"))
    with pytest.warns(UserWarning, match="done.xlsx is not read.*several campaigns"):
        campaign.collect()
    assert campaign.spent == 0
    campaign.collect("done.xlsx")
    assert campaign.spent == 10


def test_open_rows_without_codes_or_the_column_of_answers_are_pointed_out(path):
    campaign = campaign_on(path)
    saved_as(path.parent, done=read_table(*campaign.send())[["id"]].assign(mine="no"))
    with pytest.warns(UserWarning, match="done.xlsx is not read.*'y'"):
        campaign.collect()
