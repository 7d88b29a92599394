"""Errors and warnings that name their cause, and say what to do."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np


class TooFewLabels(ValueError):
    """More labels are needed before this result can be computed."""


class NoProbabilities(ValueError):
    """The model has no ``predict_proba``."""


def warn(message: str) -> None:
    """Issue a warning that points to the user's own line, however deep its cause lies."""
    frame = inspect.currentframe()
    depth = outermost = 1
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in ("utils", "labeling_campaign"):
            outermost = depth
        frame = frame.f_back
        depth += 1
    warnings.warn(message, stacklevel=outermost + 1)  # noqa: TID251


def listed(items: Iterable[Any]) -> str:
    items = list(items)
    more = f" and {len(items) - 10} more" if len(items) > 10 else ""
    return ", ".join(map(str, items[:10])) + more


def check_count(value: Any, name: str, least: int = 1) -> None:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_fraction(value: float, name: str) -> None:
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie between 0 and 1, not {value!r}.")


def warn_of_assumed_positive(classes: Any, user: str, option: str = "positive=") -> None:
    """Warn that the second class counts as positive, unless it has a name such as "yes" or 1."""
    _, second = np.asarray(classes, dtype=object)
    if str(second).lower() not in ("1", "1.0", "true", "yes"):
        warn(
            f"{user} looks for {second!r}, the last class in sorted order. "
            f"Name the class to look for with {option}."
        )


@contextmanager
def explaining_missing_probabilities(user: str) -> Iterator[None]:
    """Turn scikit-learn's AttributeError into advice."""
    try:
        yield
    except AttributeError as error:
        if "predict_proba" not in str(error) and "predict_proba" not in str(error.__cause__):
            raise
        raise NoProbabilities(
            f"{user} needs probabilities, but the model has no predict_proba. Use a model that has "
            "it; for a committee, use voting='soft' or score another model with scored_model."
        ) from error
