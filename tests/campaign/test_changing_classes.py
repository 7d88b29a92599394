"""Classes are renamed, merged and added while a campaign runs, and rows are asked again."""

import shutil

import joblib
import numpy as np
import openpyxl
import pytest
from campaign.office import (
    beside,
    bytes_in,
    campaign_on,
    customers,
    edit,
    fill,
    labels,
    lose_the_store,
    play,
    without_codes,
)

from labeling_campaign import Campaign, read_table, write_table
from utils import agreement, majority_vote

THREE = {"svn": "Old", "git": "New", "other": ""}
MERGE = {"svn": "tools", "git": "tools"}
TEAM = {"labelers": ["east", "west"], "overlap": 0.2}


def three(table):
    return np.array(list(THREE))[np.digitize(table["x"], [-0.5, 0.5])]


def answer(campaign, how=three):
    for batch in (batches := campaign.send()):
        write_table(read_table(batch).assign(y=how), batch, overwrite=True)
    campaign.collect()
    return batches


@pytest.fixture
def campaign(path):
    campaign = campaign_on(path, classes=THREE, batch_size=20, budget=100, positive="git")
    answer(campaign), answer(campaign)
    return campaign


def test_a_merge_reaches_the_answers_the_files_the_report_and_the_model(path, campaign):
    before = labels(campaign)
    campaign.rename(MERGE)
    assert labels(campaign) == {i: MERGE.get(label, label) for i, label in before.items()}
    today = {"tools", "other"}
    for kind in ("-answers.csv", "-campaign.csv"):
        table = read_table(beside(path, kind))
        assert set(table["label" if "label" in table else "y"].dropna()) == today
    assert set(campaign.answers["label"]) == set(campaign.report().shares.index) == today
    assert set(campaign.model().classes_) == set(campaign.export()["y"]) == today
    assert campaign.ranking()["predicted_label"].iloc[0] == "tools" and campaign.spent == 40
    sheet = read_table(*campaign.send(), sheet="how to label")
    assert sheet.values.tolist()[0] == ["tools", "Old; New"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_files_with_former_names_still_read(path, campaign):
    (out,), old_export = campaign.send(), beside(path, "-old.csv")
    shutil.copy(beside(path, "-campaign.csv"), old_export)
    campaign.rename(MERGE)
    campaign.rename({"tools": "version-control"})
    row_id = next(i for i, label in labels(campaign).items() if label == "other")
    edit(old_export, row_id, "SVN")
    assert campaign.update(old_export, overwrite=True)["id"].tolist() == [row_id]
    campaign.update(customers([120]).assign(y="git"))
    ids = fill(out, answers=["git", "tools", "version control", "other"] * 5)
    write_table(read_table(beside(path, "-batch-01.xlsx")), beside(path, "-batch-01.csv"))
    campaign.collect()
    now = labels(campaign)
    assert {now[i] for i in (row_id, "120", *ids[:3])} == {"version-control"}
    assert campaign.spent == 60 and len(campaign.answers) == 62


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_notebook_with_the_old_names_can_run_again(path, campaign, is_lost):
    for _ in range(2):
        if is_lost:
            lose_the_store(path)
        again = campaign_on(path, classes=THREE, budget=100, positive="git")
        again.collect()
        again.rename({"svn": "git"})
        again.rename({"git": "tools"})
        assert set(labels(again).values()) == {"tools", "other"} and again.spent == 40


def test_a_campaign_that_is_open_elsewhere_follows(path, campaign):
    Campaign.open(path, model=None).rename(MERGE)
    answer(campaign)
    assert set(labels(campaign).values()) == {"tools", "other"} and campaign.spent == 60


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_merge_can_be_undone_also_for_answers_that_came_after_it(path, campaign, is_lost):
    campaign.send()
    campaign.rename({"svn": "git"})
    answer(campaign)
    if is_lost:
        lose_the_store(path)
    campaign = campaign_on(path, classes=["git", "other"], budget=100)
    campaign.rename({"svn": "svn"})
    table = Campaign.open(path, model=None).table.dropna(subset="y")
    assert len(table) == 60 and table["y"].tolist() == three(table).tolist()
    assert campaign.report().earlier.empty


@pytest.mark.parametrize("names", [{0: "no", 1: "yes"}, {0: 2.5, 1: 0.5}, {"TRUE": "Yes"}])
def test_labels_of_any_type_can_be_renamed_without_a_list_of_classes(path, names):
    campaign = campaign_on(path, classes=(), batch_size=30)
    answer(campaign, lambda table: (table["x"] > 0).astype(int))
    campaign.rename(names)
    expected = {0, "Yes"} if "TRUE" in names else set(names.values())
    assert {*map(str, campaign.model().classes_)} == {*map(str, expected)}


def test_a_column_of_guesses_may_keep_the_former_names(path, tmp_path):
    table = customers().assign(llm=three)
    write_table(table, path, overwrite=True)
    campaign = campaign_on(path, classes=THREE, guess="llm", batch_size=30)
    answer(campaign)
    campaign.rename(MERGE)
    joblib.dump(campaign.model(), tmp_path / "model.joblib")
    predicted = joblib.load(tmp_path / "model.joblib").predict(table.assign(x=2))
    assert predicted.tolist() == [MERGE.get(guess, guess) for guess in table["llm"]]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"hg": "tools"}, "No class is called 'hg'"),
        ({"svn": "git", "git": "svn"}, "would be misread"),
        ({"svn": "git", "git": "tools"}, "would be misread"),
        ({"git": "other"}, "would be misread"),
        ({"git": "misc", "svn": "misc"}, "single class"),
        ({"git": "skip"}, "cannot be called"),
        ({"git": " "}, "cannot be called"),
        (["git"], "takes a dict"),
    ],
)
def test_a_rename_that_cannot_be_right_changes_nothing(path, campaign, names, message):
    campaign.rename({"other": "misc"})
    before = bytes_in(path.parent)
    with pytest.raises(ValueError, match=message):
        campaign.rename(names)
    assert bytes_in(path.parent) == before


