from io import StringIO

import numpy as np
import pandas as pd
import pytest

import utils
from tests.chapters.test_exercises import solved
from tools import notebooks

MISTAKES = {
    "8.1": [
        ("rng.permutation(n_rows)", "np.arange(n_rows)[::-1]", "not a random sample"),
        ("rows[size:]", "rows", "still in the pool"),
    ],
    "8.2": [
        ("rng.permutation(len(X))", "np.arange(len(X))", "at random"),
        ("rng.permutation(len(X))", "rng.choice(len(X), len(X))", "different rows"),
        ("campaign(for_sale,", "campaign(rows,", "Set them aside first"),
        ("rows[audit_size:]", "rows[audit_size:budget]", "every row"),
        ("budget - audit_size", "budget", "The audit costs"),
        ("ask(audit)", "ask(rows)[:audit_size]", "You asked about 40"),
        ("ask(audit)", "ask(np.sort(audit))", "that same row's label"),
        ("1.96 * ", "", "standard error"),
        ("/ audit_size", "/ budget", "not the whole budget"),
    ],
    "8.3": [
        ("integers(1, 10", "integers(0, 10", "equal the true"),
        ("integers(1, 10", "integers(1, 2", "any of the nine"),
        ('"a"', '"c"', "reading is not"),
    ],
}
OTHER_SOLUTIONS = {
    "8.2": [
        """
def audited_campaign(campaign, ask, X, budget, audit_size, rng):
    truth = {}
    while len(truth) < audit_size:
        row = rng.integers(len(X))
        truth[row] = ask([row])[0]
    model = campaign([row for row in range(len(X)) if row not in truth], budget - len(truth))
    p = model(X)
    a = sum(np.argmax(p[row]) == label for row, label in truth.items()) / len(truth)
    return [a, 1.96 * (a * (1 - a) / len(truth)) ** 0.5]
""",
        """
def audited_campaign(campaign, ask, X, budget, audit_size, rng):
    is_audit = np.zeros(len(X), dtype=bool)
    is_audit[rng.choice(len(X), audit_size, replace=False)] = True
    labels = ask(np.flatnonzero(is_audit))
    predict = campaign(np.flatnonzero(~is_audit), budget - audit_size)
    is_right = predict(X[is_audit]).argmax(axis=1) == labels
    return is_right.mean(), 1.96 * is_right.std() / np.sqrt(audit_size)
""",
    ]
}
HARMLESS = {"8.3": ["labels - rng", "<= rate"]}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(8)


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


@pytest.mark.once
def test_the_stored_scores_are_exact_but_for_the_committee_on_the_digits(ch):
    cells = notebooks.read(notebooks.CHAPTERS[7]).cells
    (cell,) = [each for each in cells if each.source.startswith("scores.mean()")]
    stored = pd.read_fwf(StringIO(cell.outputs[0].data["text/plain"]), index_col=0)
    gaps = (stored.unstack() - ch.scores.mean().round(3)).abs()
    assert gaps.pop(("digits", "committee")) < 0.005  # it depends on the processor
    assert (gaps < 1e-9).all()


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
    random, margin = solved("8.3", ch).noisy.values()
    assert min(random[0] - random[1], margin[0] - margin[1]) > margin[0] - random[0] > 0


def test_what_a_successor_gains_depends_on_the_chooser(ch):
    handed = ch.handed
    assert 0.005 < handed["logistic"] - handed["random"] < ch.gains["digits"].loc["margin", "mean"]
    assert handed["small tree"] - handed["random"] < 0.005


def test_chosen_rows_look_too_hard_and_the_audits_are_unbiased():
    (_, small, wide), (_, large, narrow), (truth, chosen) = solved("8.2").numbers
    assert 0.86 < truth < 0.9 and 0.5 <= chosen < 0.6
    assert [small, large] == pytest.approx([truth, truth], abs=0.011)
    assert wide / narrow == pytest.approx(2, abs=0.3)
