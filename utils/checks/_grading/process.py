"""The grader's side of a student's process. The loop and the unbought labels stay here."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, Self

import numpy as np

from utils.checks._grading import guard
from utils.checks._grading.shop import Shop
from utils.strategies import State

# A checkout has to be put first on the path. An installed course is already on the path.
START = """
import sys
if sys.argv[1] not in sys.path:
    sys.path.insert(0, sys.argv[1])
from utils.checks._grading.student import main
main()
"""
HOME = Path(__file__).absolute().parents[3]
SETTINGS = {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:replace", "MPLBACKEND": "agg"}
SECONDS_TO_WAIT = 60  # on the clock, for each seed, on top of ten times the time limit
MOST_ORDERS = 50_000  # per seed: orders cost the student no time, so an endless loop needs a cap
NOT_GRADED = "Not graded"  # starts a reason that may not be the student's fault
BYTES_ECHOED = 3000


class Ungradable(Exception):
    """The reason why a submission has no score."""


class StudentProcess:
    """Runs a submission in a process and an empty folder of its own, and limits its CPU time."""

    def __init__(self, time_limit: float, echo: bool = False) -> None:
        self._time_limit, self._echo = time_limit, echo
        self._longest_wait = SECONDS_TO_WAIT + 10 * time_limit

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._printed: Any = TemporaryFile() if self._echo else subprocess.DEVNULL  # noqa: SIM115
        self._waiter = ThreadPoolExecutor(1)  # on Windows, reading a pipe has no timeout
        self._process: Any = subprocess.Popen(
            [sys.executable, "-u", "-c", START, HOME],
            cwd=self._folder.name,
            env=os.environ | SETTINGS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            start_new_session=True,
        )
        self._guard = guard.start(self._process.pid, self._folder.name)
        self._started = False
        return self

    def __exit__(self, *error: object) -> None:
        guard.end(self._process.pid)
        self._guard.communicate(b"done")
        self._process.wait()
        self._waiter.submit(self._close_pipes)  # once the last read has returned
        self._waiter.shutdown(wait=False)
        self._folder.cleanup()
        if self._echo:
            with self._printed as file:
                file.seek(max(file.seek(0, os.SEEK_END) - BYTES_ECHOED, 0))
                print(file.read().decode(errors="replace"), end="")

    def start_run(self, code: str, function: str, X_pool: np.ndarray, seed: int) -> None:
        """Load the code again, and count its CPU ``seconds`` from zero."""
        self._seed, self._waited = seed, 0.0
        if not self._started:
            self._wait_for(self._ask, ("hello",))
            self._started, self._waited = True, 0.0
        request = ("load", code, function, np.array(X_pool), seed, self._time_limit)
        self._wait_for(self._ask, request)

    def strategy(self, model: Any, X_pool: np.ndarray, state: State) -> np.ndarray:
        return self._wait_for(self._ask, ("strategy", model, state))[1]

    def estimate(self, X: np.ndarray, shop: Shop, rng: np.random.Generator) -> np.ndarray:
        return self._wait_for(self._serve, shop, rng)

    def _serve(self, shop: Shop, rng: np.random.Generator) -> np.ndarray:
        """Fill the student's orders until the estimate arrives."""
        counters = {"votes": shop.votes, "model": shop.model, "left": lambda _: shop.left()}
        status, numbers = self._ask(("estimate", rng))
        orders = 0
        while status in counters:
            orders += 1
            if orders > MOST_ORDERS:
                raise Ungradable(
                    f"Seed {self._seed}: called the shop more than {MOST_ORDERS:,} times. "
                    "Is there a loop that never ends?"
                )
            try:
                goods: Any = counters[status](numbers.astype(int))
            except ValueError as refusal:
                goods = refusal
            status, numbers = self._ask(goods)
        return numbers

    def _ask(self, request: Any) -> tuple[str, np.ndarray]:
        with suppress(OSError):  # the process has ended, and the empty answer will say so
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        answer = self._process.stdout.readline().decode()
        if not answer.endswith("\n"):
            raise Ungradable(f"Seed {self._seed}: the process ended early.")
        status, seconds, content = answer.split(" ", 2)
        if status == "error":
            raise Ungradable(f"Seed {self._seed}: {content.strip()}")
        self.seconds = float(seconds)
        if self._started and self.seconds > self._time_limit:
            raise Ungradable(f"Seed {self._seed}: took over {self._time_limit:g} s of CPU time.")
        return status, np.frombuffer(bytes.fromhex(content))

    def _wait_for(self, exchange: Callable[..., Any], *arguments: Any) -> Any:
        """Give up on code that sleeps. A very busy computer looks the same, so blame no one."""
        answer = self._waiter.submit(exchange, *arguments)
        while not answer.done():
            if self._waited > self._longest_wait:
                raise Ungradable(
                    f"{NOT_GRADED}: seed {self._seed} had not finished after "
                    f"{self._longest_wait:g} s on the clock. Either the code sleeps or is stuck, "
                    "or the computer is very busy. Try again when the computer is idle."
                )
            start = time.monotonic()
            wait([answer], timeout=1)
            self._waited += min(time.monotonic() - start, 1)  # any more, and we were suspended
        return answer.result()

    def _close_pipes(self) -> None:
        with suppress(OSError), self._process.stdout:
            self._process.stdin.close()
