from functools import partial
from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, same, unpack


def _standard_error(answer: Any) -> None:
    for n in (8, 20):
        rng = np.random.default_rng(n)
        baseline = rng.normal(0.3, 0.1, n)
        new = baseline + rng.normal(0.02, 0.03, n)
        spread = np.std(new - baseline, ddof=1)
        mistakes = [
            (spread, "That is the standard deviation of single gains. Their mean varies less."),
            (np.std(new - baseline) / n**0.5, "Almost. A sample variance divides by n - 1."),
            (spread / n, "Divide by the square root of the number of seeds, not by the number."),
        ]
        planted = np.sqrt((new.var(ddof=1) + baseline.var(ddof=1)) / n)
        otherwise = "The two scores from each seed are a pair. Does your formula use that?"
        expect(answer(new, baseline), spread / n**0.5, mistakes, otherwise, planted=planted)


def _pool(seed: int) -> np.ndarray:
    """A pool whose size depends on its seed, and whose values give the seed away."""
    return np.full((12 + seed % 3, 2), seed)


def _score(plan: str, seed: int) -> float:
    luck, extra = np.random.default_rng(seed).random(2)
    return luck + 0.2 * extra * (plan == "new")


def _trial(answer: Any, seeds: list[int], t: float) -> tuple[Any, list[list[int]]]:
    """Run the answer on plans that note what they get. Return its result and each first batch."""
    given: dict[str, dict[int, list[int]]] = {"new": {}, "baseline": {}}

    def run(plan: str, pool: Any, first_rows: Any) -> float:
        seed = int(np.ravel(pool)[0])
        if seed not in seeds or not same(pool, _pool(seed)):
            raise Wrong("Give each plan the whole of `draw_pool(seed)`, for each of the `seeds`.")
        if seed in given[plan]:
            raise Wrong("A plan ran twice on one pool. Each seed needs its own pool and one run.")
        rows = given[plan][seed] = sorted(positions(first_rows, len(pool)))
        if len(rows) != 9 or len(set(rows)) != 9:
            raise Wrong("The first batch must be `n_first` different rows.")
        return _score(plan, seed)

    plans = {name: partial(run, name) for name in given}
    result = attempt(answer, **plans, draw_pool=_pool, seeds=seeds, n_first=9, t=t)
    if any(len(runs) < len(seeds) for runs in given.values()):
        raise Wrong("Run both plans on every seed.")
    if given["new"] != given["baseline"]:
        raise Wrong("The plans started from different rows. Draw them once per seed, for both.")
    return result, [given["new"][seed] for seed in seeds]


def _paired_trial(answer: Any) -> None:
    for seeds, t in [(list(range(3, 63, 3)), 2.09), ([7, 2, 14], 4.3)]:
        result, batches = _trial(answer, seeds, t)
        if all(batch == batches[0] for batch in batches):
            raise Wrong("Every seed started from the same rows. Each needs its own random draw.")
        if len(seeds) > 10 and len(set().union(*batches)) < len(_pool(seeds[0])):
            raise Wrong("Draw the first rows from the whole pool.")
        if batches != _trial(answer, seeds, t)[1]:
            raise Wrong("A second trial drew other first rows. Make the generator from the seed.")
        new, old = (np.array([_score(p, seed) for seed in seeds]) for p in ("new", "baseline"))
        gain, spread, root = np.mean(new - old), np.std(new - old, ddof=1), len(seeds) ** 0.5
        unpaired = np.sqrt(new.var(ddof=1) + old.var(ddof=1))
        sides = np.array([0, -t, t])
        mistakes = [
            (-gain + sides * spread / root, "That is the gain of the baseline over the new plan."),
            (gain + sides * unpaired / root, "That interval is not paired. Subtract seed by seed."),
            (gain + sides * spread, "Divide by the square root of the number of seeds."),
            (gain + sides * np.std(new - old) / root, "A sample variance divides by n - 1."),
            (gain + sides / t * spread / root, "Multiply the standard error by `t`."),
        ]
        got = unpack(result, "the mean gain", "the low end", "the high end")
        expect(got, gain + sides * spread / root, mistakes, "Compare your result with the formula.")


def _money_saved(answer: Any) -> None:
    spent, curve = np.array([40, 100, 200, 320, 400]), np.array([8, 24, 16, 32, 40]) / 64
    new = curve + np.array([[-2], [-1], [3]]) / 64 * [1, 2, -1, 1, 2]

    def saved(goal: float) -> Any:
        # Sixty-fourths are exact, so a curve can meet its goal. The baseline peaks before its end.
        baseline = np.array([[-4, -2, 1, 8, -3], [-4, -2, 1, 8, 1], [-4, -2, 1, 8, 2]]) / 64
        return attempt(answer, spent=spent, new=new, baseline=baseline + goal / 64)

    for goal, crossing, next_round in [(20, 85, 100), (36, 360, 400), (26, 275, 320)]:
        mistakes = [
            (crossing, "That is the money spent. The saving is what is left."),
            (500 - crossing, "The budget is not always 500. Take the last value of `spent`."),
            (400 - next_round, "The curve reaches the goal between two rounds. Interpolate."),
        ]
        otherwise = "Find where the mean curve first reaches the baseline's last mean score."
        expect(saved(goal), 400 - crossing, mistakes, otherwise)
    if not (same(saved(24), 300) and same(saved(40), 0)):
        raise Wrong(
            "A score that equals the goal has reached it, even if the curve then falls. "
            "Do not give `np.interp` the whole curve, since it needs one that only rises."
        )
    if not (same(saved(4), 360) and same(saved(8), 360)):
        raise Wrong("A curve that starts at or above the goal reaches it in the first round.")
    if not np.isnan(saved(50)):
        raise Wrong("If no round reaches the goal, there is no saving. Return `np.nan`.")


JUDGES = {"6.1": _standard_error, "6.2": _paired_trial, "6.3": _money_saved}
STARTERS = {
    "6.1": """
def standard_error(new, baseline):
    return np.sqrt((np.var(new, ddof=1) + np.var(baseline, ddof=1)) / len(new))
""",
}
