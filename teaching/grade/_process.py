"""The grader's end of a student's process. The loop and the unbought labels stay on this side."""

import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from teaching.grade._submissions import Ungradable
from utils.strategies import State

ROOT = Path(__file__).resolve().parents[2]
SECONDS_TO_START = 120  # Python and the course's imports, which are not the student's time


class StudentProcess:
    """Runs a submission in a process and an empty folder of its own, against the clock."""

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit

    def __enter__(self) -> Self:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._waiter = ThreadPoolExecutor(1)  # on Windows, reading a pipe has no timeout
        self._process: Any = subprocess.Popen(
            [sys.executable, "-m", "teaching.grade._student"],
            cwd=self._folder.name,
            env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._started = False
        return self

    def __exit__(self, *error: object) -> None:
        # End the processes that the submission started, too.
        if sys.platform == "win32":
            command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
            subprocess.run(command, capture_output=True)
        else:
            with suppress(ProcessLookupError, PermissionError):  # they have all ended
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._waiter.submit(self._close_pipes)  # once the last read has returned
        self._waiter.shutdown(wait=False)
        self._folder.cleanup()

    def start_run(self, code: str, X_pool: np.ndarray, seed: int) -> None:
        """Load the code afresh, and restart the clock."""
        self._seed = seed
        if not self._started:
            self._seconds_left: float = SECONDS_TO_START
            self._ask("hello")
            self._started = True
        self._seconds_left = self._time_limit
        self._ask("load", code, np.array(X_pool), seed)

    def strategy(self, model: Any, X_pool: np.ndarray, state: State) -> np.ndarray:
        return np.frombuffer(self._ask("score", model, state))

    def _ask(self, *request: Any) -> bytes:
        start = time.monotonic()
        try:
            line = self._waiter.submit(self._exchange, request).result(self._seconds_left)
        except TimeoutError:
            raise Ungradable(f"Seed {self._seed}: took over {self._time_limit:g} s.") from None
        self._seconds_left -= time.monotonic() - start
        status, _, content = line.partition(b" ")
        if status == b"ok" and line.endswith(b"\n"):
            return bytes.fromhex(content.decode())
        reason = content.decode().strip() if status == b"error" else "the process ended early."
        raise Ungradable(f"Seed {self._seed}: {reason}")

    def _exchange(self, request: tuple) -> bytes:
        with suppress(OSError):  # the process has ended, and the empty answer will say so
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
        return self._process.stdout.readline()

    def _close_pipes(self) -> None:
        with suppress(OSError), self._process.stdout:
            self._process.stdin.close()
