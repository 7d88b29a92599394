import numpy as np
import pandas as pd
import pytest

import utils

MISTAKES = {
    "14.1": [
        (
            'cross_val_predict(model, X, labels, cv=5, method="predict_proba")',
            "model.fit(X, labels).predict_proba(X)",
            "seen the row",
        ),
        ("np.arange(len(labels)), labels]", ":, 1]", "own label"),
        ("argsort(p", "argsort(-p", "come last"),
        ("labels],", "1 - labels],", "come last"),
        ('"stable")', '"stable")[1:]', "every row"),
        ('"stable")', '"stable") + 1', "every row"),
    ],
    "14.2": [
        ("vote == 1", "vote == 0", "other vote"),
        ("hit / alarm if", "alarm / hit if", "upside down"),
        ("(1 - hit) / (1 - alarm)", "alarm / hit", "rates of its own"),
    ],
    "14.3": [
        ("contains(words)", 'contains("junk")', "Add more words"),
        ("junk", "the", "Read some"),
        ("contains(words)", "contains(words).sum()", "for each sentence"),
    ],
}
HARMLESS = {"14.1": ["cv=4", "cv=6"]}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(14)


def test_what_the_chapter_writes_out_agrees_with_utils(ch):
    rows = ch.rows[~pd.DataFrame(ch.X[ch.rows]).duplicated()]  # utils keeps copies in one fold
    labels = ch.for_sale[rows, 0]
    theirs = utils.suspects(ch.new_model(), ch.X[rows], labels)
    np.testing.assert_array_equal(ch.suspects(rows, labels), theirs)
    for wide in (ch.answers, ch.jury.astype(int), ch.packed_jury.astype(int)):
        answers = wide.reset_index(names="id").melt("id", var_name="labeler", value_name="label")
        crowd = utils.dawid_skene(answers, smoothing=0)
        np.testing.assert_allclose(ch.dawid_skene(wide)[0], crowd.probabilities[1], atol=0.02)


def test_most_suspects_are_innocent_only_with_the_weak_classifier(ch):
    top = ch.rows[ch.suspects(ch.rows, ch.for_sale[ch.rows, 0])[:4]]
    assert (ch.for_sale[top, 0] == ch.truth[top]).all()
    assert "nice paperweight" in " ".join(ch.reviews["text"][top])
    wrong = ch.found.pivot_table("wrong", "checked", "method")
    real = wrong["weak classifier"]
    assert real[20] == pytest.approx(0.3, abs=0.03) and 3.5 < real[20] / ch.error_rate < 4
    assert real[45] == pytest.approx(0.25, abs=0.02)  # three spoiled for one fixed
    assert real.max() < 0.5 and (wrong["weak classifier, planted errors"] > real).all()
    assert 0.5 < wrong.loc[20, "better classifier"] < 0.6
    assert (wrong["better classifier"] > real).all()


def test_cleaning_does_nothing_for_training(ch):
    assert (ch.cleaning["low"] < 0).all() and (ch.cleaning["high"] > 0).all()
    rows = ch.rows[:400]
    labels = ch.recheck(ch.for_sale, rows)
    fixed = labels != ch.for_sale[rows, 0]
    assert 0 < fixed.sum() <= 25 and (labels == ch.three[rows])[fixed].all()


def test_asking_again_tilts_an_audit_upward(ch):
    _, one, three, objected = ch.audited - ch.audited["the panel"]
    assert one < -0.015 and abs(three) < 0.01 and 0.014 < objected < 0.025


def test_the_records_are_found(ch):
    assert (ch.estimated - ch.true_records).abs().max(axis=None) < 0.1
    skill = ch.estimated["hit"] - ch.estimated["alarm"]
    assert skill[["real 1", "real 2"]].min() > 0.8 > skill["hasty"] > 0.3
    assert skill[["coin", "lazy"]].abs().max() < 0.1


def test_weighing_beats_the_majority_and_hardly_one_good_labeler(ch):
    majority, gold, weighed, one = 1 - ch.weighed["mean"]
    assert 0.55 < weighed / majority < 2 / 3 and 0 < gold - weighed < 0.015
    assert one - weighed < 0.01


def test_real_errors_are_not_independent(ch):
    assert ch.first.mean() == pytest.approx(0.08, abs=0.005)
    assert ch.first[ch.second].mean() > max(0.25, 3 * ch.first.mean())
    real, independent = (1 - ch.trust["real"]) / (1 - ch.trust["expected"])
    assert 1.6 < real < 2 and independent == pytest.approx(1, abs=0.1)


def test_the_jury_finds_its_best_members_and_is_fooled_by_three_prompts(ch):
    assert (ch.cards["believed"] - ch.cards["real"]).abs().max() < 0.05
    assert ch.cards["believed"].nlargest(2).index.tolist() == ["zero-shot", "LLM"]
    believed, real = ch.packed["believed"], ch.packed["real"]
    assert believed["LLM"] > 0.99 and real["LLM, prompt 3"] > real["LLM"]
    assert (believed > real).tolist() == [name.startswith("LLM") for name in real.index]


def test_the_four_juries(ch):
    five, packed, _, weak = (row for _, row in ch.outcome.iterrows())
    assert five["Dawid-Skene"] - five["majority"] == pytest.approx(0.05, abs=0.01)
    lead = ch.outcome["Dawid-Skene"] - ch.outcome["40% of votes"]
    assert 0 < lead.iloc[0] < 0.02 and (lead.iloc[1:] < 0).all()
    assert (ch.outcome["Dawid-Skene"] <= ch.outcome["best member"]).all()
    assert five["best member"] - five["Dawid-Skene"] < 0.015
    assert (
        packed["majority"] > packed["Dawid-Skene"] == pytest.approx(weak["best member"], abs=0.003)
    )
    assert weak["best member"] - weak["Dawid-Skene"] == pytest.approx(0.11, abs=0.015)
    assert 0 < five["Dawid-Skene"] - ch.outcome.loc["+ sentiment", "Dawid-Skene"] < 0.03
    believed = ch.report_card(ch.juries["no zero-shot"])["believed"]
    assert set(believed.nlargest(2).index) == {"lexicon", "complaint rule"}
    assert (ch.outcome["100 votes"] > ch.outcome["Dawid-Skene"] - 0.005).all()
