"""The one-line checks under the exercises. Reading on will spoil them."""

from importlib import import_module
from typing import Any, NamedTuple

from utils.checks._judging import NotTried, Wrong, is_edited, line_limit

__all__ = ["check"]


class Verdict(NamedTuple):
    """What a check says, and the error that the answer raised, if it raised one."""

    text: str
    is_correct: bool
    error: Exception | None


def check(exercise: str, answer: Any) -> None:
    """Say whether an answer is right and, for the usual mistakes, what went wrong.

    A wrong or broken answer never raises, so *Run all* always reaches the end.

    Parameters
    ----------
    exercise : str
        The exercise's number, such as ``"4.1"``.
    answer
        The function or the values that the exercise asks for.

    Examples
    --------
    >>> check("2.1", lambda y_true, y_pred: ...)
    Exercise 2.1: not tried yet.
    """
    print(verdict_on(exercise, answer).text)


def verdict_on(exercise: str, answer: Any) -> Verdict:
    """Judge an answer. A notebook prints the result, and the site shows it under its editor."""
    chapter = exercise.partition(".")[0]
    try:
        module = import_module(f"utils.checks._chapter{chapter}")
        judge = module.JUDGES[exercise]
    except (ModuleNotFoundError, KeyError):
        raise ValueError(f"There is no exercise {exercise!r}.") from None
    raised = None
    try:
        with line_limit(answer, 3_000_000):  # enough for a plain loop over a whole dataset
            judge(answer)
        said = "correct."
    except NotTried:
        said = "not tried yet."
        starter = getattr(module, "STARTERS", {}).get(exercise)
        if starter and is_edited(answer, starter):
            said = "not yet. Your edit has not reached the bug: the result is as before."
    except Wrong as mistake:
        said = f"not yet. {mistake}"
    except Exception as error:
        said = f"not yet. Trying your answer raised {type(error).__name__}: {error}"
        raised = error
    return Verdict(f"Exercise {exercise}: {said}", said == "correct.", raised)
