import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from labeling_campaign.report._audit_intervals import ranking


@pytest.mark.parametrize("seed", range(5))
def test_the_estimates_are_scikit_learns_with_ties_too(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(60) < 12
    scores = (rng.normal(size=60) + y).round(seed % 3)
    precision, auc = ranking(scores[y], scores[~y], 20, 0)
    assert precision[0] == pytest.approx(average_precision_score(y, scores))
    assert auc[0] == pytest.approx(roc_auc_score(y, scores))


def test_a_perfect_score_on_six_positives_is_not_certain():
    precision, auc = ranking(np.arange(6.0) + 100, np.arange(94.0), 20, 0)
    assert precision[1] < 0.7 and auc[1] < 0.9 and precision[2] == auc[2] == 1


def test_a_high_auc_on_few_positives_is_covered():
    rng, lift = np.random.default_rng(0), 2.326  # the true AUC is 0.95
    aucs = [ranking(rng.normal(lift, size=7), rng.normal(size=110), 50, 0)[1] for _ in range(100)]
    assert np.mean([low <= 0.95 <= high for _, low, high in aucs]) >= 0.92
