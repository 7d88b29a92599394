import re

import numpy as np
import pandas as pd
import pytest

import utils
from tests.chapters.test_exercises import solved
from tools import text_data

MISTAKES = {
    "12.1": [
        ("(1 - share) * false", "false", "only on the harmless"),
        ("share * (1 - miss_rate)", "share - miss_rate", "only on the negative"),
        ("share * (1 - miss_rate)", "share", "misses are not counted"),
        ("(1 - miss_rate)", "miss_rate", "Add the negative rows"),
    ],
    "12.2": [
        ("budget - n_first]", "budget]", "first votes count too"),
        ("np.argmin(errors)", "np.argmax(errors)", "fewest first votes"),
        ("p[rest] - threshold", "p[rest] - 0.5", "nearest to 0.5"),
        ("np.abs(p[rest] - threshold)", "p[rest] - threshold", "on either side"),
        ("rest[np.argsort", "np.arange(len(p))[np.argsort", "Money is left"),
        ("(p > threshold)", "(p > 0.5)", "not by 0.5"),
        ("labels[first] = first_votes", "pass", "labels too"),
        ("labels[doubtful] = ask", "ask", "must replace"),
        ("return threshold, labels", "return labels", "Return 2 things"),
    ],
}
HARMLESS = {"12.2": [">= cut", ">= threshold", "np.mean("]}
OTHER_SOLUTIONS = {
    "12.2": [
        """
def share_the_work(p, ask, n_first, budget, thresholds):
    votes = {row: ask([row])[0] for row in range(n_first)}
    best = max(thresholds[::-1], key=lambda t: sum((p[r] > t) == v for r, v in votes.items()))
    for row in sorted(range(len(p)), key=lambda row: abs(p[row] - best)):
        if row not in votes and len(votes) < budget:
            votes[row] = ask([row])[0]
    return best, [votes.get(row, p[row] > best) for row in range(len(p))]
""",
        """
def share_the_work(p, ask, n_first, budget, thresholds):
    wrong = (p[:n_first, None] > thresholds) != ask(range(n_first))[:, None]
    best = thresholds[wrong.mean(axis=0).argmin()]
    distance = abs(p - best)
    distance[:n_first] = -1
    bought, labels = distance.argsort()[:budget], p > best
    labels[bought] = ask(bought)
    return best, labels
""",
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(12)


def test_the_chapter_names_the_model_and_prompts_that_made_the_labels(ch):
    shown = [(f"Review: {{text}}\n{q}", answers) for q, answers in ch.QUESTIONS.values()]
    assert shown == list(text_data.PROMPTS.values())
    prose = "".join(cell.source for cell in ch.notebook.cells)
    assert f'NAME = "{text_data.LANGUAGE_MODEL}"' in prose
    np.testing.assert_allclose(ch.p_model, ch.reviews["p_negative_1"], atol=0.0002)


def test_ask_model_is_the_only_contact_with_the_stored_labels(ch):
    code = [cell.source for cell in ch.notebook.cells if cell.cell_type == "code"]
    (cell,) = [source for source in code if re.search("p_negative|model_answer", source)]
    assert cell.startswith("def ask_model(")


def test_the_audit(ch):
    person, model, gap = (ch.agreement.loc[name] for name in ("person", "LLM", "gap"))
    assert round(person["mean"], 1) == 0.9 and round(model["mean"], 1) == 0.8
    assert gap["low"] > 0 and 0.04 < gap["high"] - gap["mean"] < 0.06
    assert ch.oracle.spent == ch.BUDGET


def test_the_models_errors_point_one_way(ch):
    truth, person, model = (row for _, row in ch.cards.iterrows())
    assert 1.8 < (1 - model["accuracy"]) / (1 - person["accuracy"]) < 2.2
    assert abs(person["false alarms"] - person["misses"]) < 0.01
    assert model["false alarms"] > 5 * model["misses"]
    assert 1.28 < model["called negative"] / truth["called negative"] < 1.38
    assert 0.43 < ch.by_tone.loc["neutral", "LLM"] < 0.55


def test_asking_again_does_not_help(ch):
    people, model = ch.wrong["people"], ch.wrong["the LLM, asked again"]
    assert people[9] < people[1] / 2
    assert abs(100 * model[9] - ch.floor) < 1.5 and model[9] > 2 * people[1]
    assert 9 * ch.MODEL_PRICE < 0.02


def test_the_wording_moves_the_result(ch):
    changed, called = ch.wordings.loc["changed"], ch.wordings.loc["called negative"]
    assert 45 < 1 / changed["reordered"] < 55 and 11 < 1 / changed["yes or no"] < 13
    np.testing.assert_allclose(called, [0.44, 0.45, 0.36], atol=0.006)
    assert called.min() > ch.votes.mean() + 0.02
    accuracy = ch.wordings.loc["accuracy"]
    assert 0.025 < accuracy["yes or no"] - accuracy.drop("yes or no").max() < 0.035


def test_the_most_accurate_prompt_ranks_worst(ch):
    assert ch.wordings.loc["accuracy"].idxmax() == ch.ranking.idxmin() == "yes or no"


def test_the_five_plans(ch):
    mean = ch.summary["mean"].unstack()
    order = ["student", "people only", "LLM only", "LLM + people", "corrected + people"]
    assert mean["in hand"].sort_values().index.tolist() == order
    gain = mean - mean.loc["LLM only"]
    assert (gain.loc["people only"] < -0.02).all()
    assert (mean.loc["people only"] - mean.loc["student"]).between(0.005, 0.04).all()
    assert 0.04 < gain.loc["LLM + people", "in hand"] < 0.06
    assert gain.loc["LLM + people", "new"] == 0
    assert 0.025 < gain.loc["corrected + people", "new"] < 0.04
    one_person = ch.cards.loc["one person", "accuracy"]
    assert 0 < one_person - mean.loc["corrected + people", "in hand"] < 0.015


def test_no_plan_overspends_or_buys_a_new_sentence(ch):
    pool = np.arange(1000, len(ch.reviews))
    for plan in (ch.plans | ch.rivals).values():
        answers = ch.for_sale[:, 0]
        changed = np.append(1 - answers[:1000], answers[1000:])
        one, other = (plan(ch.p_model, pool, utils.Oracle(y, 200)) for y in (answers, changed))
        np.testing.assert_array_equal(one, other)


def test_the_classifiers_ceiling_lies_below_the_llm(ch):
    np.testing.assert_allclose(ch.bounds, [2 / 3, 0.79], atol=0.01)
    assert ch.scores["LLM only", "new"].mean() == pytest.approx(0.85, abs=0.005)


def test_the_fair_rivals(ch):
    feature = ch.fair["LLM as a feature"] - ch.scores["corrected + people"]
    assert feature.mean().abs().max() < 0.01
    student = ch.fair["corrected student", "new"]
    assert 0 < (student - ch.scores["people only", "new"]).mean() < 0.02
    assert abs(ch.bounds["ceiling"] - student.mean()) < 0.015


def test_on_new_sentences_the_gain_is_all_threshold(ch):
    random, best = ch.fair["corrected + random"].mean(), ch.scores["corrected + people"].mean()
    assert 0 < random["new"] - best["new"] < 0.012
    assert best["in hand"] - random["in hand"] == pytest.approx(0.02, abs=0.005)
    assert random["in hand"] == pytest.approx(
        ch.scores["LLM + people", "in hand"].mean(), abs=0.006
    )


def test_the_worst_llm_helps_only_as_a_feature_and_votes_spoil_the_best(ch):
    worst, best = ch.sweeps.loc[-0.6], ch.sweep.loc[1]
    assert worst["LLM only"].mean() == pytest.approx(0.65, abs=0.005)
    gain = utils.mean_interval(worst.sub(worst["people only"], axis=0))
    assert 0 < gain.loc["LLM as a feature", "low"] < 0.015
    assert (gain.loc[["LLM only", "corrected + people"], "high"] < 0).all()
    assert best.idxmax() == "LLM only" and best.max() == pytest.approx(0.96, abs=0.005)
    assert best.max() > ch.cards.loc["one person", "accuracy"]


def test_plain_replies_cost_three_or_four_points(ch):
    loss = (pd.concat([ch.scores, ch.fair], axis=1)[ch.plain.columns] - ch.plain).mean()
    assert loss.between(0.025, 0.045).all()
    assert ch.plain.mean().min() > ch.scores["people only"].mean().max()


def test_the_version_for_a_chat_service_counts_what_it_cannot_read(ch, capsys):
    (cell,) = [c.source for c in ch.notebook.cells if "chat(" in c.source]
    replies = {
        "a": " Yes.\n",
        "b": "NO",
        "c": "Yes and no",
        "d": None,
        "e": '"yes"',
        "f": "not yes",
    }
    variables = vars(ch) | {"chat": lambda prompt: replies[prompt.split()[1]]}
    exec(re.search(r"```python\n(.*?)```", cell, flags=re.S)[1], variables)
    p = variables["ask_model"](list(replies), *ch.QUESTIONS["yes or no"])
    assert p.tolist() == [1, 0, 0.5, 0.5, 1, 0.5] and "3 of 6" in capsys.readouterr().out


def test_unanimous_prompts_are_no_audit(ch):
    agreed = ch.by_question.nunique(axis=1) == 1
    errors = pd.DataFrame(ch.labelers).ne(ch.truth, axis=0)[agreed].mean()
    assert agreed.mean() == pytest.approx(0.9, abs=0.02)
    assert errors["LLM"] > 1.2 * errors["one person"]


def test_an_even_handed_labeler_overcounts_a_rare_class():
    assert 3 < solved("12.1").numbers[0][0] / 2 < 4


def test_votes_earn_more_when_they_also_move_the_threshold():
    (alone,), (_, _, fixed), (threshold, _, moved) = solved("12.2").numbers
    assert fixed - alone == 6 and moved - alone > 2 * (fixed - alone) and threshold > 0.5
