"""Choose rows for a search: those that are most likely to be of the positive class."""

import numpy as np
from sklearn.svm import LinearSVC

from labeling_campaign.model._learner import Learner
from labeling_campaign.model._picking import by_strategy, matching
from utils import TooFewLabels, strategies

_FEWEST_NEGATIVES = 100


def pick_by_rank(
    learner: Learner,
    strategy: strategies.Strategy | None,
    notes: list[str],
    size: int,
    for_sale: np.ndarray,
    search: str | None,
) -> np.ndarray:
    """Return the positions of a batch, and add an account to ``notes``."""
    if search is not None:
        for_sale, said = matching(learner, for_sale, search)
        notes += said
    rng = np.random.default_rng([learner.seed, 1, int(for_sale.sum())])
    offered = rng.permutation(np.flatnonzero(for_sale))  # so equal scores come in random order
    size, how = min(size, len(offered)), "by rank"
    try:
        if learner.positive not in learner.rows.keys:
            raise TooFewLabels
        if strategy is None:
            picked = offered[np.argsort(-_scores(learner, offered, rng), kind="stable")[:size]]
        else:
            picked = by_strategy(learner, strategy, size, for_sale, rng)
    except TooFewLabels:
        picked, how = offered[:size], "by chance, since there are too few labels for a ranking"
    notes.append(f"This batch: {size} rows chosen {how}.")
    return rng.permutation(picked)


def has_own_ranker(learner: Learner) -> bool:
    """The usual model for text is too slow to train on thousands of abstracts in every round."""
    return learner.is_text_model and learner.guesses is None


def _scores(learner: Learner, offered: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rows = learner.rows
    if not has_own_ranker(learner):
        return learner.probabilities(offered)[:, learner.class_keys == learner.positive].sum(axis=1)
    # Most unread rows are negative. With some presumed so, positive examples alone are a start.
    n_presumed = max(_FEWEST_NEGATIVES - np.sum(rows.labeled & (rows.keys != learner.positive)), 0)
    presumed = rng.permutation(np.flatnonzero(~rows.labeled))[:n_presumed]
    X, taught = learner.features.X_for_search, np.r_[np.flatnonzero(rows.labeled), presumed]
    svm = LinearSVC(C=0.3, class_weight="balanced", tol=0.01, random_state=learner.seed)
    svm.fit(X[taught], rows.keys[taught] == learner.positive)
    return svm.decision_function(X)[offered]
