import numpy as np
import pytest

import utils
from tests.chapters.test_exercises import solved

MISTAKES = {
    "6.1": [(" / np.sqrt(len(new))", "", "single gains"), (", ddof=1", "", "n - 1")],
    "6.2": [
        ("draw_pool(seed)", "draw_pool(seeds[0])", "its own pool"),
        ("in seeds:", "in range(len(seeds)):", "each of the `seeds`"),
        ("default_rng(seed)", "default_rng(0)", "its own random draw"),
        ("default_rng(seed)", "default_rng()", "from the seed"),
        (", replace=False", "", "different rows"),
        (
            "baseline(pool, first_rows)",
            "baseline(pool, rng.permutation(len(pool))[:n_first])",
            "once per seed, for both",
        ),
        ("gain = np.mean(gains)", "gain = -np.mean(gains)", "baseline over the new"),
        (", ddof=1", "", "n - 1"),
        (" / np.sqrt(len(gains))", "", "square root"),
        ("t * np.std", "np.std", "by `t`"),
    ],
    "6.3": [
        (
            "    i = reached[0]\n",
            "    return spent[-1] - np.interp(goal, curve, spent)\n",
            "only rises",
        ),
        ("spent[-1] - crossing", "crossing", "money spent"),
        ("spent[-1] - ", "500 - ", "not always 500"),
        ("- crossing", "- spent[i]", "Interpolate"),
        ("baseline[:, -1].mean()", "baseline.mean(axis=0).max()", "last mean score"),
        ("curve >= goal", "curve > goal", "equals the goal"),
        ("i == 0", "False", "starts at or above"),
        ("np.nan", "spent[-1] - spent[0]", "no saving"),
    ],
}
OTHER_SOLUTIONS = {
    "6.2": [
        """
import random
import statistics

def paired_trial(new, baseline, draw_pool, seeds, n_first, t):
    def score(plan, seed):
        pool = draw_pool(seed)
        return plan(pool, random.Random(seed).sample(range(len(pool)), n_first))
    d = [score(new, seed) - score(baseline, seed) for seed in seeds]
    error = statistics.stdev(d) / len(d) ** 0.5
    return [statistics.mean(d) + side * t * error for side in (0, -1, 1)]
""",
        """
def paired_trial(new, baseline, draw_pool, seeds, n_first, t):
    rng = np.random.default_rng(seeds)
    starts = [(pool, rng.permutation(len(pool))[:n_first]) for pool in map(draw_pool, seeds)]
    old = np.array([baseline(*start) for start in starts])
    d = np.array([new(*start) for start in starts]) - old
    return d.mean() + np.array([0, -t, t]) * np.sqrt(d.var() / (len(d) - 1))
""",
    ],
    "6.3": [
        """
def money_saved(spent, new, baseline):
    gap = np.mean(new - baseline[:, [-1]], axis=0)
    for i in range(len(spent)):
        if gap[i] >= 0:
            step = slice(max(i - 1, 0), i + 1)
            return max(spent) - np.interp(0, gap[step], spent[step])
    return float("nan")
""",
        """
def money_saved(spent, new, baseline):
    goal, points = baseline.mean(axis=0)[-1], list(zip(spent, new.mean(axis=0)))
    savings = [spent[-1] - money for money, score in points if score >= goal]
    for (x0, y0), (x1, y1) in zip(points, points[1:]):
        if y0 < goal < y1:
            savings.append(spent[-1] - x1 + (y1 - goal) * (x1 - x0) / (y1 - y0))
    return max(savings, default=np.nan)
""",
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(6)


@pytest.fixture
def mean(ch):
    return ch.at_500.groupby("method")[[*ch.metrics, "positives"]].mean()


def test_the_interval_by_hand_agrees_with_utils(ch):
    by_hand = [ch.d.mean(), ch.d.mean() - ch.half_width, ch.d.mean() + ch.half_width]
    assert ch.gains["f1"].loc["uncertainty"].tolist() == pytest.approx(by_hand)


def test_the_semi_supervised_methods_get_the_random_rows(ch):
    found = ch.at_500.pivot(index="seed", columns="method", values="positives")
    assert found["self-training"].equals(found["random"])
    assert found["label spreading"].equals(found["random"])
    assert found["7 neighbors"].equals(found["random"])
    assert len(found) >= 10


def test_the_f1_lead_is_real_and_mostly_the_threshold(ch, mean):
    assert 1.7 < mean.loc["uncertainty", "f1"] / mean.loc["random", "f1"] < 2.6
    for name in ("uncertainty", "committee"):
        assert ch.gains["f1"].loc[name, "low"] > 0
        assert ch.gains["f1_equal_calls"].loc[name, "mean"] < ch.gains["f1"].loc[name, "mean"] / 3
        assert 0.01 < ch.gains["average_precision"].loc[name, "mean"] < 0.06
    low = ch.gains["average_precision"]["low"]
    assert low["committee"] > 0 and abs(low["uncertainty"]) < 0.01
    assert mean.loc["random", "f1_equal_calls"] > mean["f1"].max()


def test_uncertainty_sampling_improves_the_top_of_the_list_and_worsens_the_rest(ch):
    assert ch.gains["roc_auc"].loc["uncertainty", "mean"] == pytest.approx(-0.02, abs=0.01)
    gain = ch.depths - ch.depths.loc["random"]
    assert gain.loc[["uncertainty", "committee"], "top 5%"].min() > 0.02
    assert (gain.loc["uncertainty", "top 30%":] < -0.01).all()
    assert (gain.loc["committee", "top 30%":] < 0).all()


def test_semi_supervised_learning_does_not_help(ch):
    assert ch.gains["f1"].loc["label spreading", "low"] < 0
    for metric in ch.metrics[1:]:
        assert ch.gains[metric].loc["label spreading", "high"] < -0.03
        assert abs(ch.gains[metric].loc["self-training", "mean"]) < 0.02


def test_label_spreadings_loss_comes_from_its_model(ch):
    over_twin = utils.paired_gain(ch.results, "average_precision", baseline="7 neighbors")
    assert abs(over_twin.loc["label spreading", "mean"]) < 0.015
    assert over_twin.loc["random", "low"] > 0.07


def test_cross_validation_picks_the_forest_and_overrates_chosen_rows(ch):
    means = ch.tuning.groupby(["rows", "forest"]).mean()
    ratio = means["estimate"] / means["true"]
    assert ratio["random"].between(0.85, 1.1).all() and ratio["uncertainty"].between(1.6, 2).all()
    assert (ch.smoother_wins["true"] >= 8).all()
    assert ch.smoother_wins.loc["random", "estimate"] >= 7


def test_the_smoother_forest(ch):
    first, smoother = ch.by_forest.xs("random", axis=1, level="method").mean()
    assert 0.6 < (smoother - first) / (ch.second_budget - first) < 1.2
    uncertainty, committee = (row for _, row in ch.smoother_gains.iterrows())
    assert uncertainty["low"] < 0 < uncertainty["mean"] < 0.02
    assert committee["mean"] > ch.gains["average_precision"].loc["committee", "mean"] / 2


def test_without_the_columns_about_the_call(ch):
    with_them = ch.smoother.groupby("method")["average_precision"].mean()
    assert (ch.strict_scores["average_precision"] - with_them < 0).all()
    assert ch.strict_gains["mean"].between(0, 0.025).all()


def test_subscribers_reached(mean):
    ratio = mean.loc[["uncertainty", "committee"], "positives"] / mean.loc["random", "positives"]
    assert ratio.between(3, 4).all()


def test_the_savings(ch):
    by_f1, by_precision, by_auc = (
        500 - ch.needed("uncertainty", metric) for metric in ("f1", "average_precision", "roc_auc")
    )
    assert by_f1["estimate"] > by_precision["estimate"] > 200
    assert by_precision["high"] < 100  # the most labels needed, and so the smallest saving
    assert by_auc["estimate"] < 0 and ch.saving("uncertainty", "roc_auc").startswith("none")
    assert ch.needed("committee", "average_precision")["high"] < 500


def test_one_seed_can_show_a_win_or_a_loss(ch):
    by_seed = ch.at_500.pivot(index="seed", columns="method", values="average_precision")
    gain = by_seed["uncertainty"] - by_seed["random"]
    assert gain.min() < 0 and gain.max() > 0.05


def test_intervals_hold_the_truth_but_seldom_prove_a_small_gain():
    (hold,), (above_zero,) = solved("6.2").numbers
    assert 92 <= hold <= 98 and 20 <= above_zero <= 30


def test_a_small_gain_makes_a_large_saving():
    saved = dict(solved("6.3").numbers)
    assert np.isnan(saved[-0.01]) and 125 < saved[0.01] < 165 and 300 < saved[0.03] < 350


def test_the_students_saving_agrees_with_utils(ch):
    table = ch.curves.pivot(index=["method", "seed"], columns="spent", values="average_precision")
    new, baseline = (table.loc[name].to_numpy() for name in ("committee", "random"))
    saved = solved("6.3").money_saved(table.columns.to_numpy(), new, baseline)
    assert saved == pytest.approx(500 - ch.crossing, abs=1)
    intervals = ch.gains["average_precision"].loc[ch.active]
    assert (intervals["high"] - intervals["low"]).between(0.02, 0.08).all()
