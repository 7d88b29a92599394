import re

import numpy as np
import pandas as pd
import pytest

import utils
from tests.chapters.test_exercises import solved
from utils.checks import check

MISTAKES = {
    "14.1": [
        ("vote == 1", "vote == 0", "other vote"),
        ("hit / alarm if", "alarm / hit if", "upside down"),
        ("(1 - hit) / (1 - alarm)", "alarm / hit", "rates of its own"),
        ("(1 - hit) / (1 - alarm)", "round((1 - hit) / (1 - alarm), 2)", "but rounded"),
    ],
    "14.2": [
        (
            "return hits, alarms, negative / (negative + harmless)",
            "return negative / (negative + harmless), hits, alarms",
            "new `p` last",
        ),
        ("(p @ answered)", "p.sum()", "that a labeler answered"),
        ("(p @ said_negative)", "(p @ grid)", "number -1"),
        (
            "(p @ said_negative) / (p @",
            "(p.round() @ said_negative) / (p.round() @",
            "Do not round",
        ),
        ("return hits, alarms,", "return alarms, hits,", "hit rates use `p`"),
        ("np.where(answered, factors, 1)", "factors", "no vote of 0"),
        ("share = p.mean()", "share = 0.5", "needs the share"),
        ("share = p.mean()", "share = p", "same share"),
        (" / (negative + harmless)", "", "rates are right"),
        ("return hits, alarms,", "return", "Return 3 things"),
    ],
    "14.3": [
        ('f"{small_words}|{faults}"', '"junk"', "Add more words"),
        ("is_critical & ~texts.str.contains(praise)", 'texts != ""', "Read some"),
        ("is_critical & ~texts.str.contains(praise)", "is_critical.sum()", "for each sentence"),
        (
            "is_critical & ~texts.str.contains(praise)",
            'texts.isin(to_read.query("negative")["text"])',
            "Add more words",
        ),
    ],
}
HARMLESS = {"14.2": ["factors, 2)"], "14.3": ["return is_critical"]}
OTHER_SOLUTIONS = {
    "14.2": [
        """
def one_step(grid, p):
    hits, alarms = [], []
    negative, harmless = [p.mean()] * len(p), [1 - p.mean()] * len(p)
    for column in grid.T:
        seen = np.flatnonzero(column >= 0)
        hits.append(np.average(column[seen], weights=p[seen]))
        alarms.append(np.average(column[seen], weights=1 - p[seen]))
        for row in seen:
            negative[row] *= hits[-1] if column[row] else 1 - hits[-1]
            harmless[row] *= alarms[-1] if column[row] else 1 - alarms[-1]
    return [hits, alarms, [a / (a + b) for a, b in zip(negative, harmless)]]
""",
        """
def one_step(grid, p):
    yes, no, weights = grid == 1, grid == 0, np.array([p, 1 - p])
    hits, alarms = weights @ yes / (weights @ yes + weights @ no)
    log_odds = yes @ np.log(hits / alarms) + no @ np.log((1 - hits) / (1 - alarms))
    return hits, alarms, 1 / (1 + np.exp(-log_odds) * (1 - p).sum() / p.sum())
""",
    ],
    "14.3": [
        """
def my_rule(texts):
    words = {"not", "no", "but", "only", "after", "problem", "problems", "poor", "bad", "tried"}
    return [int("n't" in text or not words.isdisjoint(text.split())) for text in texts]
""",
        """
def my_rule(texts):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    by_words = make_pipeline(CountVectorizer(), MultinomialNB())
    return by_words.fit(to_read["text"], to_read["negative"]).predict(texts)
""",
    ],
}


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


def test_a_coins_vote_weighs_nothing_and_a_contrary_one_is_reversed():
    careful, coin, contrary = solved("14.1").numbers
    assert careful == contrary[::-1] == [9, 0.11] and coin == [1, 1]


def test_repeating_the_step_with_gaps_finds_the_records_as_utils_does():
    toy = solved("14.2")
    np.testing.assert_allclose(toy.toy_record, [toy.toy_hits, 1 - toy.toy_hits], atol=0.05)
    assert toy.numbers[-2:] == [[82], [95]]
    ids, labelers = np.nonzero(toy.toy_grid >= 0)
    answers = pd.DataFrame({"id": ids, "labeler": labelers, "label": toy.toy_grid[ids, labelers]})
    theirs = utils.dawid_skene(answers, smoothing=0).probabilities[1]
    np.testing.assert_allclose(toy.toy_p[theirs.index], theirs, atol=0.02)
    np.testing.assert_allclose(np.delete(toy.toy_p, ids)[0], toy.toy_p.mean(), atol=1e-4)


def test_the_score_of_a_rule(ch, capsys):
    def score(rule):
        check("14.3", rule)
        return float(re.search("Your score is (.*?):", capsys.readouterr().out)[1])

    def matching(pattern):
        return score(lambda texts: texts.str.contains(pattern))

    student = solved("14.3", ch)
    complaints = student.to_read.query("negative")["text"]
    assert matching("") == matching("^$") == score(lambda texts: texts.isin(complaints)) == 0
    assert abs(score(lambda texts: np.random.default_rng(0).random(len(texts)) < 0.5)) < 5
    assert round(matching("|".join(ch.RULES.values()))) == 29
    assert score(student.my_rule) == pytest.approx(33, abs=1)
    patterns = [value for value in student.my_rule.__code__.co_consts if isinstance(value, str)]
    small_words, faults = patterns[:2]
    assert matching(small_words) > matching(faults)
    by_llm = dict(zip(ch.reviews["text"], ch.jury["LLM"], strict=True))
    assert score(lambda texts: texts.map(by_llm)) == pytest.approx(75, abs=1)
