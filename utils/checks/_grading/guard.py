"""A small process that ends a student's processes, and removes their folder, once its input closes.

The system closes that pipe even when the grader is killed outright. A thread in the student's
process could not do this job, because one long call into C keeps every other thread from running.
This file runs as a script, and imports only the standard library so that it starts at once.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress


def start(pid: int, folder: str) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, str(pid), folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,  # it closes when the guard is done
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def end(pid: int) -> None:
    """End a student's process, and those that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # they have all ended
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    # Stop being the worker's child, since joblib kills a worker together with its children.
    if sys.platform != "win32" and os.fork():
        sys.exit()
    if not sys.stdin.buffer.read(1):  # a grader that has ended the processes itself sends a byte
        end(int(sys.argv[1]))
    # In either case, since the grader can still be killed after it has sent that byte.
    shutil.rmtree(sys.argv[2], ignore_errors=True)
