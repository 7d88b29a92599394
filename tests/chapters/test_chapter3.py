import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved

MISTAKES = {
    "3.1": [
        (" - np.mean(y == label)", "", "Now subtract"),
        ("neighbors[y == label]", "neighbors", "all rows"),
    ],
    "3.2": [
        (" / np.where(totals > 0, totals, 1)", "", "by its sum"),
        ("np.where(totals > 0, totals, 1)", "totals", "without links"),
        (", keepdims=True", "", "columns of your S"),
        ("(y[:, None] == np.arange(y.max() + 1))", "np.eye(y.max() + 1)[y]", "no ink"),
        ("(1 - alpha) * Y", "(1 - alpha) * F", "pours in Y"),
        ("S @ F", "S @ Y", "step before"),
        ("S = links /", "S = links; S /=", "changed the caller's `links`"),
        ("return F", "return F.argmax(axis=1)", "amounts of ink"),
    ],
    "3.3": [
        ("    y = y.copy()\n", "", "changed the caller's `y`"),
        ("~known & ", "", "replaced a paid label"),
        ("X[known], y[known]", "X, y", "takes -1 for a class"),
        ("> confidence", ">= confidence", "must be above"),
        (" & (p.max(axis=1) > confidence)", "", "however unsure"),
        ("range(rounds)", "range(1)", "Fit again"),
        ("for _ in range(rounds)", "while -1 in y", "must stop"),
        ("return y", "return predict, y", "one array"),
    ],
}
OTHER_SOLUTIONS = {
    "3.2": [
        """
def spread_ink(links, y, alpha, steps):
    Y = [[float(label == k) for k in range(max(y) + 1)] for label in y]
    F = Y = np.array(Y)
    for _ in range(steps):
        means = [np.average(F, axis=0, weights=w) if w.any() else 0 * F[0] for w in links]
        F = [alpha * mean + (1 - alpha) * own for mean, own in zip(means, Y)]
    return [list(row) for row in F]
""",
        """
def spread_ink(links, y, alpha, steps):
    Y = np.zeros((len(y), len(set(y) - {-1})))
    Y[y >= 0, y[y >= 0]] = 1
    if steps == 0:
        return Y
    S = np.nan_to_num(links.T / links.sum(axis=1)).T
    return alpha * S.dot(spread_ink(links, y, alpha, steps - 1)) + (1 - alpha) * Y
""",
    ],
    "3.3": [
        """
def grow_labels(fit, X, y, confidence, rounds):
    labels = {row: label for row, label in enumerate(y) if label != -1}
    while rounds > 0 and len(labels) < len(y):
        predict = fit(X[list(labels)], list(labels.values()))
        for row in set(range(len(y))) - set(labels):
            (p,) = predict(X[[row]])
            if max(p) > confidence:
                labels[row] = np.argmax(p)
        rounds -= 1
    return [labels.get(row, -1) for row in range(len(y))]
""",
        """
def grow_labels(fit, X, y, confidence, rounds):
    y = np.array(y)
    for _ in range(rounds):
        left = np.flatnonzero(y < 0)
        p = fit(X[y >= 0], y[y >= 0])(X[left])
        y[left] = np.where(p.max(axis=1) > confidence, p.argmax(axis=1), -1)
        if (y[left] < 0).all():
            break
    return y
""",
    ],
}
HARMLESS = {"3.2": ["totals, 2)"]}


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
    p_uncalled = ch.baseline.predict_proba(ch.problem.X_pool[ch.y_partial == -1])
    no, yes = (p_uncalled > 0.6).sum(axis=0)
    assert yes / (no + yes) < 0.01


def test_neighbors_disagree_on_the_bank(ch):
    assert ch.on_moons > 0.99 and ch.on_bank == pytest.approx(0.25, abs=0.04)
    paid = ch.answers[ch.neighbors_of(ch.problem.X_pool[ch.called])[ch.answers == 1]]
    assert paid.mean() - ch.answers.mean() < 0.15


def test_the_lift_on_a_circle():
    np.testing.assert_allclose(solved("3.1").numbers, [[0.55], [-0.2]])


def test_the_boundary_moves_to_the_weak_link():
    assert solved("3.2").numbers == [[0] * 5 + [1] * 5, [0] * 3 + [1] * 7]


def test_a_bold_model_keeps_its_mistakes():
    first, careful, bold = (line[2:] for line in solved("3.3").numbers)
    assert first == [0] * 3 + [-1] * 10 + [1] * 3
    assert careful == [0] * 12 + [1] * 4 and bold == [0] * 10 + [1] * 6


def test_the_students_self_training_agrees_with_the_chapters(ch):
    def fit(X, y):
        return utils.models.forest(seed=42).fit(X, y).predict_proba

    grown = solved("3.3").grow_labels(fit, ch.problem.X_pool, ch.y_partial, 0.99, 4)
    np.testing.assert_array_equal(grown, ch.y_grown)
