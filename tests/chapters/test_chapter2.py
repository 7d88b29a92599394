from itertools import combinations

import numpy as np
import pytest

import utils

# For each exercise: a piece of the solution, what a student may write instead, and the advice due.
MISTAKES = {
    "2.1": [
        ("2 * hits", "hits", "half of F1"),
        ("2 * hits / (y_pred.sum() + y_true.sum())", "np.mean(y_true == y_pred)", "accuracy"),
    ],
    "2.2": [("[:, 1]", "[:, 0]", "wrong class"), ("average_precision_", "roc_auc_", "ROC AUC")],
    "2.3": [
        ("max(pair) >= factor * min(pair)", "pair[0] >= factor * pair[1]", "Either member"),
        ("for pair in pairs])", "for pair in pairs]) / 2", "each pair once"),
        ('"a"', '"b"', "reading is not"),
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(2)


def test_the_baseline_agrees_with_utils(ch):
    method = utils.Method(utils.models.forest(seed=42), utils.strategies.random)
    last = utils.simulate(ch.problem, method, budget=500, first_batch=ch.called).history.iloc[-1]
    assert last["f1"] == pytest.approx(ch.f1)
    assert last["average_precision"] == pytest.approx(ch.average_precision)


def test_accuracy_misleads(ch):
    assert 40 < ch.answers.sum() < 50
    assert 0.87 < ch.accuracy < 0.9 and abs(ch.accuracy - ch.clerk_accuracy) < 0.005
    assert ch.predicted.sum() <= 11 and ch.precision > 0.4
    assert ch.recall == pytest.approx(1 / 50, abs=0.005)
    assert ch.f1 == pytest.approx(0.04, abs=0.005)
    assert ch.average_precision > 2 * ch.problem.y_test.mean()


def test_the_published_draw_is_unlucky(ch):
    f1, precision = ch.draws["f1"], ch.draws["average_precision"]
    assert f1.max() > 5 * f1.min()
    assert (f1 < ch.f1).mean() <= 0.1
    assert (ch.draws["positives"] > ch.answers.sum()).mean() > 0.5
    assert precision.std() / precision.mean() < f1.std() / f1.mean() / 2


def test_two_pairs_in_three_show_a_false_win(ch):
    is_win = [max(pair) >= 1.5 * min(pair) for pair in combinations(ch.draws["f1"], 2)]
    assert np.mean(is_win) == pytest.approx(2 / 3, abs=0.06)
