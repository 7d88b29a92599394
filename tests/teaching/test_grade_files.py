"""What the grader reads, and what it writes."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from teaching.grade.__main__ import main
from teaching.grade._gradebook import Gradebook
from teaching.grade._ranking import columns, rank, write
from teaching.grade._scoring import ASSIGNMENTS, Entry, score_submission, wrong_assignment_hint
from teaching.grade._submissions import code_of, find, name_of
from tools.notebooks import ROOT
from utils.checks._grading import Ungradable, beat_random, count_complaints

CODE = "def strategy(model, X_pool, state):\n    pass"
OTHER = "def strategy(model, X_pool, state):\n    return 1"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]})


def hand_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_each_student_is_found_once(tmp_path):
    names = ["007/a.py", "Jose\u0301.PY", "ana.ipynb", "ana.pdf", "ana.py", "bo.zip", "cy.py.txt"]
    hand_in(tmp_path, dict.fromkeys([*names, "._ana.py", "__MACOSX/ana.py", ".DS_Store"], ""))
    found, skipped = find(tmp_path)
    assert set(map(name_of, found)) == {"007/", "José.PY", "ana.py", "bo.zip"}
    assert [path.name for path in skipped] == ["ana.ipynb", "ana.pdf", "cy.py.txt"]


@pytest.mark.parametrize(
    "files",
    [
        {"work/strategy (1).py": CODE, "work/._strategy.py": "", "a.ipynb": notebook("x = 1")},
        {"mine.py": CODE + "\r\n", "a.ipynb": notebook("%%writefile strategy.py\n" + CODE)},
        {"code/strategy.py": CODE, "a.ipynb": notebook(OTHER), "all.zip": ""},
        {"strategy.py": CODE, "strategy_variant.py": "", "old/strategy2.py": ""},
        {"work/Strategy.PY": CODE, "strategy-old.py": ""},
        {"idea.py": "%%writefile strategy.py\n" + CODE},
        {"a.ipynb": notebook("!pip list", "%%writefile strategy.py\n" + CODE, "strategy = 1")},
        {"a.ipynb": notebook("x = 1", CODE, "input()"), ".ipynb_checkpoints/a.ipynb": ""},
        {"renamed notebook.py": notebook(CODE)},
    ],
)
def test_the_code_is_found(tmp_path, files):
    hand_in(tmp_path, files)
    assert code_of(tmp_path, "strategy").strip() == CODE


def test_appending_cells_give_the_file_that_ipython_writes(tmp_path):
    cells = [
        "%%writefile strategy.py\nreplaced = 1",
        "\n%%writefile strategy.py\nimport os",
        "%%writefile -a old_strategy.py\nelsewhere = 1",
        f"%%writefile -a  strategy.py \n{CODE}\n",
        "%%file strategy.py -a\nnext = 1",
        "%%writefile --append './strategy.py'\nlast = 1",
    ]
    hand_in(tmp_path, {"a.ipynb": notebook(*cells), "b.py": "\n".join(cells[1:4:2])})
    ipython = f"for cell in {cells!r}: get_ipython().run_cell(cell)"
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", ipython]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    written = (tmp_path / "strategy.py").read_text()
    assert code_of(tmp_path / "a.ipynb", "strategy") + "\n" == written
    assert code_of(tmp_path / "b.py", "strategy").split() == ["import", "os", *CODE.split()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_editors_are_read(tmp_path, encoding):
    (tmp_path / "a.py").write_bytes("answer = 'Zoë €'\r\n".encode(encoding))
    variables = {}
    exec(code_of(tmp_path / "a.py", "strategy"), variables)
    assert variables["answer"] == "Zoë €"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"memo.pdf": ""}, "No .py"),
        ({"all.zip": ""}, "unpack"),
        ({"a.ipynb": "<html>"}, "Could not read"),
        ({"a.ipynb": "[]"}, "Could not read"),
        ({"a.ipynb": notebook("x = 1")}, "No cell"),
    ],
)
def test_a_submission_without_clear_code_has_a_reason(tmp_path, files, reason):
    hand_in(tmp_path, files)
    with pytest.raises(Ungradable, match=reason):
        code_of(tmp_path, "strategy")


@pytest.mark.parametrize(
    "names",
    [
        ("strategy_old.py", "final.py"),
        ("strategy_a.py", "strategy_b.py"),
        ("strategy (1).py", "mine.py"),
        ("strategy.py", "strategy (1).py"),
        ("strategy.py", "strategy-1.py"),
        ("strategy.py", "old/strategy.py"),
        ("old/strategy.py", "final.py"),
        ("old/strategy.py", "new/mine.py"),
        ("experiments.py", "work.ipynb"),
        ("strategy.ipynb", "final.ipynb"),
        ("draft.py", "final.zip"),
        ("draft.ipynb", "final.zip"),
    ],
)
def test_a_folder_with_two_versions_gets_no_score_and_both_are_named(tmp_path, names):
    for name, code in zip(names, (CODE, OTHER), strict=True):
        hand_in(tmp_path, {name: notebook(code) if name.endswith(".ipynb") else code})
    reason = score_submission(beat_random, tmp_path, {}, 5).reason
    assert set(reason.split(": ")[-1].split(", ")) == set(names)


@pytest.mark.parametrize(
    ("name", "headers", "named"),
    [
        ("a.ipynb", ("", ""), "code cells 1, 2"),
        ("a.ipynb", ("%%writefile one.py", "%%writefile two.py"), "code cells 1, 2"),
        ("a.ipynb", ("%%file a/strategy.py", "%%file b/strategy.py"), "a/strategy.py, b/strat"),
        ("a.py", ("%%writefile strategy.py", "%%writefile two.py"), "strategy.py, two.py"),
    ],
)
def test_a_file_with_two_versions_gets_no_score(tmp_path, name, headers, named):
    cells = [f"{header}\n{code}" for header, code in zip(headers, (CODE, OTHER), strict=True)]
    hand_in(tmp_path, {name: notebook(*cells) if name == "a.ipynb" else "\n".join(cells)})
    with pytest.raises(Ungradable, match=named):
        code_of(tmp_path / name, "strategy")


def test_the_grader_expands_a_tilde_and_says_which_file_it_takes(tmp_path, monkeypatch, capsys):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("teaching.grade.__main__._grade", lambda _, book: book.record(RANDOM))
    hand_in(tmp_path / "class/ana", {"strategy.py": CODE, "variant.py": OTHER})
    main(["~/class", "--seeds=1-2", "--output=~/grades.csv"])
    assert "ana/" in pd.read_csv(tmp_path / "grades.csv")["name"].tolist()
    assert "ana/: using strategy.py, and not variant.py" in capsys.readouterr().out


@pytest.mark.parametrize(("given", "meant"), [(1, 2), (2, 1)])
@pytest.mark.parametrize("name", ["ana.py", "ana/work.py", "ana.ipynb"])
def test_the_wrong_assignment_gets_a_hint_and_no_file(tmp_path, capsys, given, meant, name):
    code = f"def {ASSIGNMENTS[meant].function}(*_): pass  # my strategy for an estimate"
    hand_in(tmp_path, {name: notebook(code) if "ipynb" in name else code, "bo/memo.pdf": ""})
    output = tmp_path / "grades.csv"
    with pytest.raises(SystemExit):
        main([str(tmp_path), "--seeds=1-2", f"--assignment={given}", f"--output={output}"])
    assert f"ASSIGNMENT={meant} " in capsys.readouterr().err and not output.exists()


def test_one_file_for_the_wrong_assignment_gets_the_hint_in_its_row(tmp_path):
    helper = "def estimate(): pass\n"
    borrowed = helper + "from utils.strategies import greedy as strategy"
    hand_in(tmp_path, {"ana.ipynb": notebook(helper), "bo.py": borrowed})
    assert not wrong_assignment_hint(beat_random, find(tmp_path)[0])
    assert "ASSIGNMENT=2" in score_submission(beat_random, tmp_path / "ana.ipynb", {}, 5).reason


def entry(name, kind, scores):
    return Entry(name, kind, pd.DataFrame({"average_precision": scores}))


LUCK = np.array([0.2, 0.5, 0.3, 0.4])
WOBBLE = np.array([0.01, -0.01, 0.01, -0.01])
RANDOM = entry("random", "baseline", LUCK)


def test_differences_within_the_noise_are_ties_and_intervals_are_paired():
    gains = {"a": 0.1 + WOBBLE, "b": 0.099 - WOBBLE, "c": 0.05, "d": 0.001 + WOBBLE}
    entries = [entry(name, "student", LUCK + gain) for name, gain in gains.items()]
    table = rank(beat_random, [RANDOM, *entries[::-1]]).set_index("name")
    assert table["rank"].to_dict() == {"a": 1, "b": 1, "c": 3, "d": 4, "random": 4}
    assert table["tied"].tolist() == ["yes", "yes", "no", "yes", "yes"]
    assert table["beats_random"].tolist() == ["yes", "yes", "yes", "no", "no"]
    expected = [
        *stats.ttest_1samp(LUCK + gains["a"], 0).confidence_interval(),
        *stats.ttest_rel(LUCK + gains["a"], LUCK).confidence_interval(),
    ]
    assert table.loc["a", ["low", "high", "gain_low", "gain_high"]].tolist() == pytest.approx(
        expected
    )


def test_the_lowest_interval_score_comes_first():
    details = {"coverage": [1, 1, 1, 0], "width": 0.1, "error": 0.02}
    entries = [
        Entry(name, "baseline", pd.DataFrame({"interval_score": LUCK + loss} | details))
        for name, loss in {"people": 0, "worse": 0.1 + WOBBLE, "better": -0.1 + WOBBLE}.items()
    ]
    table = rank(count_complaints, entries)
    assert table["name"].tolist() == ["better", "people", "worse"]
    assert table["interval_score"].tolist() == pytest.approx([0.25, 0.35, 0.45])
    assert table["gain"].tolist() == pytest.approx([0.1, 0, -0.1])
    assert table["beats_people"].tolist() == ["yes", "no", "no"]
    assert table["coverage"].tolist() == [0.75] * 3


def test_names_stay_text_and_no_file_is_overwritten(tmp_path):
    formulas, plain = ["=1+1.py", "+1.py", "-1/", "@a.py", " =1.py"], ["007.py", '李, "Li".py']
    failed = [Entry(name, "student", reason="No") for name in formulas + plain]
    table = rank(beat_random, [RANDOM, *failed])
    write(table, tmp_path / "grades.csv")
    names = set(pd.read_csv(tmp_path / "grades.csv")["name"])
    assert names == {"random", *plain, *(f"'{name}" for name in formulas)}
    assert (tmp_path / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfrank,")
    with pytest.raises(FileExistsError):
        write(table, tmp_path / "grades.csv")


def test_a_save_that_is_cut_short_leaves_the_last_whole_file(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    book = Gradebook(beat_random, ["ana.py"], tmp_path / "grades.csv")
    book.record(RANDOM)
    before = book.path.read_bytes()
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        book.record(entry("ana.py", "student", LUCK))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_grades_go_to_another_file_when_a_spreadsheet_locks_the_first(tmp_path, monkeypatch):
    def unless_locked(draft, path, replace=os.replace):
        if path.name == "grades.csv":
            raise PermissionError
        replace(draft, path)

    book = Gradebook(beat_random, ["ana.py"], tmp_path / "grades.csv")
    book.record(RANDOM)
    monkeypatch.setattr(os, "replace", unless_locked)
    book.record(entry("ana.py", "student", LUCK + 0.1))
    assert pd.read_csv(book.path)["gain"].tolist() == [0.1, 0]


def test_the_released_columns_stay():
    assert ",".join(columns(beat_random)) == (
        "rank,tied,name,kind,average_precision,low,high,gain,gain_low,gain_high,beats_random,reason"
    )


@pytest.mark.parametrize("assignment", ASSIGNMENTS.values())
def test_the_guide_explains_every_column(assignment):
    guide = (ROOT / "teaching" / "grading.md").read_text(encoding="utf-8")
    assert [column for column in columns(assignment) if f"`{column}`" not in guide] == []