def late(table):
    return np.where(table["x"] > 1, "late", np.where(table["x"] > 0, "yes", "no"))


@pytest.mark.parametrize("team", [{}, TEAM], ids=["alone", "team"])
def test_a_class_that_is_found_late_reaches_the_earlier_rows(path, team):
    settings = {"budget": 120, "batch_size": 20, "audit": 20} | team
    campaign = play(campaign_on(path, **settings), 2)
    assert "ask_again" not in campaign.report().text
    campaign = campaign_on(path, classes=["no", "yes", "late"], **settings)
    report, spent = campaign.report(), campaign.spent
    assert "'late' along the way. 40 earlier labels, 20 of them in the audit" in report.text
    assert "ask_again" in report.text and report.shares.loc["late", "mean"] == 0

    ids = report.earlier.query("y == 'yes'")["id"]
    campaign.ask_again(ids)
    campaign.ask_again(ids)
    assert campaign.spent == spent
    batches = answer(campaign, late)
    assert set(ids) < {i for batch in batches for i in read_table(batch)["id"]}
    assert campaign.spent == spent * 1.5 + len(ids)
    table, now = campaign.table.dropna(subset="y"), campaign.report()
    assert len(table) == 60 and table["y"].tolist() == late(table).tolist()
    assert now.shares.loc["late", "mean"] > 0 and set(now.earlier["y"]) == {"no"}
    assert now.by_round["spent"].iloc[-1] == campaign.spent
    for answers in (campaign.answers, read_table(beside(path, "-answers.csv"))):
        assert majority_vote(answers)["label"].to_dict() == labels(campaign)
        assert agreement(answers) == pytest.approx(now.agreement, nan_ok=True)


def first_label(campaign):
    return next(iter(labels(campaign).items()))


@pytest.mark.parametrize(("said", "label"), [("same", "same"), ("skip", "same"), ("late", "late")])
def test_each_new_answer_is_paid_for_and_a_skip_keeps_the_label(path, said, label):
    campaign = campaign_on(path, classes=["same", "late"], budget=12)
    answer(campaign, "same")
    row_id, _ = first_label(campaign)
    for spent in (11, 12):
        campaign.ask_again(row_id)
        campaign = campaign_on(path, classes=["same", "late"], budget=spent)
        (batch,) = answer(campaign, said)
        assert read_table(batch)["id"].tolist() == [row_id]
        assert labels(campaign)[row_id] == label and campaign.spent == spent
        campaign = campaign_on(path, classes=["same", "late"], budget=12)
    assert campaign.send() == []


def test_the_new_answer_replaces_an_earlier_correction_but_not_a_later_one(path):
    campaign = play(campaign_on(path, classes=["no", "yes", "late"], **TEAM))
    early, later = list(labels(campaign))[:2]
    campaign.correct(early, "late")
    campaign.ask_again([early, later])
    campaign.correct(later, "late")
    answer(campaign, "no")
    assert [labels(campaign)[i] for i in (early, later)] == ["no", "late"]


def test_a_second_opinion_comes_from_another_labeler_or_from_who_is_left(path):
    campaign = play(campaign_on(path, labelers=["east", "west"]))
    ids = campaign.answers.query("labeler == 'east'")["id"]
    campaign.ask_again(ids)
    assert set(ids) <= set(read_table(campaign.send()[1])["id"])
    campaign = campaign_on(path, labelers=["east"], classes=["no", "yes", "late"])
    answer(campaign, "late")
    assert {labels(campaign)[i] for i in ids} == {"late"} and campaign.spent == 25


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("lost", ["", "store", "store sent"])
@pytest.mark.parametrize("copy", [read_table, without_codes])
def test_an_old_file_does_not_answer_the_new_question(path, lost, copy):
    settings = {"classes": ["no", "yes", "late"], "accept_corrections": True}
    campaign = play(campaign_on(path, **settings))
    row_id, _ = first_label(campaign)
    campaign.ask_again([row_id])
    campaign.send()
    copy(beside(path, "-batch-01.xlsx")).to_csv(beside(path, "-batch-01.csv"), index=False)
    campaign.collect()
    assert campaign.spent == 10
    answer(campaign, "late")
    if "store" in lost:
        lose_the_store(path)
    if "sent" in lost:
        beside(path, "-sent.csv").unlink()
    campaign = campaign_on(path, **settings)
    campaign.collect()
    assert labels(campaign)[row_id] == "late" and len(campaign.answers) == campaign.spent == 21


