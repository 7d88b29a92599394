"""The one-line checks under the exercises. Reading on will spoil them."""

from importlib import import_module
from typing import Any

from utils.checks._judging import NotTried, Wrong, is_edited, line_limit

__all__ = ["check"]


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
    chapter = exercise.partition(".")[0]
    try:
        module = import_module(f"utils.checks._chapter{chapter}")
        judge = module.JUDGES[exercise]
    except (ModuleNotFoundError, KeyError):
        raise ValueError(f"There is no exercise {exercise!r}.") from None
    try:
        with line_limit(answer, 3_000_000):  # enough for a plain loop over a whole dataset
            judge(answer)
        verdict = "correct."
    except NotTried:
        verdict = "not tried yet."
        starter = getattr(module, "STARTERS", {}).get(exercise)
        if starter and is_edited(answer, starter):
            verdict = "not yet. Your edit has not reached the bug: the result is as before."
    except Wrong as mistake:
        verdict = f"not yet. {mistake}"
    except Exception as error:
        verdict = f"not yet. Trying your answer raised {type(error).__name__}: {error}"
    print(f"Exercise {exercise}: {verdict}")
