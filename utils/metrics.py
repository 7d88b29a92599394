"""Scores on the test set."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from utils.common.errors import check_count, explaining_missing_probabilities
from utils.problem import Problem

__all__ = ["f1_at_calls"]

Scorers = Mapping[str, Callable[[Any, Any, np.ndarray], float]]


def f1_at_calls(y_true: ArrayLike, scores: ArrayLike, calls: int) -> float:
    """Return F1 when you say "yes" to the ``calls`` highest scores, whatever threshold that takes.

    Parameters
    ----------
    y_true : array-like
        The true label of each row, 0 or 1.
    scores : array-like
        The score of each row, where higher means more likely to be positive.
    calls : int
        The number of rows that get a "yes". Rows that tie for the last places share them equally.

    Examples
    --------
    >>> f1_at_calls([1, 0, 1, 0], [0.4, 0.3, 0.2, 0.1], 2)
    0.5
    """
    y, scores = np.asarray(y_true), np.asarray(scores, dtype=float)
    check_count(calls, "calls")
    if not np.isin(y, [0, 1]).all() or y.shape != scores.shape or calls > len(y):
        raise ValueError("y_true needs a 0 or 1 for each score, and at least `calls` rows.")
    if np.isnan(scores).any():
        raise ValueError("Some scores are NaN, so the rows cannot be ranked.")
    cutoff = np.sort(scores)[-calls]
    above, tied = scores > cutoff, scores == cutoff
    hits = y[above].sum() + (calls - above.sum()) * y[tied].mean()
    return float(2 * hits / (calls + y.sum()))


def _test_scores(model: Any, problem: Problem, metrics: Scorers | None) -> dict[str, float]:
    X, y = problem.X_test, problem.y_test
    if metrics is not None:
        with explaining_missing_probabilities("A metric"):
            return {name: scorer(model, X, y) for name, scorer in metrics.items()}
    if len(problem.classes) == 2:
        return _two_class_scores(model, X, y, positive=problem.classes[1])
    predicted = model.predict(X)
    return {
        "accuracy": np.mean(predicted == y),
        "macro_f1": f1_score(y, predicted, average="macro", zero_division=0),
    }


def _two_class_scores(model: Any, X: Any, y: np.ndarray, positive: Any) -> dict[str, float]:
    if not hasattr(model, "predict_proba") and hasattr(model, "decision_function"):
        scores, threshold = model.decision_function(X), 0.0
    else:
        with explaining_missing_probabilities("Average precision"):
            p = model.predict_proba(X)
        # Select by label, since the model may not have seen the positive class yet.
        scores, threshold = p[:, model.classes_ == positive].sum(axis=1), 0.5
    actual = y == positive
    if actual.all() or not actual.any():
        raise ValueError("The test set needs rows of both classes. To skip it, pass metrics={}.")
    return {
        "f1": f1_score(actual, scores > threshold),
        "f1_equal_calls": f1_at_calls(actual, scores, actual.sum()),
        "average_precision": average_precision_score(actual, scores),
        "roc_auc": roc_auc_score(actual, scores),
    }
