"""Every check accepts right answers, and names the usual mistakes. Most need NumPy alone."""

import ast
import json
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tools.notebooks import CHAPTERS, ROOT, exercises, read
from utils.checks import check

# A spoiled solution may well divide by zero.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ALL = [(int(path.name[:2]), exercise) for path in CHAPTERS for exercise in exercises(read(path))]
NUMPY_ONLY = [exercise for _, exercise in ALL if exercise.runs_on_the_page]

WITH_NUMPY_ALONE = """
import json, sys
import numpy as np

class OnlyNumPy:
    def find_spec(self, name, *_):
        if name.partition(".")[0] not in {"numpy", "utils", *sys.stdlib_module_names}:
            raise ImportError(f"{name} is not allowed")

sys.meta_path.insert(0, OnlyNumPy())
from utils.checks import check

for code in json.load(sys.stdin):
    exec(code, {"np": np, "check": check})
"""


def solved(name, chapter=None):
    """The variables after an exercise's solution, and the ``numbers`` on each line it printed."""
    (exercise,) = [exercise for _, exercise in ALL if exercise.name == name]
    variables = dict(vars(chapter)) if chapter else {"np": np}
    with redirect_stdout(StringIO()) as printed:
        exec(f"{exercise.starter}\n{exercise.solution}", variables)
    lines = [re.findall(r"-?\d+\.?\d*|nan", line) for line in printed.getvalue().splitlines()]
    return SimpleNamespace(**variables | {"numbers": [list(map(float, line)) for line in lines]})


def cases(numpy_only):
    chosen = [
        pytest.param(number, exercise, id=f"chapter{number}-{exercise.name}")
        for number, exercise in ALL
        if (exercise in NUMPY_ONLY) == numpy_only
    ]
    return pytest.mark.parametrize(("number", "exercise"), chosen)


def is_a_task(exercise):
    """Whether the solution's functions have five lines or more that the starter lacks."""
    functions = [n for n in ast.parse(exercise.solution).body if isinstance(n, ast.FunctionDef)]
    lines = [line for function in functions for line in ast.unparse(function).splitlines()[1:]]
    given = ast.unparse(ast.parse(exercise.starter)).splitlines()
    return len([line for line in lines if line not in given]) >= 5


def without_try_out(solution):
    """Leave out the bare calls, where a spoiled loop would never end. Only a check can stop it."""
    return "\n".join(ast.unparse(n) for n in ast.parse(solution).body if type(n) is not ast.Expr)


def assert_judged_well(number, exercise, variables, capsys):
    def verdict(answer):
        scope = dict(variables)
        exec(exercise.starter, scope)
        try:
            exec(answer, scope)
        except Exception:
            # A spoiled function may fail where the solution tries it out. The check comes next.
            assert answer != exercise.solution
        capsys.readouterr()
        exec(exercise.check, scope)
        last_line = capsys.readouterr().out.strip().splitlines()[-1]
        return last_line.removeprefix(f"Exercise {exercise.name}: ")

    assert verdict("") == "not tried yet."
    assert verdict(exercise.solution) == "correct."

    claims = runpy.run_path(str(Path(__file__).with_name(f"test_chapter{number}.py")))
    mistakes = claims["MISTAKES"][exercise.name]
    assert len(mistakes) >= 2
    for right, wrong, advice in mistakes:
        assert right in exercise.solution
        said = verdict(without_try_out(exercise.solution.replace(right, wrong)))
        assert said.startswith("not yet.") and advice in said

    other_solutions = claims.get("OTHER_SOLUTIONS", {}).get(exercise.name, [])
    assert other_solutions or not is_a_task(exercise)
    for solution in other_solutions:
        # A right answer must also get through the experiment that the starter offers.
        try_outs = re.findall(r"^def (try_\w+\(\))", exercise.starter, flags=re.M)
        exec("\n".join([exercise.starter, solution, *try_outs]), dict(variables))
        assert verdict(solution) == "correct."


@cases(numpy_only=True)
def test_an_exercise_that_stands_alone(capsys, number, exercise):
    assert_judged_well(number, exercise, {"np": np, "check": check}, capsys)


@cases(numpy_only=False)
def test_an_exercise_that_needs_its_chapter(run_chapter, capsys, number, exercise):
    assert_judged_well(number, exercise, vars(run_chapter(number)), capsys)


def test_an_exercise_that_is_tagged_so_needs_no_package_but_numpy(tmp_path):
    shutil.copytree(ROOT / "utils/checks", tmp_path / "utils/checks")
    (tmp_path / "utils/__init__.py").touch()
    programs = ["\n".join([e.starter, e.check, e.solution, e.check]) for e in NUMPY_ONLY]
    command = [sys.executable, "-c", WITH_NUMPY_ALONE]
    run = subprocess.run(
        command, input=json.dumps(programs), cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    verdicts = [line for line in run.stdout.splitlines() if line.startswith("Exercise ")]
    expected = ("not tried yet", "correct")
    assert verdicts == [f"Exercise {e.name}: {said}." for e in NUMPY_ONLY for said in expected]


def test_every_chapter_starts_with_a_short_warm_up_in_numpy():
    first = [exercise for _, exercise in ALL if exercise.name.endswith(".1")]
    assert len(first) == len(CHAPTERS)
    for exercise in first:
        assert {"warm-up", "numpy-only"} <= set(exercise.tags), exercise.name
        assert not is_a_task(exercise), exercise.name


def test_two_thirds_need_numpy_alone_and_fifteen_are_real_tasks():
    assert len(NUMPY_ONLY) >= 2 / 3 * len(ALL)
    assert sum(is_a_task(exercise) for _, exercise in ALL) >= 15
