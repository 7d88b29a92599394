import numpy as np
import pytest

import utils

MISTAKES = {
    "5.1": [
        ("1 - np.max", "np.max", "agreement"),
        ("1 - np.max(shares, axis=0)", "np.min(shares, axis=0)", "any number of classes"),
    ],
    "5.2": [
        ("train_test_split(pool,", "train_test_split(np.arange(len(pool)),", "positions"),
        ("return start, pool,", "return start, np.arange(n_rows),", "share rows"),
    ],
    "5.3": [
        (", base=2", "", "nats"),
        (" - stats.entropy(p, base=2, axis=1).mean()", "", "second term"),
        ('"a"', '"b"', "reading is not"),
    ],
}
HARMLESS = {"5.2": ["random_state="], "5.3": ["p.sum(axis=0)"]}  # SciPy rescales to a sum of 1


@pytest.fixture
def ch(run_chapter):
    return run_chapter(5)


def test_vote_entropy_from_scratch_agrees_with_utils(ch):
    votes = np.random.default_rng(0).choice(list("abc"), (200, 5))
    expected = utils.vote_entropy(votes)
    np.testing.assert_allclose(ch.vote_entropy(votes), expected)
    np.testing.assert_allclose([ch.entropy_of_one_row(row) for row in votes], expected)
    np.testing.assert_allclose(
        ch.hard_scores, utils.strategies.committee(ch.three, ch.X_uncalled, None)
    )
    assert repr(ch.committee) == repr(utils.models.committee(seed=42))


def test_each_disputed_label_halves_the_version_space(ch):
    sizes = np.array([ch.still_fit(ch.asked[:n]).sum() for n in range(9)])
    np.testing.assert_allclose(sizes[1:] / sizes[:-1], 0.5, atol=0.07)
    assert 15 < sizes[-1] < 25 and ch.left_at_random > 4 * sizes[-1]


def test_the_committee_helps_on_breast_cancer(ch):
    assert np.diff(ch.run.history["accuracy"].iloc[::5]).min() < 0
    mean = ch.trial.groupby(["method", "labels"])["accuracy"].mean()
    assert mean["committee", 78] > mean["random", 228] - 0.003
    early, late = (mean["committee", n] - mean["random", n] for n in (78, 228))
    assert 0.012 < early < 0.03 and late < early


def test_the_leak_lifts_both_plans(ch):
    assert ch.after == 1 and ch.before < 0.98
    assert ch.before < ch.leaky_random.history["accuracy"].iloc[-1]
    assert np.isin(ch.test_rows, ch.pool_rows).mean() > 0.9
    for run in (ch.leaky_run, ch.leaky_random):
        assert np.isin(ch.test_rows, ch.on_offer[run.rows]).sum() > 24


def test_three_votes_tie_among_the_uncalled(ch):
    assert {len(bits) for bits in ch.rankings.values()} == {7500}
    assert not np.isin(ch.uncalled, ch.at_random).any()
    values = [len(np.unique(bits.round(9))) for bits in ch.rankings.values()]
    assert values[0] == 2 and 8 < values[1] < 15 and values[2] > 1000
    assert np.count_nonzero(ch.hard_scores) == pytest.approx(200, abs=30)


def test_a_disputed_label_need_not_correct_a_member(ch):
    before, after = ch.wrong_votes["before"], ch.wrong_votes["after"]
    assert after["forest"] <= 1 and after["svm"] > before["svm"] / 3
    assert (ch.stages["before"] == ch.stages["after"]).all(axis=1).any()


def test_the_committee_on_the_bank(ch):
    ratio = ch.on_bank.loc["committee"] / ch.on_bank.loc["random"]
    assert ratio["positives"] > 3 and ratio["f1"] > 3 and 1 < ratio["average_precision"] < 1.5
