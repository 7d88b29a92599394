"""What a reader might pick instead, with the same encoder and the same budget."""

import warnings
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.shared.text_tasks import BATCH, BUDGET, Task
from tools.text_data import ENCODER
from utils import models

# The first batch is 50 random rows, or 300 by EmbeddingKMeans.
STRATEGIES = [
    "BreakingTies",
    "EmbeddingKMeans, BreakingTies",
    "LeastConfidence",
    "PredictionEntropy",
    "LightweightCoreset",
    "ContrastiveActiveLearning",
]
PENALTIES = [3, 100]


def small_text(task: Task, seed: int, strategy: str, C: float) -> float:
    """The accuracy of its rounds, with a logistic regression on the embeddings."""
    import small_text as peer

    class WithEmbeddings(peer.SklearnClassifier):
        def embed(self, data: Any, return_proba: bool = False, **options: Any) -> Any:
            return (data.x, self.predict_proba(data)) if return_proba else data.x

    class Factory(peer.SklearnClassifierFactory):
        def new(self) -> Any:
            return WithEmbeddings(models.logistic(C=C), self.num_classes)

    warnings.simplefilter("ignore")  # of its own deprecations, and of classes with no label yet
    np.random.seed(seed)  # noqa: NPY002 (small-text draws from NumPy's global generator)
    problem, (*start, later) = task.problem(), strategy.split(", ")
    X, y, nothing = problem.X_pool, problem.y_pool, np.array([], dtype=int)
    data = peer.SklearnDataset(X, y, target_labels=problem.classes)
    first = np.random.default_rng(seed).choice(len(y), BATCH, replace=False)
    if start:
        rows = np.arange(len(y))
        first = peer.EmbeddingKMeans().query(None, data, rows, nothing, nothing, 300, embeddings=X)
    factory = Factory(LogisticRegression(), len(problem.classes))
    learner = peer.PoolBasedActiveLearner(factory, getattr(peer, later)(), data)
    learner.initialize_data(first, y[first])
    while len(learner.indices_labeled) < BUDGET:
        learner.update(y[learner.query(BATCH)])
    assert len(set(learner.indices_labeled)) == BUDGET
    # The wrapper's own predict returns columns, which are not labels.
    return learner.classifier.model.score(problem.X_test, problem.y_test)


def setfit(task: Task, seed: int) -> float:
    """One pass over 40 pairs for each random label. The better of two penalties counts."""
    import torch
    from setfit import SetFitModel, Trainer, TrainingArguments

    from datasets import Dataset  # type: ignore[attr-defined]  # not the course's folder

    torch.set_num_threads(1)
    labeled, model = (
        task.pool.sample(BUDGET, random_state=seed),
        SetFitModel.from_pretrained(ENCODER),
    )
    with TemporaryDirectory() as folder:
        quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
        settings = TrainingArguments(folder, num_iterations=20, seed=seed, **quiet)
        Trainer(model, settings, train_dataset=Dataset.from_pandas(labeled)).train()
    X, X_test = (model.encode(part["text"].tolist()) for part in (labeled, task.test))
    heads = (models.logistic(C=C).fit(X, labeled["label"]) for C in (1, 100))
    return max(head.score(X_test, task.test["label"]) for head in heads)
