"""The benchmark's checks that need no clock. A failure raises.

python -m benchmarks.bench_check.loop
"""

import tracemalloc
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from skactiveml.pool import uncertainty_scores, vote_entropy

import utils
from benchmarks.shared.peer_loops import PEERS, bank_pool, with_utils
from utils import models, strategies

NATS_IN_A_BIT = np.log(2)
MOST_MEMORY = 0.5  # in pools; a copy, even in single precision, would exceed it


def check_scores() -> None:
    rng = np.random.default_rng(0)
    state: Any = None  # these strategies do not look at it
    for n_classes in (2, 3, 10):
        p = np.vstack([rng.dirichlet(np.ones(n_classes), 1000), np.eye(n_classes)])
        model = SimpleNamespace(predict_proba=np.array)
        ours = {
            "least_confident": strategies.uncertainty(model, p, state),
            "margin_sampling": strategies.margin(model, p, state),
            "entropy": strategies.entropy(model, p, state) * NATS_IN_A_BIT,
        }
        for method, scores in ours.items():
            assert_allclose(scores, uncertainty_scores(p, method=method), rtol=0, atol=1e-11)
        for n_members in (3, 4, 15):
            votes = rng.integers(n_classes, size=(1000, n_members))
            theirs = vote_entropy(votes, classes=np.arange(n_classes))
            assert_allclose(utils.vote_entropy(votes) * NATS_IN_A_BIT, theirs, rtol=0, atol=1e-11)


def check_same_rows() -> None:
    """The timings compare like with like only if the three loops do the same thing."""
    problem = bank_pool(10_000)
    ours = with_utils(problem, models.logistic())
    for name, loop in PEERS.items():
        assert_array_equal(np.sort(loop(problem, models.logistic())), np.sort(ours), err_msg=name)


def memory_in_pools(problem: utils.Problem) -> float:
    """The most memory that the loop holds at once, as a share of the pool's."""
    tracemalloc.start()
    with_utils(problem, models.logistic())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / problem.X_pool.nbytes


def main() -> None:
    check_scores()
    check_same_rows()
    if (memory := memory_in_pools(bank_pool(100_000))) >= MOST_MEMORY:
        raise AssertionError(f"The loop held {memory:.2f} times the pool's memory.")
    print("Scores agree with scikit-activeml, all loops buy the same rows, no pool is copied.")


if __name__ == "__main__":
    main()
