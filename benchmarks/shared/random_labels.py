"""Random labels at several sizes, paired with a loop's run on the same seed."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from utils import Method, Problem, simulate, strategies


def on_random_labels(
    problem: Problem, model: Any, seed: int, sizes: Sequence[int], *, semi_supervised: bool = False
) -> pd.DataFrame:
    """The rounds of a random run that end at ``sizes``, without fitting the model in between."""
    method = Method(model, strategies.random, semi_supervised=semi_supervised)
    return pd.concat(
        simulate(problem, method, budget=size, seed=seed, every_round=False).history
        for size in sizes
    )
