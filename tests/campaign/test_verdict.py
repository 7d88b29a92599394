"""The verdict, the page that is forwarded, and the labels for new rows."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from campaign.office import campaign_on, customers, fill, labels, play, truth
from sklearn.metrics import precision_recall_fscore_support
from sklearn.svm import LinearSVC

import utils
from labeling_campaign import Campaign, read_table, write_table

LARGE = {"budget": 240, "audit": 120, "batch_size": 80}


def finished(folder, answer=truth, table=None, **settings):
    write_table(customers(range(900)) if table is None else table, folder / "a.csv")
    campaign = campaign_on(folder / "a.csv", **LARGE | settings)
    while batches := campaign.send():
        for batch in batches:
            fill(batch, answers=answer(read_table(batch)))
        campaign.collect()
    return campaign


def by_chance(batch, yes=0.5):
    luck = np.random.default_rng(1).random(1000)[batch["id"].map(int)]
    return np.where(luck < yes, "yes", "no")


def noisy(batch):
    """A coin decides the rows near the border."""
    return np.where(batch["x"].abs() < 0.4, by_chance(batch), truth(batch))


def words_on(page):
    text = re.sub(r"(?s)<style>.*?</style>|<wbr>", "", page.read_text("utf-8"))
    return html.unescape(re.sub(r"<[^>]*>", " ", text))


def test_the_verdict_leads_everywhere_and_has_the_reports_numbers(tmp_path, capsys):
    campaign = finished(tmp_path, noisy)
    capsys.readouterr()
    report = campaign.report(precision=0.85)
    quality, automatic, more, step = lines = report.verdict.split("\n")
    assert (
        "about {:.0%} of rows (95% interval: {:.0%} to {:.0%})".format(*report.score.iloc[0])
        in quality
    )
    assert "better than always" in quality and "beats chance" in quality
    assert f"about {report.automatic['share']:.0%} of rows" in automatic and "85%" in automatic
    assert "likely to help:" not in more and "Let the model decide" in step
    assert capsys.readouterr().out.startswith(report.verdict)
    for form in (html.unescape(report._repr_html_()), words_on(report.save(tmp_path / "r.html"))):
        places = [form.index(line) for line in (*lines, "Spent 240 of 240")]
        assert places == sorted(places)


def test_a_model_that_has_learned_nothing_gets_no_praise(tmp_path):
    verdict = finished(tmp_path, by_chance).report().verdict
    assert "cannot show that it beats" in verdict and "no better than chance" in verdict
    assert "No automatic decisions are proved:" in verdict and "Do not rely on the model" in verdict


def test_a_proof_that_a_common_class_gives_for_free_is_called_so(tmp_path):
    report = finished(tmp_path, lambda batch: by_chance(batch, 0.08)).report(precision=0.7)
    assert report.automatic["share"] > 0.9 and "nearly all of them are 'no'" in report.verdict
    assert "may well reach that too" in report.verdict and "Let the model" not in report.verdict
    assert "gives that label to only about 0% of such rows" in report.verdict


def test_the_verdict_names_what_its_interval_leaves_out(tmp_path):
    campaign = finished(tmp_path, lambda b: np.where(b["x"].abs() < 0.2, "skip", truth(b)))
    n_skipped = campaign.table.query("audit_sample")["y"].isna().sum()
    assert f"leaves out {n_skipped} skipped or tied rows" in campaign.report().verdict


@pytest.mark.parametrize(
    ("rounds", "settings", "step"),
    [
        (0, {}, "Send the next batch"),
        (4, {"audit": 0}, "enlarge the audit"),
        (1, {"budget": 1, "audit": 0}, "buy more labels"),
        (4, {"model": LinearSVC(), "strategy": utils.strategies.random}, "gives probabilities"),
    ],
)
def test_a_report_without_a_score_says_so_and_is_saved(path, rounds, settings, step):
    report = play(
        campaign_on(path, **settings | {"audit": settings.get("audit", 20)}), rounds
    ).report()
    assert report.verdict.startswith("There is no score") and step in report.verdict
    assert step in words_on(report.save(path.with_name("r.html")))


def test_the_scores_by_class_and_the_confused_pairs_are_those_of_the_audit(tmp_path):
    campaign = finished(tmp_path, noisy)
    report, audit = campaign.report(), campaign.table.query("audit_sample")
    predicted, table = campaign.model().predict(audit), report.by_class.sort_index()
    precision, recall, _, n = precision_recall_fscore_support(audit["y"], predicted, average=None)
    np.testing.assert_allclose(table[["precision", "recall", "rows"]].T, [precision, recall, n])
    assert ((table["recall_low"] < recall) & (recall < table["recall_high"])).all()
    errors = pd.crosstab(audit["y"], predicted)
    assert len(report.confused) == 2 and report.confused["rows"].is_monotonic_decreasing
    assert all(errors.loc[a, b] == n for a, b, n in report.confused.itertuples(index=False))


@pytest.mark.parametrize("search", [{}, {"find": "yes", "audit": 0}])
def test_the_page_quotes_a_row_only_on_request(tmp_path, search):
    table = customers(range(400)).assign(text=lambda t: "secret " + truth(t) + " " + t["id"])
    table.loc[300:, "text"] = "secret, and very common"
    write_table(table.assign(id="secret-" + table["id"]), tmp_path / "a.csv")
    team = {"labelers": ["east", "west"], "overlap": 0.5, "text": "text", "model": None}
    campaign = campaign_on(tmp_path / "a.csv", **LARGE | team | {"audit": 30} | search)
    for batch in campaign.send():
        sheet = read_table(batch)
        said = np.where(sheet["x"] > 0.3 * ("east" in batch.name), "yes", "no")
        said = np.where(sheet["text"].str.contains("common"), "skip", said)
        write_table(sheet.assign(y=said, comment="secret <i>remark</i>"), batch, overwrite=True)
    campaign.collect()
    report = Campaign.open(tmp_path / "a.csv", classes=["no", "yes", "later"]).report()
    page = report.save(tmp_path / "r.html")
    assert "secret" not in page.read_text("utf-8") and "campaign." not in words_on(page)
    quoted = words_on(report.save(page, quote_rows=True))
    assert quoted.count("secret <i>remark</i>") == len(report.comments) > 10
    assert len(report.disagreements) and all(i in quoted for i in report.disagreements["id"])


def test_the_page_replaces_only_a_report(path):
    campaign = campaign_on(path, pages=True)
    page, report = campaign.send()[0].with_suffix(".html"), campaign.report()
    before = page.read_bytes()
    with pytest.raises(FileExistsError, match="is no report"):
        report.save(page)
    assert page.read_bytes() == before


def test_new_rows_are_automatic_from_the_reports_threshold_and_keep_its_promise(tmp_path):
    campaign, new = finished(tmp_path, noisy), customers(range(1000))[::-1]
    labeled, report = campaign.predict(new, precision=0.85), campaign.report(precision=0.85)
    assert report.risk == 0.02 and labeled.attrs["threshold"] == report.automatic["threshold"]
    p = campaign.model().predict_proba(new)
    assert labeled[list(new)].equals(new) and 0.3 < labeled["automatic"].mean() < 1
    assert labeled["automatic"].tolist() == list(p.max(axis=1) >= report.automatic["threshold"])
    np.testing.assert_allclose(labeled[["probability", "probability_yes"]].T, [p.max(1), p[:, 1]])
    assert np.mean((labeled["predicted_label"] == noisy(new))[labeled["automatic"]]) > 0.85
    assert not campaign.predict(new, precision=0.999)["automatic"].any()


def test_a_prediction_uses_up_risk_as_a_report_does(tmp_path):
    campaign = finished(tmp_path, noisy)
    campaign.predict(customers())
    row_id, label = next(iter(labels(campaign).items()))
    campaign.correct(row_id, {"yes": "no", "no": "yes"}[label])
    assert campaign.report().risk < 0.02


def test_a_new_row_without_a_text_is_never_automatic(tmp_path):
    table = customers(range(400)).assign(text=lambda t: truth(t) + " please " + t["id"])
    campaign = finished(tmp_path, table=table, text="text", model=None)
    labeled = campaign.predict(table[:3].assign(text=["yes please", "", None]), precision=0.8)
    assert labeled["automatic"].tolist() == [True, False, False]


@pytest.mark.parametrize(("column", "cell"), [("x", "1,5"), ("day", "03.12.2024")])
def test_a_number_or_date_in_another_spelling_is_not_taken_for_an_empty_cell(path, column, cell):
    write_table(table := customers().assign(day=["2024-01-31", "n/a"] * 60), path, overwrite=True)
    table.loc[::2, "day"] = [f"2024-03-{n % 28 + 1:02}" for n in range(60)]
    write_table(table, path, overwrite=True)
    campaign = play(campaign_on(path), 3)
    days = pd.to_datetime(table["day"], errors="coerce")
    for spelling in ("%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"):
        respelled = campaign.predict(table.assign(day=days.dt.strftime(spelling).fillna("n/a")))
        assert respelled["probability"].equals(campaign.predict(table)["probability"])
    with pytest.raises(ValueError, match=f"'{column}' has cells such as '{cell}'"):
        campaign.predict(table.assign(**{column: cell}))


def test_new_rows_without_guesses_need_the_model_without_them(path):
    write_table(customers().assign(llm=truth), path, overwrite=True)
    campaign = play(campaign_on(path, guess="llm"), 3)
    with pytest.raises(ValueError, match="needs_guesses=False"):
        campaign.predict(customers())
    labeled = campaign.predict(customers(), needs_guesses=False)
    assert np.mean(labeled["predicted_label"] == truth(labeled)) > 0.8


def test_the_models_columns_come_back_neither_as_answers_nor_as_features(path):
    campaign = play(campaign_on(path), 2)
    campaign.send()
    before, predicted = campaign.table, campaign.predict(customers().assign(y=None))
    write_table(predicted, path.with_name("new-predicted.csv"))
    campaign.collect()
    campaign.update(predicted)
    campaign.update(campaign.export().drop(columns=["y", "source", "probability"]))
    assert campaign.table.equals(before)


@pytest.mark.parametrize("cell", ["1", None])
def test_a_row_with_a_category_that_the_campaign_never_saw_is_not_automatic(tmp_path, cell):
    campaign = finished(tmp_path, table=customers(range(400)).assign(town=["01", "A3"] * 200))
    with pytest.warns(UserWarning, match="never seen these in column 'town'"):
        labeled = campaign.predict(pd.DataFrame({"x": 2, "town": ["a3", cell]}), precision=0.8)
    assert labeled["automatic"].tolist() == [True, False]


def test_repeated_texts_count_once_and_a_persons_label_for_one_is_not_overruled(tmp_path):
    table = customers(range(600)).assign(text=lambda t: truth(t) + " please " + t["id"])
    table.loc[400:, ["text", "x"]] = "yes please", 3
    campaign = finished(tmp_path, table=table, text="text", model=None)
    audited = campaign.table.query("audit_sample and y == 'yes'").nlargest(1, "x")
    campaign.correct(audited["id"].item(), "no")  # which the model does not learn from
    assert campaign.report(precision=0.7).verdict.count("of different texts") == 2
    new = pd.concat([audited.assign(text=audited["text"].str.upper()), table[-1:]])
    labeled = campaign.predict(new, precision=0.7)
    assert labeled["predicted_label"].tolist() == ["yes", "yes"]
    assert labeled["probability"].min() >= labeled.attrs["threshold"]
    assert labeled["automatic"].tolist() == [False, True]


def test_more_money_is_advised_only_while_rows_are_left(path):
    write_table(customers(range(30)), path, overwrite=True)
    campaign = campaign_on(path, batch_size=30, audit=0)
    fill(*campaign.send(), answers=["skip"] + ["no"] * 29)
    campaign.collect()
    assert campaign.report().verdict.endswith("Add more rows, since a model needs more labels.")


@pytest.mark.parametrize("settings", [{}, {"budget": 10, "find": "yes"}])
def test_the_status_says_finished_just_when_send_has_nothing(path, settings):
    table = customers(range(30)).assign(text=[f"text {n}" * (n % 3 > 0) for n in range(30)])
    write_table(table, path, overwrite=True)
    campaign = campaign_on(path, text="text", model=None, audit=0, **settings)
    while not campaign.status()["finished"]:
        batches = campaign.send() or [path.parent / campaign.status()["ties"][0]["file"]]
        for batch in batches:
            fill(batch, answers=["skip", *truth(read_table(batch))[1:]])
        campaign.collect()
    assert campaign.send() == [] and campaign.status()["finished"]
