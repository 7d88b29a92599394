import numpy as np
import pytest

import utils

MISTAKES = {
    "3.1": [
        ("(y == -1)", "(y != -1)", "only the paid labels"),
        ("(p.max(axis=1) > confidence) & ", "", "every unlabeled row"),
        ("(y == -1)", "(y != 1)", "both classes"),
    ],
    "3.2": [
        ("p > confidence", "p < confidence", "below the bar"),
        ('"c"', '"a"', "reading is not"),
    ],
    "3.3": [
        (" - np.mean(y == label)", "", "Now subtract"),
        ("neighbors[y == label]", "neighbors", "all rows"),
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(3)


def test_self_training_from_scratch_agrees_with_utils(ch):
    ours = utils.SemiSupervised(utils.models.self_training(seed=42))
    ours.fit(ch.problem.X_pool, ch.answers, rows=ch.called)
    np.testing.assert_array_equal(ours.model_.transduction_, ch.y_grown)
    X = ch.problem.X_test
    np.testing.assert_allclose(ours.predict_proba(X), ch.self_trained.predict_proba(X))


def test_the_toy_works_in_one_world_and_breaks_in_the_other(ch):
    works, breaks = ch.worlds.values()
    np.testing.assert_array_equal(works[ch.known], breaks[ch.known])
    assert ch.model.score(ch.X_toy, works) > 0.99
    assert ch.model.score(ch.X_toy, breaks) == pytest.approx(2 / 3, abs=0.03)
    gain = ch.toy_scores.loc["label spreading"] - ch.toy_scores.loc["labels alone"]
    assert gain.iloc[0] > 0.1 and gain.iloc[1] < -0.03


def test_both_methods_disappoint(ch):
    f1, precision = ch.scores["F1"], ch.scores["average precision"]
    assert precision.idxmax() == "forest"
    assert precision["label spreading"] < precision["self-training"] - 0.05
    assert f1["self-training"] < 0.02 and f1["label spreading"] > 2 * f1["forest"]
    assert ch.said_yes["label spreading"] > 5 * ch.said_yes["forest"]
    assert 0 < ch.spread.n_unreached_ < 50


def test_each_method_ranks_like_its_twin(ch):
    forest, self_training, neighbors, spreading = ch.scores["average precision"]
    assert abs(self_training - forest) < 0.03 and abs(spreading - neighbors) < 0.03
    assert forest - neighbors > 0.9 * (forest - spreading)
    assert ch.seven_neighbors.n_neighbors == ch.spread.model.n_neighbors


def test_the_picture_holds_under_a_third_of_the_variance(ch):
    assert ch.flat.var(axis=0).sum() / ch.problem.X_pool.var(axis=0).sum() == pytest.approx(
        ch.shown
    )
    assert 0.28 < ch.shown < 1 / 3


def test_the_pseudo_labels_all_say_no(ch):
    assert len(ch.guesses) > 2000 and ch.guesses.sum() == 0
    assert np.mean(ch.guesses == ch.truth) > 0.9 and ch.truth.sum() > ch.answers.sum()
    no, yes = (ch.p_uncalled > 0.6).sum(axis=0)
    assert yes / (no + yes) < 0.01


def test_neighbors_disagree_on_the_bank(ch):
    assert ch.on_moons > 0.99 and ch.on_bank == pytest.approx(0.25, abs=0.04)
    paid = ch.answers[ch.neighbors_of(ch.problem.X_pool[ch.called])[ch.answers == 1]]
    assert paid.mean() - ch.answers.mean() < 0.15
