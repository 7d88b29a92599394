import numpy as np
import pytest

import utils
from labeling_campaign.model._text_model import _squared_hinge
from tests.chapters.test_exercises import solved

MISTAKES = {
    "10.1": [
        ("np.isin(test, bought)", "np.isin(bought, test)", "bought rows"),
        ("np.isin(test, bought)", "np.isin(np.unique(test), bought)", "counts intents"),
        ("bought).mean()", "bought).sum()", "a count"),
        ("np.isin(test, bought)", "np.isin(test, bought[1:])", "Which test rows"),
    ],
    "10.2": [
        ("np.setdiff1d(np.arange(len(X)), bought)", "np.arange(len(X))", "bought rows out"),
        ("argsort(margin", "argsort(-margin", "surest"),
        ("10 * n]", "10 * n + 1]", "`10 * n` unbought"),
        (
            "members[distances.argmin()]",
            "np.flatnonzero(groups == group)[distances.argmin()]",
            "places in the shortlist",
        ),
        ("members[distances.argmin()]", "distances.argmin()", "position in `X`"),
        ("distances.argmin()", "0", "most doubtful row"),
        ("X[members].mean", "X[shortlist].mean", "its own cluster"),
        ("range(n)", "range(n - 1)", "one row for each cluster"),
    ],
    "10.3": [
        ("return threshold", "return threshold - 0.001", "all its digits"),
        (">= promise", "> promise", "equals the promise"),
        ("np.unique(confidence):", "np.unique(confidence)[::-1]:", "as many rows"),
        ("return np.inf", "return 0.0", "return `np.inf`"),
        ("return threshold", "return is_routed.sum()", "not a position"),
        (
            "right[is_routed]",
            "right[np.argsort(-confidence)[: np.sum(confidence > threshold) + 1]]",
            "routed together",
        ),
    ],
}
OTHER_SOLUTIONS = {
    "10.2": [
        """
def typical_doubts(X, margin, bought, n, cluster):
    rows = [row for row in margin.argsort() if row not in bought][: 10 * n][::-1]
    groups = {}
    for row, group in zip(rows, cluster([X[row] for row in rows], n)):
        groups.setdefault(group, []).append(row)
    return {min(g, key=lambda row: sum((X[row] - X[g].mean(0)) ** 2)) for g in groups.values()}
""",
        """
def typical_doubts(X, margin, bought, n, cluster):
    margin = margin.copy()
    margin[bought] = np.inf
    rows = np.sort(margin.argsort()[: min(10 * n, len(X) - len(bought))])
    is_in = cluster(X[rows], n) == np.arange(n)[:, None]
    centers = is_in @ X[rows] / is_in.sum(axis=1, keepdims=True)
    squares = ((X[rows] - centers[:, None]) ** 2).sum(axis=2)
    return rows[np.where(is_in, squares, np.inf).argmin(axis=1)]
""",
    ],
    "10.3": [
        """
def lowest_threshold(confidence, right, promise):
    kept = [t for t in confidence if right[confidence >= t].mean() >= promise]
    return min(kept, default=float("inf"))
""",
        """
def lowest_threshold(confidence, right, promise):
    order = np.argsort(-confidence)
    falling = confidence[order]
    precision = right[order].cumsum() / np.arange(1, len(right) + 1)
    ends_a_tie = np.append(np.diff(falling) < 0, True)
    return falling[ends_a_tie & (precision >= promise)].min(initial=np.inf)
""",
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(10)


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
    ceiling = solved("10.1").ceiling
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


def test_a_hundred_random_labels_miss_a_quarter_of_equally_common_intents():
    assert solved("10.1").numbers == [pytest.approx([0.75, 1], abs=0.03)]


def test_typical_doubts_reach_every_island():
    toy = solved("10.2")
    typical, smallest = toy.numbers
    assert sorted(typical) == [0, 1, 2] and smallest == [0, 0, 0]
    assert toy.toy_margin.argsort()[2:5].tolist() == [2, 3, 4]


def test_the_tempting_threshold_breaks_its_promise_and_the_safe_one_keeps_it():
    toy = solved("10.3")
    confidence, right = np.hstack([toy.toy_audit(seed) for seed in range(1000)])
    assert right[confidence >= 0.5].mean() == pytest.approx(0.9, abs=0.003)
    assert 50 < toy.numbers[0][0] < 65
    safe = [utils.safe_threshold(*toy.toy_audit(seed), 0.9) for seed in range(300)]
    proved = np.array([cut for cut in safe if cut is not None])
    assert np.sum(proved < 0.5) / len(safe) < 0.025 and len(proved) < len(safe) / 2
