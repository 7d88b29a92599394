"""The code that saved models of format 2 need. No new model uses it."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC

from labeling_campaign.table._texts import normalized


def _start(text: str) -> str:
    return normalized(text[:2000])


class NgramClassifier(ClassifierMixin, BaseEstimator):
    """A linear SVM, which on n-grams is as accurate as logistic regression and many times faster.

    ``X_names`` holds each of the class ``names`` as a text: a free example of its class.
    The probabilities put the rows in order, and are not calibrated.
    """

    def __init__(self, names: np.ndarray, X_names: Any, random_state: int | None = None) -> None:
        self.names, self.X_names, self.random_state = names, X_names, random_state

    def fit(self, X: Any, y: Any) -> Self:
        svm = LinearSVC(random_state=self.random_state)
        self.svm_ = svm.fit(sparse.vstack([X, self.X_names]), np.append(y, self.names))
        self.classes_ = svm.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.svm_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.svm_.decision_function(X)
        return softmax(5 * (np.c_[-scores, scores] / 2 if scores.ndim == 1 else scores), axis=1)
