"""The grader, run once on a class that hands in everything that classes hand in."""

import json
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from teaching.grade.__main__ import main
from tools import notebooks

STARTER = notebooks.ROOT / "teaching" / "assignment-starter.ipynb"
HEAD = "import os, subprocess, sys, time\nimport numpy as np\nfrom utils import strategies\n"

# Does all that should not matter, then chooses as the stochastic baseline does.
UNTIDY = """
from dataclasses import dataclass

@dataclass
class Memory:
    rounds: "int" = 0

memory = Memory()
print("ok 00 \u2713")

def strategy(model, X_pool, state):
    memory.rounds += 1
    assert len(state.bought) == len(state.labels) == 50 * memory.rounds
    os.write(1, b"error noise\\n" * 10_000)
    print("noise" * 20_000, file=sys.stderr)
    open("notes.txt", "w").close()
    scores = strategies.stochastic(model, X_pool, state)
    X_pool[:], model.coef_[:], state.labels[:], state.bought[:] = 0, 0, 0, 0
    return list(scores)

if __name__ == "__main__":
    input()
"""
HANGS = """
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
with open({file!r}, "w") as file:
    print(os.getpid(), child.pid, file=file)
def strategy(model, X_pool, state):
    while True:
        time.sleep(0.01)
"""
FAILURES = {
    "asks.py": ("input('Your name?')", "EOFError in line 4"),
    "exits.py": ("def strategy(*_): sys.exit('Done\\n=1')", "SystemExit in line 4: Done =1"),
    "dies.py": ("def strategy(*_): os._exit(0)", "the process ended early"),
    "nan.py": ("def strategy(*_): return np.full(8000, np.nan)", "NaN"),
    "unnamed.py": ("def my_idea(*_): pass", "no function named strategy"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("grading")
    files = {name: code for name, (code, _) in FAILURES.items()} | {
        "=Zoë Núñez_41_assignsubmission_file_/strategy.py": UNTIDY,
        "random.py": "strategy = strategies.greedy",
        "hangs.py": HANGS.format(file=str(home / "pids")),
        "memo only/memo.pdf": "",
        "syllabus.pdf": "",
    }
    for name, code in files.items():
        (home / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "class" / name).write_text(HEAD + code, encoding="utf-8")
    (home / "class" / "007.ipynb").write_bytes(STARTER.read_bytes())
    return home


@pytest.fixture(scope="module")
def grades(home):
    options = [home / "class", "--seeds", "0-1", "2", "--output", home / "grades.csv"]
    command = [sys.executable, "-m", "teaching.grade", *options]
    done = subprocess.run(command, cwd=notebooks.ROOT, capture_output=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Skipping syllabus.pdf" in done.stdout and b"noise" not in done.stdout
    return pd.read_csv(home / "grades.csv", index_col="name")


def test_every_student_and_baseline_has_a_row_and_failures_come_last(grades):
    assert grades["kind"].value_counts().to_dict() == {"student": 10, "baseline": 4}
    assert grades["rank"].notna().tolist() == grades["reason"].isna().tolist()
    assert grades["rank"].notna().tolist() == [True] * 7 + [False] * 7
    assert grades["average_precision"].dropna().is_monotonic_decreasing


def test_prints_changed_arguments_and_remembered_state_change_no_score(grades, home):
    untidy = grades.loc["'=Zoë Núñez_41_assignsubmission_file_/"]
    assert untidy.drop("kind").equals(grades.loc["stochastic"].drop("kind"))
    assert untidy["tied"] == "yes"
    assert not [*home.rglob("notes.txt"), *notebooks.ROOT.glob("notes.txt")]


def test_a_student_called_random_is_not_the_baseline(grades):
    assert grades["gain"]["random.py"] == grades["gain"]["greedy"] != grades["gain"]["random"] == 0


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_has_its_reason(grades, name):
    assert FAILURES[name][1] in grades["reason"][name]


def test_a_hang_is_ended_with_the_processes_that_it_started(grades, home):
    assert grades["reason"]["hangs.py"] == "Seed 0: took over 5 s."
    pids = map(int, (home / "pids").read_text().split())
    left = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_the_starter_writes_the_file_and_gets_the_score_that_the_grader_gives(grades, tmp_path):
    notebook = notebooks.read(STARTER)
    assert notebook.cells[-1].source == "utils.versions()"
    (seeds,) = [cell for cell in notebook.cells if cell.source.startswith("SEEDS =")]
    seeds.source += "\nSEEDS, FRESH_SEEDS = range(10, 12), range(3)"
    setup = notebooks.tagged(notebook, "setup")[0]
    setup.source = f"import sys; sys.path.insert(0, {str(notebooks.ROOT)!r}); import utils"
    notebook.cells[
        -1
    ].source = (
        "print(final.query('spent == 500').groupby('method').average_precision.mean().to_json())"
    )
    notebooks.execute(notebook, tmp_path)
    means = json.loads(notebook.cells[-1].outputs[0].text)
    assert means["mine"] == pytest.approx(grades["average_precision"]["007.ipynb"], abs=1e-4)
    assert means["random"] == pytest.approx(grades["average_precision"]["random"], abs=1e-4)
    assert "def strategy(" in (tmp_path / "strategy.py").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (". --seeds 1-5 --output old.csv", "old.csv exists"),
        (". --seeds 1-5 --output missing/new.csv", "no folder missing"),
        (". --seeds 20", "at least two seeds"),
        (". --seeds 1-3 2", "none twice"),
        (". --seeds 5-1", "neither a seed"),
        (". --seeds 1-5 --time-limit 0", "above 0"),
        (". --seeds 1-5", "holds no .py"),
        ("old.csv --seeds 1-5", "not a folder"),
    ],
)
def test_a_bad_command_is_explained_at_once(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("last year")
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["last year"]
