import joblib
import numpy as np
import pandas as pd
import pytest
from campaign.notebook_user import mock_of_colab, run_with_settings

from labeling_campaign import read_table, write_table
from tools.notebooks import ROOT

MISTAKES = {
    "13.1": [("(cost * (1 + overlap))", "cost", "paid for twice"), ("cost * (", "(", "Use `cost`")],
    "13.2": [("np.ceil", "np.floor", "Round up"), ('"c"', '"b"', "reading is not")],
    "13.3": [(">=", ">", "equals the threshold"), (">= threshold", ">= 0", "every message")],
}


@pytest.fixture
def ch(run_chapter):
    return run_chapter(13)


def test_the_team_and_the_money(ch):
    answers = ch.campaign.answers
    first = answers[answers["batch"] == 1]
    assert first["labeler"].value_counts().tolist() == [55, 55] and first["id"].nunique() == 100
    counts = answers["labeler"].value_counts()
    assert counts["east"] + counts["west"] == ch.campaign.spent == 500
    assert 0 < counts["owner"] < 10
    assert len(ch.labels) - 100 == pytest.approx(350, abs=10)


def test_the_report(ch):
    estimate, low, high, _ = ch.report.score.loc["accuracy"]
    assert estimate == pytest.approx(5 / 6, abs=0.07) and 0.06 < (high - low) / 2 < 0.1
    curve = ch.report.by_round["estimate"]
    assert len(curve) == 5 and curve.iloc[-1] > curve.iloc[0] + 0.1
    assert low < ch.test_accuracy < high and 0.82 < ch.test_accuracy < 0.885


def test_the_suspects_hold_many_times_their_share_of_the_mistakes(ch):
    assert ch.is_wrong[ch.report.suspects["id"]].mean() > 8 * ch.is_wrong.mean() > 0


def test_the_slide_on_proof():
    slides = (ROOT / "teaching/slides/part6.md").read_text(encoding="utf-8")
    for precision in (0.9, 0.95, 0.99):
        n_rows = np.argmax(precision ** np.arange(1000) <= 0.025)
        assert f"| {precision:.0%} | {n_rows} |" in slides


MY_SETTINGS = """
MY_FILE, TEXT, CLASSES = "mail.xlsx", "Body", ["card", "refund"]
BUDGET, BATCH_SIZE, AUDIT_SIZE = 44, 20, 12
"""


def test_a_readers_own_file_in_a_mock_of_colab(tmp_path, monkeypatch):
    texts = [f"{words} since day {day}" for day in range(40) for words in ("no card", "no refund")]
    write_table(pd.DataFrame({"body": texts}), tmp_path / "mail.xlsx")
    for machine in ("monday", "tuesday", "friday"):
        for path in tmp_path.glob("*-batch-*"):
            batch = read_table(path)
            batch["intent"] = batch["body"].str.split().str[1]
            write_table(batch, path, overwrite=True)
        mock_of_colab(monkeypatch, tmp_path, machine, list(tmp_path.glob("mail*")))
        chapter = run_with_settings(13, MY_SETTINGS)
    assert chapter.campaign.spent == 44 and chapter.out == []
    model = joblib.load(tmp_path / "mail-model.joblib")
    assert model.predict(pd.DataFrame({"body": ["my refund?"]})).tolist() == ["refund"]
