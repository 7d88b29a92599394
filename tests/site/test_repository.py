"""Recording a repository, and the site before and after."""

import re
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from tools.notebooks import NOTEBOOKS, ROOT, read, tagged
from tools.repository import owner_and_name

CHAPTER = "chapters/02-random-baseline"


@pytest.fixture
def copy(tmp_path):
    """What the command needs and changes."""
    folder = tmp_path / "course"
    shutil.copytree(ROOT / "tools", folder / "tools")
    for path in [ROOT / "_config.yml", *NOTEBOOKS]:
        target = folder / path.relative_to(ROOT)
        target.parent.mkdir(exist_ok=True)
        shutil.copy(path, target)
    return folder


def record(folder, *arguments):
    command = [sys.executable, "-m", "tools.repository", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def lines(folder):
    paths = [folder / "_config.yml", *sorted(folder.glob("*/*.ipynb"))]
    return [line for path in paths for line in path.read_bytes().splitlines(keepends=True)]


@pytest.mark.parametrize(
    "address",
    [
        "a-b/c.d",
        "github.com/a-b/c.d/",
        "https://github.com/a-b/c.d.git",
        "git@github.com:a-b/c.d.git",
    ],
)
def test_takes_a_name_or_an_address(address):
    assert owner_and_name(address) == "a-b/c.d"


@pytest.mark.parametrize(
    "address",
    ["", "a", "a/b/c", "a/..", 'a/b"', "a b/c", "github.com/a", "https://gitlab.com/a/b"],
)
def test_refuses_anything_else(address):
    with pytest.raises(ValueError, match="Give OWNER/NAME"):
        owner_and_name(address)


def test_changes_one_line_a_file_and_can_be_run_again(copy):
    before = lines(copy)
    for repository in ("first-owner/course", "2nd-owner/course"):
        assert record(copy, repository).returncode == 0
        changed = [new for old, new in zip(before, lines(copy), strict=True) if old != new]
        assert len(changed) == 1 + len(NOTEBOOKS)
        for path in copy.glob("*/*.ipynb"):
            assert f'\nREPOSITORY = "{repository}"' in tagged(read(path), "setup")[0].source


def test_changes_nothing_after_a_mistake(copy):
    (copy / "teaching").mkdir(exist_ok=True)
    (copy / "teaching/without-set-up.ipynb").write_text("{}")
    before = lines(copy)
    for arguments, cause in [
        (["course"], "not a GitHub repository"),
        (["a/b", "--branch", "x y"], "not a branch name"),
        (["a/b"], "without-set-up.ipynb"),
    ]:
        result = record(copy, *arguments)
        assert result.returncode and cause in result.stderr and "Traceback" not in result.stderr
    assert lines(copy) == before


def test_buttons_show_only_once_recorded_and_a_warning_fails_the_build(copy, build_book):
    # The real settings, on a book of one chapter without the slow extensions.
    config = copy / "_config.yml"
    text = re.sub(r'url: ".*"', 'url: ""', config.read_text())
    config.write_text(
        re.sub(r" +tools.book.(play|practice|slides).*\n|, sphinx-mathjax-offline", "", text)
    )
    for path in set(copy.glob("*/*.ipynb")) - {copy / f"{CHAPTER}.ipynb"}:
        path.unlink()
    for name in ("_static", "utils", "labeling_campaign", "datasets"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("*.md"))
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    (copy / "docs").mkdir()
    (copy / "docs/running.md").write_text("# Run\n\n```{downloads}\n```\n")
    (copy / "_toc.yml").write_text(
        f"format: jb-book\nroot: docs/running\nchapters:\n- file: {CHAPTER}"
    )

    def outside_links(name):
        soup = BeautifulSoup((copy / f"_build/html/{name}.html").read_bytes(), "html.parser")
        return {link["href"] for link in soup.select("a[href^=http]:not(#further-reading a)")}

    result = build_book(copy, copy)
    assert result.returncode == 0, result.stderr
    assert outside_links(CHAPTER) == outside_links("docs/running") == set()

    record(copy, "owner/name", "--branch", "trunk")
    (copy / "docs/forgotten.md").write_text("# In no table of contents\n")
    result = build_book(copy, copy)
    assert result.returncode and "forgotten.md" in result.stderr
    assert (
        outside_links(CHAPTER)
        == outside_links("docs/running")
        == {
            "https://github.com/owner/name",
            f"https://colab.research.google.com/github/owner/name/blob/trunk/{CHAPTER}.ipynb",
        }
    )
