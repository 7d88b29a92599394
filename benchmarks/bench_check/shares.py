"""Check `utils.estimate_share` against ppi-python, on the reviews. A failure raises.

python -m benchmarks.bench_check.shares
"""

import numpy as np
from numpy.testing import assert_allclose
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

import utils

# By the number of labels. Ours adds four imaginary rows, which count for less as the sample grows.
TOLERANCES = {100: 0.03, 300: 0.01, 1000: 0.005}


def main() -> None:
    reviews, ratings = utils.load_dataset("reviews"), utils.load_dataset("review_ratings")
    votes = (ratings.groupby("id").rating.first()[reviews.id] < 0).to_numpy(dtype=float)
    p = reviews.p_negative_1.to_numpy()
    for n_labels, tolerance in TOLERANCES.items():
        gaps, widths = [], []
        for seed in range(50):
            rng = np.random.default_rng(seed)
            rows, others = np.split(rng.permutation(len(p)), [n_labels])
            for guesses in (p, (p > 0.5).astype(float), rng.random(len(p))):
                data = votes[rows], guesses[rows], guesses[others]
                theirs = np.ravel([ppi_mean_pointestimate(*data), *ppi_mean_ci(*data, alpha=0.05)])
                ours = utils.estimate_share(guesses, rows, votes[rows]).to_numpy()
                assert_allclose(ours, theirs, rtol=0, atol=tolerance)
                gaps.append(np.abs(ours - theirs).max())
                widths.append((ours[2] - ours[1]) / (theirs[2] - theirs[1]))
        assert_allclose(np.mean(widths), 1, atol=5 / n_labels)
        print(
            f"estimate_share, {n_labels} labels: within {max(gaps):.4f} of ppi-python, "
            f"and {np.mean(widths):.3f} times as wide."
        )


if __name__ == "__main__":
    main()
