"""Checks of a reader's labels, positions and scores, which would crowd the other modules."""

from typing import Any

import numpy as np
import pandas as pd

from utils.common.cells import inferred
from utils.common.errors import check_count


def as_labels(values: Any, what: str) -> np.ndarray:
    """Return one label per row, all of one type, in an array that scikit-learn accepts."""
    if np.ndim(values) != 1:
        raise ValueError(f"{what} must hold one label per row, not shape {np.shape(values)}.")
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuU":
        return values
    labels = pd.Series(np.asarray(values, dtype=object), dtype=object)
    if labels.isna().any():
        raise ValueError(
            f"{what} has {labels.isna().sum()} missing labels. A simulation needs every answer: "
            "drop those rows, or see labeling_campaign for a table that is only partly labeled."
        )
    if pd.api.types.infer_dtype(labels) in ("mixed", "mixed-integer"):
        raise ValueError(f"{what} mixes kinds of labels, such as numbers and text. Use one kind.")
    return inferred(labels).to_numpy()


def as_positions(rows: Any, n_rows: int) -> np.ndarray:
    """Return ``rows`` as an array of valid positions in a pool of ``n_rows``."""
    positions = np.atleast_1d(rows)
    if positions.size == 0:
        return np.empty(0, dtype=int)
    if positions.ndim != 1 or positions.dtype.kind not in "iu":
        raise ValueError(
            "Rows must be a flat list of whole-number positions. For a mask, use np.flatnonzero."
        )
    outside = positions[(positions < 0) | (positions >= n_rows)]
    if outside.size:
        raise ValueError(f"Rows {outside[:5].tolist()} are outside the pool (0 to {n_rows - 1}).")
    return positions.astype(int, copy=False)


def as_scores(scores: Any, n_rows: int) -> np.ndarray:
    """Check that a strategy returned one number for each of ``n_rows``, and return them."""
    try:
        scores = np.asarray(scores, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The strategy must return numbers: {error}") from error
    if scores.shape != (n_rows,):
        raise ValueError(
            f"The strategy must return one score for each pool row, bought or not: length {n_rows}."
            f" It returned shape {scores.shape}."
        )
    if np.isnan(scores.max()):
        raise ValueError(
            f"The strategy returned NaN for {np.isnan(scores).sum()} rows. "
            "To rank a row last, give it -inf."
        )
    return scores


def as_fractions(values: Any, name: str) -> np.ndarray:
    advice = f"{name} must be a flat list of numbers from 0 to 1, not empty and with none missing."
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{advice} For text, compare first: {name} == 'yes'.") from None
    if numbers.ndim != 1 or numbers.size == 0:
        raise ValueError(advice)
    in_range = np.abs(numbers - 0.5) <= 0.5 + 1e-5  # rounding can overshoot by a hair
    if not in_range.all():
        position = in_range.argmin()
        raise ValueError(f"{advice} It has {numbers[position]} at position {position}.")
    return numbers.clip(0, 1)


def as_sample(rows: Any, answers: Any, n_rows: int, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a sample's distinct positions, and its ``answers``: a 0 or 1 for each of them."""
    answers = as_fractions(answers, name)
    rows = as_positions(rows, n_rows)
    if len(rows) != len(answers):
        raise ValueError(f"There are {len(rows)} rows and {len(answers)} labels. Give one per row.")
    if len(np.unique(rows)) < len(rows):
        raise ValueError("Some rows appear twice. Draw the sample without replacement.")
    if not np.isin(answers, [0, 1]).all():
        raise ValueError(f"{name} must be 0 or 1, and cannot be probabilities.")
    return rows, answers


def as_reading(
    answers: Any, n_rows: int, aim: Any, at_random: Any, risk: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the answers of a search, with an aim and a mark of randomness for each."""
    answers = np.asarray(answers)
    is_flat_numbers = answers.ndim == 1 and answers.dtype.kind in "biuf"
    if not is_flat_numbers or not np.isin(answers[~np.isnan(answers)], [0, 1]).all():
        raise ValueError("answers must be a flat list of 0 and 1. For text, use answers == 'yes'.")
    check_count(n_rows, "n_rows", least=len(answers))
    if not 0 < risk < 1:
        raise ValueError(f"risk must lie between 0 and 1, not {risk!r}.")
    if any(np.shape(values) not in ((), answers.shape) for values in (aim, at_random)):
        raise ValueError("aim and at_random each take one value, or one for every answer.")
    return answers, np.broadcast_to(aim, answers.shape), np.broadcast_to(at_random, answers.shape)
