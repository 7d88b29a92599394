"""Draw a lab, and keep only what the measurements bear out."""

from random import Random
from typing import NamedTuple

from teaching.lab._cells import N_SEEDS
from teaching.lab._design import Design, sound_design
from teaching.lab._flaws import CLASHES, FLAWS
from teaching.lab._measure import Gain, run
from teaching.lab._tasks import TASKS

SMALLEST_EFFECT = 0.005
SMALLEST_LOW = 0.002  # so that the printed interval is visibly above zero
LARGEST_CLAIM = 0.35  # nobody would believe more
FRESH_SEEDS = f"SEEDS = range(1000, {1000 + N_SEEDS})"


class Lab(NamedTuple):
    seed: int
    design: Design
    claimed: Gain
    checks: dict[str, Gain]  # the gain of each changed notebook, by what was changed


def most_flaws(rng: Random) -> int:
    return rng.choice([0, 1, 2, 2, 3])


def draw(seed: int) -> Lab:
    rng = Random(seed)
    n_flaws = most_flaws(rng)  # before any redraw, which would change the share of sound labs
    for _ in range(100):
        design = sound_design(rng.choice(TASKS), rng)
        try:
            if n_flaws:
                design = _plant(design, n_flaws, rng)
                checks = _fixes(design)
            else:
                checks = _repeats(design)
        except UserWarning:  # such as a first batch with only one class
            continue
        if checks:
            return Lab(seed, design, Gain.of(run(design.code())), checks)
    raise RuntimeError(f"No lab for seed {seed} passed its measurements. Try another seed.")


def _plant(design: Design, n_flaws: int, rng: Random) -> Design:
    """Try the flaws in a random order, and keep up to `n_flaws` that raise the gain."""
    order = sorted(design.task.flaws, key=lambda flaw: rng.expovariate(FLAWS[flaw].weight))
    lucky = False
    for flaw in order:
        if len(design.flaws) + lucky == n_flaws:
            break
        if not _fits(design, flaw):
            continue
        if flaw == "seeds":
            lucky = True  # which seeds are lucky depends on the other flaws
        elif _flatters(worse := design.with_flaws(*design.flaws, flaw), flaw):
            design = worse
    # A later flaw can take an earlier one's effect away.
    while idle := [flaw for flaw in design.flaws if not _flatters(design, flaw)]:
        design = design.with_flaws(*set(design.flaws) - {idle[0]})
    return _with_lucky_seeds(design, rng.choice([4, 5])) if lucky else design


def _fits(design: Design, flaw: str) -> bool:
    clashes = any({flaw, other} in CLASHES for other in design.flaws)
    return design.steps[flaw].edit is not None and not clashes


def _flatters(design: Design, flaw: str) -> bool:
    """Whether the flaw raises the gain, and by more than luck would."""
    effect = Gain.of(run(design.code()) - run(design.code(flaw)))
    return effect.mean >= SMALLEST_EFFECT and effect.low > 0


def _with_lucky_seeds(design: Design, count: int) -> Design:
    gains = run(design.code()).round(9)  # equal gains must tie on every computer
    best = sorted(gains.sort_values(kind="stable").index[-count:].tolist())
    # A stretch that starts at 0 would leave no trace.
    last = gains.iloc[1:].rolling(count).sum().round(9).idxmax()
    stretch = f"range({last + 1 - count}, {last + 1})"
    return design.with_flaws(*design.flaws, "seeds", best_seeds=best, best_stretch=stretch)


def _is_a_win(gain: Gain) -> bool:
    return gain.low >= SMALLEST_LOW and gain.mean <= LARGEST_CLAIM


def _fixes(design: Design) -> dict[str, Gain]:
    """The gain with each flaw fixed and with all fixed, or nothing if the lab will not do."""
    if not design.flaws or not _is_a_win(claimed := Gain.of(run(design.code()))):
        return {}
    fixes = {flaw: Gain.of(run(design.code(flaw))) for flaw in design.flaws}
    fixes["all"] = Gain.of(run(design.code(*design.flaws)))
    lowers = all(claimed.mean - gain.mean >= SMALLEST_EFFECT for gain in fixes.values())
    return fixes if lowers else {}


def _repeats(design: Design) -> dict[str, Gain]:
    """The gain on fresh seeds, also against other baselines, or nothing if it does not hold."""
    if not _is_a_win(claimed := Gain.of(run(design.code()))):
        return {}
    fresh = design.code() | {"seeds": FRESH_SEEDS}
    repeats = {"On fresh seeds": (again := Gain.of(run(fresh)))}
    if not _is_a_win(again) or not claimed.low < again.mean < claimed.high:
        return {}
    for C in (design.task.C / 4, design.task.C * 4):
        retuned = f'{fresh["baseline"]}\nlearners["random"] = models.logistic(C={C:g})'
        gain = Gain.of(run(fresh | {"baseline": retuned}))
        repeats[f"On fresh seeds, against a baseline with `C={C:g}`"] = gain
    return repeats if all(map(_is_a_win, repeats.values())) else {}
