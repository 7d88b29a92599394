"""What a newcomer's first commands do, before they do it."""

import shutil
import subprocess
import sys

import pytest

from tools.notebooks import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("make"), reason="needs make and a shell"
)


@pytest.fixture
def make(tmp_path):
    def run(version, *arguments):
        for name in ("Makefile", "requirements.txt"):
            shutil.copy(ROOT / name, tmp_path)
        python = tmp_path / "python"
        python.write_text(f'#!/bin/sh\n[ "$1" = -c ] && echo {version} || touch installed\n')
        python.chmod(0o755)
        command = ["make", "--no-print-directory", f"PYTHON={python}", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("version", ["3.10", "3.14", "3.1"])
def test_another_python_gets_one_line_and_no_install(make, tmp_path, version):
    done = make(version, "preview")
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and "needs Python 3.11 to 3.13" in line and f"is {version}." in line
    assert not (tmp_path / "installed").exists()


@pytest.mark.parametrize(
    ("target", "stored"), [("preview", True), ("serve", True), ("book", False)]
)
def test_only_make_book_runs_the_chapters(make, target, stored):
    commands = make("3.13", "--dry-run", target).stdout.splitlines()
    (build,) = [command for command in commands if "jupyter-book build" in command]
    assert ("LABELING_BUDGET_STORED_OUTPUTS=1" in build) == stored
