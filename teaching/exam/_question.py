"""A question, and what its writers share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from teaching.exam._answer import RELATIVE_STEP, STEP, Answer, shown


@dataclass(frozen=True)
class Question:
    """The ``text`` is Markdown, and holds every number that the ``answers`` need.

    ``empty`` marks a draw whose numbers miss the point of the question.
    """

    text: str
    answers: dict[str, Answer]
    working: str
    empty: bool = False

    @property
    def worth_asking(self) -> bool:
        """Not empty, and with numbers that tell each right answer from the usual mistakes."""
        return not self.empty and all(answer.is_telling for answer in self.answers.values())


Kind = Callable[[Generator], Question]


def ask(kind: Kind, rng: Generator) -> Question:
    """Draw a question of this kind, again and again until it is worth asking."""
    question = kind(rng)
    while not question.worth_asking:
        # A child generator leaves rng where it is, so the exam's later questions do not change.
        question = kind(rng.spawn(1)[0])
    return question


def hundredths(rng: Generator, low: int, high: int, size: int | None = None) -> Any:
    """From ``low`` to ``high`` hundredths, all different, so that no question has a tie."""
    return rng.choice(np.arange(low, high + 1), size, replace=False) / 100


def f1(hits: Any, calls: Any, subscribers: Any, also: dict[str, float] | None = None) -> Answer:
    """An F1 score, with its usual mistakes and ``also`` those of one question."""
    precision, recall, score = hits / calls, hits / subscribers, 2 * hits / (calls + subscribers)
    mistakes = {
        "the precision": precision,
        "the recall": recall,
        "their plain mean": (precision + recall) / 2,
        "no factor of 2": score / 2,
    }
    return Answer(score, mistakes | (also or {}), drift=2 * STEP + RELATIVE_STEP * score)


def column(results: dict[str, Any], part: int) -> dict[str, Any]:
    """One part's mistakes, from wrong methods that each give a result for every part."""
    return {name: result[part] for name, result in results.items()}


def listed(values: Iterable[Any], between: str = ", ") -> str:
    return between.join(map(shown, values))


def yes_no(labels: Iterable[Any]) -> list[str]:
    return ["yes" if label else "no" for label in labels]


def table(heading: str, rows: dict[str, Any]) -> str:
    """A Markdown table whose columns are the cases A, B, C and so on."""
    size = len(next(iter(rows.values())))
    lines = {heading: map(letter, range(size)), "---": ["---"] * size} | rows
    body = "".join(f"| {name} | {listed(cells, ' | ')} |\n" for name, cells in lines.items())
    return f"\n\n{body}\n"


def letter(position: Any) -> str:
    return chr(ord("A") + int(position))
