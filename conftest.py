"""Give the tests each chapter's variables, without running any chapter twice."""

import os
import pickle
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from tools import notebooks

# Set by .ci/colab: run each notebook in an empty folder, where it has to install the course.
ALONE = "LABELING_BUDGET_SOURCE" in os.environ
SAVED = pytest.StashKey[dict]()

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


def _file_for(config, notebook_path):
    return config.cache.mkdir(f"variables-{os.getpid()}") / f"{notebook_path.stem}.pickle"


def _take(file):
    variables = pickle.loads(file.read_bytes())
    file.unlink()
    return variables


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """After nbval has checked a chapter's last cell, keep what its kernel holds."""
    result = yield
    if hasattr(item, "cell") and item.cell.source == "utils.versions()":
        file, kernel = _file_for(item.config, item.path), item.parent.kernel
        kernel.await_reply(kernel.execute_cell_input(SAVE_VARIABLES.format(path=str(file))), 120)
        item.config.stash[SAVED][item.path] = _take(file)
    return result


@pytest.fixture(scope="session")
def run_chapter(pytestconfig, tmp_path_factory):
    """``run_chapter(4)`` has chapter 4's variables as attributes, and its ``notebook``."""

    @cache
    def run(number):
        (path,) = [p for p in notebooks.CHAPTERS if p.name.startswith(f"{number:02}-")]
        notebook, variables = notebooks.read(path), pytestconfig.stash[SAVED].get(path)
        if variables is None:
            file = _file_for(pytestconfig, path)
            notebook.cells.append(nbformat.v4.new_code_cell(SAVE_VARIABLES.format(path=str(file))))
            notebooks.execute(notebook, tmp_path_factory.mktemp("alone") if ALONE else path.parent)
            notebook.cells.pop()
            variables = _take(file)
        assert Path(variables["utils_file"]).is_relative_to(notebooks.ROOT / "utils") != ALONE
        return SimpleNamespace(**variables | {"notebook": notebook})

    return run
