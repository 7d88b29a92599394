import numpy as np
import pandas as pd
import pytest

from benchmarks.coverage import trust
from utils import estimate_accuracy, estimate_share, safe_threshold, stratified_audit

CONFIDENCE = np.random.default_rng(0).permutation(np.linspace(0, 1, 1000))


def share_of(trial, outcome, repeats):
    rng = np.random.default_rng(0)
    return np.mean([trial(rng)[outcome] for _ in range(repeats)])


@pytest.mark.parametrize(("n", "sizes"), [(150, [40, 50, 60]), (900, [150, 250, 500])])
def test_each_stratum_gets_its_part_of_the_audit_as_far_as_it_has_rows(n, sizes):
    rows = stratified_audit(CONFIDENCE, n)
    assert np.histogram(CONFIDENCE[rows], [0, 0.15, 0.4, 1])[0].tolist() == sizes
    assert len(set(rows)) == n and set(rows) != set(stratified_audit(CONFIDENCE, n, seed=1))


@pytest.mark.parametrize("confidence", [CONFIDENCE, np.ones(1000), pd.Series(CONFIDENCE)[::-1]])
def test_an_audit_of_every_row_gives_the_accuracy(confidence):
    right, rows = CONFIDENCE > 0.3, stratified_audit(confidence, 1000)
    assert estimate_accuracy(confidence, rows, right[rows])["mean"] == pytest.approx(0.7)


@pytest.mark.parametrize("name", list(trust.INTERVALS)[1::5])
def test_the_intervals_cover(name):
    assert share_of(trust.INTERVALS[name], "Covered", 200) >= 0.92


def test_chances_undo_an_uneven_sample_and_equal_ones_change_nothing():
    y, guesses = CONFIDENCE > 0.8, np.zeros(1000)
    chances = np.where(y, 1, 0.25)
    rows = np.r_[np.flatnonzero(y), np.flatnonzero(~y)[::4]]
    plain = estimate_share(guesses, rows, y[rows])
    assert estimate_share(guesses, rows, y[rows], chances=chances)["mean"] == pytest.approx(0.2)
    assert plain["mean"] == 0.5
    np.testing.assert_allclose(estimate_share(guesses, rows, y[rows], chances=guesses + 0.4), plain)


def test_a_threshold_needs_proof_and_keeps_ties_together():
    confidence, right = np.repeat([0.9, 0.6], 72), np.arange(144) < 100
    assert safe_threshold(confidence, right, 0.95) == 0.9
    assert safe_threshold(confidence[1:], right[1:], 0.95) is None


def test_neither_an_earlier_nor_a_later_lucky_threshold_counts():
    confidence = np.linspace(1, 0, 150)
    assert safe_threshold(confidence, ~np.isin(np.arange(150), [0, 1, 2]), 0.9) == 0
    assert safe_threshold(confidence, ~np.isin(np.arange(150), [81, 82, 83, 84]), 0.9) is None


def test_a_model_that_just_falls_short_is_seldom_certified():
    trial = trust.PROMISES["1,000 rows, 89.9% to 89.9% right"]
    assert share_of(trial, "A false one", 400) <= 0.035


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: stratified_audit(CONFIDENCE, 5), "at least 15"),
        (lambda: stratified_audit(CONFIDENCE, 1001), "too large"),
        (lambda: stratified_audit([np.nan] * 20, 15), "confidence must be"),
        (lambda: estimate_accuracy(np.sort(CONFIDENCE), [0, 1], [1, 0]), "stratum has no row"),
        (lambda: safe_threshold([0.5, 0.6], [True], 0.9), "2 rows and 1 labels"),
        (lambda: safe_threshold([0.5], [0.5], 0.9), "right must be 0 or 1"),
        (lambda: safe_threshold([0.5], [True], 90), "between 0 and 1"),
        (lambda: estimate_share([0, 1], [0], [1], chances=[1, 0]), "above 0"),
        (lambda: estimate_share([0, 1], [0], [1], chances=[1]), "every row"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
