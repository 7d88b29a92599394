import re

import numpy as np
import pytest

import utils
from labeling_campaign.model._text_model import _squared_hinge
from tools.notebooks import tagged

MISTAKES = {
    "10.1": [
        ("np.isin(test, bought)", "np.isin(bought, test)", "bought rows"),
        ("np.isin(test, bought)", "np.isin(np.unique(test), bought)", "counts intents"),
        ("bought).mean()", "bought).sum()", "a count"),
        ("np.isin(test, bought)", "np.isin(test, bought[1:])", "Which test rows"),
    ],
    "10.2": [
        ("-doubt", "doubt", "surest"),
        (
            "shortlist[utils.typical_rows(X[shortlist], n)]",
            "utils.typical_rows(X[shortlist], n)",
            "places",
        ),
        ("10 * n]", "10 * n + 1]", "not the typical rows"),
        ("10 * n]", "10 * n - 1]", "not the typical rows"),
        ("utils.typical_rows(X[shortlist], n)", ":n", "not the typical rows"),
        ("], n)", "], n + 1)", "`n` whole-number"),
    ],
    "10.3": [
        (">= t", "> t", "a tie counts"),
        (">= promise", "> promise", "a tie counts"),
        (".mean() >= promise", ".mean()", "mean precision"),
        (">= promise", "< promise", "breaks the promise"),
        ('"a"', '"b"', "raises the threshold"),
        ('"a"', '"c"', "Compare the shares"),
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(10)


def after_solution(ch, index):
    variables = dict(vars(ch))
    solution = tagged(ch.notebook, "solution")[index].source
    exec(re.search(r"```python\n(.*?)```", solution, flags=re.S)[1], variables)
    return variables


def test_what_is_written_out_agrees_with_utils_and_the_tool(ch):
    X = ch.vectors[ch.shown].astype(float)
    assert sorted(ch.typical_rows(X, 20, seed=1)) == sorted(utils.typical_rows(X, 20, seed=1))

    rows, new = ch.at_random[0], ch.test[::3]
    signs = np.where(ch.y[rows, None] == ch.intents, 1.0, -1.0)
    weights = _squared_hinge(ch.kernel(rows, rows, 0.5), signs, np.full(500, 0.2))
    theirs, ours = ch.kernel(new, rows, 0.5) @ weights, ch.fit(rows, ch.y[rows], 0.5)(new)
    assert np.mean(theirs.argmax(axis=1) == ours.argmax(axis=1)) > 0.97

    stored, short = ch.means.loc["Banking77"], ch.scores.mean()
    assert short["self-training"] == pytest.approx(stored["default, random labels"], abs=0.015)
    assert short["typical doubts"] == pytest.approx(stored["default"], abs=0.02)


def test_the_data(ch):
    assert np.unique(ch.y[ch.test], return_counts=True)[1].tolist() == [40] * 77
    assert ch.pool.tolist() == [*range(10_003)]
    assert all(len(set(rows)) == 500 and np.isin(rows, ch.pool).all() for rows in ch.chosen)


def test_embeddings_find_the_meaning_and_words_the_wording(ch):
    by_words, by_meaning = (np.argsort(-c, kind="stable")[1:4] for c in ch.similarity.values())
    assert (ch.y[by_meaning] == ch.y[ch.asked]).all() and (ch.y[by_words] != ch.y[ch.asked]).all()
    assert all(text.startswith("Why am I being") for text in ch.texts[by_words])
    assert max(ch.shares) == ch.SHARE


def test_what_each_step_adds(ch):
    means = ch.ladder.mean()
    steps = means.diff().iloc[1:]
    np.testing.assert_allclose(steps, [0.16, 0.03, 0.01, 0.07], atol=0.012)
    assert (ch.scores["self-training"] > ch.scores["class names"]).all()
    assert ch.over_random["margin"].mean() == pytest.approx(0.05, abs=0.015)
    assert steps.sum() / steps["typical doubts"] == pytest.approx(4, abs=0.6)
    assert 1 - means["typical doubts"] == pytest.approx(1 / 9, abs=0.01)
    assert ch.recipe_accuracy == pytest.approx(means["typical doubts"], abs=0.02)


def test_random_rows_miss_intents(ch):
    ceiling = after_solution(ch, 0)["ceiling"]
    assert 0.6 < ceiling(ch.y[ch.at_random[0][:100]], ch.y[ch.test]) < 2 / 3
    assert ceiling(ch.y[ch.at_random[0]], ch.y[ch.test]) > 0.97


def test_what_travels(ch):
    recipe, default = (
        ch.means[way] - ch.means[f"{way}, random labels"] for way in ("chapter 10", "default")
    )
    flat, steep = ["StackOverflow", "Reviews"], ["Banking77", "TREC", "CLINC"]
    assert recipe["CLINC"] > 0.1 and -0.08 < recipe["TREC"] < -0.06
    assert recipe[flat].abs().max() < 0.02 and default[steep].between(0.075, 0.095).all()
    assert default[flat].tolist() == pytest.approx([0, 0.03], abs=0.007)
    lead = ch.means["default"] - ch.means["chapter 10"]
    assert lead.min() > 0 and lead["TREC"] > 0.2
    worth = ch.worth.loc[steep]
    assert worth["500 chosen"].between(worth["1,000"], worth["2,000"]).all()
    recipe_on_trec = ch.means.loc["TREC", ["chapter 10", "chapter 10, random labels"]]
    assert ch.worth.loc["TREC", "500, words only"] > recipe_on_trec.max() + 0.05


def test_routing(ch):
    assert len(ch.bought) + len(ch.audits[0]) == 500
    assert not set(ch.aside) & set(ch.bought) and len(ch.aside) == 7653
    curve = ch.tomorrow["right"].expanding().mean().to_numpy()
    assert curve[len(curve) // 2] == pytest.approx(0.98, abs=0.012)
    assert np.mean(curve >= 0.9) > 0.9
    assert 0.5 < len(ch.proved) / len(ch.audits) < 1
    assert ch.replays["precision"].min() >= 0.9
    assert ch.replays["routed"].median() == pytest.approx(3 / 4, abs=0.06)


def test_a_higher_aim_keeps_the_promise_and_routes_less(ch):
    plain, careful = after_solution(ch, 2)["by_aim"].values()
    assert careful["kept"] > max(0.9, plain["kept"] + 0.1)
    assert careful["routed"] < plain["routed"] - 0.1
