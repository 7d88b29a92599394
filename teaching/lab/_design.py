"""One lab's choices, and the code that follows from them."""

from dataclasses import dataclass, replace
from random import Random
from string import Template

from teaching.lab._cells import Spelling, spellings
from teaching.lab._tasks import METHODS, Task


@dataclass(frozen=True)
class Design:
    task: Task
    steps: dict[str, Spelling]
    settings: dict[str, object]
    flaws: tuple[str, ...] = ()

    def with_flaws(self, *flaws: str, **settings: object) -> "Design":
        in_order = tuple(step for step in self.steps if step in flaws)
        return replace(self, flaws=in_order, settings=self.settings | settings)

    def fill(self, text: str) -> str:
        return Template(text).substitute(self.settings)

    def code(self, *fixed: str) -> dict[str, str]:
        """Each step's cell, with the named flaws fixed."""
        left = set(self.flaws) - set(fixed)
        return {
            step: self.fill(spelling.flawed if step in left else spelling.sound)
            for step, spelling in self.steps.items()
        }


def sound_design(task: Task, rng: Random) -> Design:
    """Draw the method, the settings and the spellings. No flaw has a say in them."""
    steps = {step: rng.choice(ways) for step, ways in spellings(task).items()}
    plan = rng.choice(task.methods)
    budget, first, batch = rng.choice(task.sizes)
    batches = (budget - first) // batch
    settings = {
        "story": task.story,
        "rows": task.rows,
        "pool": task.pool,
        "quantile": (100 - task.percent) / 100,
        "C": task.C,
        "penalty": f"{1 / task.C:g}",
        "heavy_penalty": f"{rng.choice([50, 100]) / task.C:g}",
        "components": rng.choice(task.components),
        "plan": plan,
        "title": METHODS[plan].title,
        "Title": METHODS[plan].title.capitalize(),
        "idea": METHODS[plan].idea,
        "choosing": METHODS[plan].code,
        "imports": METHODS[plan].imports,
        "budget": budget,
        "first": first,
        "batch": batch,
        "batches": batches,
        "more": first + (budget // batch - 1) * batch,
        "fewer": batch * (batches + 1),
    }
    return Design(task, steps, settings)
