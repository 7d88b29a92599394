"""Turn a table into a problem: a pool to buy labels from, and a test set to score on."""

from collections.abc import Hashable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import train_test_split

from utils._validation import as_labels
from utils.common.encoding import FREE_TEXT, TableEncoder
from utils.common.errors import warn
from utils.common.lazy import lazy


@dataclass(eq=False, repr=False)
class Problem:
    """A pool and a test set. Rows are identified by their position, never by a pandas index.

    Parameters
    ----------
    X_pool : array-like
        The features of the rows whose labels are for sale, or texts for a model with a vectorizer.
    y_pool : array-like
        The true labels of the pool, which the oracle hides until they are bought.
    X_test : array-like
        The features of the rows that models are scored on.
    y_test : array-like
        The true labels of the test rows.
    pool : DataFrame, optional
        The pool's features before encoding, which are kept only for you to look at.
    """

    X_pool: Any
    y_pool: Any
    X_test: Any
    y_test: Any
    _: KW_ONLY
    pool: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        self.X_pool, self.y_pool = _paired(self.X_pool, self.y_pool, "pool")
        self.X_test, self.y_test = _paired(self.X_test, self.y_test, "test")
        if self.X_pool.shape[1:] != self.X_test.shape[1:]:
            raise ValueError(
                f"X_pool has {_width(self.X_pool)} columns but X_test has {_width(self.X_test)}."
            )

    @lazy
    def classes(self) -> np.ndarray:
        """The labels, sorted. Of two classes, the second is the positive one."""
        pool, test = pd.unique(self.y_pool), pd.unique(self.y_test)
        both = as_labels([*pool, *test], "y_pool with y_test")
        return np.unique(both)

    def __repr__(self) -> str:
        return (
            f"Problem({len(self.y_pool)} pool rows, {len(self.y_test)} test rows, "
            f"{_width(self.X_pool)} features)"
        )


def make_problem(
    table: pd.DataFrame,
    *,
    target: Hashable,
    positive: Any = None,
    drop: Iterable[Hashable] = (),
    sample: int | None = None,
    test_size: float = 0.2,
    scale: bool = True,
    shuffle: bool = True,
    seed: int = 0,
) -> Problem:
    """Split a table into a pool and a test set, and encode both by what is in the pool alone.

    Parameters
    ----------
    table : DataFrame
        The data. Numbers and dates are standardized, with the pool's median in empty cells.
        Categories are one-hot encoded without their first level, and a level that only the test set
        has gets all zeros. Free text is left out, with a warning.
    target : str
        The name of the column of labels.
    positive : optional
        The class that becomes 1, while all others become 0. By default, the classes are unchanged.
    drop : list of str
        The columns that must not be used as features, such as those that leak the label.
    sample : int, optional
        The number of rows to use, drawn at random. By default, all rows are used.
    test_size : float or int
        The share of the rows, or the number of rows, to put in the test set.
    scale : bool
        Whether to standardize the numbers. Pass False for pixels, which share a scale already.
    shuffle : bool
        Whether to make a stratified random split. If False, the last rows are the test set.
    seed : int
        The seed decides the sample and the split.
    """
    drop = [drop] if isinstance(drop, str) else list(drop)
    _check_columns(table, [target, *drop])
    classes = pd.unique(as_labels(table[target], f"Column {target!r}")).tolist()
    if len(classes) < 2:
        raise ValueError(f"Column {target!r} must hold at least two classes, but has {classes}.")
    if positive is not None and positive not in classes:
        raise ValueError(f"positive={positive!r} is not among the classes {classes[:10]}.")

    table = table.reset_index(drop=True)
    if sample is not None:
        if not 0 < sample <= len(table):
            raise ValueError(f"sample={sample} must be from 1 to the table's {len(table)} rows.")
        table = table.sample(n=sample, random_state=seed)
    if not shuffle:
        table = table.sort_index()

    features = table.drop(columns=[target, *drop])
    y = table[target] if positive is None else (table[target] == positive).astype(int)
    can_stratify = shuffle and y.value_counts().min() > 1  # a class of one row cannot be split
    stratify = y if can_stratify else None
    pool, test, y_pool, y_test = train_test_split(
        features, y, test_size=test_size, shuffle=shuffle, stratify=stratify, random_state=seed
    )
    X_pool, X_test = _encode(pool, test, scale)
    return Problem(X_pool, y_pool, X_test, y_test, pool=pool.reset_index(drop=True))


def _check_columns(table: pd.DataFrame, named: list[Hashable]) -> None:
    repeated = table.columns[table.columns.duplicated()].tolist()
    if repeated:
        raise ValueError(f"The table has more than one column named {repeated}.")
    missing = [name for name in named if name not in table.columns]
    if missing:
        raise ValueError(f"The table has no column {missing}. It has {table.columns.tolist()}.")
    if set(table.columns) == set(named):
        raise ValueError("No feature is left once the target and the dropped columns are gone.")


def _encode(pool: pd.DataFrame, test: pd.DataFrame, scale: bool) -> tuple[np.ndarray, np.ndarray]:
    encoder = TableEncoder(scale=scale, drop_first=True).fit(pool)
    texts = [name for name, why in encoder.left_out_.items() if why == FREE_TEXT]
    if texts:
        warn(
            f"The columns {texts} differ in most rows, like free text or ids, so they are left "
            "out. To learn from text, give a Problem the raw texts, and the model a "
            "TfidfVectorizer."
        )
    return encoder.transform(pool).toarray(), encoder.transform(test).toarray()


def _width(X: Any) -> int | str:
    return X.shape[1] if X.ndim == 2 else "texts for"


def _paired(X: Any, y: Any, part: str) -> tuple[Any, np.ndarray]:
    if sparse.issparse(X):
        X = X.tocsr()
    elif isinstance(X, list | tuple) and X and isinstance(X[0], str):
        X = np.array(X, dtype=object)  # NumPy's own strings would all be as long as the longest
    elif not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
    y = as_labels(y, f"y_{part}")
    holds_texts = X.ndim == 1 and pd.api.types.infer_dtype(X, skipna=False) == "string"
    if X.ndim != 2 and not holds_texts:
        raise ValueError(
            f"X_{part} must have rows and columns, or one text per row, but its shape is {X.shape}."
        )
    if X.shape[0] != len(y):
        raise ValueError(f"X_{part} has {X.shape[0]} rows but y_{part} has {len(y)} labels.")
    return X, y
