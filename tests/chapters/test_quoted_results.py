"""What the chapters quote from the pages of measurements, against the stored tables."""

import re

import pytest

from tools.notebooks import ROOT


def table(name):
    """The numbers in each cell of a stored table, by row and column."""
    lines = (ROOT / f"docs/results/{name}.md").read_text(encoding="utf-8").splitlines()
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {
        (row[0], column): [float(n) for n in re.findall(r"-?\d[\d.]*", cell.replace(",", ""))]
        for row in rows
        for column, cell in zip(header[1:], row[1:], strict=True)
    }


def test_uncertainty_sampling_loses_auc_and_spreading_ranks_like_its_twin():
    loss, _, high = table("audit-gains")["uncertainty", "ROC AUC"]
    assert loss == pytest.approx(-0.02, abs=0.005) and high < 0
    _, low, high = table("audit-gains")["committee", "ROC AUC"]
    assert low < 0 < high
    means = table("audit-means")
    twin = means["7 neighbors", "Average precision"]
    assert means["label spreading", "Average precision"] == pytest.approx(twin, abs=0.01)


def test_the_committee_saves_as_much_as_the_lottery():
    savings = table("audit-savings")
    committee, lottery = (
        savings[f"{name}, smoother forest", "Average precision"][0]
        for name in ("committee", "stochastic")
    )
    assert [committee, lottery] == pytest.approx([230, 230], abs=10)


@pytest.mark.parametrize("rows", ["random", "uncertainty", "committee"])
def test_cross_validation_picks_the_forest_on_any_rows(rows):
    assert table("tuning")[rows, "Seeds on which it is picked"] == pytest.approx([24], abs=1)


def test_equal_calls_remove_most_of_the_gap_in_profit_but_not_all():
    profit = table("profit")
    assert profit["uncertainty", "above 1/V"][1] == pytest.approx(-6000, abs=500)
    _, gain, _, high = profit["uncertainty", "top 12%"]
    assert gain == pytest.approx(-2000, abs=500) and high < 0
    _, _, low, high = profit["committee", "top 12%"]
    assert low < 0 < high and profit["stochastic", "top 12%"][1] == 1300
    for plan in ("uncertainty", "committee", "greedy"):
        repair = profit[plan, "recalibrated"][0] - profit[plan, "above 1/V"][0]
        assert repair == pytest.approx(3000, abs=1000)


def test_where_the_stopping_rule_stops():
    stopping, labels = table("stopping"), "Labels: median (fewest to most)"
    medians = [stopping[bar, labels][0] for bar in ("80%", "85%")]
    assert medians == pytest.approx([300, 500], abs=25)
    assert 0.015 < stopping["80%", "Average precision given up"][0] < 0.04


def test_fifty_negatives_in_a_row_usually_fall_short_on_real_reviews():
    (share,) = table("search-reviews")["Share of those stops below 95%", "Mean"]
    assert share == pytest.approx(0.8, abs=0.07)
