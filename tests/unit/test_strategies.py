from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from unit.toys import blobs, committee

from utils import strategies, vote_entropy


def scores(strategy, p):
    """The strategy's scores when the model's probabilities are ``p``."""
    none = np.empty(0, dtype=int)
    state = strategies.State(rng=np.random.default_rng(0), bought=none, labels=none, batch_size=1)
    return strategy(SimpleNamespace(predict_proba=np.array), np.array(p), state)


def test_the_three_kinds_of_uncertainty():
    p = [[0, 1, 0], [0.5, 0, 0.5], [0.1, 0.3, 0.6]]
    assert_allclose(scores(strategies.uncertainty, p), [0, 0.5, 0.4])
    assert_allclose(scores(strategies.margin, p), [0, 1, 0.7])
    assert_allclose(scores(strategies.entropy, p), stats.entropy(p, base=2, axis=1))


def test_greedy_wants_the_second_of_two_classes():
    assert scores(strategies.greedy, [[0.9, 0.1], [0.2, 0.8]]).tolist() == [0.1, 0.8]
    with pytest.raises(ValueError, match="two classes"):
        scores(strategies.greedy, [[0.2, 0.3, 0.5]])


def test_stochastic_draws_in_proportion_to_its_weight():
    p = np.array([[0.5, 0.5], [0.3, 0.7], [0.9, 0.1], [1, 0]])
    winners = scores(strategies.stochastic, np.tile(p, (20_000, 1))).reshape(-1, 4).argmax(axis=1)
    weights = p.prod(axis=1) ** 2
    assert_allclose(np.bincount(winners, minlength=4) / 20_000, weights / weights.sum(), atol=0.015)


@pytest.mark.parametrize("copies", [1, 2, 1000])
@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes"), (True, False), (-1, 0.5)])
def test_vote_entropy_is_in_bits_whatever_the_number_of_rows(copies, labels):
    votes = np.array(labels)[[[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 1]] * copies]
    assert vote_entropy(votes).round(3).tolist() == [0, 0.811, 1] * copies


def test_vote_entropy_agrees_with_scipy_and_equal_splits_tie():
    votes = np.random.default_rng(0).integers(5, size=(500, 7))
    counts = np.sort([np.bincount(row, minlength=5) for row in votes])
    assert_allclose(vote_entropy(votes), stats.entropy(counts, base=2, axis=1), atol=1e-11)
    assert len(set(vote_entropy(votes))) == len(np.unique(counts, axis=0))


@pytest.mark.parametrize("votes", [[0, 1], [[], []], [[0, np.nan]], [["a", None]]])
def test_bad_votes_are_refused(votes):
    with pytest.raises(ValueError, match="votes"):
        vote_entropy(votes)


def test_a_committee_may_end_a_pipeline():
    X, y = 100 * blobs().X_pool, blobs().y_pool
    model = make_pipeline(StandardScaler(), committee("hard")).fit(X[:30], y[:30])
    votes = model[-1].transform(model[0].transform(X))
    assert vote_entropy(votes).any()
    assert_allclose(strategies.committee(model, X, None), vote_entropy(votes))
