from types import SimpleNamespace

import numpy as np
import pytest

from utils import strategies


def winners(strategy, p, draws=4000):
    """How often each row is the lottery's first pick."""
    model = SimpleNamespace(predict_proba=lambda X: np.array(p))
    state = strategies.State(rng=np.random.default_rng(0), bought=[], labels=[], batch_size=1)
    firsts = [strategy(model, None, state).argmax() for _ in range(draws)]
    return np.bincount(firsts, minlength=len(p)) / draws


@pytest.mark.parametrize("strategy", [strategies.stochastic, strategies.recommended])
def test_on_two_classes_a_rows_chance_follows_its_weight(strategy):
    weights = np.array([0.25, 0.16, 0.09, 0]) ** 2
    chances = winners(strategy, [[0.5, 0.5], [0.2, 0.8], [0.9, 0.1], [1, 0]])
    assert chances == pytest.approx(weights / weights.sum(), abs=0.02)


def test_recommended_counts_a_close_contest_whatever_the_other_classes_take():
    p = [[0.5, 0.5, 0, 0], [0.25, 0.25, 0.25, 0.25]]
    assert winners(strategies.recommended, p) == pytest.approx([0.5, 0.5], abs=0.02)
    assert winners(strategies.stochastic, p) == pytest.approx([16 / 17, 1 / 17], abs=0.02)
