import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved
from utils import strategies

MISTAKES = {
    "4.1": [
        ("-scores[left]", "scores[left]", "wrong way"),
        ("np.setdiff1d(np.arange(len(scores)), bought)", "np.arange(len(scores))", "already"),
        (
            'left[np.argsort(-scores[left], kind="stable")[:size]]',
            'np.argsort(-scores * np.isin(range(len(scores)), left), kind="stable")[:size]',
            "may score 0",
        ),
    ],
    "4.2": [
        ("np.setdiff1d(np.arange(len(X)), bought)", "np.arange(len(X))", "a row twice"),
        ("extend(left[", "extend(np.arange(len(X))[", "positions in"),
        ("budget - len(bought), ", "", "with a budget of"),
        ("budget - len(bought)", "budget + len(first_rows) - len(bought)", "first rows count"),
        ("size == 0", "size < batch_size", "short batch"),
        ("min(batch_size, ", "min(", "Fit again after every batch"),
        ("min(batch_size, ", "min(1, ", "`batch_size` more"),
        ("X[bought], ask(bought)", "X[bought[-4:]], ask(bought)[-4:]", "all rows so far"),
        ("ask(bought)", "np.zeros(len(bought))", "was not bought"),
        ("X[bought]", "X[sorted(bought)]", "do not line up"),
        ("list(first_rows)", "first_rows", "changed the caller's `first_rows`"),
        ("-doubt", "doubt", "most sure"),
        ("1 - predict(X[left]).max(axis=1)", "-abs(predict(X[left])[:, 1] - 0.5)", "two classes"),
        ("bought.extend(", "np.append(bought, ", "does not seem to end"),
        ("    while True:", "    while bought: pass\n    while True:", "does not seem to end"),
        ("bought, predict\n", "bought, fit(X[first_rows], ask(first_rows))\n", "once more"),
        ("bought, predict\n", "bought\n", "Return 2 things"),
    ],
    "4.3": [("-scores", "scores", "wrong way"), ('"b"', '"a"', "reading is not")],
}
OTHER_SOLUTIONS = {
    "4.2": [
        """
def spend_budget(fit, ask, X, first_rows, budget, batch_size):
    bought = list(first_rows)
    while True:
        predict = fit([X[row] for row in bought], list(ask(bought)))
        left = [row for row in range(len(X)) if row not in bought]
        doubt = 1 - predict([X[row] for row in left]).max(axis=1)
        size = min(batch_size, budget - len(bought), len(left))
        if size == 0:
            return bought, predict
        bought += [left[i] for i in np.argsort(-doubt)[:size]]
""",
        """
def spend_budget(fit, ask, X, first_rows, budget, batch_size):
    known = {row: ask(row) for row in first_rows}
    model = fit([X[row] for row in known], list(known.values()))
    while len(known) < min(budget, len(X)):
        sureness = [max(p) for p in model(X)]
        queue = sorted(set(range(len(X))) - set(known), key=lambda row: (sureness[row], -row))
        for row in queue[: min(batch_size, budget - len(known))]:
            known[row] = ask([row])[0]
        model = fit([X[row] for row in known], list(known.values()))
    return set(known), model
""",
        """
def spend_budget(train, oracle, pool, start, money, k):
    y = np.full(len(pool), -1)
    y[start] = oracle(start)
    money = min(money, len(pool))
    for spent in range(len(start), money, k):
        scores = 1 - train(pool[y >= 0], y[y >= 0])(pool).max(axis=1)
        scores[y >= 0] = -np.inf
        batch = np.argsort(scores)[-min(k, money - spent) :]
        y[batch] = oracle(batch)
    return np.flatnonzero(y >= 0), train(pool[y >= 0], y[y >= 0])
""",
    ]
}
HARMLESS = {"4.2": ["doubt = 2 - ", "doubt = 0 - "]}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(4)


def test_the_loop_from_scratch_agrees_with_utils(ch):
    # Logistic regression has no ties, which the two loops break differently.
    oracle = utils.Oracle(ch.problem.y_pool, budget=500)
    rows, _ = ch.uncertainty_loop(ch.method.model, ch.problem.X_pool, oracle, ch.at_random[:50], 50)
    np.testing.assert_array_equal(rows, ch.run.rows)


def test_the_scores_from_scratch_agree_with_utils(ch):
    digits = utils.make_problem(utils.load_dataset("digits"), target="target")
    model = utils.models.forest(seed=0).fit(digits.X_pool[:100], digits.y_pool[:100])
    theirs = [strategies.uncertainty, strategies.margin, strategies.entropy]
    for ours, strategy in zip(ch.doubts.values(), theirs, strict=True):
        expected = strategy(model, digits.X_test, None)
        np.testing.assert_allclose(ours(model.predict_proba(digits.X_test)), expected)


def test_each_call_to_the_middle_halves_the_doubt(ch):
    sizes = np.array([ch.customers_in_doubt(ch.middle, cut) for cut in range(1000)])
    assert (np.abs(sizes[:, 1:] - sizes[:, :-1] / 2) <= 1).all()


def test_the_toys(ch):
    assert ch.in_doubt["uncertainty"][-1] == 0 and ch.in_doubt["random"][-1] > 100
    assert ch.three_classes.idxmax().tolist() == [1, 0, 1]


def test_the_loop_finds_subscribers(ch):
    ratio = ch.profile["uncertainty"] / ch.profile["random"]
    assert 3.5 < ratio["subscribed"] < 4.7 and ratio.min() > 2
    assert ch.answers["uncertainty"].mean() > 1 / 3


def test_the_tempting_result_and_the_first_doubt(ch):
    baseline, everyone, loop, tuned = ch.final.values()
    assert loop > 5 * baseline and everyone / baseline == pytest.approx(5, abs=0.5)
    assert ch.threshold < 0.25 and tuned > loop - 0.02
    hits = [
        ch.problem.y_test[np.argsort(-p, kind="stable")[:240]].sum()
        for p in (ch.p_random, ch.p_loop)
    ]
    assert min(hits) > 2.3 * 29 and max(hits) < 1.28 * min(hits)


def test_small_batches_find_the_cutoff():
    gaps = dict(solved("4.2").numbers)
    assert gaps[1] == 0 and [gaps[5], gaps[10]] == pytest.approx([250, 500], abs=10)


def test_the_students_loop_buys_what_the_chapters_loop_buys(ch):
    def fit(X, y):
        return utils.models.logistic().fit(X, y).predict_proba

    ask = utils.Oracle(ch.y_toy, budget=24).ask
    rows, _ = solved("4.2").spend_budget(fit, ask, ch.X_toy, ch.start, 24, 1)
    np.testing.assert_array_equal(rows, ch.toy_rows)
