"""From a reader's columns to numbers that a model can learn from."""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from utils.own_data._cells import PLAIN_NUMBER, distinct_texts
from utils.own_data._columns import listed

_MOST_LEVELS = 50  # a column's rarer categories share one feature
_BLOCK = 100_000  # rows encoded at once, and the most that the encoder is fitted on
_MOST_DENSE_CELLS = 50_000_000
_DATE = re.compile(
    r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d\d?|[A-Za-z]{3,9}),?[-/. ]\d{1,4}([ T]\d\d?:.*)?"
)
_DATE_ORDERS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"]
_DATE_ORDERS += ["%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y"]
_DRESSED_NUMBER = re.compile(r"[-−(]?[$€£]? ?-?\d[\d.,'\s]*(?<=\d)\s?[%$€£)-]?")
_CODE = re.compile(r"0\d+|\d{16,}")


def prepare(table: pd.DataFrame, names: Iterable[Any]) -> tuple[pd.DataFrame, dict[Any, str]]:
    """Numbers and dates as floats, categories as integers; and the columns left out, with why."""
    features: dict[str, np.ndarray] = {}
    left_out = {}
    for name in names:
        feature = _feature(table[name].reset_index(drop=True))
        if isinstance(feature, str):
            left_out[name] = feature
        else:
            features[f"x{len(features)}"] = feature
    if not features:
        raise ValueError(f"No column is left to learn from. Left out: {left_out}.")
    return pd.DataFrame(features), left_out


def encode(features: pd.DataFrame, audit: np.ndarray) -> tuple[Any, Any]:
    """The pool and the audit rows, encoded with what the pool alone can tell."""
    is_number = (features.dtypes == "float64").to_numpy()
    numbers = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
    )
    levels = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MOST_LEVELS)
    encoder = make_column_transformer((numbers, is_number), (levels, ~is_number))
    pool = np.flatnonzero(~audit)
    encoder.fit(features.iloc[pool[:: len(pool) // _BLOCK + 1]])
    blocks = [
        sparse.csr_matrix(encoder.transform(features.iloc[row : row + _BLOCK]), dtype=np.float32)
        for row in range(0, len(features), _BLOCK)
    ]
    X = sparse.vstack(blocks, format="csr")
    blocks.clear()
    if np.prod(X.shape) <= _MOST_DENSE_CELLS:
        X = X.toarray()  # not every model takes a sparse matrix
    return X[~audit], X[audit]


def _feature(column: pd.Series) -> np.ndarray | str:
    """The column's values for the encoder, or the reason why it has none."""
    if column.isna().all():
        return "empty"
    if column.dtype.kind == "M":
        return _seconds(column)
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if column.dtype.kind in "biuf":
        return _finite(column.to_numpy(dtype=float, na_value=np.nan), column.name)

    codes, texts = distinct_texts(column)
    for parse in (_numbers_in, _dates_in):
        if (values := parse(texts, column.name)) is not None:
            return values[codes]
    levels, names = pd.factorize(pd.Series(texts).str.casefold(), sort=True)
    if (names != "").sum() > max(5, (texts != "")[codes].sum() / 2):
        return "free text"
    return levels[codes]


def _numbers_in(texts: np.ndarray, name: Any) -> np.ndarray | None:
    """Numbers stored as text, perhaps with a few words such as "n/a" among them."""
    if any(map(_CODE.fullmatch, texts)):
        return None
    is_number = np.array([bool(PLAIN_NUMBER.fullmatch(text)) for text in texts])
    words = texts[~is_number & (texts != "")]
    dressed = [w for w in words if _DRESSED_NUMBER.fullmatch(w) and not _DATE.fullmatch(w)]
    if dressed and len(dressed) + is_number.sum() > 0.8 * (len(words) + is_number.sum()):
        _warn(
            f"Column {name!r} is taken as text because of cells such as {dressed[0]!r}. If it "
            "holds numbers, save them without units, or pass decimal= to read_table."
        )
        return None
    if len(words) > is_number.sum() / 3:
        return None
    if len(words):
        _warn(
            f"Column {name!r} holds numbers, so these count as empty: {listed(map(repr, words))}."
        )
    return _finite(np.where(is_number, texts, "nan").astype(float), name)


def _dates_in(texts: np.ndarray, name: Any) -> np.ndarray | None:
    """Dates stored as text, if only one order of day and month fits them all."""
    is_date = np.array([bool(_DATE.fullmatch(text)) for text in texts])
    words = texts[~is_date & (texts != "")]
    if not is_date.any() or len(words) > is_date.sum() / 3:
        return None
    days = pd.Series(np.where(is_date, texts, ""), dtype=object)
    days = days.str.replace(r"[ T]\d\d?:.*|(?<=[A-Za-z]{3})[A-Za-z]+", "", regex=True)
    days = days.str.replace(r"[/., ]+", "-", regex=True)
    readings = [pd.to_datetime(days, format=order, errors="coerce") for order in _DATE_ORDERS]
    fitting = [dates for dates in readings if dates.count() == is_date.sum()]
    if not any(dates.count() for dates in readings):
        return None
    if len(fitting) != 1:
        _warn(
            f"Column {name!r} is taken as text: the order of day and month in dates such as "
            f"{texts[is_date][0]!r} is unclear. Write them as 2024-12-31."
        )
        return None
    if len(words):
        _warn(f"Column {name!r} holds dates, so these count as empty: {listed(map(repr, words))}.")
    return _seconds(fitting[0])


def _seconds(dates: pd.Series) -> np.ndarray:
    return (dates - pd.Timestamp("1970-01-01", tz=dates.dt.tz)).dt.total_seconds().to_numpy()


def _finite(values: np.ndarray, name: Any) -> np.ndarray:
    if np.isinf(values).any():
        raise ValueError(f"Column {name!r} holds an infinite value. Empty that cell.")
    return values


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=7)
