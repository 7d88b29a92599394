"""Only an answer to an order is charged, and never more than the budget."""

import shutil

import openpyxl
import pytest
from campaign.office import (
    beside,
    campaign_on,
    customers,
    edit,
    fill,
    labels,
    other,
    play,
    rewrite,
)

from labeling_campaign import read_table, write_table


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
        with pytest.warns(UserWarning, match=f"{name} is not read.*no such batch"):
            play(campaign)
        assert campaign.spent == len(labels(campaign)) == 20


@pytest.mark.parametrize("name", ["my_[1]_batch_01_east.xlsx", "MY [1] Batch 1 East (2).csv"])
def test_a_batch_with_other_separators_in_its_name(path, name):
    campaign = campaign_on(path, labelers=["east", "west"])
    fill(campaign.send()[0], to=path.with_name(name))
    campaign.collect()
    assert campaign.answers["labeler"].tolist() == ["east"] * 5


def test_a_batch_without_the_campaigns_name_is_pointed_out(path):
    campaign = campaign_on(path)
    fill(*campaign.send(), to=path.with_name("Batch 1 done.xlsx"))
    with pytest.warns(UserWarning, match="Batch 1 done.xlsx is not read"):
        campaign.collect()


@pytest.mark.parametrize("spelling", ["{}.0", "{},00"])
def test_whole_ids_that_come_back_with_decimals(path, spelling):
    rewrite(path, lambda table: table.assign(id=range(120)))
    campaign = campaign_on(path)
    batch = read_table(*campaign.send())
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


def test_an_answer_that_is_changed_back_draws_a_word(path):
    campaign = play(campaign_on(path, accept_corrections=True))
    row_id, label = [*labels(campaign).items()][0]
    edit(batch := beside(path, "-batch-01.xlsx"), row_id, other(label))
    campaign.collect()
    edit(batch, row_id, label, to=beside(path, "-batch-01.csv"))
    with pytest.warns(UserWarning, match=f"earlier answers for the ids {row_id}.*correct"):
        campaign.collect()


def test_late_answers_whose_money_has_gone_wait_for_a_larger_budget(path):
    campaign = campaign_on(path, budget=10, audit=0)
    (batch,) = campaign.send()
    answered = fill(batch, slice(4, None))
    gone = ids_in(batch) - set(answered)
    for file in (path, beside(path, "-campaign.csv")):
        rewrite(file, lambda table: table[~table["id"].isin(gone)])
    campaign.collect()
    play(campaign)
    fill(batch)
    with pytest.warns(UserWarning, match="budget cannot pay for the answers"):
        campaign.collect()
    richer = campaign_on(path, budget=20)
    richer.collect()
    assert (campaign.spent, richer.spent) == (10, 14)


@pytest.mark.parametrize("change", [{"budget": 16}, {"cost": 2.5}])
def test_less_money_than_the_open_rows_cost(path, change):
    play(campaign_on(path)).send()
    campaign = campaign_on(path, **change)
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
    open_rows = ids_in(west) - set(fill(west, slice(2)))  # done, and not collected yet
    if east_is_back:
        fill(east)
        campaign.collect()
    campaign = campaign_on(path, labelers=team, budget=10)
    batches = campaign.send()
    assert west not in batches and ids_in(*batches) - ids_in(east) == open_rows
    assert set(labels(play(campaign))) == ids_in(east, west) and campaign.spent == 10
    assert campaign_on(path, labelers=["east", "west"], budget=10).send() == []


def test_a_teams_file_under_a_new_number_is_not_paid_again(path):
    campaign = play(campaign_on(path, labelers=["east", "west"], budget=10))
    shutil.copy(beside(path, "-batch-01-east.xlsx"), beside(path, "-batch-02.xlsx"))
    beside(path, "-store.sqlite").unlink()
    with pytest.warns(UserWarning, match="no such batch"):
        campaign.collect()
    assert campaign.spent == 10


def test_a_text_that_is_too_long_for_a_sheet_is_cut_in_the_batch_alone(path):
    rewrite(path, lambda table: table[:10].assign(town=["word " * 8000] + ["Rye"] * 9))
    with pytest.warns(UserWarning, match="too long for a sheet"):
        campaign = play(campaign_on(path, audit=0))
    assert campaign.spent == 10 and len(campaign.table["town"][0]) == 40_000


def test_no_drop_down_offers_only_skip(path):
    assert openpyxl.load_workbook(*campaign_on(path, classes=()).send()).sheetnames == ["table"]
