from itertools import combinations

import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved

# For each exercise: a piece of the solution, what a student may write instead, and the advice due.
MISTAKES = {
    "2.1": [
        ("2 * hits", "hits", "half of F1"),
        ("2 * hits / (y_pred.sum() + y_true.sum())", "np.mean(y_true == y_pred)", "accuracy"),
    ],
    "2.2": [
        ("scores >= score", "scores <= score", "lowest scores"),
        ("scores >= score", "scores > score", "counting the newest"),
        ("scores[y_true == 1]", "scores", "only when a subscriber"),
        ("np.mean(precisions)", "sum(precisions)", "Take their mean"),
        ("precisions = []", "precisions = []; scores = scores.argsort().argsort()", "together"),
        ("precisions = []", "precisions = []; scores.sort()", "changed the caller's `scores`"),
    ],
    "2.3": [
        ("rng.choice(n_pool,", "rng.choice(budget,", "first `budget` rows only"),
        (", replace=False", "", "without replacement"),
        ("rng.choice", "np.random.default_rng(0).choice", "same customers"),
        ("choice(n_pool,", "choice(n_pool - 1,", "whole pool"),
        ("range(n_draws)", "range(n_draws**2)", "reuse their scores"),
        ("max(one, other) > factor * min(one, other)", "one > factor * other", "Either member"),
        ("results[:i]", "results", "with itself"),
        ("> factor", ">= factor", "Two zeros"),
    ],
}
OTHER_SOLUTIONS = {
    "2.2": [
        """
def my_average_precision(y_true, scores):
    order = np.argsort(-scores)
    hits, ordered = np.cumsum(y_true[order]), scores[order]
    ends = np.flatnonzero(np.r_[ordered[1:] != ordered[:-1], True])
    return np.sum(np.diff(hits[ends], prepend=0) * hits[ends] / (ends + 1)) / hits[-1]
""",
        """
def my_average_precision(y_true, scores):
    total = hits = listed = 0
    for score in sorted(set(scores), reverse=True):
        joining = [y for y, own in zip(y_true, scores) if own == score]
        hits, listed = hits + sum(joining), listed + len(joining)
        total += sum(joining) * hits / listed
    return total / hits
""",
    ],
    "2.3": [
        """
def share_of_false_wins(f1_of, n_pool, budget, n_draws, factor, rng):
    f1 = np.array([f1_of(rng.permutation(n_pool)[:budget]) for _ in range(n_draws)])
    return np.sum(f1[:, None] > factor * f1) / (n_draws * (n_draws - 1) / 2)
""",
        """
from itertools import permutations

def share_of_false_wins(f1_of, n_pool, budget, n_draws, factor, rng):
    rows, found = list(range(n_pool)), []
    while len(found) < n_draws:
        rng.shuffle(rows)
        found += [f1_of(sorted(rows[:budget]))]
    return np.mean([a > factor * b or b > factor * a for a, b in permutations(found, 2)])
""",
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


def test_one_hit_of_three_scores_a_half():
    assert solved("2.1").numbers == [[0.5]]


def test_only_the_order_counts_and_answers_lose_it():
    (probabilities,), (tenth,), (answers,), (chance,) = solved("2.2").numbers
    assert probabilities == tenth > 2 * chance and abs(answers - chance) < 0.04


def test_average_precision_from_scratch_agrees_with_scikit_learn(ch):
    ours = solved("2.2").my_average_precision(ch.problem.y_test, ch.scores)
    assert ours == pytest.approx(ch.average_precision)


def test_false_wins_are_common_only_on_a_small_budget():
    percent = dict(solved("2.3").numbers)
    assert 40 < percent[100] < 60 and percent[2000] < 2
