"""Imports go one way: down the tool's layers, and from there to `utils`."""

import ast
import subprocess
import sys
from importlib import import_module

import pytest

from tools.notebooks import ROOT

# What each folder of the tool may use. The files at its top may use all of them.
MAY_USE = {
    "older": {"exchange", "store", "table", "files"},
    "report": {"store", "model", "table"},
    "exchange": {"store", "table", "files"},
    "store": {"table"},
    "model": {"table"},
    "table": set(),
    "files": set(),
}


def imports(paths):
    """Every imported module or name, as the parts of its full name."""
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    assert names
    return [name.split(".") for name in names]


@pytest.mark.parametrize("layer", MAY_USE)
def test_a_layer_uses_only_those_below_it(layer):
    found = imports((ROOT / "labeling_campaign" / layer).glob("*.py"))
    used = {parts[1] for parts in found if parts[0] == "labeling_campaign"}
    assert used - {layer, "_spelling", "_terminal"} <= MAY_USE[layer]


@pytest.mark.parametrize("name", ["utils", "labeling_campaign"])
def test_a_package_gives_the_names_that_type_checkers_are_told_of(name):
    package = import_module(name)
    told = {parts[-1]: parts[:-1] for parts in imports([ROOT / name / "__init__.py"])}
    public = told.keys() - {"TYPE_CHECKING", "import_on_first_use", "utils"}
    assert public == set(package.__all__) <= set(dir(package))
    for each in public:
        assert getattr(package, each) is getattr(import_module(".".join(told[each])), each)


def in_a_new_process(code):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)


def test_utils_neither_loads_the_tool_nor_offers_its_names():
    done = in_a_new_process(
        "import sys, utils.checks;"
        "print('labeling_campaign' in sys.modules, hasattr(utils, 'Campaign'))"
    )
    assert done.stdout.split() == ["False", "False"], done.stderr


def test_a_readers_own_utils_is_named(tmp_path):
    (tmp_path / "utils.py").touch()
    done = in_a_new_process(
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import labeling_campaign"
    )
    assert "utils.py'> hides the course's utils. Rename it" in done.stderr
