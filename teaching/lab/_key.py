"""Write a lab's key, in Markdown without headings, so that it can be folded."""

from teaching.lab._draw import Lab
from teaching.lab._flaws import FLAWS
from teaching.lab._measure import Gain
from teaching.lab._notebook import heading


def key(lab: Lab) -> str:
    flaws = [_flaw(lab, step) for step in lab.design.flaws]
    return "\n\n".join([_verdict(lab), _table(lab), *flaws, _harmless(lab)])


def _verdict(lab: Lab) -> str:
    if not lab.design.flaws:
        return (
            "**The report is sound.** No flaw was planted. Its win holds on fresh seeds, and "
            "against a baseline with a stronger or a weaker penalty."
        )
    count = ["one flaw", "two flaws", "three flaws"][len(lab.design.flaws) - 1]
    honest = lab.checks["all"]
    if honest.low > 0:
        left = "a win remains, but it is smaller than claimed"
    elif honest.high < 0:
        left = "the method loses to random sampling"
    else:
        left = "the interval includes zero, so these seeds do not show a win"
    return f"**The report has {count}.** In the corrected notebook, {left}."


def _table(lab: Lab) -> str:
    flaws, gains = lab.design.flaws, {"As claimed": lab.claimed}
    if not flaws:
        gains |= lab.checks
    for step in flaws:
        gains[f"With only {heading(step).partition(':')[0].lower()} fixed"] = lab.checks[step]
    if len(flaws) > 1:
        gains["With all flaws fixed"] = lab.checks["all"]
    head = "| The notebook | Gain | 95% interval | Seeds |\n|---|---|---|---|"
    return "\n".join([head, *(_row(name, gain) for name, gain in gains.items())])


def _row(name: str, gain: Gain) -> str:
    return f"| {name} | {gain.mean:.3f} | {gain.low:.3f} to {gain.high:.3f} | {gain.seeds} |"


def _flaw(lab: Lab, step: str) -> str:
    design, flaw = lab.design, FLAWS[step]
    corrected = design.code(step)[step]
    lines = zip(design.code()[step].splitlines(), corrected.splitlines(), strict=True)
    (at_fault,) = [line.strip() for line, fixed in lines if line != fixed]
    return (
        f"**{heading(step)}.** The flaw is {flaw.name}, in the line `{at_fault}`. "
        f"{design.fill(design.steps[step].wrong)} {flaw.why} "
        f"See {flaw.taught_in}. Here is the corrected cell.\n\n"
        f"```python\n{corrected}\n```"
    )


def _harmless(lab: Lab) -> str:
    design = lab.design
    notes = [
        f"- {heading(step)}. {design.fill(spelling.fine)}"
        for step, spelling in design.steps.items()
        if spelling.fine and step not in design.flaws
    ]
    return "\n".join(["**These steps may look suspicious, but they are sound.**\n", *notes])
