"""Fit scikit-learn's semi-supervised models on labels of any kind."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.pipeline import Pipeline

from utils._validation import as_labels, as_positions

_UNLABELED = -1


class SemiSupervised(ClassifierMixin, BaseEstimator):
    """Let a semi-supervised model learn from a whole pool, of which some rows have labels.

    Parameters
    ----------
    model : estimator
        The semi-supervised model, such as ``SelfTrainingClassifier`` or ``LabelSpreading``.

    Attributes
    ----------
    model_ : estimator
        The fitted model. It knows the classes as 0, 1, 2 and so on, since -1 means "unlabeled".
    n_unreached_ : int
        The number of pool rows that no label spread to. They get the labels' class frequencies.

    Examples
    --------
    >>> from sklearn.semi_supervised import LabelSpreading
    >>> X = [[0.0], [0.1], [5.0], [5.1]]
    >>> fitted = SemiSupervised(LabelSpreading()).fit(X, [-1, 1], rows=[0, 2])
    >>> fitted.predict(X).tolist()
    [-1, -1, 1, 1]
    """

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X_pool: Any, labels: ArrayLike, *, rows: ArrayLike) -> "SemiSupervised":
        """Learn from every row of the pool.

        Parameters
        ----------
        X_pool : array-like
            The features of all rows, labeled or not.
        labels : array-like
            The known labels, one for each of ``rows``.
        rows : array-like of int
            The positions of the labeled rows in the pool.
        """
        self.classes_, codes = np.unique(as_labels(labels, "labels"), return_inverse=True)
        self._shares = np.bincount(codes) / len(codes)
        y = np.full(np.shape(X_pool)[0], _UNLABELED)
        rows = as_positions(rows, len(y))
        if len(rows) != len(codes):
            raise ValueError(f"There are {len(rows)} rows but {len(codes)} labels.")
        y[rows] = codes
        try:
            self.model_ = clone(self.model).fit(X_pool, y)
        except ValueError as error:
            if not isinstance(getattr(self.model, "estimator", None), Pipeline):
                raise
            raise ValueError(
                f"{error}\nSelf-training hands its pipeline a plain array of numbers. Encode "
                "first: make_pipeline(encoder, SelfTrainingClassifier(classifier))."
            ) from error
        if _UNLABELED in self.model_.classes_:
            raise ValueError(
                f"{type(self.model).__name__} cannot learn from unlabeled rows. "
                "Wrap it in SelfTrainingClassifier, or use LabelSpreading."
            )
        last_step = self.model_[-1] if isinstance(self.model_, Pipeline) else self.model_
        spread = getattr(last_step, "label_distributions_", None)
        self.n_unreached_ = 0 if spread is None else int(_no_label(spread).sum())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return finite probabilities, with a column for each of ``classes_``.

        Parameters
        ----------
        X : array-like
            The features of the rows to predict.
        """
        with np.errstate(invalid="ignore"):  # 0 / 0 where no neighbor was reached
            p = self.model_.predict_proba(X)
        p[_no_label(p)] = self._shares
        return p

    def predict(self, X: Any) -> np.ndarray:
        """Return the most likely label of each row.

        Parameters
        ----------
        X : array-like
            The features of the rows to predict.
        """
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _no_label(p: np.ndarray) -> np.ndarray:
    return ~(p.sum(axis=1) > 0)
