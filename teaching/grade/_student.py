"""A student's process. It answers each pickled request with a line: ok HEX, or error REASON."""

import os
import pickle
import random
import sys
import traceback
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from utils._validation import as_scores
from utils.strategies import State

FILE = "<submission>"


class Submission:
    def hello(self) -> bytes:
        ThreadpoolController().limit(limits=1)
        return b""

    def load(self, code: str, X_pool: np.ndarray, seed: int) -> bytes:
        # For a student who draws from the global generators instead of state.rng.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        module = sys.modules["submission"] = ModuleType("submission")
        exec(compile(code, FILE, "exec"), vars(module))
        if not callable(getattr(module, "strategy", None)):
            raise NameError("the file defines no function named strategy.")
        self.strategy, self.X_pool = module.strategy, X_pool
        self.rng: np.random.Generator | None = None
        return b""

    def score(self, model: Any, state: State) -> bytes:
        self.rng = self.rng or state.rng  # the grader's copy never advances
        scores = self.strategy(model, self.X_pool.copy(), replace(state, rng=self.rng))
        return as_scores(scores, len(self.X_pool)).tobytes()


def _reason(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == FILE]
    where = f" in line {lines[-1]}" if lines else ""
    return " ".join(f"{type(error).__name__}{where}: {error}".split())


def main() -> None:
    # Keep the pipes for ourselves: print() goes nowhere, and input() fails at once.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    sys.stdout = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    submission = Submission()
    while True:  # until the grader ends this process, or the pipe closes
        name, *arguments = pickle.load(requests)
        try:
            answer = "ok " + getattr(submission, name)(*arguments).hex()
        except BaseException as error:  # sys.exit() too
            answer = "error " + _reason(error)
        answers.write(answer.encode(errors="replace") + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()
