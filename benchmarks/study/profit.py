"""Chapter 7's profit from later customers on fresh seeds, under four rules for whom to call."""

import numpy as np
import pandas as pd
from scipy.special import logit

import utils
from benchmarks.shared.results import publish, with_intervals
from utils import Method, models, strategies

SEEDS = range(1000, 1030)
VALUE, N_CALIBRATION = 6, 200
FOREST = models.smooth_forest()
PLANS = {
    "random": Method(FOREST, strategies.random),
    "uncertainty": Method(FOREST, strategies.uncertainty),
    "committee": Method(models.committee(), strategies.committee, scored_model=FOREST),
    "stochastic": Method(FOREST, strategies.stochastic),
    "greedy": Method(FOREST, strategies.greedy),
}


def profits(p: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """The profit per 100,000 customers under each rule."""
    log_odds = logit(p.clip(0.001, 0.999)).reshape(-1, 1)
    platt = models.logistic().fit(log_odds[:N_CALIBRATION], y[:N_CALIBRATION])
    rules = {
        "above 0.5": p > 0.5,
        "above 1/V": p > 1 / VALUE,
        "top 12%": p >= np.quantile(p, 0.88),
        "recalibrated": platt.predict_proba(log_odds)[:, 1] > 1 / VALUE,
    }
    return {name: 100_000 * np.mean(called * (VALUE * y - 1)) for name, called in rules.items()}


def one_seed(seed: int) -> pd.Series:
    table = utils.load_dataset("bank")
    problem = utils.make_problem(
        table, target="y", positive="yes", drop=["duration"], test_size=37_211, seed=seed
    )
    found = {}
    for name, method in PLANS.items():
        run = utils.simulate(problem, method, budget=500, seed=seed, metrics={})
        found[name] = profits(run.model.predict_proba(problem.X_test)[:, 1], problem.y_test)
    return pd.DataFrame(found).stack()


def main() -> None:
    results = pd.DataFrame(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1))
    table = {}
    for rule in results.columns.unique(0):
        profit = results[rule]
        mean = profit.mean().round(-2).map("{:,.0f}".format)
        gains = profit.drop(columns="random").sub(profit["random"], axis=0)
        gain = with_intervals(utils.mean_interval(gains).round(-2), "+,.0f")
        table[rule] = (mean + "<br>" + gain).fillna(mean)
    publish("profit", pd.DataFrame(table).loc[list(PLANS)].rename_axis("USD per 100,000"))
