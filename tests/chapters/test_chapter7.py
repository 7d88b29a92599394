import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved
from utils.strategies import State

MISTAKES = {
    "7.1": [
        ("replace=False, ", "", "twice"),
        ("    weights[bought] = 0\n", "", "Bought rows"),
        ("weights.copy()", "np.ones(len(weights))", "in proportion"),
    ],
    "7.2": [
        ("repaired[later_bins == k]", "repaired[bin_of(repaired) == k]", "not from a repaired one"),
        ("p_later.copy()", "p_later", "changed the caller's `p_later`"),
        ("= y_sample[", "= p_sample[", "Average the answers"),
        ("repaired * value", "p_later * value", "Decide by the repaired"),
        ("repaired * value > cost", "repaired > 0.5", "threshold 0.5"),
        ("> cost", "> 1", "`value` and `cost`"),
        ("> cost", ">= cost", "exactly zero"),
        ("np.unique(sample_bins)", "range(n_bins)", "nobody in a bin"),
        ("(p * n_bins).astype(int)", "np.ceil(p * n_bins) - 1", "upper bin"),
        ("n_bins - 1", "n_bins", "last bin"),
    ],
    "7.3": [
        ("-next_round()", "next_round()", "highest-scoring"),
        ("calm == patience", "is_calm", "Wait for `patience`"),
        ("else 0", "else calm", "starts the count again"),
        (">= overlap", "> overlap", "exactly `overlap`"),
        ("previous = listed", "previous = previous or listed", "the last round"),
        ("max_rounds + 1", "10**9", "more than `max_rounds`"),
        ("return rounds", "return rounds - 1", "but returned"),
    ],
}
OTHER_SOLUTIONS = {
    "7.2": [
        """
def repair_and_call(p_sample, y_sample, p_later, n_bins, value, cost):
    edges = np.linspace(0, 1, n_bins + 1)
    everyone = np.histogram(p_sample, edges)[0]
    subscribers = np.histogram(p_sample[y_sample == 1], edges)[0]
    k = np.digitize(p_later, edges[1:-1])
    repaired = np.where(everyone[k] > 0, subscribers[k] / everyone[k], p_later)
    return repaired, repaired > cost / value
""",
        """
def repair_and_call(p_sample, y_sample, p_later, n_bins, value, cost):
    answers, repaired = {}, []
    for p, y in zip(p_sample, y_sample):
        answers.setdefault(min(int(p * n_bins), n_bins - 1), []).append(y)
    for p in p_later:
        alike = answers.get(min(int(p * n_bins), n_bins - 1), [p])
        repaired.append(sum(alike) / len(alike))
    return [repaired, [p * value - cost > 0 for p in repaired]]
""",
    ],
    "7.3": [
        """
def rounds_until_calm(next_round, length, overlap, patience, max_rounds):
    lists = []
    while len(lists) < max_rounds:
        scores = next_round()
        lists.append(scores >= np.sort(scores)[-length])
        shares = [np.mean(old[new]) for old, new in zip(lists, lists[1:])]
        if len(shares) >= patience and min(shares[-patience:]) >= overlap:
            break
    return len(lists)
""",
        """
def rounds_until_calm(next_round, length, overlap, patience, max_rounds):
    old, last_change = next_round().argsort()[-length:], 1
    for n in range(2, max_rounds + 1):
        new = next_round().argsort()[-length:]
        if np.isin(new, old).sum() < overlap * length:
            last_change = n
        if n - last_change >= patience:
            return n
        old = new
    return max_rounds
""",
    ],
}
HARMLESS = {"7.3": ["previous, calm = "]}  # the first round sets the count to 0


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


def test_binning_turns_a_loss_into_most_of_the_best_profit():
    (as_it_is,), (repaired,), (best,) = solved("7.2").numbers
    assert as_it_is < 0 and repaired / best == pytest.approx(0.85, abs=0.03)


def test_a_stricter_rule_acts_like_a_larger_budget():
    _, rounds, right = np.transpose(solved("7.3").numbers)
    assert 3 < rounds[-1] / rounds[0] < 4
    assert right[0] < right[1] < right[2] < 80


def test_the_students_rule_stops_where_the_chapters_does(ch):
    problem, method, seen = utils.bank_problem(0), ch.learner["stochastic"], []

    def stop(fitted, X_pool):
        seen[:] = fitted
        return ch.lists_have_settled(fitted, X_pool)

    utils.simulate(problem, method, budget=2000, stop=stop, metrics={})
    scores = (model.predict_proba(problem.X_pool)[:, 1] for model in seen)
    assert solved("7.3").rounds_until_calm(scores.__next__, 960, 0.9, 2, 40) == len(seen) < 40
