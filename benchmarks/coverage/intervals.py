"""How often each 95% interval of `utils` holds a truth that we know."""

import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

import utils
from benchmarks.coverage import shares, trust
from benchmarks.coverage.trust import Trial
from benchmarks.shared.results import publish
from labeling_campaign.report import _audit_intervals

REPEATS = 500
SIZES = np.arange(100, 1001, 100)


def holds(interval: pd.Series, truth: float) -> bool:
    return interval["low"] <= truth <= interval["high"]


def over_seeds(n_seeds: int, is_flat: bool, rng: np.random.Generator) -> dict[str, bool]:
    """Two learning curves with shared luck, drifting noise and a little skew, as the bank's."""
    curve = (0.015 if is_flat else 0.06) * np.log(SIZES)
    truth = np.array([curve, curve + (curve[4] - curve[2])])  # 300 labels do the work of 500
    noise = rng.gamma(8, size=(2, n_seeds, len(SIZES))) - 8
    drift = rng.normal(size=noise.shape).cumsum(axis=-1)
    scores = truth[:, None] + 0.004 * (noise + drift) + rng.normal(0, 0.03, (n_seeds, 1))
    rounds = product(["random", "new"], range(n_seeds), SIZES)
    results = pd.DataFrame(rounds, columns=["method", "seed", "labels"]).assign(f1=scores.ravel())
    needed = utils.labels_needed(results, "f1", method="random", to_match="new", labels=300)
    mean = utils.mean_interval(pd.DataFrame(scores[0, :, -1])).iloc[0]
    return {
        "`mean_interval`": holds(mean, curve[-1]),
        "`paired_gain`": holds(utils.paired_gain(results, "f1").iloc[0], curve[4] - curve[2]),
        "`labels_needed`": holds(needed, 500),
    }


def scored_rows(
    n: int, share: float, auc: float, has_hard: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """All positives stand out equally, or most are obvious and the rest look like any other row."""
    y = rng.random(n) < share
    lift = 6 * (rng.random(n) < 2 * auc - 1) if has_hard else 2**0.5 * stats.norm.ppf(auc)
    return y, rng.normal(size=n) + lift * y


def audit(n: int, share: float, auc: float, has_hard: bool) -> Trial:
    draw = partial(scored_rows, share=share, auc=auc, has_hard=has_hard)
    y, p = draw(1_000_000, rng=np.random.default_rng(0))
    truths = np.mean((p > 2) == y), average_precision_score(y, p), roc_auc_score(y, p)

    def trial(rng: np.random.Generator) -> dict[str, bool]:
        y, p = draw(n, rng=rng)
        while y.sum() < 5:  # audit_score declines
            y, p = draw(n, rng=rng)
        intervals = (
            _audit_intervals.share((p > 2) == y),
            *_audit_intervals.ranking(p[y], p[~y], 1000, 0),
        )
        names = "Accuracy", "Average precision", "ROC AUC"
        return {
            name: low <= truth <= high
            for name, (_, low, high), truth in zip(names, intervals, truths, strict=True)
        }

    return trial


def coverage(trial: Trial, repeats: int) -> pd.Series:
    rng = np.random.default_rng(1)
    with warnings.catch_warnings(action="error", category=UserWarning):
        return pd.DataFrame([trial(rng) for _ in range(repeats)]).mean()


def table(trials: dict[str, Trial], heading: str, repeats: int = REPEATS) -> pd.DataFrame:
    held = Parallel(-1)(delayed(coverage)(trial, repeats) for trial in trials.values())
    return pd.DataFrame(held, index=list(trials)).map("{:.1%}".format).rename_axis(heading)


def main() -> None:
    curves: dict[str, Trial] = {
        f"{n} seeds, {'flat' if is_flat else 'steep'} curve": partial(over_seeds, n, is_flat)
        for n, is_flat in product([3, 5, 10, 30], [False, True])
    }
    publish("coverage-seeds", table(curves, "Comparison"))
    audits = {
        f"{n} rows, {share:.0%} positive, AUC {auc}{', some hard' * hard}": audit(
            n, share, auc, hard
        )
        for (n, share), (auc, hard) in product(
            [(30, 0.5), (100, 0.06), (150, 0.06), (300, 0.12)],
            [(0.7, False), (0.95, False), (0.95, True)],
        )
    }
    publish("coverage-audit", table(audits, "Audit"))
    others()


def others() -> None:
    held = {name: f"{covered:.1%}" for name, covered in shares.cases()}
    publish(
        "coverage-shares",
        pd.Series(held, name="`estimate_share`").rename_axis("Sample").to_frame(),
    )
    publish("coverage-trust", table(trust.INTERVALS, "Interval", 4000))
    publish("coverage-promise", table(trust.PROMISES, "Audit", 20_000))


if __name__ == "__main__":
    main()
