"""The text recipe's last step: spread the labels over a graph, then fit a model to the pool."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_X_y, has_fit_parameter

from utils.common.errors import check_count
from utils.semi_supervised import _UNLABELED
from utils.strategies import _two_largest

__all__ = ["SpreadAndFit", "neighbor_graph"]

_STEPS = 30


def neighbor_graph(X: Any, *, n_neighbors: int = 10) -> Any:
    """Link each row with its nearest neighbors, both ways: the matrix ``S`` of label spreading.

    Parameters
    ----------
    X : array-like or sparse matrix
        The features of all rows.
    n_neighbors : int
        The number of nearest neighbors that each row is linked to.
    """
    check_count(n_neighbors, "n_neighbors")
    links = kneighbors_graph(X, min(n_neighbors, np.shape(X)[0] - 1))
    links = sparse.csr_array(links + links.T)
    scale = sparse.diags_array(links.sum(axis=1) ** -0.5)
    return scale @ links @ scale


@dataclass(eq=False, repr=False)
class SpreadAndFit(ClassifierMixin, BaseEstimator):
    """Guess every row's label by label spreading, and fit a supervised model to the guesses.

    A known label has weight 1 and a guess is weighted by its margin, so a row that no label reaches
    counts for nothing. This helps where neighbors share their labels, and can do harm elsewhere.

    Parameters
    ----------
    model : scikit-learn classifier
        The classifier to fit to the guesses. Its ``fit`` must take ``sample_weight``.
    n_neighbors : int
        The number of nearest neighbors that each row is linked to.
    alpha : float
        A number between 0 and 1. The larger it is, the farther a label spreads.
    max_unlabeled : int
        The most unlabeled rows to use, drawn at random, since the graph's cost grows quadratically.
    random_state : int
        The seed decides which unlabeled rows are in that sample.

    Attributes
    ----------
    model_ : estimator
        The fitted classifier, which makes all predictions.
    label_distributions_ : ndarray
        Each class's share of the labels that spread to a row, for every row that was used.

    Examples
    --------
    >>> from utils import models
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, -1, -1, -1, -1, 1]
    >>> SpreadAndFit(models.logistic(), n_neighbors=2).fit(X, y).predict([[3], [6]]).tolist()
    [0, 1]
    """

    _takes_unlabeled_rows = True

    model: Any
    _: KW_ONLY
    n_neighbors: int = 10
    alpha: float = 0.9
    max_unlabeled: int = 20_000
    random_state: int | None = 0

    def fit(self, X: Any, y: ArrayLike, *, graph: Any = None) -> "SpreadAndFit":
        """Learn from all rows, labeled or not.

        Parameters
        ----------
        X : array-like or sparse matrix
            The features of all rows.
        y : array-like
            The labels as numbers, with -1 for an unlabeled row. For others, use `SemiSupervised`.
        graph : sparse matrix, optional
            The `neighbor_graph` of ``X``, if you have computed it already.
        """
        X, labels = check_X_y(X, y, accept_sparse="csr")
        self._check(labels, graph)
        if graph is None:
            unlabeled = np.flatnonzero(labels == _UNLABELED)
            shuffled = np.random.default_rng(self.random_state).permutation(unlabeled)
            too_many = shuffled[self.max_unlabeled :]
            used = np.delete(np.arange(len(labels)), too_many)
            X, labels = X[used], labels[used]
            graph = neighbor_graph(X, n_neighbors=self.n_neighbors)

        known = labels != _UNLABELED
        self.classes_ = np.unique(labels[known])
        poured = (labels[:, None] == self.classes_).astype(float)
        ink = poured
        for _ in range(_STEPS):
            ink = self.alpha * (graph @ ink) + (1 - self.alpha) * poured
        ink[known] = poured[known]
        shares = normalize(ink, norm="l1")
        self.label_distributions_ = shares

        first, second = _two_largest(shares)
        guesses = self.classes_[shares.argmax(axis=1)]
        self.model_ = clone(self.model).fit(X, guesses, sample_weight=first - second)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the fitted classifier's probabilities, with a column for each of ``classes_``.

        Parameters
        ----------
        X : array-like or sparse matrix
            The features of the rows to predict.
        """
        return self.model_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return the most likely label of each row.

        Parameters
        ----------
        X : array-like or sparse matrix
            The features of the rows to predict.
        """
        return self.model_.predict(X)

    def _check(self, labels: np.ndarray, graph: Any) -> None:
        check_count(self.max_unlabeled, "max_unlabeled", least=0)
        if not 0 < self.alpha < 1:
            raise ValueError(f"alpha must lie between 0 and 1, not {self.alpha!r}.")
        if not has_fit_parameter(self.model, "sample_weight"):
            raise ValueError(f"{type(self.model).__name__} takes no sample_weight.")
        if labels.dtype.kind not in "iuf":
            raise ValueError("y must hold numbers. For other labels, use SemiSupervised.")
        if len(np.setdiff1d(labels, [_UNLABELED])) < 2:
            raise ValueError("Spreading needs labeled rows of at least two classes.")
        if graph is not None and graph.shape != (len(labels), len(labels)):
            raise ValueError(f"The graph has shape {graph.shape}, but X has {len(labels)} rows.")
