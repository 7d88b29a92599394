"""Inputs that break other active-learning libraries."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from unit.toys import PLAIN, SEMI_SUPERVISED, blobs, committee

from utils import Method, Problem, SemiSupervised, simulate, strategies, vote_entropy

METHODS = SEMI_SUPERVISED | {"plain": PLAIN, "committee": Method(committee(), strategies.committee)}


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("first", [[0, 2, 4], [1, 3, 5]])
def test_a_first_batch_of_one_class_is_followed_by_a_random_one(name, first):
    options = {"budget": 13, "batch_size": 10, "first_batch": first}
    with pytest.warns(UserWarning, match="only one class.*at random"):
        run = simulate(blobs(), METHODS[name], **options)
        random = simulate(blobs(), Method(GaussianNB(), strategies.random), metrics={}, **options)
    assert_array_equal(run.rows, random.rows)
    assert run.history["roc_auc"][0] == 0.5 < run.history["roc_auc"][1]
    assert run.history["f1"][0] == pytest.approx(2 / 3 * first[0])


def test_scikit_learns_scorers_work_while_there_is_one_class():
    metrics = {name: get_scorer(name) for name in ("roc_auc", "accuracy")}
    with pytest.warns(UserWarning, match="The run ends"):
        run = simulate(
            blobs(classes=("no", "yes")), PLAIN, budget=2, first_batch=[1, 3], metrics=metrics
        )
    assert run.history[["roc_auc", "accuracy"]].to_numpy().tolist() == [[0.5, 0.5]]
    assert run.model.predict(np.zeros((1, 3))).tolist() == ["yes"]


@pytest.mark.filterwarnings("ignore:y contains no unlabeled")
@pytest.mark.parametrize("name", METHODS)
def test_a_class_that_appears_late_lines_up_by_label(name):
    y = np.resize(list("abc"), 30)
    X = np.resize([0, 4, 8], 30)[:, None] + np.linspace(0, 0.1, 30)[:, None]
    run = simulate(Problem(X, y, X, y), METHODS[name], budget=30, first_batch=[1, 2, 4, 5])
    assert_allclose(run.history["accuracy"], [2 / 3, 1])


def test_members_that_saw_different_classes_vote_by_label():
    X, y = np.arange(6.0)[:, None], np.array(list("aabbcc"))
    members = GaussianNB().fit(X[:4], y[:4]), GaussianNB().fit(X[2:], y[2:])
    votes = np.column_stack([member.predict(X) for member in members])
    assert vote_entropy(votes).tolist() == [1, 1, 0, 0, 1, 1]


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("classes", [("no", "yes"), (False, True), (-1, 1), (-1, 0, 1)])
def test_labels_of_any_kind_work_and_come_back_as_given(name, classes):
    problem, options = blobs(classes=classes), {"budget": 30, "batch_size": 15}
    run = simulate(problem, METHODS[name], **options)
    coded = simulate(blobs(classes=range(len(classes))), METHODS[name], **options)
    pd.testing.assert_frame_equal(run.history, coded.history)
    predicted = run.model.predict(problem.X_test)
    assert_array_equal(predicted, np.array(classes)[coded.model.predict(problem.X_test)])
    assert predicted.dtype == run.labels.dtype == problem.y_pool.dtype


@pytest.mark.parametrize("index", [np.arange(120)[::-1], list("ab") * 60, [7] * 120])
def test_a_dataframes_index_has_no_effect(index):
    plain, options = blobs(), {"budget": 30, "batch_size": 10, "metrics": {}}
    X, y = pd.DataFrame(plain.X_pool, index=index), pd.Series(plain.y_pool, index=index)
    framed = Problem(X, y, pd.DataFrame(plain.X_test), plain.y_test)
    assert_array_equal(*(simulate(problem, PLAIN, **options).rows for problem in (plain, framed)))


def test_a_sparse_pool_buys_the_same_rows():
    dense, method = blobs(), Method(LogisticRegression(), strategies.uncertainty)
    thin = Problem(sparse.coo_array(dense.X_pool), dense.y_pool, dense.X_test, dense.y_test)
    assert_array_equal(*(simulate(p, method, budget=60, metrics={}).rows for p in (dense, thin)))


def test_identical_rows_each_have_their_own_label_and_price():
    X, y = [[0], [0], [1], [1]], [0, 1, 0, 1]
    method = Method(LogisticRegression(), strategies.uncertainty)
    run = simulate(Problem(X, y, X, y), method, budget=9, first_batch=[0, 3], batch_size=1)
    assert dict(zip(run.rows, run.labels, strict=True)) == dict(enumerate(y))
    assert run.history["spent"].tolist() == [2, 3, 4]


@pytest.mark.parametrize(("budget", "spent"), [(70, [50, 70]), (999, [50, 100, 120]), (20, [20])])
def test_the_last_batch_is_short(budget, spent):
    assert simulate(blobs(), PLAIN, budget=budget, metrics={}).history["spent"].tolist() == spent


@pytest.mark.parametrize("score", [0, -np.inf])
def test_equal_scores_in_a_sorted_pool_give_a_random_batch(score):
    X, y = np.arange(1000.0)[:, None], np.repeat([0, 1], 500)
    method = Method(GaussianNB(), lambda *_: np.full(1000, score))
    run = simulate(Problem(X, y, X, y), method, budget=200, batch_size=100, metrics={})
    assert 30 < run.labels[100:].sum() < 70


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_rows_that_no_label_reaches_are_counted_and_get_the_class_shares(in_pipeline):
    X = np.array([0, 1, 2, 3, 100, 101, 102.0])[:, None]
    model = LabelSpreading(kernel="knn", n_neighbors=2)
    model = make_pipeline(StandardScaler(), model) if in_pipeline else model
    problem = Problem(X, [0, 1, 1, 1, 0, 1, 0], X, [0, 1, 1, 1, 0, 1, 0])
    method = Method(model, strategies.random, semi_supervised=True)
    run = simulate(problem, method, budget=4, first_batch=range(4))
    assert run.history["unreached"].tolist() == [3]
    assert_allclose(run.model.predict_proba(X[4:]), [[0.25, 0.75]] * 3)
    assert run.model.predict(X[4:]).tolist() == [1, 1, 1]


def test_semi_supervised_needs_a_label_for_each_row():
    with pytest.raises(ValueError, match="2 rows but 1 labels"):
        SemiSupervised(LabelSpreading()).fit([[0], [1], [2]], ["a"], rows=[0, 1])
