"""What a campaign has bought: an honest score, and a ranking of the unlabeled rows."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from utils._validation import check_count, explaining_missing_probabilities
from utils.own_data import _labels
from utils.own_data._state import Campaign, TooFewLabels

__all__ = ["TooFewLabels", "audit_score", "rank_unlabeled"]

_FEWEST_OF_A_KIND = 5  # with fewer, a bootstrap interval is far too narrow


def audit_score(
    table: pd.DataFrame,
    *,
    target: str,
    id_column: str = "id",
    positive: Any = None,
    drop: Iterable[str] = (),
    classes: Iterable[Any] = (),
    model: Any = None,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """Score the campaign's model on the labeled audit rows, which it was not trained on.

    Parameters
    ----------
    table, target, id_column, drop, classes, model, seed
        As for `next_batch`.
    positive : optional
        The class to look for. Of two classes, it is by default the second in sorted order.
    resamples : int
        For the bootstrap intervals.

    Returns
    -------
    DataFrame
        A row for ``accuracy`` and, with a positive class, for ``average_precision`` and
        ``roc_auc``. The columns are the ``estimate``, the ``low`` and ``high`` ends of its 95%
        interval, and the ``baseline`` of the commonest label or of a random order.

    Raises
    ------
    TooFewLabels
        Until there is a model, and the audit has five positive rows and five others.

    Examples
    --------
    >>> table = pd.DataFrame({"x": range(60), "y": ["no"] * 30 + ["yes"] * 30})
    >>> table["audit_sample"] = table["x"] % 3 == 1
    >>> audit_score(table, target="y", resamples=20).loc["accuracy"].round(2).tolist()
    [1.0, 0.83, 1.0, 0.5]
    """
    check_count(resamples, "resamples")
    campaign = Campaign(table, target, id_column, classes)
    campaign.refuse_bad_labels(classes)
    if not campaign.audit.any():
        raise TooFewLabels("The table has no audit sample. start_campaign draws one.")
    fitted, _, X_audit = campaign.fit(campaign.features(drop)[0], model, seed)
    answered = campaign.labeled[campaign.audit]
    X, truth = X_audit[answered], campaign.keys[campaign.audit][answered]
    wanted = _positive_key(campaign, positive)
    groups = [truth] if wanted is None else [truth[truth == wanted], truth[truth != wanted]]
    if min(map(len, groups)) < _FEWEST_OF_A_KIND:
        raise TooFewLabels(
            f"The audit sample has {len(truth)} labels. A score needs at least "
            f"{_FEWEST_OF_A_KIND} positive rows and as many others."
        )

    right = stats.binomtest(int(sum(_keys(fitted.predict(X)) == truth)), len(truth))
    commonest = pd.Series(truth).value_counts(normalize=True).max()
    rows = {"accuracy": [right.statistic, *right.proportion_ci(), commonest]}
    if wanted is not None:
        actual, scores = (
            truth == wanted,
            _probabilities(fitted, X)[:, _keys(fitted.classes_) == wanted],
        )
        bootstrap = partial(_bootstrap, actual, scores.sum(axis=1), resamples, seed)
        rows["average_precision"] = [*bootstrap(average_precision_score), actual.mean()]
        rows["roc_auc"] = [*bootstrap(roc_auc_score), 0.5]
    return pd.DataFrame(rows, index=["estimate", "low", "high", "baseline"]).T


def rank_unlabeled(
    table: pd.DataFrame,
    *,
    target: str,
    id_column: str = "id",
    positive: Any = None,
    drop: Iterable[str] = (),
    classes: Iterable[Any] = (),
    model: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The unlabeled rows with the model's ``predicted_label`` and ``probability``, highest first.

    The probability is that of the positive class or, if there is none, of the predicted label.
    The rows keep their index, and the target column stays empty: a guess is not a label.

    Parameters
    ----------
    table, target, id_column, positive, drop, classes, model, seed
        As for `audit_score`.

    Raises
    ------
    TooFewLabels
        Until the labels outside the audit sample hold two classes.

    Examples
    --------
    >>> table = pd.DataFrame({"x": range(20), "y": [None] + ["no"] * 9 + ["yes"] * 9 + [None]})
    >>> rank_unlabeled(table, target="y")[["x", "predicted_label"]]
         x predicted_label
    19  19             yes
    0    0              no
    """
    campaign = Campaign(table, target, id_column, classes)
    campaign.refuse_bad_labels(classes)
    if taken := {"predicted_label", "probability"} & set(table.columns):
        raise ValueError(f"Rename the columns {sorted(taken)}: the ranking uses those names.")
    fitted, X_pool, X_audit = campaign.fit(campaign.features(drop)[0], model, seed)
    wanted, keys = _positive_key(campaign, positive), _keys(fitted.classes_)

    p = np.empty((len(table), len(keys)))
    p[~campaign.audit] = _probabilities(fitted, X_pool)
    if campaign.audit.any():
        p[campaign.audit] = _probabilities(fitted, X_audit)
    p = p[~campaign.labeled]
    ranked = table[~campaign.labeled].assign(
        predicted_label=[campaign.known[key] for key in keys[p.argmax(axis=1)]],
        probability=p.max(axis=1) if wanted is None else p[:, keys == wanted].sum(axis=1),
    )
    return ranked.sort_values("probability", ascending=False, kind="stable")


def _positive_key(campaign: Campaign, positive: Any) -> str | None:
    if positive is None:
        return max(campaign.known) if len(campaign.known) == 2 else None
    if _labels.key(positive) not in campaign.known:
        raise ValueError(f"positive={positive!r} is not among {list(campaign.known.values())}.")
    return _labels.key(positive)


def _keys(labels: np.ndarray) -> np.ndarray:
    return _labels.keys_of(pd.Series(labels))


def _probabilities(model: Any, X: Any) -> np.ndarray:
    with explaining_missing_probabilities("A ranking"):
        return model.predict_proba(X)


def _bootstrap(
    actual: np.ndarray, scores: np.ndarray, resamples: int, seed: int, metric: Callable[..., float]
) -> list[float]:
    draws = np.random.default_rng(seed).integers(len(actual), size=(resamples, len(actual)))
    both = (rows for rows in draws if 0 < actual[rows].sum() < len(rows))
    spread = [metric(actual[rows], scores[rows]) for rows in both]
    return [metric(actual, scores), *np.quantile(spread, [0.025, 0.975])]
