"""Programs and saved models from when the tool was part of `utils`."""

import subprocess
import sys
from pathlib import Path

import pytest

import labeling_campaign
import utils

HOME = Path(utils.__file__).parents[1]
RELEASED = {
    "batches": ["next_batch", "start_campaign"],
    "campaign": ["Campaign"],
    "files": ["read_table", "write_table"],
    "merging": ["merge_labels"],
    "report": ["Report"],
    "results": ["TooFewLabels", "audit_score", "final_model", "rank_unlabeled"],
}


def in_a_new_process(code):
    done = subprocess.run([sys.executable, "-c", code], cwd=HOME, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(("module", "name"), [(m, n) for m in RELEASED for n in RELEASED[m]])
def test_every_way_to_a_released_name_leads_to_the_same_object(module, name):
    for code in (
        f"from utils import {name} as found",
        f"from utils import *; found = {name}",
        f"from utils.own_data.{module} import {name} as found",
        f"from utils.own_data.{module} import *; found = {name}",
        f"from utils.own_data import {module}; found = {module}.{name}",
        f"import utils.own_data.{module}; found = utils.own_data.{module}.{name}",
    ):
        exec(code, variables := {})
        assert variables["found"] is getattr(labeling_campaign, name), code
    assert name in dir(utils)


@pytest.mark.parametrize(
    "first_use",
    [
        "from utils import read_table",
        "from utils.own_data.files import read_table",
        "read_table = utils.own_data.files.read_table",
    ],
)
def test_utils_loads_the_tool_only_on_first_use(first_use):
    loaded = "print([name in sys.modules for name in ('labeling_campaign', 'openpyxl')])"
    code = f"import sys, utils.checks; dir(utils); assert not hasattr(utils, 'other'); {loaded}"
    printed = in_a_new_process(f"{code}; {first_use}; {loaded}; print(read_table.__name__)")
    assert printed.splitlines() == ["[False, False]", "[True, True]", "read_table"]


def test_a_readers_own_utils_is_named(tmp_path):
    (tmp_path / "utils.py").touch()
    with pytest.raises(AssertionError, match="utils.py.* hides the course's utils. Rename it"):
        in_a_new_process(
            f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import labeling_campaign"
        )
