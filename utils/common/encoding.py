"""Encode a table's columns as numbers that a model can learn from.

Saved models name the encoder and its three readers, so all four must stay importable from here.
"""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from utils.common.cells import PLAIN_NUMBER, distinct_texts
from utils.common.errors import listed, warn

FREE_TEXT = "free text"
_MOST_LEVELS = 50  # a column's rarer categories share one feature
_DAY = r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d\d?|[A-Za-z]{3,9}),?[-/. ]\d{1,4}"
_CLOCK = r"[ T]\d\d?:[\d:.,]+\s*(?i:[ap]\.?\s?m\.?|h|hrs|uhr)?"
_ZONE_NAME = r"Z|UTC|utc|MSK|MES?Z|[A-Z]{1,3}T|[A-Z]\w+(/[A-Z][\w-]+)+|([A-Z]\w+ )+Time"
_ZONE = rf"\s*[(\[]?([-+]\d[\d:]*+|{_ZONE_NAME})[)\]]?"
# Any other word after the time makes the cell a text.
_DATE = re.compile(rf"{_DAY}({_CLOCK}({_ZONE}){{0,3}})?")
_DATE_ORDERS = ["%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"]
_DATE_ORDERS += ["%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y"]
_DRESSED_NUMBER = re.compile(r"[-−(]?[$€£]? ?-?\d[\d.,'\s]*(?<=\d)\s?[%$€£)-]?")
_CODE = re.compile(r"0\d+|\d{16,}")

