"""Helpers for every chapter's judges. A judge raises an exception unless the answer is right."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from types import CodeType, FrameType
from typing import Any

import numpy as np

MAX_LINES = 100_000  # far more than a right answer runs on a judge's small inputs
ENDLESS = "Your function does not seem to end. When should its loop stop?"


class NotTried(Exception):
    """The answer behaves like the starter code, so the student has not tried the exercise yet."""


class Wrong(Exception):
    """The answer is wrong. The message says why, without giving away the solution."""


def is_edited(answer: Any, starter: str) -> bool:
    """Whether a function differs from the one in ``starter``, apart from comments and layout."""
    function = answer[0] if isinstance(answer, tuple) else answer
    constants = compile(starter, "starter", "exec").co_consts
    original = next(value for value in constants if isinstance(value, CodeType))
    return _instructions(getattr(function, "__code__", None)) != _instructions(original)


def _instructions(code: Any) -> Any:
    if not isinstance(code, CodeType):
        return code
    return code.co_code, code.co_names, [_instructions(value) for value in code.co_consts]


def tried(value: Any) -> Any:
    """Return the value, or raise if it is None or still the starter code's ``...``."""
    if value is ...:
        raise NotTried
    if value is None:
        raise Wrong("The answer is None. Is a `return` missing, or does one of them give None?")
    return value


def same(got: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    try:
        got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    return got.shape == expected.shape and np.allclose(got, expected, rtol=0, atol=tolerance)


def _is_rounded(got: Any, right: Any) -> bool:
    exact = np.asarray(right, dtype=float)
    # Many wrong answers are 0 or 1, so those do not count as a rounded share.
    fewest_digits = 0 if np.any(np.abs(exact) > 1) else 1
    roundings = [exact.round(digits) for digits in range(fewest_digits, 7)]
    return any(rounded.any() and same(got, rounded, 1e-9) for rounded in roundings)


def expect(
    got: Any,
    right: Any,
    mistakes: Iterable[tuple[Any, str]],
    otherwise: str,
    *,
    planted: Any = None,
    tolerance: float = 1e-6,
) -> None:
    """Compare a result with the right one, and then with the result of each common mistake.

    ``planted`` is the result of the unchanged starter code in a find-the-bug exercise.
    """
    if same(tried(got), right, tolerance):
        return
    if planted is not None and same(got, planted, tolerance):
        raise NotTried
    for value, message in mistakes:
        if same(got, value, tolerance):
            raise Wrong(message)
    if _is_rounded(got, right):
        raise Wrong("That is the right result, but rounded. Return it with all its digits.")
    if np.shape(got) != np.shape(right):
        raise Wrong(f"The result has shape {np.shape(got)}, but it should be {np.shape(right)}.")
    raise Wrong(otherwise)


def expect_reading(choice: Any, right: str, wrong: dict[str, str]) -> None:
    """Judge ``reading``, the letter of the statement that the student thinks fits the result."""
    if choice is ...:
        raise Wrong("Your code is right. Now run it, look at the result, and set `reading`.")
    letter = str(choice).strip().lower()
    if letter != right:
        letters = ", ".join(f'"{option}"' for option in sorted([right, *wrong]))
        advice = wrong.get(letter, f"Set `reading` to one of {letters}.")
        raise Wrong(f"Your code is right, but your reading is not. {advice}")


@contextmanager
def line_limit(answer: Any, most_lines: int) -> Iterator[None]:
    """Stop a student's code once it has run so many lines, which must be an endless loop."""
    function = answer[0] if isinstance(answer, tuple) and answer else answer
    students_file = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = count()

    def count_line(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != students_file:
            return None
        if next(lines) > most_lines:
            raise Wrong(ENDLESS)
        return count_line

    debugger = sys.gettrace()
    sys.settrace(count_line)
    try:
        yield
    finally:
        sys.settrace(debugger)


def attempt(function: Any, **arguments: Any) -> Any:
    """Call a student's function, which must come to an end and leave its arguments as they were.

    The arguments are passed in order, so the student may rename them.
    """
    given = {
        name: value.copy() if isinstance(value, list | np.ndarray) else value
        for name, value in arguments.items()
    }
    with line_limit(function, MAX_LINES), np.errstate(all="ignore"):
        result = tried(function(*given.values()))
    for name, value in arguments.items():
        if given[name] is not value and not np.array_equal(given[name], value):
            raise Wrong(f"Your function changed the caller's `{name}`. Work on a copy.")
    return result


def unpack(result: Any, *names: str) -> Any:
    """Return a result that must have one part for each name."""
    is_sequence = isinstance(result, tuple | list | np.ndarray)
    if not is_sequence or len(result) != len(names):
        raise Wrong(f"Return {len(names)} things, in this order: {', '.join(names)}.")
    return result


def positions(rows: Any, n_rows: int) -> list[int]:
    """Turn any collection of row positions into a list, or say why it is none."""
    rows = list(rows) if np.iterable(rows) else [rows]
    if not all(isinstance(row, int | np.integer) and not isinstance(row, bool) for row in rows):
        raise Wrong("Give rows by their positions, as one flat list or array of integers.")
    if not all(0 <= row < n_rows for row in rows):
        raise Wrong(f"With {n_rows} rows, positions run from 0 to {n_rows - 1}.")
    return [int(row) for row in rows]


def rows_of(part: Any, X: np.ndarray) -> list[int]:
    """Find the positions in ``X`` of the rows that a student passed to a model."""
    part = np.asarray(part)
    if part.shape[:1] == (0,):
        return []
    if part.ndim != 2 or part.shape[1] != X.shape[1]:
        raise Wrong("A model takes a table with rows of `X`, such as `X[rows]`.")
    matches = (part[:, None] == X).all(axis=2)
    if not matches.any(axis=1).all():
        raise Wrong("Pass the rows of `X` to the model unchanged.")
    return matches.argmax(axis=1).tolist()
