import numpy as np
import pytest

from tests.chapters.test_exercises import solved

MISTAKES = {
    "1.1": [
        (
            "pool_values.std(axis=0)",
            "np.vstack([pool_values, test_values]).std(axis=0)",
            "spread still leaks",
        ),
        ("pool_values.", "test_values.", "from the test set"),
        (
            "(test_values - mean) / spread",
            "(test_values - test_values.mean(axis=0)) / test_values.std(axis=0)",
            "own scale",
        ),
    ],
    "1.2": [
        ("new = set(rows) - paid", "new = [row for row in rows if row not in paid]", "only once"),
        ("        paid.update(new)\n", "", "money that is left"),
        ("paid.update(new)", "paid.clear(); paid.update(rows)", "must remember"),
        ("+ len(new) >", "+ len(rows) + 1 >", "appears twice"),
        ("> budget", ">= budget", "exactly"),
        ("len(paid) + len(new) >", "len(new) >", "Raise a ValueError"),
        ('raise ValueError("This request goes over the budget.")', "return", "Raise a ValueError"),
        ("raise ValueError", "paid.update(new); raise ValueError", "must cost nothing"),
        ("labels[rows]", "labels[sorted(rows)]", "in the order asked"),
        ("    paid = set()", "    global paid\n    paid = set()", "its own"),
        ("return ask", "return ask([0])", "without calling it"),
    ],
}
OTHER_SOLUTIONS = {
    "1.2": [
        """
def make_oracle(labels, budget):
    is_known = np.zeros(len(labels), dtype=bool)
    def ask(rows):
        nonlocal budget
        price = np.sum(~is_known[np.unique(rows)])
        if price > budget:
            raise ValueError
        budget -= price
        is_known[rows] = True
        return [labels[row] for row in rows], budget
    return ask
""",
        """
class make_oracle:
    def __init__(self, labels, budget):
        self.labels, self.budget, self.known = labels, budget, {}
    def __call__(self, rows):
        known = self.known | {row: self.labels[row] for row in rows}
        if len(known) > self.budget:
            raise ValueError("Too expensive")
        self.known = known
        return [tuple(known[row] for row in rows), self.budget - len(known)]
""",
    ]
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(1)


def test_the_preparation_by_hand_agrees_with_utils(ch):
    np.testing.assert_allclose(ch.X_pool, ch.problem.X_pool, atol=1e-9)
    np.testing.assert_allclose(ch.X_test, ch.problem.X_test, atol=1e-9)
    np.testing.assert_array_equal(ch.y_pool, ch.problem.y_pool)
    assert (len(ch.features), ch.X_pool.shape[1]) == (15, 41)


def test_who_subscribes(ch):
    rate = ch.subscribed.mean()
    assert rate == pytest.approx(1 / 8, abs=0.01)
    by_outcome = ch.subscribed.groupby(ch.pool["poutcome"])
    assert by_outcome.mean()["success"] > 0.5
    assert ch.subscribed[ch.pool["age"] > 60].mean() / rate == pytest.approx(3, abs=0.5)
    found = by_outcome.sum() * 500 / 8000
    assert 8 < found["success"] < 13 and found["unknown"] > found.sum() / 2


def test_drift(ch):
    rates = ch.subscribed.groupby(ch.tenth).mean()
    assert rates[1] < 0.05 and rates[10] > max(0.4, 10 * rates[1])


def test_the_leak(ch):
    seconds = ch.pool.groupby("y")["duration"].median()
    assert seconds["yes"] > 2 * seconds["no"]
    assert ch.auc_leaky > 0.89 and ch.auc_leaky - 0.1 > ch.auc_honest > ch.auc_known_before + 0.03


def test_a_rich_test_customer_leaves_the_pool_alone():
    assert solved("1.1").numbers == [[-1, 1]]


def test_only_the_third_request_is_refused():
    _, before, refused, after, last = solved("1.2").numbers
    assert before[-1] == 1 and refused == [3, 4] and after == [4, 1, 0]
    assert last == [0, 1, 2, 4] + [0, 0, 1, 1] + [0]
