"""Label new rows with the model, and mark those that the audit's threshold covers."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from labeling_campaign._terminal import option, progress
from labeling_campaign.model._learner import Learner
from labeling_campaign.report._export import class_of_two
from labeling_campaign.table._columns import find, probability_of, require, unused
from labeling_campaign.table._texts import Copies
from utils.common.cells import as_column, keys_of, texts_of
from utils.common.errors import listed, warn

_BLOCK = 1000


def predictions(learner: Learner, table: pd.DataFrame, threshold: float | None) -> pd.DataFrame:
    _check(learner, table)
    rows, model, parts = learner.rows, learner.estimator(), []
    for block in progress(list(gen_batches(len(table), _BLOCK)), "Predicting"):
        parts.append(_predicted(learner, model, table.iloc[block]))
    labels, p = (np.concatenate(each) for each in zip(*parts, strict=True))
    keys, classes = (keys_of(pd.Series(each), rows.cased) for each in (labels, model.classes_))

    is_automatic = p.max(axis=1) >= (np.inf if threshold is None else threshold)
    is_automatic &= ~Copies(table, rows.text).is_empty  # the audit has no row without a text
    added = {
        unused(table, "predicted_label"): as_column([rows.known[key] for key in keys]).array,
        unused(table, "probability"): p[keys[:, None] == classes],
    }
    if key := class_of_two(learner):
        added[probability_of(table, rows.known[key])] = p[:, classes == key].sum(axis=1)
    labeled = table.assign(**added, **{unused(table, "automatic"): is_automatic})
    labeled.attrs = {"threshold": threshold}
    return labeled


def account(labeled: pd.DataFrame, n_columns: int, precision: float) -> str:
    """Say what `predictions` has added after the table's own ``n_columns``."""
    labels, is_automatic = labeled.iloc[:, n_columns], labeled.iloc[:, -1]
    counts = listed(f"{label} ({n:,})" for label, n in Counter(labels).most_common())
    said, goal = f"Labeled {len(labeled):,} rows: {counts}.", f"{100 * precision:g}% precision"
    if labeled.attrs["threshold"] is None:
        return f"{said}\nNo threshold is proved at {goal}, so no row is marked automatic."
    return (
        f"{said}\n{is_automatic.sum():,} of them are marked automatic. They reach the threshold of "
        f"{labeled.attrs['threshold']:.3g}, for which the audit proves {goal} on rows like the "
        "campaign's own."
    )


def _predicted(learner: Learner, model: Any, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    if not hasattr(learner.fitted, "predict_proba"):
        return model.predict(table), np.full((len(table), len(model.classes_)), np.nan)
    p = model.predict_proba(table)
    # Texts are slow to encode twice. Another model may have a rule of its own.
    return model.classes_[p.argmax(axis=1)] if learner.is_text_model else model.predict(table), p


def _check(learner: Learner, table: pd.DataFrame) -> None:
    """A number in another spelling would count as an empty cell, and give a wrong prediction."""
    features = learner.features
    if table.empty:
        raise ValueError("The table has no rows.")
    if learner.guesses is not None and not any(texts_of(_column(table, features.guess))):
        raise ValueError(
            f"The model needs guesses in the column {features.guess!r}. For one that does not, "
            f"pass {option('needs_guesses', False)}."
        )
    for name, read in features.column_encoder.table_encoder_.number_readers().items():
        column = table[require(table, name)]
        unread = set(texts_of(column[np.isnan(read(column))])) - {""}
        if unread:  # the campaign's own placeholders are no news
            unread -= set(texts_of(learner.rows.table[name]))
        if spelled := [text for text in sorted(unread) if any(map(str.isdigit, text))]:
            raise ValueError(
                f"Column {name!r} has cells such as {spelled[0]!r}, which are not written like the "
                "campaign's own. Write numbers as 1234.5 and dates as in the original."
            )
        if unread:
            warn(f"In column {name!r}, these count as empty: {listed(map(repr, sorted(unread)))}.")


def _column(table: pd.DataFrame, name: Any) -> pd.Series:
    found = find(table, name)
    return pd.Series(dtype=object) if found is None else table[found]
