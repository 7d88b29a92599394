import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved

BITS = "-np.sum(shares * np.log2(np.where(shares > 0, shares, 1)), axis=0)"
MISTAKES = {
    "5.1": [
        ("1 - np.max", "np.max", "agreement"),
        ("1 - np.max(shares, axis=0)", "np.min(shares, axis=0)", "any number of classes"),
    ],
    "5.2": [
        ("return bought", "return bought, None", "only the bought rows"),
        (
            "predict(X[left]).argmax(axis=1)",
            "predict(X[left])[:, 1] > 0.5",
            "only with two classes",
        ),
        ("rng.permutation(", "np.array(", "Break ties at random"),
        ("rng.permutation(", "np.random.default_rng().permutation(", "from `rng`"),
        ("np.setdiff1d(np.arange(len(X)), bought)", "len(X)", "a row twice"),
        ("budget - len(bought), ", "", "with a budget of"),
        ("size == 0", "size < batch_size", "short batch"),
        ("labels = ask(bought)", "labels = ask(bought[: budget - 1])", "last batch included"),
        ("for fit in fits]", "for fit in fits[:1]]", "every member"),
        ("-bits", "bits", "agree most"),
        ("np.where(shares > 0, shares, 1)", "shares", "NaN"),
        (BITS, "1 - shares.max(axis=0)", "only at the top class"),
        (
            "np.array([np.mean(votes == k, axis=0) for k in np.unique(votes)])",
            "np.mean([predict(X[left]) for predict in predictors], axis=0).T",
            "averaged",
        ),
        ("bought.extend(", "np.append(bought, ", "does not seem to end"),
        ("return bought", "return bought, predictors[0]", "only the bought rows"),
    ],
    "5.3": [
        ("log2(", "log(", "nats"),
        (" - bits(p).mean()", "", "second term"),
        ("np.where(q > 0, q, 1)", "q", "NaN"),
    ],
}
OTHER_SOLUTIONS = {
    "5.2": [
        """
from collections import Counter
from math import log

def committee_loop(fits, ask, X, first_rows, budget, batch_size, rng):
    known = dict(zip(first_rows, ask(first_rows)))
    while len(known) < min(budget, len(X)):
        votes = [fit(X[list(known)], list(known.values()))(X).argmax(axis=1) for fit in fits]
        def key(row):
            counts = Counter(vote[row] for vote in votes).values()
            return sum(n * log(n) for n in counts), rng.random()
        queue = sorted((row for row in range(len(X)) if row not in known), key=key)
        batch = queue[: min(batch_size, budget - len(known))]
        known.update(zip(batch, ask(batch)))
    return list(known)
""",
        """
def committee_loop(fits, ask, X, first_rows, budget, batch_size, rng):
    rows, budget = np.array(first_rows), min(budget, len(X))
    for spent in range(len(rows), budget, batch_size):
        p = np.array([fit(X[rows], ask(rows))(X) for fit in fits])
        shares = (p == p.max(axis=2, keepdims=True)).mean(axis=0)
        scores = -np.nansum(shares * np.log2(shares), axis=1) + 1e-6 * rng.random(len(X))
        scores[rows] = -1
        rows = np.r_[rows, np.argsort(-scores)[: min(batch_size, budget - spent)]]
    ask(rows)
    return np.sort(rows)
""",
    ]
}
HARMLESS = {
    "5.2": ["shares > 0, shares, 2", "bits = -np.mean(", "np.sum(votes == k"],
    "5.3": ["q > 0, q, 2"],
}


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


def test_the_variation_ratio_ignores_the_smaller_classes():
    assert solved("5.1").numbers == [[0, 0.5, 0.5]]
    assert utils.vote_entropy(np.array([list("aabb"), list("aabc")])) == pytest.approx([1, 1.5])


def test_a_committee_of_copies_samples_at_random():
    (different,), (copies,) = solved("5.2").numbers
    assert different == 1 and 100 < copies < 999 - 10 - 1


def test_mutual_information_tells_disagreement_from_doubt():
    assert solved("5.3").numbers == [[0, 1]]