def test_asking_again_waits_for_the_next_round_and_keeps_its_money(path):
    campaign = play(campaign_on(path, budget=23))
    ids, out = list(labels(campaign)), campaign.send()
    for wrong, message in {"nine": "no id nine", tuple(ids[:4]): "room for 3 more"}.items():
        with pytest.raises(ValueError, match=message):
            campaign.ask_again(wrong)
    campaign.ask_again([*ids[:2], read_table(*out)["id"][0]])
    assert campaign.send() == out
    (batch,) = play(campaign).send()
    assert len(read_table(batch)) == 3 and set(ids[:2]) < set(read_table(batch)["id"])


def test_the_suspects_can_be_asked_again_as_they_are(campaign, capsys):
    suspects = campaign.report().suspects
    campaign.ask_again(suspects)
    assert set(suspects["id"]) < set(read_table(*campaign.send())["id"])
    audited = campaign.table.query("audit_sample")["id"]
    assert not audited.isin(suspects["id"]).any() and "too high" not in capsys.readouterr().out
    campaign.ask_again(audited[:1])
    assert "score will be too high" in capsys.readouterr().out


@pytest.mark.parametrize("merge", [MERGE, {"svn": "git"}])
def test_after_a_merge_is_undone_a_file_from_its_time_does_not_merge_again(path, campaign, merge):
    before = labels(campaign)
    campaign.rename(merge)
    merged = campaign.table
    campaign.rename({name: name for name in merge})
    with pytest.raises(ValueError, match="would replace.*\n.*'svn', now"):
        campaign.update(merged)
    assert labels(campaign) == before
    sheet = openpyxl.load_workbook(*campaign.send())["how to label"]
    assert {row[0]: row[1] for row in [*sheet.values][2:] if row[1]} == {"svn": "Old", "git": "New"}


def test_a_late_answer_to_the_old_question_is_paid_for_and_makes_no_tie(path):
    campaign = campaign_on(path, classes=["no", "yes", "late"], **TEAM | {"overlap": 1})
    east, west = campaign.send()
    fill(east), fill(west, rows=slice(1), to=beside(west, ".csv"))
    campaign.collect()
    row_id = read_table(west)["id"][1]
    campaign.ask_again([row_id])
    answer(campaign, "late")
    spent = campaign.spent
    fill(west, rows=slice(2))
    campaign.collect()
    assert labels(campaign)[row_id] == "late" and campaign.spent == spent + 1


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(4))
def test_in_any_history_a_row_has_its_latest_answer_under_todays_name(path, seed):
    rng, today = np.random.default_rng(seed), {name: name for name in "abcdefgh"}
    team, latest, out, n_paid = ["east", "west"] * (seed % 2), {}, {}, 0

    def reopened():
        return campaign_on(path, classes=[*today], labelers=team, budget=99, batch_size=6, audit=4)

    campaign = reopened()
    steps = ["send", "fill", "fill", "ask", "rename", "restart", "lose the store", "copy"]
    for turn, step in enumerate(["send", "fill", *rng.choice(steps, 22)]):
        if step == "send":
            sheets = (file for file in campaign.send() if file.suffix == ".xlsx")  # not a copy
            out = {file: read_table(file).astype({"y": object}) for file in sheets} | out
        for file, batch in out.items() if step == "fill" else ():
            for row in batch.index[batch["y"].isna() & (rng.random(len(batch)) < 0.7)]:
                batch.loc[row, "y"] = latest[batch["id"][row]] = rng.choice([*today])
                n_paid += 1
            write_table(batch, file, overwrite=True)
        if step == "ask":
            campaign.ask_again(rng.choice([*latest], 3))
        if step == "rename" and len(names := sorted({today[k] for k in latest.values()})) > 2:
            old, new = rng.choice(names[1:]), rng.choice([names[0], f"new-{turn}"])
            campaign.rename({old: new})
            today = {k: new if name == old else name for k, name in today.items()}
        if step == "copy":
            for file, batch in out.items():
                write_table(batch, beside(file, f" ({turn}).csv"))
        if step in ("restart", "lose the store"):
            if step != "restart":
                lose_the_store(path)
            campaign = reopened()
        campaign.collect()
        assert labels(campaign) == {i: today[label] for i, label in latest.items()}, step
        assert campaign.spent == len(campaign.answers) == n_paid
