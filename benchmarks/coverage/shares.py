"""How often the 95% interval of `utils.estimate_share` holds the true share."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.special import expit

import utils

REPEATS = 1000
Guesser = Callable[[np.ndarray, np.random.Generator], np.ndarray]
GUESSERS: dict[str, Guesser] = {
    "good probabilities": lambda y, rng: expit(rng.normal(4 * y - 1, 2)),
    "20% false alarms": lambda y, rng: y | (rng.random(len(y)) < 0.2),
    "1% false alarms": lambda y, rng: y | (rng.random(len(y)) < 0.01),
    "half of the positives missed": lambda y, rng: y & (rng.random(len(y)) < 0.5),
    "useless guesses": lambda y, rng: rng.random(len(y)),
    "constant guesses": lambda y, rng: np.zeros(len(y)),
}
# Rows, labels and the share of positives, and the guesses to try with them.
SIZES = {
    (1000, 10, 0.3): ["good probabilities", "constant guesses"],
    (1000, 30, 0.3): ["good probabilities", "20% false alarms", "useless guesses"],
    (1000, 300, 0.3): ["good probabilities", "1% false alarms", "half of the positives missed"],
    (1000, 100, 0.02): ["20% false alarms", "half of the positives missed", "constant guesses"],
    (300, 240, 0.3): ["good probabilities", "useless guesses"],
}


def coverage(guesser: Guesser, n_rows: int, n_labels: int, share: float) -> tuple[float, bool]:
    """The lower of two coverages, and whether a warning came.

    One is of the share among the rows at hand, and one of the share in their source.
    """
    rng, held = np.random.default_rng(0), []
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        for _ in range(REPEATS):
            y = rng.random(n_rows) < share
            rows = rng.choice(n_rows, n_labels, replace=False)
            _, low, high = utils.estimate_share(guesser(y, rng), rows, y[rows])
            held.append([low <= y.mean() <= high, low <= share <= high])
    return float(np.mean(held, axis=0).min()), bool(warned)


def cases() -> list[tuple[str, float]]:
    """The description of each case, and its coverage."""
    return [
        (
            f"{n_labels} of {n_rows:,} rows, {share:.0%} positive, {name}",
            coverage(GUESSERS[name], n_rows, n_labels, share)[0],
        )
        for (n_rows, n_labels, share), names in SIZES.items()
        for name in names
    ]
