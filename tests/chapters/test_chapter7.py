import numpy as np
import pytest

import utils
from utils.strategies import State

MISTAKES = {
    "7.1": [
        ("replace=False, ", "", "twice"),
        ("    weights[bought] = 0\n", "", "Bought rows"),
        ("weights.copy()", "np.ones(len(weights))", "in proportion"),
    ],
    "7.2": [("gain > 0", "p > 0.5", "threshold 0.5"), ("gain[gain > 0]", "gain", "everyone")],
    "7.3": [
        (", overlap=bar", "", "Does it use `bar`"),
        ("X_pool: lists", "X_pool: not lists", "True mean stop"),
        ('"c"', '"b"', "reading is not"),
    ],
}
HARMLESS = {"7.2": ["gain >= 0"]}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(7)


def test_the_lottery_from_scratch_agrees_with_utils(ch):
    def scores(strategy):
        state = State(rng=np.random.default_rng(0), bought=ch.start, labels=None, batch_size=12)
        return strategy(ch.first_model, ch.X_toy, state)

    for theirs in (utils.strategies.stochastic, utils.strategies.recommended):
        np.testing.assert_allclose(scores(ch.stochastic), scores(theirs))


def test_top_k_wastes_labels_on_the_toy(ch):
    top_k, stochastic = ch.clumps_asked.values()
    assert top_k == 1 and stochastic > 6


def test_the_lottery_is_worth_a_second_budget(ch):
    precision, auc = ch.gains.values()
    assert precision.loc["stochastic", "low"] > 0 and auc.loc["stochastic", "mean"] > 0
    mean = precision["mean"]
    assert mean["stochastic"] == pytest.approx(mean["random, USD 1,000"], abs=0.01)
    assert max(mean["uncertainty"], mean["greedy"]) < mean["committee"] < mean["stochastic"]
    assert precision.loc["committee", "low"] > 0
    assert auc.loc[["uncertainty", "greedy"], "mean"].max() < -0.005


def test_most_of_both_gaps_in_profit_is_the_threshold(ch):
    random, top_k = ch.later.loc["random"], ch.later.loc["uncertainty"]
    assert top_k["above 0.5"] > 2 * random["above 0.5"]
    assert random["above 1/V"] > 1.5 * top_k["above 1/V"]
    gap = abs(random - top_k)
    assert gap["top 12%"] < min(gap["above 0.5"], gap["above 1/V"]) / 2
    assert ch.equal_calls.loc["uncertainty", "low"] < 0 < ch.equal_calls.loc["uncertainty", "high"]
    assert ch.equal_calls.loc["stochastic", "low"] > 0


def test_recalibration_repairs_the_models_that_need_it(ch):
    y, p = (np.concatenate([each["uncertainty"][key] for each in ch.campaigns]) for key in "yp")
    assert y[abs(p - 0.2) < 0.02].mean() == pytest.approx(0.11, abs=0.025)
    gain = ch.later["recalibrated"] - ch.later["above 1/V"]
    assert gain[["uncertainty", "committee", "greedy"]].min() > 3000
    assert (ch.later["top 12%"] > ch.later["recalibrated"]).all()
    assert gain[["random", "stochastic"]].abs().max() < 1000


def test_the_two_goals(ch):
    assert ch.found.mean().idxmax() == "greedy"
    now, soon, long_run = (column for _, column in ch.totals.items())
    assert now.idxmax() == "greedy" and now["random"] < 0 and long_run.idxmax() == "stochastic"
    in_front = soon.nlargest(3)
    assert set(in_front.index) == {"committee", "uncertainty", "greedy"}
    assert in_front.max() < 1.1 * in_front.min()


def test_why_the_lottery_wins(ch):
    assert ch.gaps["uncertainty"] > 0.99 * ch.gaps["random"]
    narrow, wide, lottery = ch.over_top_k["mean"]
    assert 0.7 < wide / lottery < 1.4 and narrow < 0.75 * wide


def test_the_stopping_rule(ch):
    saved, lost = ch.trade["mean"]
    assert saved / 2000 == pytest.approx(2 / 3, abs=0.05) and 0.015 < lost < 0.045
    assert ch.stops["spent"].mean() > 500 and (500 - ch.stops["spent"]).clip(lower=0).mean() < 25

    def spent(bar):
        def stop(fitted, X_pool):
            return ch.lists_have_settled(fitted, X_pool, overlap=bar)

        problem, method = utils.bank_problem(0), ch.learner["stochastic"]
        return len(utils.simulate(problem, method, budget=2000, stop=stop, metrics={}).rows)

    assert spent(0.8) < spent(0.9) < spent(0.95)
