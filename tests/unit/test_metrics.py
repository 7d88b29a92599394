from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import f1_score, get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from unit.toys import PLAIN, blobs

from utils import Method, simulate, strategies
from utils.metrics import f1_at_calls


@pytest.mark.parametrize("model", [GaussianNB(), SVC()])
def test_two_class_scores_are_scikit_learns(model):
    problem = blobs()
    run = simulate(problem, Method(model, strategies.random), budget=20, batch_size=10)
    assert run.history["positives"].tolist() == [run.labels[:10].sum(), run.labels.sum()]
    for name in ("f1", "average_precision", "roc_auc"):
        expected = get_scorer(name)(run.model, problem.X_test, problem.y_test)
        assert run.history[name].iloc[-1] == pytest.approx(expected)


def test_scores_for_more_classes_are_scikit_learns():
    problem = blobs(classes=list("abc"))
    run = simulate(problem, PLAIN, budget=30)
    scores = [
        get_scorer(s)(run.model, problem.X_test, problem.y_test) for s in ("accuracy", "f1_macro")
    ]
    assert list(run.history) == ["spent", "labels", "accuracy", "macro_f1"]
    assert run.history.iloc[0].tolist() == pytest.approx([30, 30, *scores])


def test_your_metrics_replace_the_defaults():
    history = simulate(blobs(), PLAIN, budget=20, metrics={"n": lambda m, X, y: len(y)}).history
    assert history.drop(columns="positives").to_dict("records") == [
        {"spent": 20, "labels": 20, "n": 40}
    ]


@pytest.mark.parametrize(("metrics", "expected"), [(None, [40, 40]), ({}, [])])
def test_the_test_set_is_predicted_once_a_round_or_not_at_all(metrics, expected):
    calls = []

    class Counting(GaussianNB):
        def _joint_log_likelihood(self, X):  # behind both predict and predict_proba
            calls.append(len(X))
            return super()._joint_log_likelihood(X)

    simulate(blobs(), Method(Counting(), strategies.random), budget=100, metrics=metrics)
    assert calls == expected


def test_f1_at_calls_is_the_mean_over_every_order_of_the_ties():
    y, scores = np.array([1, 1, 0, 0, 1]), [0.9, 0.5, 0.5, 0.5, 0.1]
    lists = [np.isin(range(5), [0, *tied]) for tied in permutations([1, 2, 3], 2)]
    assert f1_at_calls(y, scores, 3) == pytest.approx(np.mean([f1_score(y, c) for c in lists]))


@pytest.mark.parametrize(
    "arguments",
    [([0, 1], [1, 2], 0), ([0, 1], [1, 2], 3), ([1, 2], [1, 2], 1), ([0, 1], [1, np.nan], 1)],
)
def test_f1_at_calls_refuses_bad_input(arguments):
    with pytest.raises(ValueError, match="calls|NaN"):
        f1_at_calls(*arguments)
