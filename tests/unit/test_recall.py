from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from utils import most_positives


@pytest.mark.parametrize(("n_positives", "aim"), [(1, 1), (2, 1), (2, 2), (3, 3), (3, 9)])
@pytest.mark.parametrize("risk", [0.05, 0.3])
def test_of_all_possible_orders_at_most_the_risk_ever_give_too_low_a_bound(n_positives, aim, risk):
    n_rows = 24
    is_wrong = [
        most_positives(np.isin(np.arange(n_rows), at), n_rows, aim=aim, risk=risk).min()
        < n_positives
        for at in combinations(range(n_rows), n_positives)
    ]
    assert np.mean(is_wrong) <= risk
    assert risk < 0.3 or np.mean(is_wrong) > 0.1  # it does use its risk


def test_rows_that_were_chosen_to_mislead_do_not_break_it():
    """Between the random rows, a ranking that knows the truth serves nothing but negatives."""
    rng, is_wrong = np.random.default_rng(0), []
    for _ in range(400):
        unread, answers = [0] * 76 + [1] * 4, []
        at_random = np.arange(80) % 2 == 0
        for is_random in at_random:
            answers.append(unread.pop(rng.integers(len(unread)) if is_random else 0))
        is_wrong.append(most_positives(answers, 80, aim=4, at_random=at_random).min() < 4)
    assert np.mean(is_wrong) <= 0.05


def test_without_random_rows_every_unread_row_may_be_positive():
    assert most_positives([1, 0, 0, 1], 10, aim=1, at_random=False).tolist() == [10, 10, 9, 8, 8]


def test_a_table_that_was_read_to_its_end_has_the_positives_that_were_found():
    answers = np.random.default_rng(0).random(200) < 0.2
    assert most_positives(answers, 200, aim=3)[-1] == answers.sum()


def test_at_its_aim_it_needs_few_more_rows_than_a_single_look():
    single_look = np.argmax(stats.hypergeom.pmf(0, 1000, 6, np.arange(1000)) <= 0.05)
    needed = np.argmax(most_positives(np.zeros(1000), 1000, aim=6) < 6)
    assert single_look <= needed <= 1.05 * single_look


def test_counting_a_negative_as_positive_never_lowers_the_bound():
    """So a row whose answer is still open can safely be counted as positive."""
    rng = np.random.default_rng(0)
    for _ in range(100):
        answers, options = rng.random(90) < 0.03, {"aim": 3, "at_random": rng.random(90) < 0.8}
        doubted = answers | (rng.random(90) < 0.02)
        bounds = [most_positives(each, 100, **options) for each in (answers, doubted)]
        assert (bounds[1] >= bounds[0]).all()


def test_a_row_without_an_answer_gives_no_more_than_either_answer_would():
    rng = np.random.default_rng(0)
    for _ in range(100):
        answers, row = (rng.random(70) < 0.03).astype(float), rng.integers(70)
        bound = {}
        for answer in (0, 1, np.nan):
            answers[row] = answer
            bound[str(answer)] = most_positives(answers, 100, aim=3)[-1]
        assert bound["nan"] >= max(bound["0"], bound["1"] - 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"answers": ["yes", "no"]}, "0 and 1"),
        ({"answers": [0.3, 1]}, "0 and 1"),
        ({"n_rows": 1}, "n_rows"),
        ({"risk": 5}, "risk"),
        ({"at_random": [True]}, "every answer"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        most_positives(**{"answers": [0, 1], "n_rows": 9, "aim": 2} | arguments)
