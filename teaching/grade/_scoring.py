"""The assignment's rules, and the score of one strategy under them."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

import utils
from teaching.grade._process import StudentProcess
from teaching.grade._submissions import Ungradable, code_of, name_of
from utils import models, strategies

BUDGET, BATCH_SIZE = 500, 50
BASELINES = ("random", "uncertainty", "stochastic", "greedy")


@dataclass
class Entry:
    """A score for each seed, or the reason why there is none."""

    name: str
    kind: str
    scores: list[float] = field(default_factory=list)
    reason: str = ""


def problem_for(seed: int) -> utils.Problem:
    return replace(utils.bank_problem(seed), pool=None)  # the readable table is slow to send


def score_baseline(name: str, problems: dict[int, utils.Problem]) -> Entry:
    strategy = getattr(strategies, name)
    return Entry(name, "baseline", [_score(strategy, p, seed) for seed, p in problems.items()])


def score_submission(path: Path, problems: dict[int, utils.Problem], time_limit: float) -> Entry:
    scores = []
    try:
        code = code_of(path)
        with StudentProcess(time_limit) as student:
            for seed, problem in problems.items():
                student.start_run(code, problem.X_pool, seed)
                scores.append(_score(student.strategy, problem, seed))
    except Ungradable as error:
        reason = "".join(c if c.isprintable() else " " for c in str(error)[:300])
        return Entry(name_of(path), "student", reason=reason)
    return Entry(name_of(path), "student", scores)


def _score(strategy: strategies.Strategy, problem: utils.Problem, seed: int) -> float:
    method = utils.Method(models.logistic(), strategy)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The first .* only one class")  # the same for everyone
        run = utils.simulate(
            problem, method, budget=BUDGET, batch_size=BATCH_SIZE, seed=seed, metrics={}
        )
    return average_precision_score(problem.y_test, run.model.predict_proba(problem.X_test)[:, 1])
