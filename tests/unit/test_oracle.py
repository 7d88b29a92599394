import numpy as np
import pandas as pd
import pytest

from utils import BudgetExceeded, Oracle


def test_a_row_is_charged_once_and_its_answer_repeats():
    oracle = Oracle(list("abc"), budget=4, cost=2)
    assert oracle.ask([2, 0, 2]).tolist() == list("cac")
    assert oracle.ask([0, 2]).tolist() == list("ac")
    assert (oracle.spent, oracle.affordable) == (4, 0)


def test_a_refused_request_charges_nothing():
    oracle = Oracle(list("abcd"), budget=2)
    oracle.ask([0])
    with pytest.raises(BudgetExceeded, match="Nothing was charged"):
        oracle.ask([1, 2])
    assert oracle.spent == 1
    assert oracle.ask([3]).tolist() == ["d"]


def test_three_labels_at_a_tenth_cost_three_tenths():
    oracle = Oracle(range(5), budget=0.3, cost=0.1)
    oracle.ask([0, 1, 2])
    assert (oracle.spent, oracle.affordable) == (0.3, 0)


def test_no_sequence_of_requests_exceeds_the_budget():
    rng = np.random.default_rng(0)
    for _ in range(100):
        budget_cents, cost_cents = rng.integers(1, 1000), rng.integers(1, 150)
        oracle, paid = Oracle(np.arange(30), budget_cents / 100, cost=cost_cents / 100), set()
        for _ in range(10):
            rows = rng.integers(30, size=rng.integers(6))
            if len(paid | set(rows)) * cost_cents > budget_cents:
                with pytest.raises(BudgetExceeded):
                    oracle.ask(rows)
            else:
                assert oracle.ask(rows).tolist() == rows.tolist()
                paid |= set(rows)
            assert oracle.spent == len(paid) * cost_cents / 100 <= oracle.budget


def test_rows_are_positions_whatever_the_index():
    assert Oracle(pd.Series(list("abc"), index=[2, 2, 0]), 3).ask([0]).tolist() == ["a"]


def test_changing_an_answer_does_not_change_the_oracle():
    oracle = Oracle(np.array([0, 1]), 2)
    oracle.ask([0, 1])[:] = 7
    assert oracle.ask([0, 1]).tolist() == [0, 1]


@pytest.mark.parametrize("rows", [[0, 3], [-1], [0.5], [True, False, True], ["a"], [[0, 1]]])
def test_bad_rows_are_refused_for_free(rows):
    oracle = Oracle(list("abc"), 3)
    with pytest.raises(ValueError, match="outside the pool|positions"):
        oracle.ask(rows)
    assert oracle.spent == 0


@pytest.mark.parametrize("name", ["budget", "cost"])
@pytest.mark.parametrize("value", [-1, np.nan, np.inf, "5", None])
def test_bad_money_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        Oracle([0, 1], **{"budget": 1, "cost": 1, name: value})
