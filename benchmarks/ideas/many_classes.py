"""Which strategy should `recommended` be on more than two classes? On the choosing seeds.

python -m benchmarks.ideas.many_classes
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, average_precision_score

import utils
from benchmarks.shared import text_problems
from benchmarks.shared.other_datasets import OTHER_DATASETS
from benchmarks.shared.results import publish, with_intervals
from utils import Method, Problem, models, strategies
from utils.strategies import State, Strategy, _lottery, _two_largest

SEEDS = range(100, 120)


def lottery(exponent: Callable[[int], int]) -> Strategy:
    """The rescaled lottery, with an exponent that depends on the number of classes."""

    def strategy(model: Any, X_pool: Any, state: State) -> np.ndarray:
        p = model.predict_proba(X_pool).astype(float)
        p1, p2 = _two_largest(p)
        return _lottery((4 * p1 * p2 / (p1 + p2) ** 2) ** exponent(p.shape[1]), state.rng)

    return strategy


CANDIDATES = {
    "Lottery, exponent 2": lottery(lambda classes: 2),
    "Lottery, exponent = classes": lottery(lambda classes: classes),
    "Lottery, exponent 2 × (classes − 1)": lottery(lambda classes: 2 * (classes - 1)),
    "Margin": strategies.margin,
}


def digits(seed: int) -> Problem:
    table = utils.load_dataset("digits")
    table.iloc[:, :-1] /= 16
    return utils.make_problem(table, target="target", scale=False, seed=seed)


def bank_outcomes(seed: int) -> Problem:
    """Rare and noisy classes: no, yes after a short call, and yes after a long one."""
    bank = utils.load_dataset("bank")
    yes = bank["y"] == "yes"
    long = bank["duration"] > bank.loc[yes, "duration"].median()
    return utils.make_problem(
        bank.assign(y=yes * (1 + long)),
        target="y",
        drop=["duration"],
        sample=28_000,
        test_size=20_000,
        seed=seed,
    )


def accuracy(model: Any, X: Any, y: np.ndarray) -> float:
    return accuracy_score(y, model.predict(X))


def average_precision(model: Any, X: Any, y: np.ndarray) -> float:
    """The mean over the classes that the model knows."""
    return average_precision_score(y[:, None] == model.classes_, model.predict_proba(X))


USD_500 = {"budget": 500}
CASES: dict[str, tuple[Any, ...]] = {  # problem, score, model, options
    "Bank, 3 classes": (bank_outcomes, average_precision, models.smooth_forest(), USD_500),
    "Reviews, 3": (text_problems.reviews, accuracy, models.logistic(C=3), USD_500),
    "Digits, 10": (digits, accuracy, *OTHER_DATASETS["digits"]),
    "Banking77, 77": (text_problems.held_out, accuracy, models.text_logistic(), USD_500),
}


def one_seed(seed: int) -> pd.DataFrame:
    warnings.filterwarnings("ignore", "The number of unique classes")  # 50 rows of 77 intents
    rows = []
    for case, (split, score, model, options) in CASES.items():
        problem = split(seed)
        for name, strategy in CANDIDATES.items():
            run = utils.simulate(problem, Method(model, strategy), seed=seed, metrics={}, **options)
            rows.append((case, name, seed, score(run.model, problem.X_test, problem.y_test)))
    return pd.DataFrame(rows, columns=["case", "method", "seed", "score"])


def main() -> None:
    results = pd.concat(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1))
    baseline = next(iter(CANDIDATES))
    gains = {
        case: with_intervals(utils.paired_gain(group, "score", baseline=baseline), "+.3f")
        for case, group in results.groupby("case", sort=False)
    }
    publish("many-classes", pd.DataFrame(gains).T.rename_axis("Gain over exponent 2"))


if __name__ == "__main__":
    main()
