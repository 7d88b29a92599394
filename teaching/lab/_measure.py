"""Measure a gain by running the very cells that a notebook shows."""

import contextlib
import io
import warnings
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

import utils
from teaching.lab._cells import IMPORTS


class Gain(NamedTuple):
    mean: float
    low: float
    high: float
    seeds: int

    @classmethod
    def of(cls, gains: pd.Series) -> "Gain":
        mean, low, high = utils.mean_interval(gains.to_frame()).iloc[0]
        return cls(mean, low, high, len(gains))


def run(code: dict[str, str]) -> pd.Series:
    """The gain over random sampling on each seed. A warning about a fit is an error."""
    return _run(*code.values())


@lru_cache  # a draw comes back to the same notebook several times
def _run(*cells: str) -> pd.Series:
    variables: dict[str, Any] = {"utils": utils}  # which is all that the set-up cell provides
    silent = contextlib.redirect_stdout(io.StringIO())
    strict = warnings.catch_warnings(action="error", category=UserWarning)
    with silent, strict, threadpool_limits(1):
        for cell in (IMPORTS, *cells):
            exec(cell, variables)
    return variables["gains"]
