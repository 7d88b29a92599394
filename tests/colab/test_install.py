"""The set-up cell, alone in an empty folder. `.ci/set-up` provides the environment for it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from tools import notebooks

WHEEL = os.environ.get("LABELING_BUDGET_SOURCE")
SET_UP = notebooks.tagged(notebooks.read(notebooks.CHAPTERS[0]), "setup")[0].source
RECORDED = next(line for line in SET_UP.splitlines() if line.startswith("REPOSITORY ="))
VERSION = re.search(r'^VERSION = "(.*)"', SET_UP, re.MULTILINE)[1]
USE = "print(len(utils.load_dataset('bank')), len(utils.load_dataset('spambase')), utils.__file__)"

pytestmark = pytest.mark.skipif(not WHEEL, reason="installs packages: run by .ci/set-up")


def pip(*arguments):
    return subprocess.check_output([sys.executable, "-m", "pip", *arguments], text=True)


def run_cell(folder, repository=""):
    source = SET_UP.replace(RECORDED, f"REPOSITORY = {repository!r}")
    cells = [nbformat.v4.new_code_cell(code) for code in (source, USE)]
    set_up, use = notebooks.execute(nbformat.v4.new_notebook(cells=cells), folder).cells
    (said,) = set_up.outputs
    assert said.name == "stdout" and re.fullmatch(r"Installing .*\nInstalled\.\n", said.text)
    return use.outputs[0].text


def assert_installed(printed):
    assert printed.startswith("45211 4601 ") and "site-packages" in printed


@pytest.fixture(autouse=True)
def changes_no_other_package(monkeypatch):
    monkeypatch.delenv("LABELING_BUDGET_SOURCE")
    not_in_colab = ["labeling-budget", "python-calamine", "rispy"]
    pip("uninstall", "--yes", "--quiet", *not_in_colab)
    before = pip("freeze")
    yield
    pip("uninstall", "--yes", "--quiet", *not_in_colab)
    assert pip("freeze") == before


def git(folder, *arguments):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path_factory, monkeypatch):
    """The files as they are now, committed or not, where Git looks for owner/name on GitHub."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("utils", "labeling_campaign", "datasets"):
        shutil.copytree(notebooks.ROOT / name, copy / name)
    for name in ("pyproject.toml", "LICENSE", ".gitignore"):
        shutil.copy(notebooks.ROOT / name, copy)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        git(copy, *command)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{copy.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/owner/name")
    return copy


def commit_a_later_version(repository):
    file = repository / "utils/__init__.py"
    file.write_bytes(file.read_bytes().replace(f'"{VERSION}"'.encode(), b'"100.0.0"'))
    git(repository, "commit", "--all", "-m", "A later version")


def test_with_no_source_it_says_how_to_get_the_wheel(tmp_path):
    with pytest.raises(CellExecutionError) as failure:
        run_cell(tmp_path)
    assert "Download labeling_budget-*.whl" in failure.value.evalue


@pytest.mark.parametrize("name", ["{} (1).whl", "Copy of {}-2.whl"])
def test_of_the_uploaded_wheels_it_installs_its_own_version_by_any_name(tmp_path, name):
    shutil.copy(WHEEL, tmp_path / name.format(Path(WHEEL).stem))
    (tmp_path / "labeling_budget-9-py3-none-any.whl").write_text("not a wheel")
    assert_installed(run_cell(tmp_path))


def test_the_variable_overrides_a_wheel_and_a_repository(tmp_path, monkeypatch, repository):
    commit_a_later_version(repository)
    (tmp_path / "labeling_budget-9-py3-none-any.whl").write_text("not a wheel")
    monkeypatch.setenv("LABELING_BUDGET_SOURCE", WHEEL)
    assert_installed(run_cell(tmp_path, repository="owner/name"))


def test_it_installs_its_versions_tag(tmp_path, repository):
    git(repository, "tag", f"v{VERSION}")
    commit_a_later_version(repository)
    assert_installed(run_cell(tmp_path, repository="owner/name"))


def test_without_the_tag_it_installs_the_default_branch(tmp_path, repository):
    assert_installed(run_cell(tmp_path, repository="owner/name"))


def test_a_failed_install_shows_what_pip_said(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELING_BUDGET_SOURCE", str(tmp_path / "missing"))
    with pytest.raises(CellExecutionError) as failure:
        run_cell(tmp_path)
    assert "Could not install" in failure.value.evalue and "ERROR" in failure.value.evalue


def test_it_notices_a_readers_own_utils(tmp_path):
    shutil.copy(WHEEL, tmp_path)
    (tmp_path / "utils.py").write_text("")
    with pytest.raises(CellExecutionError) as failure:
        run_cell(tmp_path)
    assert "utils.py" in failure.value.evalue and "Rename it" in failure.value.evalue


def test_the_audit_lab_runs_alone_and_claims_the_same_gain(tmp_path):
    shutil.copy(WHEEL, tmp_path)
    stored, fresh = (notebooks.read(notebooks.ROOT / "teaching/audit-lab.ipynb") for _ in range(2))
    set_up = notebooks.tagged(fresh, "setup")[0]
    set_up.source = set_up.source.replace(RECORDED, 'REPOSITORY = ""')
    notebooks.execute(fresh, tmp_path)
    before, now = ([c for c in nb.cells if c.cell_type == "code"][-1] for nb in (stored, fresh))
    assert now.outputs == before.outputs != []


@pytest.mark.parametrize(("number", "function"), [("", "strategy"), ("2", "estimate")])
def test_an_assignments_starter_runs_alone(tmp_path, number, function):
    shutil.copy(WHEEL, tmp_path)
    starter = notebooks.read(notebooks.ROOT / "teaching" / f"assignment{number}-starter.ipynb")
    (seeds,) = [cell for cell in starter.cells if cell.source.startswith("SEEDS =")]
    seeds.source += "\nSEEDS = FRESH_SEEDS = range(3)"
    set_up = notebooks.tagged(starter, "setup")[0]
    set_up.source = set_up.source.replace(RECORDED, 'REPOSITORY = ""')
    outputs = [
        o for cell in notebooks.execute(starter, tmp_path).cells for o in cell.get("outputs", [])
    ]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert f"def {function}(" in (tmp_path / f"{function}.py").read_text(encoding="utf-8")
