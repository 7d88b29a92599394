"""Check `utils.agreement` against the krippendorff package. Part of `make bench-check`."""

from collections.abc import Iterator

import krippendorff
import numpy as np
import pandas as pd

import utils


def cases() -> Iterator[pd.DataFrame]:
    """The real ratings in 2, 3 and 9 classes, then made-up teams that skip rows."""
    ratings = utils.load_dataset("review_ratings")
    for label in (ratings["rating"] < 0, np.sign(ratings["rating"]), ratings["rating"]):
        yield ratings.assign(label=label.astype(float))
    for seed in range(200):
        rng = np.random.default_rng(seed)
        n_ids, n_labelers, n_classes = rng.integers([30, 2, 2], [200, 8, 12])
        ids = np.repeat(np.arange(n_ids), n_labelers)
        careless = rng.random(len(ids)) < rng.random()
        label = np.where(careless, rng.integers(n_classes, size=len(ids)), ids % n_classes)
        skipped = rng.random(len(ids)) < rng.uniform(0, 0.5)
        yield pd.DataFrame({"id": ids, "label": np.where(skipped, np.nan, label)})


def theirs(answers: pd.DataFrame) -> float:
    turns = answers.assign(turn=answers.groupby("id").cumcount())
    grid = turns.pivot(index="turn", columns="id", values="label").to_numpy()
    return float(krippendorff.alpha(reliability_data=grid, level_of_measurement="nominal"))


def main() -> None:
    gaps = np.abs([utils.agreement(answers) - theirs(answers) for answers in cases()])
    print(f"agreement and krippendorff.alpha on {len(gaps)} tables: largest gap {gaps.max():.0e}")
    if not gaps.max() < 1e-9:
        raise SystemExit("They differ.")


if __name__ == "__main__":
    main()
