"""Chapter 6's choice between two forests by cross-validation, on random and on chosen rows."""

import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import utils
from benchmarks.shared.results import publish
from utils import Method, models, strategies

SEEDS = range(1000, 1030)
FORESTS = {"case study": models.forest, "smoother": models.smooth_forest}
PLANS = {
    "random": Method(models.forest(), strategies.random),
    "uncertainty": Method(models.forest(), strategies.uncertainty),
    "committee": Method(models.committee(), strategies.committee),
}


def one_seed(seed: int) -> pd.DataFrame:
    problem, found = utils.bank_problem(seed), {}
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for plan, method in PLANS.items():
        run = utils.simulate(problem, method, budget=500, seed=seed, metrics={})
        X, y = problem.X_pool[run.rows], run.labels
        for name, make_forest in FORESTS.items():
            forest = make_forest(seed=seed)
            held_out = cross_val_predict(forest, X, y, cv=folds, method="predict_proba")[:, 1]
            p = forest.fit(X, y).predict_proba(problem.X_test)[:, 1]
            found[name, plan] = {
                "estimate": average_precision_score(y, held_out),
                "true": average_precision_score(problem.y_test, p),
            }
    return pd.DataFrame(found).T


def main() -> None:
    results = pd.concat(utils.repeat(one_seed, seeds=SEEDS, n_jobs=-1))
    first, smoother = (results.xs(name) for name in FORESTS)
    means = smoother.groupby(level=0, sort=False).mean().map("{:.2f}".format)
    wins = (smoother > first).groupby(level=0, sort=False).sum()
    table = {
        "Estimated score": means["estimate"],
        "True score": means["true"],
        "Seeds on which it is picked": wins["estimate"],
        "Seeds on which it is better": wins["true"],
    }
    publish("tuning", pd.DataFrame(table).rename_axis("The smoother forest, on rows by"))
