"""A long run shows its progress, and stopping it keeps the finished rows."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from teaching.grade.__main__ import main
from tools.notebooks import ROOT
from utils.checks._grading import progress

pytestmark = pytest.mark.slow
QUICK = "def estimate(X, shop, rng): return 0.5, 0, 1"
# It leaves a process in the background, and its last line never lets another thread run.
ENDLESS = """
import os
with open({draft!r}, "w") as file:
    print(os.getcwd(), os.popen("sleep 600 > /dev/null & echo $!").read(), sep="\\n", file=file)
os.rename({draft!r}, {note!r})
sum(iter(int, 1))
"""


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_progress_shows_before_a_submission_has_finished(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_REPORTS", 0)
    (tmp_path / "ana.py").write_text(QUICK)
    main([str(tmp_path), "--assignment=2", "--seeds=1-3", "--jobs=1", f"--output={tmp_path}/g.csv"])
    before, _ = capsys.readouterr().out.split("1/1 ana.py: 1.0000")
    assert "people: 2 of 3 seeds" in before and "ana.py: 2 of 3 seeds" in before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to signal")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_stopping_keeps_the_finished_rows_and_leaves_no_process(tmp_path, tmp_path_factory, how):
    note, started = tmp_path_factory.mktemp("student") / "note", []
    (tmp_path / "ana.py").write_text(QUICK)
    (tmp_path / "bo.py").write_text(ENDLESS.format(draft=f"{note}.new", note=str(note)))
    output = tmp_path / "grades.csv"
    options = [tmp_path, "--assignment=2", "--seeds=1-3", "--time-limit=600", f"--output={output}"]
    with subprocess.Popen(
        [sys.executable, "-m", "teaching.grade", *options],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job, which a test run may be, passes on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        try:
            assert any(line.startswith("1/2 ana.py") for line in grader.stdout)
            assert eventually(note.exists)
            folder, background = note.read_text().strip().splitlines()
            started = psutil.Process(grader.pid).children(recursive=True)
            started.append(psutil.Process(int(background)))
            assert len(started) >= 4  # two workers, the student, and what the student started
            # A terminal sends Ctrl-C to the whole group, and `kill` signals a single process.
            (os.killpg if how == "SIGINT" else os.kill)(grader.pid, getattr(signal, how))
            assert grader.wait(120) != 0
            eventually(lambda: not any(map(alive, started)) and not Path(folder).exists())
            assert list(filter(alive, started)) == [] and not Path(folder).exists()
        finally:
            for process in filter(alive, started):
                process.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(grader.pid, signal.SIGKILL)
        assert how == "SIGKILL" or "The finished rows are in" in grader.stdout.read()
    grades = pd.read_csv(output, index_col="name")
    assert grades["interval_score"]["ana.py"] == 1 and grades["rank"].count() == 4
    assert grades["reason"]["bo.py"].startswith("Not graded")
    assert {path.name for path in tmp_path.iterdir()} == {"ana.py", "bo.py", "grades.csv"}
