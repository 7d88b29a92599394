import re

import numpy as np
import pytest

import utils
from tools.notebooks import tagged

MISTAKES = {
    "8.1": [
        ("rng.permutation(n_rows)", "np.arange(n_rows)[::-1]", "not a random sample"),
        ("rows[size:]", "rows", "still in the pool"),
    ],
    "8.2": [
        ("integers(1, 10", "integers(0, 10", "equal the true"),
        ("integers(1, 10", "integers(1, 2", "any of the nine"),
        ('"b"', '"a"', "reading is not"),
    ],
    "8.3": [
        (", scored_model=successor)", ")", "never scored"),
        ("strategies.margin", "strategies.random", "by margin"),
    ],
}
HARMLESS = {"8.2": ["labels - rng", "<= rate"]}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(8)


def after_solution(ch, index):
    variables = dict(vars(ch))
    exec(tagged(ch.notebook, "exercise")[index].source, variables)
    solution = tagged(ch.notebook, "solution")[index].source
    exec(re.search(r"```python\n(.*?)```", solution, flags=re.S)[1], variables)
    return variables


def test_label_complexity(ch):
    assert np.diff(ch.needs["No noise", "uncertainty"]).tolist() == [1] * 4
    random = np.array(ch.needs["No noise", "random"])
    np.testing.assert_allclose(random[1:] / random[:-1], 2, rtol=0.2)
    for level in ("Some noise", "Much noise"):
        for name in ("random", "uncertainty"):
            needs = np.array(ch.needs[level, name], dtype=float)
            assert 3 < np.nanmedian(needs[1:] / needs[:-1]) < 5.5
    none, some, much = (ch.needs[n, "random"][2] / ch.needs[n, "uncertainty"][2] for n in ch.blurs)
    assert none > some > much == pytest.approx(2, abs=0.4)


def test_noise_explains_the_banks_flat_curve(ch):
    clean, noisy, real = (row for _, row in ch.worlds.iterrows())
    assert clean["chosen"] == pytest.approx(clean["all"], abs=0.005)
    assert [noisy["all"], real["all"]] == pytest.approx([0.4, 0.4], abs=0.03)
    assert clean["gain: mean"] > noisy["gain: mean"] > real["gain: mean"] + 0.01


def test_choosing_gains_a_little_everywhere(ch):
    for name, gain in ch.gains.items():
        active = gain.loc[["margin", "committee", "recommended"], "mean"]
        assert active.between(0, 0.06).all()
        assert name == "bank" or active["margin"] > active.max() - 0.005
    for name in ("spambase", "digits"):
        errors = 1 - ch.scores[name].mean()
        assert 0.2 < 1 - errors["margin"] / errors["random"] < 0.35
    assert ch.gains["breast_cancer"].loc["margin", "low"] < 0


def test_label_spreading_beside_its_twins(ch):
    loss = {name: -gain["mean"] for name, gain in ch.gains.items()}
    assert loss["bank"]["7 neighbors"] >= loss["bank"]["label spreading"] > 0.1
    assert 0.4 < loss["spambase"]["7 neighbors"] / loss["spambase"]["label spreading"] < 0.65
    for name in ch.plans:
        twins = ch.scores[name][["7 neighbors", "1 neighbor"]]
        lead = utils.mean_interval(twins.rsub(ch.scores[name, "label spreading"], axis=0))
        assert (lead["low"].min() > 0.03) == (name == "digits")


def test_whom_the_bank_calls_and_misses(ch):
    assert ch.groups.loc["random", "called"].between(4.5, 8).all()
    for way in ch.ways:
        old, manual = ch.groups.loc[way, "age over 60"], ch.groups.loc[way, "blue-collar"]
        assert manual["missed"] > 2 * old["missed"]
        assert way == "random" or old["called"] > 4 * manual["called"]


def test_drift(ch):
    shuffled, future = ch.drift.loc["shuffled"], ch.drift.loc["past to future"]
    assert "committee" in future.index
    assert (shuffled["predicted share"] - shuffled["true share"]).abs().max() < 0.035
    assert (future["predicted share"] < future["true share"] / 2).all()
    assert (shuffled["ROC AUC"] - future["ROC AUC"]).min() > 0.04


def test_the_audit_sample(ch):
    assert (ch.errors["its own 500 rows"] > 0).mean() >= 0.85
    assert ch.errors.mean().iloc[1:].abs().max() < 0.02
    typical = ch.errors.abs().mean()
    assert typical["audit of 100"] > typical["its own 500 rows"]
    spread = ch.errors.std()
    assert 0.08 < spread["audit of 100"] < 0.13 and 0.02 < spread["audit of 500"] < 0.05


def test_wrong_labels_cost_more_than_margin_sampling_gains(ch):
    random, margin = after_solution(ch, 1)["noisy"].values()
    assert min(random[0] - random[1], margin[0] - margin[1]) > margin[0] - random[0] > 0


def test_what_a_successor_gains_depends_on_the_chooser(ch):
    handed = after_solution(ch, 2)["handed"]
    assert 0.005 < handed["logistic"] - handed["random"] < ch.gains["digits"].loc["margin", "mean"]
    assert handed["small tree"] - handed["random"] < 0.005