Reader = Callable[[pd.Series], np.ndarray]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Standardize numbers and dates, one-hot encode categories, and leave free text out.

    ``left_out_`` gives the reason for each column that is not used as a feature.
    """

    def __init__(self, *, scale: bool = True, drop_first: bool = False) -> None:
        self.scale = scale
        self.drop_first = drop_first

    def fit(self, table: pd.DataFrame, y: Any = None) -> Self:
        numbers, categories = {}, {}
        self.left_out_ = {}
        for name, column in table.items():
            if column.isna().all():
                self.left_out_[name] = "empty"
                continue
            read_numbers = _number_reader(column)
            if read_numbers is not None:
                numbers[name] = read_numbers
                continue
            read_categories = _category_reader(column)
            if read_categories is not None:
                categories[name] = read_categories
            else:
                self.left_out_[name] = FREE_TEXT
        scaler = make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True),
            StandardScaler() if self.scale else "passthrough",
        )
        one_hot = OneHotEncoder(
            drop="first" if self.drop_first else None,
            handle_unknown="infrequent_if_exist",
            max_categories=_MOST_LEVELS,
        )
        self.parts_: list[tuple[dict[Any, Any], Any]] = []
        for readers, step in [(numbers, scaler), (categories, one_hot)]:
            if readers:
                step.fit(_read(table, readers))
                self.parts_.append((readers, step))
        return self

    def transform(self, table: pd.DataFrame) -> sparse.csr_matrix:
        if not self.parts_:
            raise ValueError(f"No column is left to learn from. Left out: {self.left_out_}.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Found unknown categories")
            blocks = [step.transform(_read(table, readers)) for readers, step in self.parts_]
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")

    def number_readers(self) -> dict[Any, Reader]:
        """Return how each column of numbers or dates is read. The others are categories."""
        numbers = (readers for readers, step in self.parts_ if not isinstance(step, OneHotEncoder))
        return next(numbers, {})

    def made_up_table(self, n_rows: int) -> pd.DataFrame:
        """Return rows to test the fitted encoder on: known categories, numbers and empty cells."""
        columns = {}
        for readers, step in self.parts_:
            for position, (name, read) in enumerate(readers.items()):
                if isinstance(step, OneHotEncoder):
                    levels = read.args[0]
                    cells = [*levels, "an unknown category"]
                elif read is _numbers:
                    median = step[0].statistics_[position]
                    cells = [median, 0.9 * median, 1.1 * median, None]
                else:
                    cells = [None]  # the imputer fills in the median date
                columns[name] = np.resize(np.array(cells, dtype=object), n_rows)
        return pd.DataFrame(columns, index=range(n_rows))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Later versions of scikit-learn need this, and Colab's version does not save it.
        for _, step in state.get("parts_", []):
            if not isinstance(step, OneHotEncoder):
                vars(step[0]).setdefault("_fill_dtype", np.dtype(float))


def _read(table: pd.DataFrame, readers: dict[Any, Reader]) -> np.ndarray:
    return np.array([read(table[name]) for name, read in readers.items()]).T


def _number_reader(column: pd.Series) -> Reader | None:
    """Return a reader for numbers or dates, even if they are text with a few words like "n/a"."""
    if column.dtype.kind in "biufm":
        return _numbers
    if column.dtype.kind == "M":
        return partial(_seconds, _DATE_ORDERS[0])
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    texts = distinct_texts(column)[1]
    texts = texts[texts != ""]
    if _holds_numbers(texts, column.name):
        return _numbers
    order = _date_order(texts, column.name)
    return partial(_seconds, order) if order else None


def as_dates(column: pd.Series) -> pd.Series:
    """Convert a column of text, if its cells show in which order day, month and year stand."""
    codes, texts = distinct_texts(column)
    order = _date_order(texts[texts != ""], column.name)
    return _dates(texts, order).take(codes).set_axis(column.index) if order else column


def _category_reader(column: pd.Series) -> Reader | None:
    codes, texts = distinct_texts(column)
    levels = pd.Index(sorted(set(map(str.casefold, texts))), dtype=object)
    n_levels = np.sum(levels != "")
    n_filled = np.sum(texts[codes] != "")
    is_free_text = n_levels > max(5, n_filled / 2)
    return None if is_free_text else partial(_level_codes, levels)


def _holds_numbers(texts: np.ndarray, name: Any) -> bool:
    if any(map(_CODE.fullmatch, texts)):
        return False
    words = [text for text in texts if not PLAIN_NUMBER.fullmatch(text)]
    n_numbers = len(texts) - len(words)
    dressed = [w for w in words if _DRESSED_NUMBER.fullmatch(w) and not _DATE.fullmatch(w)]
    if dressed and len(dressed) + n_numbers > 0.8 * len(texts):
        warn(
            f"Column {name!r} is taken as text because of cells such as {dressed[0]!r}. If it "
            "holds numbers, save them without units, or read the file with the option decimal."
        )
        return False
    if len(words) > n_numbers / 3:
        return False
    if words:
        warn(f"Column {name!r} holds numbers, so these count as empty: {listed(map(repr, words))}.")
    return True


def _date_order(texts: np.ndarray, name: Any) -> str | None:
    """Return the order of day, month and year, if exactly one order fits all the dates."""
    is_date = np.array([bool(_DATE.fullmatch(text)) for text in texts], dtype=bool)
    dates, words = texts[is_date], texts[~is_date]
    if not len(dates) or len(words) > len(dates) / 3:
        return None
    counts = {order: _dates(dates, order).count() for order in _DATE_ORDERS}
    fitting = [order for order, count in counts.items() if count == len(dates)]
    if len(fitting) != 1:
        if any(counts.values()):
            warn(
                f"Column {name!r} is taken as text: the order of day and month in dates such as "
                f"{dates[0]!r} is unclear. Write them as 2024-12-31."
            )
        return None
    if len(words):
        warn(f"Column {name!r} holds dates, so these count as empty: {listed(map(repr, words))}.")
    return fitting[0]


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes, texts = distinct_texts(column)
        numbers = [float(text) if PLAIN_NUMBER.fullmatch(text) else np.nan for text in texts]
        values = np.array(numbers)[codes]
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} holds an infinite value. Empty that cell.")
    return values


def _seconds(order: str, column: pd.Series) -> np.ndarray:
    if column.dtype.kind != "M":
        codes, texts = distinct_texts(column)
        column = _dates(texts, order).take(codes)
    start = pd.Timestamp(0, tz=column.dt.tz).as_unit("s")  # nanoseconds reach back only to 1677
    return (column - start).dt.total_seconds().to_numpy()


def _dates(texts: np.ndarray, order: str) -> pd.Series:
    days = pd.Series(texts, dtype=object)
    days = days.str.replace(r"[ T]\d\d?:.*|(?<=[A-Za-z]{3})[A-Za-z]+", "", regex=True)
    days = days.str.replace(r"[/., ]+", "-", regex=True)
    return pd.to_datetime(days, format=order, errors="coerce")


def _level_codes(levels: pd.Index, column: pd.Series) -> np.ndarray:
    codes, texts = distinct_texts(column)
    return levels.get_indexer(pd.Index(map(str.casefold, texts), dtype=object))[codes]
