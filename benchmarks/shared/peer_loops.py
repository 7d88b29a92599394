"""The same uncertainty loop in three libraries: 10 fits, 9 choices of 50 rows, no test scores."""

import warnings
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from modAL.models import ActiveLearner
from modAL.uncertainty import uncertainty_sampling
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.base import clone

import utils

warnings.filterwarnings("ignore", "'force_all_finite' was renamed")  # modAL, at every fit

ROUNDS, BATCH = 10, 50
FIRST = np.arange(BATCH)  # the pool is shuffled


def bank_pool(n_rows: int) -> utils.Problem:
    """The bank's pool. A larger one repeats it with a little noise, so that rows do not tie."""
    bank = utils.bank_problem()
    rows = np.arange(n_rows) % len(bank.y_pool)
    X = np.ascontiguousarray(bank.X_pool)[rows]
    if n_rows > len(bank.y_pool):
        X += np.random.default_rng(0).normal(0, 0.05, X.shape)
    return utils.Problem(X, bank.y_pool[rows], bank.X_test, bank.y_test)


def with_utils(problem: utils.Problem, model: Any) -> np.ndarray:
    method = utils.Method(model, utils.strategies.uncertainty)
    problem = copy(problem)  # on the same problem, a repeat would reuse the first forest
    return utils.simulate(
        problem, method, budget=ROUNDS * BATCH, batch_size=BATCH, first_batch=FIRST, metrics={}
    ).rows


def with_modal(problem: utils.Problem, model: Any) -> np.ndarray:
    X, y, bought = problem.X_pool, problem.y_pool, FIRST
    learner = ActiveLearner(clone(model), uncertainty_sampling, X[FIRST], y[FIRST])
    left = np.delete(np.arange(len(y)), FIRST)
    for _ in range(ROUNDS - 1):
        picks, _ = learner.query(X[left], n_instances=BATCH)  # it must be handed the unbought rows
        rows, left = left[picks], np.delete(left, picks)
        learner.teach(X[rows], y[rows])
        bought = np.append(bought, rows)
    return bought


def with_scikit_activeml(problem: utils.Problem, model: Any) -> np.ndarray:
    X, y, bought = problem.X_pool, problem.y_pool, FIRST
    classifier = SklearnClassifier(clone(model), classes=[0, 1], random_state=0)
    sampler = UncertaintySampling(method="least_confident", random_state=0)
    known = np.full(len(y), np.nan)
    known[FIRST] = y[FIRST]
    classifier.fit(X[bought], known[bought])
    for _ in range(ROUNDS - 1):
        rows = sampler.query(X, known, classifier, fit_clf=False, batch_size=BATCH)
        known[rows], bought = y[rows], np.append(bought, rows)
        classifier.fit(X[bought], known[bought])
    return bought


def limit(problem: utils.Problem, model: Any) -> Callable[[], None]:
    """Only the ``fit`` and ``predict_proba`` calls that `with_utils` makes, on the same rows."""
    rows, model = with_utils(problem, model), clone(model)
    X, y = problem.X_pool[rows], problem.y_pool[rows]

    def calls() -> None:
        for size in range(BATCH, len(rows), BATCH):
            model.fit(X[:size], y[:size]).predict_proba(problem.X_pool)
        model.fit(X, y)

    return calls


PEERS = {"modAL": with_modal, "scikit-activeml": with_scikit_activeml}
