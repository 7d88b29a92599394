"""Check `utils.dawid_skene` against crowd-kit. Part of `make bench-check`."""

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

import utils


def crowd(seed: int) -> pd.DataFrame:
    """Labelers with habits of their own, who leave some rows out."""
    rng = np.random.default_rng(seed)
    n_ids, n_labelers, k = rng.integers([200, 5, 2], [400, 10, 6])
    truth, answers = rng.choice(k, n_ids, p=rng.dirichlet([5] * k)), []
    for labeler in range(n_labelers):
        habit = rng.choice(k, n_ids, p=rng.dirichlet([2] * k))
        label = np.where(rng.random(n_ids) < rng.uniform(0.4, 0.9), truth, habit)
        answers.append(pd.DataFrame({"id": range(n_ids), "labeler": labeler, "label": label}))
    return pd.concat(answers).sample(frac=rng.uniform(0.6, 1), random_state=seed)


def gap(answers: pd.DataFrame) -> float:
    ours = utils.dawid_skene(answers, smoothing=0).probabilities
    named = answers.rename(columns={"id": "task", "labeler": "worker"})
    theirs = DawidSkene(n_iter=150, tol=-np.inf).fit_predict_proba(named)
    return float((ours - theirs).abs().to_numpy().max())


def main() -> None:
    gaps = [gap(crowd(seed)) for seed in range(5)]
    print(f"dawid_skene and crowd-kit on {len(gaps)} crowds: largest gap {np.max(gaps):.0e}")
    if not np.max(gaps) < 0.01:
        raise SystemExit("They differ.")


if __name__ == "__main__":
    main()
