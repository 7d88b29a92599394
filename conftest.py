"""Give the tests each chapter's variables without running it twice, and mark the tests."""

import os
import pickle
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from tools import notebooks

# Set by .ci/environment: run each notebook in an empty folder, where it has to install the course.
ALONE = "LABELING_BUDGET_SOURCE" in os.environ
SAVED = pytest.StashKey[dict]()
# `make test` leaves out these groups and the site's tests, to stay within five minutes.
SLOW = {f"chapter{number}" for number in (6, 7, 8, 10, 11, 12, 14, 15, 16)}
SLOW |= {"test_grade", "test_count_complaints", "test_time_limit", "test_lab", "test_open_tasks"}
# The runs on Colab's and on the newest versions leave out these files. They test the tool's own
# rules at length, and other files already show how it gets on with pandas and scikit-learn.
ONCE = {"test_any_history", "test_changing_classes", "test_updating", "test_returned", "test_proof"}
ONCE |= {"test_routine", "test_store", "test_team", "test_text_model", "test_the_end"}
ONCE |= {"test_settings", "test_backups", "test_honest_numbers", "test_ties"}

SAVE_VARIABLES = """
def _save(path):
    import sys
    from joblib.externals.loky.backend.reduction import dumps

    shell = get_ipython()
    names = [n for n in shell.user_ns if n[0] != "_" and n not in shell.user_ns_hidden]
    variables = {{name: shell.user_ns[name] for name in names}}
    variables["utils_file"] = utils.__file__
    if sys.platform == "linux":
        import psutil
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        status = [line for p in family for line in open(f"/proc/{{p.pid}}/status")]
        variables["peak_gb"] = sum(int(s.split()[1]) for s in status if s[:5] == "VmHWM") / 1e6
    with open(path, "wb") as file:
        file.write(dumps(variables))

_save({path!r})
"""


def pytest_configure(config):
    config.stash[SAVED] = {}
    notebooks.keep_figures_inline()


def _group_of(item):
    if item.path in notebooks.CHAPTERS:
        return f"chapter{int(item.path.name[:2])}"
    if "run_chapter" in getattr(item, "fixturenames", ()):
        return re.search(r"chapter\d+", item.nodeid)[0]
    needs_build = item.path.parent.name == "site" and "LABELING_BUDGET_SITE" not in os.environ
    return "site" if needs_build else item.path.stem


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run in parallel, those that share a chapter's run or a build stay together."""
    for item in items:
        group = _group_of(item)
        item.add_marker(pytest.mark.xdist_group(group))
        if group in SLOW or item.path.parent.name == "site":
            item.add_marker(pytest.mark.slow)
        if group in ONCE:
            item.add_marker(pytest.mark.once)


def _file_for(config, notebook_path):
    return config.cache.mkdir(f"variables-{os.getpid()}") / f"{notebook_path.stem}.pickle"


def _take(file):
    variables = pickle.loads(file.read_bytes())
    file.unlink()
    return variables


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Keep the outputs that nbval has just checked and, after the last cell, the variables."""
    result = yield
    if item.path in notebooks.CHAPTERS:
        item.cell.outputs = item.test_outputs
        notebook, kernel = item.parent.nb, item.parent.kernel
        if item.cell is [cell for cell in notebook.cells if cell.cell_type == "code"][-1]:
            file = _file_for(item.config, item.path)
            message = kernel.execute_cell_input(SAVE_VARIABLES.format(path=str(file)))
            kernel.await_reply(message, 120)
            item.config.stash[SAVED][item.path] = notebook, _take(file)
    return result


@pytest.fixture(scope="session")
def run_chapter(request, pytestconfig, tmp_path_factory):
    """``run_chapter(4)`` has chapter 4's variables as attributes, and its fresh ``notebook``."""

    def execute(path):
        notebook, file = notebooks.read(path), _file_for(pytestconfig, path)
        notebook.cells.append(nbformat.v4.new_code_cell(SAVE_VARIABLES.format(path=str(file))))
        notebooks.execute(notebook, tmp_path_factory.mktemp("alone") if ALONE else path.parent)
        notebook.cells.pop()
        return notebook, _take(file)

    started = set()

    @cache
    def run(number):
        if number in started:  # a failure is not cached, and every test would wait for it again
            pytest.fail(f"Chapter {number} failed in an earlier test.")
        started.add(number)
        (path,) = [p for p in notebooks.CHAPTERS if p.name.startswith(f"{number:02}-")]
        saved = pytestconfig.stash[SAVED].get(path)
        if saved is None and any(item.path == path for item in request.session.items):
            pytest.fail(f"nbval has not run {path.name} to its end in this process.")
        notebook, variables = saved or execute(path)
        assert Path(variables["utils_file"]).is_relative_to(notebooks.ROOT / "utils") != ALONE
        return SimpleNamespace(**variables | {"notebook": notebook})

    return run
