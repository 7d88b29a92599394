"""Which rows the loop takes, given the scores."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from utils.common.choosing import best_rows

SCORES = {
    "distinct": lambda rng, n: rng.normal(size=n),
    "rising": lambda rng, n: np.arange(n),
    "falling": lambda rng, n: -np.arange(n),
    "periodic": lambda rng, n: np.arange(n) % rng.integers(2, 9) == 0,
    "few values": lambda rng, n: rng.integers(3, size=n),
    "infinite": lambda rng, n: rng.choice([-np.inf, 0, np.inf], n, p=[0.96, 0.02, 0.02]),
}


@pytest.mark.parametrize("kind", SCORES)
def test_the_batch_is_the_top_of_a_full_sort(kind):
    rng = np.random.default_rng(0)
    for _ in range(150):
        n = int(2 ** rng.uniform(1, 12))
        scores = SCORES[kind](rng, n).astype(float)
        order = np.argsort(-scores) if rng.random() < 0.5 else rng.permutation(n)
        bought = order[: rng.integers(1, min(n, 60))]
        size = int(rng.integers(1, min(n - len(bought), 60) + 1))
        original = scores.copy()
        rows = best_rows(scores, size, bought, rng)
        assert_array_equal(scores[rows], np.sort(np.delete(original, bought))[::-1][:size])
        assert len(set(rows) - set(bought)) == size
        assert_array_equal(scores, original)


def test_tied_rows_have_equal_chances():
    rng, scores = np.random.default_rng(0), np.array([2, 2, *[1] * 20, *[0] * 80])
    counts = np.bincount(np.ravel([best_rows(scores, 4, [0], rng) for _ in range(1000)]))
    assert counts[:2].tolist() == [0, 1000] and len(counts) == 22
    assert stats.chisquare(counts[2:]).pvalue > 0.001
