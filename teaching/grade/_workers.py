"""Run jobs in worker processes that do not outlive the grader."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from joblib import Parallel


def run(jobs: Iterable, workers: int) -> Iterator[Any]:
    """Yield the results as they arrive."""
    # A Parallel that is used twice races with the cleanup of its own temporary files.
    parallel = Parallel(
        workers,
        return_as="generator_unordered",
        batch_size=1,
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    return parallel(jobs)


def _end_with(grader: int) -> None:
    def watch() -> None:
        while os.getppid() == grader:
            time.sleep(0.25)
        os._exit(1)  # the guard of the student's process takes it from here

    if sys.platform != "win32":  # there, an orphan keeps the number of its parent
        threading.Thread(target=watch, daemon=True).start()
