import pytest

import utils

MISTAKES = {
    "6.1": [(" / np.sqrt(len(new))", "", "single gains"), (", ddof=1", "", "n - 1")],
    "6.2": [
        ("spent[-1] - ", "", "money spent"),
        ("spent[-1] - ", "500 - ", "not always 500"),
        ('"not reached"', "spent[-1] - spent[0]", "No round qualified"),
    ],
    "6.3": [
        (
            'table["uncertainty"] - table["random"]',
            'table["random"] - table["uncertainty"]',
            "of random",
        ),
        ('table["random"]', 'table["random"].mean()', "same seed"),
        ('"b"', '"c"', "reading is not"),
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
    gain = ch.ap_by_seed["uncertainty"] - ch.ap_by_seed["random"]
    assert gain.min() < 0 and gain.max() > 0.05 and gain.max() - gain.min() > 3 * gain.mean()
