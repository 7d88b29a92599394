"""The campaign tool's default, chapter 10's recipe, and random labels for each."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import utils
from benchmarks.shared.text_recipe import FIRST_BATCH, accuracy, buy
from benchmarks.shared.text_tasks import BATCH, BUDGET, Task
from labeling_campaign.model._features import Features
from labeling_campaign.model._learner import Learner, many_classes
from labeling_campaign.model._picking import pick_rows
from labeling_campaign.table._rows import Rows, understand


def default(
    task: Task, seed: int, *, encoder: bool, wrong: float = 0, n_random: int = 0
) -> dict[str, float]:
    """The rounds of `next_batch`, or random labels, and then `final_model`.

    Like a `Campaign`, it makes the features once. A share ``wrong`` of the answers is random.
    """
    rng, rows = np.random.default_rng(seed), _rows(task)
    features = _features(task, encoder) if n_random else _features.__wrapped__(task, encoder)
    slips = rng.choice(list(rows.known), len(rows.keys))
    answers = np.where(rng.random(len(slips)) < wrong, slips, rows.keys)
    bought = rng.permutation(len(answers)) < n_random

    def learner() -> Learner:
        known = replace(rows, keys=np.where(bought, answers, ""))
        return Learner(known, features, positive=None, model=None, seed=seed)

    while bought.sum() < BUDGET:
        bought[pick_rows(learner(), BATCH, bought, strategy=None, search=None, verbose=False)] = 1
    fitted, (X, y) = learner().fitted, _test_set(task, encoder)
    p = fitted.predict_proba(X)
    is_right = fitted.classes_[p.argmax(axis=1)] == y
    # In each fifth of the rows by confidence, the gap between confidence and accuracy.
    fifths = np.array_split((p.max(axis=1) - is_right)[np.argsort(p.max(axis=1))], 5)
    return {"accuracy": is_right.mean(), "miscalibration": np.mean([abs(f.mean()) for f in fifths])}


def chapter_10(task: Task, seed: int, *, is_random: bool) -> float:
    """The chapter's recipe, or its logistic regression on random labels."""
    problem = task.problem()
    with many_classes():
        if is_random:
            return accuracy(buy(problem, BUDGET, utils.strategies.random, seed).model, problem)
        first = utils.typical_rows(problem.X_pool, FIRST_BATCH, seed=seed)
        run = buy(problem, first, utils.strategies.margin, seed)
    spreading = utils.SemiSupervised(utils.models.spread_and_fit())
    return accuracy(spreading.fit(problem.X_pool, run.labels, rows=run.rows), problem)


def plain_svm(task: Task, seed: int) -> float:
    """Random labels, and runs of one or two characters."""
    runs = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
    labeled = task.pool.sample(BUDGET, random_state=seed)
    model = make_pipeline(
        FrozenEstimator(runs.fit(task.pool["text"])), LinearSVC(random_state=seed)
    )
    return model.fit(labeled["text"], labeled["label"]).score(task.test["text"], task.test["label"])


def _rows(task: Task) -> Rows:
    classes = sorted({*task.pool["label"], *task.test["label"]})
    return understand(task.pool, "label", "id", classes, text="text")


@lru_cache(1)
def _features(task: Task, encoder: bool) -> Features:
    return Features(_rows(task), embed=task.embed if encoder else None, verbose=False)


@lru_cache(1)
def _test_set(task: Task, encoder: bool) -> tuple[Any, np.ndarray]:
    return _features(task, encoder).encoder.transform(task.test), task.test["label"].to_numpy()
