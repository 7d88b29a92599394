"""A lab holds the flaws that its key names and no others, and the key's gains are measured."""

import contextlib
import io
import re
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.preprocessing import scale

import utils
from teaching.lab import __main__ as command
from teaching.lab import _draw, published
from teaching.lab._cells import IMPORTS, spellings
from teaching.lab._design import sound_design
from teaching.lab._flaws import FLAWS
from teaching.lab._key import key
from teaching.lab._measure import Gain, run
from teaching.lab._notebook import lay_out
from teaching.lab._tasks import BANK, SPAM, TASKS
from tools.notebooks import CHAPTERS, read, tagged

BY_NAME = {task.name: task for task in TASKS}
SOUND_SEED, FLAWED_SEED = 2, 0  # the first of each kind


def run_cells(cells):
    variables = {"utils": utils}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in cells:
            exec(cell, variables)
    return SimpleNamespace(**variables)


def code_of(notebook):
    """The code cells after the set-up."""
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"][1:]


def printed_gain(notebook):
    (output,) = [cell for cell in notebook.cells if cell.cell_type == "code"][-1].outputs
    return re.findall(r"-?\d\.\d+", output.text.splitlines()[-1])


def table_of(text):
    rows = re.findall(r"^\| (.+?) \| (\S+) \| (\S+) to (\S+) \|", text, flags=re.M)
    return {name: digits for name, *digits in rows}


def audit(cells):
    """Find the flaws from what the code does, without a look at its text."""
    nb = run_cells(cell for cell in cells if "def trial" not in cell)
    old, new = nb.features.values()
    X, plan = scale(new), list(nb.features)[1]
    pool, test = nb.split(0)
    rows = pool[~np.isin(pool, test)][: max(nb.schedule[plan])]
    baseline, model = (clone(m).fit(X[rows], nb.y[rows]) for m in nb.learners.values())

    def rows_scored_by(function, first, *others):
        """Put each row's number into a last column, too small to matter to a fit."""
        scored, variables = set(), function.__globals__
        variables["quality"] = lambda model, X, y: scored.update(np.rint(X[:, -1] * 1e9)) or 0
        function(first, np.c_[X, np.arange(len(X)) / 1e9], *others)
        variables["quality"] = nb.quality
        return scored

    timid = clone(model).fit(X[rows], nb.y[rows])
    timid.intercept_ -= 2  # the same ranking, with lower probabilities
    is_rare = nb.y.mean() < 0.2
    found = {
        "leak": sorted(old.sum(axis=0)) != sorted(new.sum(axis=0)),
        "overlap": np.isin(test, pool).any(),
        "baseline": np.abs(baseline.predict_proba(X) - model.predict_proba(X)).mean() > 0.001,
        "budget": nb.schedule["random"][-1] != nb.schedule[plan][-1],
        "threshold": is_rare and nb.quality(timid, X, nb.y) != nb.quality(model, X, nb.y),
        "tuning": rows_scored_by(nb.final_model, plan, rows, test) & set(test),
        "scoring": rows_scored_by(nb.score, model, pool, rows, test) != set(test),
        "seeds": len(nb.SEEDS) < 10,
    }
    return {flaw for flaw, is_there in found.items() if is_there}


def every_spelling():
    """Each spelling once, in a lab on the first dataset that can hold its flaw."""
    seen = set()
    for task in BY_NAME.values():
        for step, ways in spellings(task).items():
            for place, way in enumerate(ways):
                if way not in seen and (step in task.flaws or not way.edit):
                    seen.add(way)
                    design = sound_design(task, Random(len(seen)))
                    design = replace(design, steps=design.steps | {step: way})
                    yield pytest.param(design, step, id=f"{task.name}-{step}-{place}")


@pytest.mark.parametrize(("design", "step"), list(every_spelling()))
def test_a_spelling_is_sound_and_its_twin_has_one_flaw_in_the_same_form(design, step):
    sound = design.code()
    assert audit([IMPORTS, *sound.values()]) == set()
    assert max(len(line) for cell in sound.values() for line in cell.splitlines()) <= 88
    if design.steps[step].edit:
        lucky = {"best_seeds": [2, 7, 11, 18], "best_stretch": "range(14, 18)"}
        flawed = design.with_flaws(step, **lucky).code()
        assert audit([IMPORTS, *flawed.values()]) == {step}
        assert abs(len(flawed[step]) - len(sound[step])) <= 5
        assert flawed[step].count("\n") == sound[step].count("\n")


def test_each_of_the_eight_flaws_fits_a_dataset():
    assert {flaw for task in TASKS for flaw in task.flaws} == set(FLAWS)
    assert len(FLAWS) >= 8


def test_about_one_lab_in_five_is_sound_and_none_has_over_three_flaws():
    counts = pd.Series([_draw.most_flaws(Random(seed)) for seed in range(1000)])
    assert 0.16 < (counts == 0).mean() < 0.24 and counts.max() == 3


