import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.coverage import shares
from utils import estimate_share


def sample(n_labels=200, share=0.3):
    rng = np.random.default_rng(0)
    return rng, rng.random(5000) < share, rng.choice(5000, n_labels, replace=False)


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_the_sample_corrects_a_biased_model_and_the_model_narrows_the_interval():
    rng, y, rows = sample()
    guesses = y | (rng.random(len(y)) < 0.15)
    estimate = estimate_share(guesses, rows, y[rows])
    assert list(estimate.index) == ["mean", "low", "high"]
    assert estimate["low"] < y.mean() < estimate["high"] < guesses.mean()
    assert width(estimate) < 0.7 * width(estimate_share(np.zeros(len(y)), rows, y[rows]))


@pytest.mark.parametrize("guess", [0, 0.1, 1])
def test_constant_guesses_leave_the_samples_own_share(guess):
    _, y, rows = sample()
    estimate = estimate_share(np.full(len(y), guess), rows, y[rows])
    wilson = stats.binomtest(y[rows].sum(), len(rows)).proportion_ci(method="wilson")
    np.testing.assert_allclose(estimate, [y[rows].mean(), *wilson], atol=0.002)


@pytest.mark.parametrize(("n_labels", "share"), [(30, 0.3), (200, 0.3), (200, 0.02)])
def test_useless_guesses_cost_little(n_labels, share):
    rng, y, rows = sample(n_labels, share)
    alone = width(estimate_share(np.zeros(len(y)), rows, y[rows]))
    for power in [1, 50] * 20:
        assert width(estimate_share(rng.random(len(y)) ** power, rows, y[rows])) < 1.15 * alone


def test_the_scale_and_the_direction_of_the_guesses_do_not_matter():
    rng, y, rows = sample()
    guesses = (y + rng.random(len(y))) / 2
    for changed in (1 - guesses, 0.5 + guesses / 100):
        np.testing.assert_allclose(
            estimate_share(changed, rows, y[rows]), estimate_share(guesses, rows, y[rows])
        )


def test_a_sample_with_no_positives_or_no_mistakes_does_not_look_certain():
    mean, low, high = estimate_share(np.zeros(5000), np.arange(100), np.zeros(100))
    assert mean == low == 0 and 0.03 < high < 0.06
    _, y, rows = sample(100)
    assert width(estimate_share(y, rows, y[rows])) > 0.05


def test_with_every_row_labeled_the_mean_is_their_share():
    rng, y, rows = sample(5000)
    assert estimate_share(rng.random(5000), rows, y[rows])["mean"] == pytest.approx(y.mean())


def test_rows_are_positions_whatever_the_index():
    rng, y, rows = sample()
    guesses = pd.Series(rng.random(len(y)), index=rng.permutation(len(y)))
    expected = estimate_share(guesses.to_numpy(), rows, y[rows])
    assert estimate_share(guesses, list(rows), pd.Series(y)[rows]).equals(expected)


@pytest.mark.parametrize(
    ("guesser", "size"),
    [
        ("1% false alarms", (5000, 60, 0.02)),
        ("half of the positives missed", (200, 10, 0.3)),
        ("20% false alarms", (200, 160, 0.3)),
    ],
)
def test_the_interval_covers_in_hard_cases(guesser, size):
    covered, warned = shares.coverage(shares.GUESSERS[guesser], *size)
    assert covered >= 0.92 and not warned


@pytest.mark.parametrize(
    ("guesses", "rows", "labels", "message"),
    [
        ([0.1, np.nan], [0], [1], "guesses must .* none missing"),
        ([0.1, 70], [0], [1], "guesses must .* from 0 to 1"),
        ([[0.1, 0.9], [0.8, 0.2]], [0], [1], "guesses must be a flat list"),
        (["yes", "no"], [0], [1], "guesses == 'yes'"),
        ([0, 1], [0], ["yes"], "labels == 'yes'"),
        ([0, 1], [0], [0.5], "labels must be 0 or 1"),
        ([0, 1], [], [], "not empty"),
        ([0, 1], [0], [1, 0], "1 rows and 2 labels"),
        ([0, 1], [0, 0], [1, 1], "without replacement"),
        ([0, 1], [2], [1], "outside"),
        ([0, 1], [True, False], [1], "mask"),
    ],
)
def test_bad_input_is_named(guesses, rows, labels, message):
    with pytest.raises(ValueError, match=message):
        estimate_share(guesses, rows, labels)
