import numpy as np
import pandas as pd
import pytest
from campaign.notebook_user import mock_of_colab, run_with_settings

from benchmarks.study import stopping
from labeling_campaign import read_table, write_table

# For each exercise: a piece of the solution, what a student may write instead, and the advice due.
MISTAKES = {
    "9.1": [
        ('fillna(table["y"])', 'fillna("no")', "must stay empty"),
        ('table["id"].map(answers)', 'batch["y"]', "one label for each row"),
    ],
    "9.2": [
        ("cost * positives", "positives", "number of rows"),
        ("/ share", "* share", "rarer class"),
        ('"b"', '"c"', "reading is not"),
    ],
    "9.3": [
        ("* value > cost", "> 0.5", "threshold 0.5"),
        ("> cost", "< cost", "lose money"),
        (', "id"]', "]", "whole rows"),
        (', "id"]', "].index", "`id` column"),
    ],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(9)


def test_every_paid_label_is_in_the_table(ch):
    labeled = ch.table.dropna(subset="subscribed")
    assert (
        len(labeled)
        == ch.oracle.spent
        == ch.campaign.spent
        == ch.progress["USD spent"].iloc[-1]
        == 500
    )
    assert labeled["subscribed"].tolist() == ch.truth[labeled["id"].astype(int)].tolist()
    assert ch.table["id"][0] == "00000" and len(ch.ranked) == 7500


def test_progress(ch):
    assert ch.progress["audit"].tolist() == [25] * 6 + [0] * 4
    assert ch.progress["positives"].iloc[6:].sum() / 200 == pytest.approx(1 / 5, abs=0.03)
    assert (ch.truth == "yes").mean() == pytest.approx(1 / 9, abs=0.01)


def test_the_audit_is_coarse_but_shows_that_the_model_works(ch):
    accuracy, precision, auc = (row for _, row in ch.score.iterrows())
    assert 13 <= ch.counted["positives"][ch.bought["audit_sample"]].sum() <= 17
    assert precision["low"] + 0.2 < precision["estimate"] < precision["high"] - 0.2
    assert accuracy["low"] < accuracy["baseline"] < accuracy["high"]
    assert precision["low"] > precision["baseline"] and auc["low"] > auc["baseline"]


def test_the_truth_is_at_the_low_end(ch):
    for (_, row), truth in zip(ch.shown.iterrows(), ch.true_scores, strict=True):
        assert row["low"] < truth < (row["low"] + row["estimate"]) / 2
    assert ch.shown["estimate"].iloc[0] > 1.5 * ch.true_scores[0]
    assert ch.true_scores[0] > 2 * ch.outcome.mean()


def test_the_rule_fires_before_the_budget_ends_and_gives_up_little(ch):
    assert ch.progress.loc[ch.stop_round, "USD spent"] < ch.BUDGET
    assert ch.progress["audit"].loc[: ch.stop_round].sum() == ch.AUDIT_SIZE
    assert abs(ch.true_ap["at the end"] - ch.true_ap["at the stop"]) < 0.025
    assert [8000 - 150 - len(ranking) for ranking in ch.rankings.values()][2:] == [
        *range(150, 351, 50)
    ]


def test_the_rule_is_the_one_that_was_measured(ch):
    *_, before, after = ch.rankings.values()
    rows = after.index.sort_values()
    measured = stopping.share_kept(before[rows].to_numpy(), after[rows].to_numpy())
    assert ch.kept.iloc[-1] == pytest.approx(measured, abs=0.003)
    assert ch.STOP_AT in stopping.BARS


MY_SETTINGS = """
MY_FILE, ID, TARGET = "my [1].csv", "ID", "State"
CLASSES, POSITIVE, LEAKS = ["ok", "worn", "broken"], "broken", ["repair"]
BUDGET, COST, BATCH_SIZE, AUDIT_SIZE = 100, 2, 20, 6
MODEL, STRATEGY = utils.models.logistic(), utils.strategies.margin
"""


def run_all():
    chapter = run_with_settings(9, MY_SETTINGS)
    assert not hasattr(chapter, "call_center")
    return chapter


def fill_in(path):
    batch = read_table(path)
    batch["state"] = np.array(["ok", "worn", "broken"])[batch["age"] // 40]
    write_table(batch, path, overwrite=True)


@pytest.fixture
def my_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        {"age": range(120), "load": np.arange(120) / 8, "repair": 0, "state": None}
    )
    table.to_csv("my [1].csv", sep=";", decimal=",", index=False)
    return tmp_path / "my [1].csv"


def test_a_readers_own_file(my_file):
    original, (batch,) = my_file.read_bytes(), run_all().out
    waiting = batch.read_bytes()
    assert run_all().out == [batch] and batch.read_bytes() == waiting
    out = [batch]
    for _ in range(3):
        fill_in(*out)
        chapter = run_all()
        out = chapter.out
    assert out == [] and chapter.progress["USD spent"].tolist() == [40, 80, 100]
    assert len(chapter.ranked) == 70 and chapter.ranked["predicted_label"].iloc[0] == "broken"
    assert my_file.read_bytes() == original


def test_a_skipped_audit_row_does_not_hold_up_the_stopping_rule(my_file, capsys):
    pd.DataFrame({"age": np.arange(600) / 5, "repair": 0}).to_csv(my_file, index=False)
    settings = f"{MY_SETTINGS}BUDGET, COST, BATCH_SIZE, AUDIT_SIZE, STOP_AT = 320, 1, 80, 40, 0.1"
    while (chapter := run_with_settings(9, settings)).out:
        batch = read_table(*chapter.out)
        batch["State"] = np.array(["ok", "worn", "broken"])[(batch["age"] // 40).astype(int)]
        batch.loc[:15, "State"] = "skip"
        write_table(batch, *chapter.out, overwrite=True)
        capsys.readouterr()
    assert chapter.progress["audit"].sum() < 40 and chapter.n_waiting == 0
    assert "Stop. The rule was met" in capsys.readouterr().out


def test_upload_and_download_with_a_mock_of_colab(my_file, monkeypatch):
    laptop = my_file.parent

    def sitting(machine, *patterns):
        mock_of_colab(
            monkeypatch,
            laptop,
            machine,
            [path for pattern in patterns for path in laptop.glob(pattern)],
        )
        return run_all().campaign.spent

    assert sitting("monday", "*.csv") == 0
    fill_in(laptop / "my [1]-batch-01.xlsx")
    assert sitting("monday", "*-batch-01.xlsx") == 40  # beside the blank one, as "... (1).xlsx"
    fill_in(laptop / "my [1]-batch-02.xlsx")
    assert sitting("friday", "*campaign (1).csv", "*answers (1).csv", "*-batch-02.xlsx") == 80
    assert read_table(laptop / "my [1]-campaign (2).csv")["state"].count() == 40
    assert (laptop / "my [1]-batch-03.xlsx").exists() and (laptop / "my [1]-ranked.csv").exists()
