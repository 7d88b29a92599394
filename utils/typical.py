"""Choose a first batch for the cold start, when there is no model yet: the pool's typical rows."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from utils.common.errors import check_count

_ENOUGH_ROWS = 20_000
_DIRECTIONS = 200


def typical_rows(X: Any, n: int, *, seed: int = 0) -> np.ndarray:
    """Cluster the rows with k-means, and return the positions of the most central row of each.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (rows, features)
        The features on a common scale, such as embeddings. A sparse matrix that uses more than 200
        columns is treated as word counts, and reduced to 200 dimensions and rows of length 1.
    n : int
        The number of clusters, and so of rows to return. The largest cluster's row comes first, and
        a copy of a chosen row is taken only if the distinct rows run out.
    seed : int
        The seed starts k-means, and samples a large pool: 20,000 rows, or ten per cluster if more.

    Examples
    --------
    >>> typical_rows([[0], [1], [2], [10], [11], [12], [13], [14]], 2).tolist()
    [5, 1]
    """
    check_count(n, "n")
    check_count(seed, "seed", least=0)
    X = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X")
    if n > X.shape[0]:
        raise ValueError(f"Cannot take {n} typical rows from a pool of {X.shape[0]}.")

    shuffled = np.random.default_rng(seed).permutation(X.shape[0])
    sample = np.sort(shuffled[: max(_ENOUGH_ROWS, 10 * n)])
    central = _central_rows(_dense(X[sample], seed), n, seed)
    rows = sample[central]
    if len(rows) < n or _is_copy(X[rows]).any():  # too few different rows for n clusters
        others = shuffled[~np.isin(shuffled, rows)]
        candidates = np.concatenate([rows, others])
        copies_last = np.argsort(_is_copy(X[candidates]), kind="stable")
        rows = candidates[copies_last[:n]]
    return rows


def _central_rows(X: np.ndarray, n: int, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # too many copies
        kmeans = KMeans(n, n_init=1, random_state=seed).fit(X)
    distances = np.linalg.norm(X - kmeans.cluster_centers_[kmeans.labels_], axis=1)
    clusters = pd.Series(distances).groupby(kmeans.labels_).agg(["idxmin", "size"])
    return clusters.sort_values("size", ascending=False, kind="stable")["idxmin"].to_numpy()


def _dense(X: Any, seed: int) -> np.ndarray:
    if not sparse.issparse(X):
        return X
    X = X[:, np.unique(X.indices)] if X.nnz else X[:, :1]  # most hashed columns are empty
    if X.shape[1] <= _DIRECTIONS:
        return X.toarray()
    svd = TruncatedSVD(_DIRECTIONS, n_iter=2, random_state=seed)
    return normalize(svd.fit_transform(X))


def _is_copy(X: Any) -> np.ndarray:
    """Mark the rows that repeat an earlier one, by comparing a random weighted sum of columns."""
    weights = np.random.default_rng(0).random(X.shape[1])
    # A sparse product adds up every row in the same order, which a dense one need not.
    sums = sparse.csr_array(X).sorted_indices() @ weights
    return pd.Series(sums).duplicated().to_numpy()
