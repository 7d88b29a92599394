import numpy as np
import pandas as pd
import pytest
from campaign.notebook_user import mock_of_colab, run_with_settings

from benchmarks.study import stopping
from labeling_campaign import read_table, write_table
from tests.chapters.test_exercises import solved

# For each exercise: a piece of the solution, what a student may write instead, and the advice due.
MISTAKES = {
    "9.1": [
        ("cost * positives / share", "round(cost * positives / share)", "rounded"),
        ("cost * positives", "positives", "number of rows"),
        ("/ share", "* share", "rarer class"),
    ],
    "9.2": [
        ("return dict(labels), faulty", "return merged, faulty", "merge nothing"),
        ("dict(labels), set()", "labels, set()", "Work on a copy"),
        (".strip().lower()", ".lower()", "outer spaces"),
        ('answer == ""', 'typed == ""', "empty answer is no fault"),
        ("row_id in merged and ", "", "not in `labels`"),
        (" and answer in classes", "", "not in `classes`"),
        ("in (None, answer)", "is None", "repeats a row's label"),
        (" and merged[row_id] in (None, answer)", "", "differs from an earlier"),
        ("merged[row_id] in", "labels[row_id] in", "in the same batch"),
        ("faulty.add(row_id)", "return dict(labels), [row_id]", "every faulty id"),
        ("return merged, faulty", "return merged", "Return 2 things"),
    ],
    "9.3": [
        ("np.argsort(-profit", "np.argsort(-p", "likeliest"),
        ("np.argsort(-profit", "np.argsort(-value", "best calls first"),
        ("best_first[profit[best_first] > 0]", "best_first", "lose money"),
        ("[:n_calls]", "", "pays for only 3"),
        ("budget // cost", "round(budget / cost)", "pays for only 4"),
        ("[:n_calls]", "[: n_calls - 1]", "another call"),
    ],
}
HARMLESS = {"9.3": [">= 0"]}
OTHER_SOLUTIONS = {
    "9.2": [
        """
def merge_batch(labels, batch, classes):
    tidy = [(i, a.lower().strip()) for i, a in batch if a.strip()]
    said = {i: {a for j, a in tidy if j == i} | {labels.get(i)} for i, _ in tidy}
    faulty = [i for i, a in tidy if i not in labels or a not in classes]
    faulty += [i for i in said if len(said[i] - {None}) > 1]
    return labels if faulty else labels | dict(tidy), faulty
""",
        """
def merge_batch(table, lines, names):
    new, bad = {}, []
    for key, text in reversed(lines):
        if text := text.strip().casefold():
            earlier = table.get(key) or new.setdefault(key, text)
            if key not in table or text not in names or text != earlier:
                bad.append(key)
    return [{key: old if bad else old or new.get(key) for key, old in table.items()}, bad]
""",
    ],
    "9.3": [
        """
def call_list(p, value, cost, budget):
    called = set()
    for revenue, row in sorted(zip(p * value, range(len(p))), reverse=True):
        if revenue >= cost and budget >= cost:
            called.add(row)
            budget -= cost
    return called
""",
        """
def call_list(p, value, cost, budget):
    rows = list(np.flatnonzero(p > cost / value))
    while len(rows) * cost > budget:
        rows.remove(min(rows, key=lambda row: p[row] * value[row]))
    return rows
""",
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


def test_what_an_audit_of_a_rare_class_costs():
    assert solved("9.1").numbers == [[pytest.approx(420, abs=5), 25_000]]


def test_a_merge_can_be_repeated_and_a_faulty_batch_is_refused_whole():
    toy = solved("9.2")
    assert toy.toy_once == toy.toy_twice == {"007": "no", "008": None, "009": "yes"}
    assert toy.toy_refused == toy.toy_labels and toy.toy_faulty == {"007", "8"}


def test_the_likeliest_customers_are_not_the_best_calls():
    toy = solved("9.3")
    (*three, best), (*five, _), (likeliest,) = toy.numbers
    assert (best, likeliest) == (45, 29) and len(five) == 5 and three[1] == toy.toy_p.argmin()
