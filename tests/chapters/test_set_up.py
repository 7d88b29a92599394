"""The set-up cell, beside another version of the course. No package is installed here."""

import subprocess
import sys

import pytest

import utils
from tools import notebooks

(SET_UP,) = notebooks.tagged(notebooks.read(notebooks.CHAPTERS[0]), "setup")


@pytest.mark.parametrize(("line", "version"), [("", "0.1.0"), ("__version__ = '0.10.0'", "0.10.0")])
@pytest.mark.parametrize(
    ("marker", "advice"),
    [
        ("labeling_budget-0.dist-info/METADATA", "pip uninstall -y labeling-budget"),
        ("utils/semi_supervised.py", "update the copy of the course"),
    ],
    ids=["installed", "checkout"],
)
def test_it_names_both_versions_and_says_what_to_do(tmp_path, line, version, marker, advice):
    for name, text in {"utils/__init__.py": f"_COURSE = 1\n{line}", marker: ""}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-c", SET_UP.source]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    said = done.stderr.splitlines()[-1]
    assert f"written for version {utils.__version__}" in said
    assert f"version {version} is installed" in said
    assert "download it again" in said and advice in said
    assert done.returncode and done.stdout == ""


def test_storing_a_notebook_gives_it_the_version():
    notebook = notebooks.with_version(notebooks.read(notebooks.CHAPTERS[0]), "7.7.7")
    (cell,) = notebooks.tagged(notebook, "setup")
    assert cell.source == SET_UP.source.replace(f'= "{utils.__version__}"', '= "7.7.7"')
    assert cell.source != SET_UP.source
