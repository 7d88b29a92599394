"""The end of the job: every row with a label, a model for service, and a report to read."""

import io

import joblib
import numpy as np
import pytest
from bs4 import BeautifulSoup
from campaign.office import beside, campaign_on, customers, fill, labels, play, rewrite, truth
from sklearn.svm import LinearSVC

import utils
from labeling_campaign import audit_score, final_model, read_table, write_table


def test_the_export_has_every_row_with_its_label_source_and_probability(path):
    campaign = play(campaign_on(path), 3)
    (skipped,) = fill(*campaign.send(), rows=slice(1), answers="skip")
    campaign.collect()
    table, model = campaign.export().set_index("id"), campaign.model()
    assert list(table) == ["x", "town", "y", "source", "probability", "probability_yes"]
    assert len(table) == 120
    assert table["y"][table["source"] == "people"].to_dict() == labels(campaign)
    guessed = table[table["source"] == "model"]
    assert len(guessed) == 90 and skipped in guessed.index
    assert guessed["y"].tolist() == model.predict(guessed).tolist()
    p = model.predict_proba(guessed)
    np.testing.assert_allclose(guessed["probability"], p.max(axis=1), atol=1e-6)
    np.testing.assert_allclose(guessed["probability_yes"], p[:, 1], atol=1e-6)
    own_label = table["probability_yes"].where(table["y"] == "yes", 1 - table["probability_yes"])
    np.testing.assert_allclose(table["probability"], own_label, atol=1e-6)
    assert table["probability"].between(0, 1).all()
    assert read_table(file := beside(path, "-labeled.csv"))["y"].tolist() == table["y"].tolist()
    assert file in campaign.files and len(labels(campaign_on(path))) == 30


def test_the_export_keeps_a_readers_columns_and_edits(path):
    write_table(customers().assign(Source="mail", probability=2), path, overwrite=True)
    campaign = play(campaign_on(path, model=LinearSVC(), strategy=utils.strategies.random), 2)
    table = campaign.export()
    assert set(table["Source"]) == {"mail"} and set(table["label_source"]) == {"people", "model"}
    assert table["label_probability"].isna().all() and np.mean(table["y"] == truth(table)) > 0.8
    rewrite(beside(path, "-labeled.csv"), lambda t: t.assign(checked=True))
    with pytest.warns(UserWarning, match=r"labeled.csv has changed.*labeled \(2\).csv"):
        campaign.export()
    assert "checked" in read_table(beside(path, "-labeled.csv"))
    assert list(read_table(beside(path, "-labeled (2).csv"))) == list(table)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("model", [None, utils.models.text_logistic()], ids=["default", "own"])
def test_a_model_that_needs_no_guesses_has_learned_from_them(model):
    inbox, rng = utils.load_dataset("inbox").sample(1800, random_state=0), np.random.default_rng(0)
    topics = inbox["topic"].to_numpy()
    table = inbox[["text"]].assign(
        llm=np.where(rng.random(1800) < 0.9, topics, rng.permutation(topics)),
        audit_sample=np.arange(1800) < 400,
        y=np.where(np.arange(1800) < 480, topics, None),
    )
    options = {"target": "y", "text": "text", "model": model}
    joblib.dump(
        final_model(table, guess="llm", needs_guesses=False, **options), file := io.BytesIO()
    )
    student, alone = joblib.load(file), final_model(table, drop="llm", **options)
    accuracy = student.score(list(table["text"][:400]), topics[:400])
    assert accuracy > alone.score(table[:400], topics[:400]) + 0.1
    score = audit_score(table, guess="llm", **options)
    assert score.loc["accuracy_without_guesses", "estimate"] == accuracy


def test_a_notebook_shows_the_report_once_as_tables_and_text_stays_text(path):
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    campaign, remark = play(campaign_on(path, verbose=False), 2), "<img src=x> $1 & a_b " * 6
    rewrite(*campaign.send(), lambda table: table.assign(comment=[remark] + [None] * 9))
    campaign.collect()
    InteractiveShell.instance()
    try:
        with capture_output() as shown:
            report = campaign.report()
    finally:
        InteractiveShell.clear_instance()
    (output,) = shown.outputs
    page = BeautifulSoup(output.data["text/html"], "html.parser")
    assert shown.stdout == "" and output.data["text/plain"] == report.text
    assert page.find("img") is None and page.find_all("td")[-1].text == remark.strip()
    assert len(page.find_all("table")) >= 3
