"""The student's process. It answers each pickled request with one line: STATUS SECONDS CONTENT.

STATUS is ``ok``, ``error``, or the name of a shop method to call. SECONDS is the CPU time that the
student's code has used on this seed. CONTENT is numbers in hexadecimal, or the error's message.
"""

import math
import os
import pickle
import random
import sys
import threading
import time
import traceback
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from utils._validation import as_positions, as_scores
from utils.checks._grading.stopwatch import Stopwatch
from utils.strategies import State

FILE = "<submission>"


class BadAnswer(Exception):
    """The code ran, but did not return what the assignment asks for."""


class Line:
    """The pipes to the grader, which the student's code cannot disturb by accident."""

    def __init__(self) -> None:
        self._requests, self._answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # input() fails at once
        os.dup2(2, 1)  # print() goes where the errors go
        self.stopwatch = Stopwatch()

    def receive(self) -> Any:
        return pickle.load(self._requests)

    def send(self, status: str, content: Any) -> None:
        seconds = self.stopwatch.seconds()
        text = content if status == "error" else np.asarray(content, dtype=float).tobytes().hex()
        self._answers.write(f"{status} {seconds} {text}\n".encode(errors="replace"))
        self._answers.flush()


class RemoteShop:
    """Passes each order on to the `Shop`, which stays with the grader."""

    def __init__(self, line: Line, n_rows: int) -> None:
        self._line, self._n_rows = line, n_rows

    def left(self) -> float:
        return self._order("left", [])

    def votes(self, rows: ArrayLike) -> np.ndarray:
        return self._order("votes", rows)

    def model(self, rows: ArrayLike) -> np.ndarray:
        return self._order("model", rows)

    def _order(self, what: str, rows: ArrayLike) -> Any:
        with self._line.stopwatch.paused():  # the pipes cost more CPU time on a busy computer
            self._line.send(what, as_positions(rows, self._n_rows))
            goods = self._line.receive()
        if isinstance(goods, ValueError):
            raise goods
        return goods


class Submission:
    def __init__(self, line: Line) -> None:
        self.line, self.time_limit = line, math.inf

    def hello(self) -> ArrayLike:
        ThreadpoolController().limit(limits=1)
        return []

    def load(
        self, code: str, function: str, X_pool: np.ndarray, seed: int, time_limit: float
    ) -> ArrayLike:
        # For a student who draws from the global generators instead of the one given.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        self.line.stopwatch.restart()
        self.time_limit = time_limit
        module = sys.modules["submission"] = ModuleType("submission")
        exec(compile(code, FILE, "exec"), vars(module))
        if not callable(getattr(module, function, None)):
            raise BadAnswer(f"the file defines no function named {function}.")
        self.function, self.name, self.X_pool = getattr(module, function), function, X_pool
        self.rng: np.random.Generator | None = None
        return []

    def strategy(self, model: Any, state: State) -> ArrayLike:
        self.rng = self.rng or state.rng  # the grader's copy never advances
        scores = self._call(model, self.X_pool.copy(), replace(state, rng=self.rng))
        return as_scores(scores, len(self.X_pool))

    def estimate(self, rng: np.random.Generator) -> ArrayLike:
        shop = RemoteShop(self.line, len(self.X_pool))
        return as_estimate(self._call(self.X_pool, shop, rng))

    def _call(self, *arguments: Any) -> Any:
        if (answer := self.function(*arguments)) is None:
            raise BadAnswer(f"{self.name} returned nothing. Is a `return` missing?")
        return answer


def as_estimate(answer: Any) -> tuple[float, float, float]:
    wanted = "estimate must return three numbers: the share, the low end and the high end"
    try:
        share, low, high = map(float, answer)
    except (TypeError, ValueError):
        raise BadAnswer(f"{wanted}. It returned {answer!r:.80}.") from None
    if not -1 <= low <= share <= high <= 2:  # an interval may reach a little past 0 or 1
        raise BadAnswer(
            f"{wanted}, as fractions, with the share between the ends. "
            f"It returned {share:g}, {low:g}, {high:g}."
        )
    return share, low, high


def _watch(submission: Submission) -> None:
    """End this process if the code runs far past its time limit."""
    line = submission.line
    # The extra second covers a pause that is under way, and so has not been subtracted yet.
    while submission.time_limit + 1 > line.stopwatch.seconds():
        time.sleep(0.25)
    try:
        line.send("ok", [])  # the grader sees from the seconds what happened
    finally:
        os._exit(1)


def _reason(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == FILE]
    where = f" in line {lines[-1]}" if lines else ""
    kind = "" if isinstance(error, BadAnswer) else f"{type(error).__name__}{where}: "
    return " ".join(f"{kind}{error}".split())


def main() -> None:
    line = Line()
    submission = Submission(line)
    threading.Thread(target=_watch, args=[submission], daemon=True).start()
    while True:  # until the grader ends this process, or the pipe closes
        with line.stopwatch.paused():
            name, *arguments = line.receive()
        try:
            answer = "ok", getattr(submission, name)(*arguments)
        except BaseException as error:  # sys.exit() too
            answer = "error", _reason(error)
        with line.stopwatch.paused():
            line.send(*answer)
