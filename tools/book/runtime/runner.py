"""Run a student's code and then its check, as a notebook would. This file runs in the browser."""

import ast
import io
import linecache
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from utils.checks import Verdict, check, verdict_on

STUDENTS_FILE = "your code"
MOST_SHOWN = 10_000
# A check may call a function thousands of times, and a stray `print` in it is no flood.
MOST_PRINTED = 2_000_000
LONGEST_MESSAGE = 1_000
MOST_FRAMES = 3
UNLIKE_A_NOTEBOOK = {
    ModuleNotFoundError: "This page has NumPy and the standard library, and no other package.",
    NameError: "Names from other cells do not exist here.\nCopy in the code that you need.",
}


class Flood(BaseException):
    """Not an Exception, which the check or the student's code might catch."""


class Output(io.TextIOBase):
    """Passes on the first characters at once, since the run may be stopped from outside."""

    def __init__(self, show: Callable[[str], None]):
        self.show = show
        self.n_printed = 0

    def write(self, text: str) -> int:
        room = MOST_SHOWN - self.n_printed
        if text and room >= 0:
            self.show(text[:room])
            if len(text) > room:
                self.show("\n[The rest of the output is not shown.]\n")
        self.n_printed += len(text)
        if self.n_printed > MOST_PRINTED:
            raise Flood
        return len(text)


def shortened(message: str) -> str:
    return message if len(message) <= LONGEST_MESSAGE else f"{message[:LONGEST_MESSAGE]} …"


def short_traceback(error: BaseException) -> str:
    """The student's last few lines and the error, without NumPy's lines or the check's."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == STUDENTS_FILE]
    lines = traceback.format_list(frames[-MOST_FRAMES:])
    if note := UNLIKE_A_NOTEBOOK.get(type(error)):
        error.add_note(note)
    return "".join(lines) + shortened("".join(traceback.format_exception_only(error)))


def run_cell(code: str, scope: dict[str, Any]) -> None:
    """As in a notebook, the value of a last expression is shown."""
    linecache.cache[STUDENTS_FILE] = (len(code), None, code.splitlines(True), STUDENTS_FILE)
    cell = ast.parse(code, STUDENTS_FILE)
    last = cell.body[-1] if cell.body else None
    if isinstance(last, ast.Expr):
        cell.body.pop()
    exec(compile(cell, STUDENTS_FILE, "exec"), scope)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), STUDENTS_FILE, "eval"), scope)
        if value is not None:
            print(repr(value))


def attempt(starter: str, code: str, check_cell: str) -> tuple[Verdict, BaseException | None]:
    """Return the verdict, and the error that is worth a traceback."""
    checked = set(compile(check_cell, "check", "eval").co_names) - {"check"}
    # In a notebook the starter has run too, and a solution may use its toy data and its helpers.
    given: dict[str, Any] = {"__name__": "__main__", "np": np, "check": check}
    exec(starter, given)
    for name in checked:
        del given[name]

    error = None
    try:
        run_cell(code, given)
    except (Exception, SystemExit, KeyboardInterrupt) as raised:
        error = raised
    if missing := sorted(checked - given.keys()):
        why = "raised an error" if error else f"must define `{missing[0]}`"
        return Verdict(f"Not checked: your code {why}.", False, None), error
    verdict = eval(check_cell, given | {"check": verdict_on})
    if error and verdict.is_correct:
        verdict = verdict._replace(text=f"{verdict.text} But another line raised the error below.")
    return verdict, verdict.error or error


def run(starter: str, code: str, check_cell: str, show: Callable[[str], None]) -> dict[str, Any]:
    output: Any = Output(show)
    try:
        with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings():
            verdict, error = attempt(starter, code, check_cell)
    except Flood:
        return {"verdict": "Stopped: your code printed too much. Is there a loop that never ends?"}
    except (SystemExit, KeyboardInterrupt) as stop:
        return {"verdict": "Stopped by your code.", "traceback": short_traceback(stop)}
    return {
        "verdict": shortened(verdict.text),
        "isCorrect": verdict.is_correct,
        "traceback": short_traceback(error) if error else "",
    }