@pytest.mark.parametrize(
    ("effects", "planted"),
    [([0.0] * 20, 0), ([0.001] * 20, 0), ([0.2, -0.16] * 10, 0), ([0.02] * 20, 2)],
    ids=["none", "tiny", "luck", "real"],
)
def test_a_flaw_is_planted_only_if_it_raises_the_gain(monkeypatch, effects, planted):
    design = sound_design(SPAM._replace(flaws=["baseline", "budget"]), Random(0))

    def gains(code):
        return pd.Series(effects) * sum(code[s] != cell for s, cell in design.code().items())

    monkeypatch.setattr(_draw, "run", gains)
    assert len(_draw._plant(design, 3, Random(0)).flaws) == planted


@pytest.mark.parametrize(
    ("fails_if", "kept"), [("never", True), ("range(1000", False), ('["random"] = ', False)]
)
def test_a_sound_lab_must_win_on_fresh_seeds_and_against_other_baselines(
    monkeypatch, fails_if, kept
):
    def gains(code):
        return pd.Series([0.01, -0.01] * 10) + (0 if fails_if in "".join(code.values()) else 0.03)

    monkeypatch.setattr(_draw, "run", gains)
    assert bool(_draw._repeats(sound_design(BANK, Random(0)))) == kept


def test_a_sound_labs_win_holds_on_seeds_that_the_draw_never_saw():
    lab = _draw.draw(SOUND_SEED)
    assert audit(code_of(lay_out(lab))) == set()
    assert key(lab).startswith("**The report is sound.**")
    assert Gain.of(run(lab.design.code() | {"seeds": "SEEDS = range(5000, 5020)"})).low > 0


@pytest.fixture(scope="module")
def site_lab():
    return _draw.draw(published.SEED)


def test_the_sites_lab_is_what_its_seed_draws(site_lab):
    stored, drawn = read(published.FILE), published.with_folded_key(site_lab)
    advice = "Run python -m teaching.lab.published"
    assert [c.source for c in stored.cells] == [c.source for c in drawn.cells], advice
    assert printed_gain(stored) == table_of(stored.cells[-1].source)["As claimed"], advice


def test_the_sites_lab_is_the_first_with_three_flaws(site_lab):
    assert audit(code_of(read(published.FILE))) == set(site_lab.design.flaws)
    assert len(site_lab.design.flaws) == 3
    assert all(_draw.most_flaws(Random(seed)) < 3 for seed in range(published.SEED))


def test_a_reader_who_pastes_in_the_keys_cells_gets_the_keys_gains():
    notebook = read(published.FILE)
    text, cells = notebook.cells[-1].source, code_of(notebook)
    fixes = dict(re.findall(r"^\*\*Step (\d+).*?```python\n(.*?)\n```", text, flags=re.M | re.S))
    first = next(iter(fixes))
    for row, steps in {
        f"With only step {first} fixed": [first],
        "With all flaws fixed": fixes,
    }.items():
        nb = run_cells(fixes[str(n)] if str(n) in steps else c for n, c in enumerate(cells))
        assert [f"{x:.3f}" for x in (nb.mean, nb.low, nb.high)] == table_of(text)[row]
    for step in fixes:  # the heading with that number stands right above the cell that was replaced
        (place,) = [i for i, c in enumerate(notebook.cells) if f"# Step {step}:" in c.source]
        assert notebook.cells[place + 1].source == cells[int(step)] != fixes[step]


def test_nothing_but_the_flawed_cells_tells_a_flawed_lab_from_a_sound_one(site_lab):
    twin = site_lab._replace(design=site_lab.design.with_flaws())
    flawed, sound = lay_out(site_lab), lay_out(twin)
    differing = [(a, b) for a, b in zip(flawed.cells, sound.cells, strict=True) if a != b]
    assert len(differing) == len(site_lab.design.flaws) and flawed.metadata == sound.metadata
    assert all(a.cell_type == "code" and a | {"source": b.source} == b for a, b in differing)


def test_the_command_writes_a_notebook_with_outputs_and_a_separate_key(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    command.main(["--seed", str(FLAWED_SEED), "--output", "~/new/folder"])
    notebook = read(tmp_path / "new/folder/audit-lab.ipynb")
    text = (tmp_path / "new/folder/audit-lab-key.md").read_text(encoding="utf-8")
    assert printed_gain(notebook) == table_of(text)["As claimed"]
    assert {name for name, flaw in FLAWS.items() if f"flaw is {flaw.name}" in text} == audit(
        code_of(notebook)
    )
    assert "corrected cell" in text and "corrected cell" not in str(notebook)
    assert tagged(notebook, "setup")[0].source == tagged(read(CHAPTERS[0]), "setup")[0].source


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "needs a seed"),
        (["--seed"], "needs a seed"),
        (["--seed", "seven"], "whole number"),
        (["--seed", "-1"], "whole number"),
        (["--seed", f"0{published.SEED}"], "key is public"),
    ],
)
def test_a_bad_seed_is_refused(tmp_path, capsys, arguments, advice):
    with pytest.raises(SystemExit):
        command.main([*arguments, "--output", str(tmp_path / "lab")])
    assert advice in capsys.readouterr().err and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "output", "advice"),
    [(command.NOTEBOOK, "", "exists"), (command.KEY, "", "exists"), ("a", "a", "output folder")],
)
def test_no_file_is_overwritten(tmp_path, capsys, name, output, advice):
    (tmp_path / name).write_text("my work")
    with pytest.raises(SystemExit):
        command.main(["--seed", "7", "--output", str(tmp_path / output)])
    assert advice in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my work"]
