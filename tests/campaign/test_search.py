"""A campaign with find=, and what must not make its proof false."""

import shutil
from contextlib import chdir

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from campaign.office import customers
from sklearn.svm import LinearSVC

import utils
from labeling_campaign import Campaign, read_table, write_table

N_ROWS, N_POSITIVES = 400, 40


def records(ids=range(N_ROWS)):
    """Random words. The first rows are the positives, and share one more word."""
    words = (np.random.default_rng(i).integers(300, size=6) for i in ids)
    texts = [" ".join(f"w{n}" for n in row) for row in words]
    texts = [text + " otter" * (i < N_POSITIVES) for i, text in zip(ids, texts, strict=True)]
    return pd.DataFrame({"id": ids, "text": texts, "y": None})


def start(folder, table=None, known=(0,), **settings):
    table = records() if table is None else table
    write_table(table.assign(y=table["id"].map(dict.fromkeys(known, "yes"))), folder / "a.csv")
    usual = {"target": "y", "text": "text", "classes": ["no", "yes"], "find": "yes", "recall": 0.9}
    return Campaign(folder / "a.csv", **usual | {"batch_size": 40} | settings)


def truly(row_id):
    return "yes" if row_id < N_POSITIVES else "no"


def answer(campaign, paths, label=truly):
    ids = []
    for path in paths:
        batch = read_table(path)
        write_table(batch.assign(y=batch["id"].map(label)), path, overwrite=True)
        ids += batch["id"].tolist()
    campaign.collect()
    return ids


def finish(campaign, label=truly):
    ids = []
    for _ in range(40):
        if not (paths := campaign.send()):
            return ids
        ids += answer(campaign, paths, label)
    raise AssertionError("The search does not end.")


def unread(campaign):
    return campaign.table["id"][campaign.table["y"].isna()].tolist()


def low(campaign):
    return campaign.report().recall["low"]


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """Copies of one search's folder: with its first random batch out, and at its end."""
    folder, kept = tmp_path_factory.mktemp("search"), {}
    campaign = start(folder)
    while paths := campaign.send():
        if not kept and campaign._steps.state.history.draws:
            kept["random"] = shutil.copytree(folder, tmp_path_factory.mktemp("kept") / "random")
        answer(campaign, paths)
    return kept | {"proved": folder}


@pytest.fixture
def at(stages, tmp_path):
    return lambda stage: Campaign(shutil.copytree(stages[stage], tmp_path / stage) / "a.csv")


def test_it_finds_them_early_and_stops_once_the_recall_is_proved(at):
    campaign = at("proved")
    report, table = campaign.report(), campaign.table
    assert report.recall.to_dict() == {"found": 40, "low": 40 / 44, "proved": True}
    assert campaign.send() == [] and report.reading_left == 0
    assert table["label_round"][:N_POSITIVES].max() <= 3 and not table["audit_sample"].any()
    assert 150 < campaign.spent == table["y"].count() - 1 < 320


def test_the_last_batch_holds_no_more_rows_than_the_proof_needs(at):
    campaign = at("random")
    n_before, n_unread = campaign.spent, len(unread(campaign))
    bounds = utils.most_positives(np.zeros(n_unread), n_unread, aim=5)
    assert at("proved").spent == n_before + np.argmax(bounds <= 4)


def test_a_record_is_judged_by_its_text_which_its_batch_shows_first(tmp_path, recwarn):
    table = records()[["id", "y", "text"]]
    table.insert(1, "page", np.where(table["id"] % 50, table["id"].astype(str), "e17"))
    (path,) = start(tmp_path, table, pages=True, instructions="Be strict.").send()
    assert list(read_table(path))[:5] == ["id", "text", "y", "comment", "page"]
    assert not recwarn.list


def test_the_report_draws_the_finds_and_counts_both_phases_in_its_method(at):
    campaign = at("random")
    n_ranked, expected = campaign.spent, campaign.report().reading_left
    n_random = len(finish(campaign))
    report = campaign.report()
    x, y = plt.gca().lines[0].get_data()
    assert (x[-1], y[0], y[-1]) == (n_ranked + n_random, 1, 40)
    assert n_random <= expected <= 1.5 * n_random
    campaign.remove(campaign.answers["id"][-60:])  # they were read all the same
    for method in (report.method, campaign.report().method):
        assert f"read {n_ranked + n_random} in batches, and found 39" in method
        assert f"{n_random} were drawn" in method and "90.9%" in method


def test_before_any_random_answer_every_unread_row_may_be_a_miss(at):
    campaign = at("random")
    assert low(campaign) == 40 / (40 + len(unread(campaign)))


def test_the_bound_rises_with_each_random_batch_and_holds_while_one_is_out(at):
    campaign = at("random")
    before = low(campaign)
    answer(campaign, campaign.send())
    after = low(campaign)
    campaign.send()
    assert before < after == low(campaign) < 0.9


def test_the_random_rows_are_not_the_models_favorites(tmp_path):
    """Of the negatives, the model prefers those with a high x."""
    table = pd.DataFrame({"id": range(N_ROWS), "x": -np.arange(N_ROWS)})
    campaign = start(tmp_path, table, text=[], model=utils.models.logistic())
    campaign.correct(N_ROWS - 1, "no")
    sent = finish(campaign)
    by_rank, at_random = sent[:80], sent[-40:]
    assert max(by_rank) == 80 and 0.25 < np.mean(np.array(at_random) > 240) < 0.75


def test_a_group_that_ranks_last_is_found_before_anything_is_proved(tmp_path):
    campaign = start(tmp_path)
    finish(campaign, lambda i: "yes" if i >= 380 else truly(i))
    recall = campaign.report().recall
    assert recall["proved"] and 0.9 <= recall["low"] <= recall["found"] / 60


def test_skipped_rows_count_as_missed_until_the_owner_decides_them(at):
    campaign = at("random")
    hard = answer(campaign, campaign.send(), lambda i: "skip")
    while "ties" not in (paths := campaign.send())[0].name:
        answer(campaign, paths)
    assert low(campaign) <= 0.5 and len(unread(campaign)) > len(hard) + 50
    assert sorted(answer(campaign, paths)) == sorted(hard)
    assert campaign.report().recall["proved"] and campaign.send() == []


def test_rows_that_nobody_can_decide_leave_the_recall_unproved(tmp_path):
    campaign = start(tmp_path, batch_size=100)
    finish(campaign, lambda i: "skip" if 30 <= i < 40 else truly(i))
    report = campaign.report()
    assert report.recall.to_dict() == {"found": 30, "low": 0.75, "proved": False}
    assert "out of reach" in report.text


def test_rows_that_came_back_empty_count_as_missed_and_are_asked_for_again(at):
    campaign = at("random")
    (first,) = campaign.send()
    left = read_table(first)["id"][:10].tolist()
    answer(campaign, [first], lambda i: None if i in left else "no")
    while (paths := campaign.send()) != [first]:
        answer(campaign, paths)
    assert low(campaign) < 0.8
    answer(campaign, [first])
    assert campaign.send() == []


@pytest.mark.parametrize("said", ["yes", "skip", None])
def test_removing_random_rows_that_spoil_the_proof_does_not_mend_it(at, said):
    campaign = at("random")
    (path,) = campaign.send()
    some = read_table(path)["id"][::4].tolist()
    answer(campaign, [path], lambda i: said if i in some else "no")
    campaign.remove(some)
    assert low(campaign) < 0.4
    finish(campaign)
    assert campaign.spent > at("proved").spent + 50


def test_removing_unread_rows_does_not_make_the_sample_look_larger(at):
    campaign = at("random")
    answer(campaign, campaign.send())
    before = low(campaign)
    campaign.remove(unread(campaign)[60:])
    assert low(campaign) == before


def test_rows_that_are_added_after_the_random_ones_began_are_missed_until_read(at):
    campaign, new = at("proved"), range(1000, 1030)
    campaign.update(records(new))
    assert low(campaign) == 40 / (44 + 30)
    assert sorted(finish(campaign, lambda i: "yes")) == list(new)
    assert campaign.report().recall["found"] == 70


def test_rows_that_are_added_earlier_are_sampled_like_the_others(tmp_path):
    campaign = start(tmp_path, records(range(200)))
    answer(campaign, campaign.send())
    campaign.update(records(range(200, 400)))
    finish(campaign)
    assert campaign.report().recall["proved"] and sum(i >= 200 for i in unread(campaign)) > 40


def test_a_correction_can_undo_the_proof_and_the_search_goes_on(at):
    campaign = at("proved")
    for row_id in range(1, 12):
        campaign.correct(row_id, "no")
    assert campaign.report().recall.to_dict() == {"found": 29, "low": 29 / 33, "proved": False}
    assert finish(campaign) and campaign.report().recall["proved"]


def test_a_random_row_that_is_corrected_into_a_find_loses_its_bet(at):
    campaign = at("random")
    drawn = finish(campaign)
    campaign.correct(drawn[0], "yes")
    assert low(campaign) < 0.9


def test_a_text_is_read_once_counts_once_as_a_find_and_with_its_copies_as_a_miss(tmp_path):
    table = records()
    table.loc[300:349, "text"] = table["text"][5].upper()
    table.loc[350:, "text"] = table["text"][299]  # one text that looks negative, in 51 rows
    campaign = start(tmp_path, table)
    sent = finish(campaign, lambda i: "yes" if i >= 299 else truly(i))
    assert sum(i == 5 or i >= 299 for i in sent) == 2
    assert campaign.report().recall[["found", "proved"]].tolist() == [41, True]


@pytest.mark.parametrize("drop", [[], ["journal"]])
def test_rows_with_one_title_share_an_answer_only_if_nothing_tells_them_apart(tmp_path, drop):
    table = records().assign(journal=lambda table: table["id"].map("journal {}".format))
    table.loc[340:, "text"] = "Editorial"
    campaign = start(tmp_path, table, drop=drop, batch_size=100)
    sent = finish(campaign, lambda i: "yes" if i >= 385 else truly(i))
    recall = campaign.report().recall
    assert sum(i >= 340 for i in sent) == 1 if drop else recall["found"] >= 0.9 * 55


def test_removing_the_copies_that_were_read_keeps_their_labels_and_the_proof(tmp_path):
    table = pd.concat([records(range(150))] * 2).assign(id=range(300))
    campaign = start(tmp_path, table.reset_index(drop=True))
    finish(campaign, lambda i: truly(i % 150))
    before = campaign.report().recall
    campaign.remove(range(150))
    assert campaign.report().recall.equals(before) and campaign.send() == []
    assert np.sum(campaign.table["y"] == "yes") == before["found"]


def test_more_finds_than_the_bound_allowed_take_the_proof_back(at):
    campaign = at("proved")
    for row_id in unread(campaign)[:5]:
        campaign.correct(row_id, "yes")
    assert low(campaign) == 45 / (45 + len(unread(campaign)))


def test_rows_without_a_text_are_searched_too(tmp_path):
    table = records()
    table.loc[360:, "text"] = None
    campaign = start(tmp_path, table)
    finish(campaign, lambda i: "yes" if i >= 360 else truly(i))
    assert campaign.report().recall["found"] >= 0.9 * 80


def test_a_higher_recall_takes_up_the_search_again(at):
    campaign = Campaign(at("proved").files[0], recall=0.95)
    assert finish(campaign) and low(campaign) >= 0.95 and unread(campaign)


def test_a_proved_search_still_asks_again(at):
    campaign = at("proved")
    campaign.ask_again([3])
    assert finish(campaign) == [3]


def test_a_proof_cancels_the_open_orders_but_not_a_request(at):
    campaign = at("random")
    answer(campaign, campaign.send())
    assert campaign.send()
    campaign = Campaign(campaign.files[0], recall=0.3)
    campaign.ask_again([3])
    assert finish(campaign) == [3]


def test_a_merge_of_the_class_can_be_undone(tmp_path):
    campaign = start(tmp_path, classes=["no", "maybe", "yes"])
    campaign.correct(1, "maybe")
    campaign.rename({"yes": "maybe"})
    assert campaign.report().recall["found"] == 2
    campaign.rename({"yes": "yes"})
    campaign.correct(2, "yes")
    campaign.correct(3, "yes")
    assert Campaign(tmp_path / "a.csv", find="yes").report().recall["found"] == 3


def test_the_class_can_be_renamed_but_not_exchanged(at):
    campaign = at("proved")
    campaign.rename({"yes": "include"})
    assert Campaign(campaign.files[0], find="Yes").report().recall["found"] == 40
    for other in ("no", None):
        with pytest.raises(ValueError, match="cannot become"):
            Campaign(campaign.files[0], find=other)


def test_the_ranking_and_the_export_are_about_the_class_to_find(tmp_path, recwarn):
    known = dict.fromkeys(range(10), "keep") | dict.fromkeys(range(50, 90), "reject")
    write_table(records().assign(y=lambda table: table["id"].map(known)), tmp_path / "a.csv")
    campaign = Campaign(tmp_path / "a.csv", target="y", text="text", find="keep")
    assert (campaign.ranking()["id"][:20] < N_POSITIVES).all() and not recwarn.list
    assert len(campaign.export()) == N_ROWS


def test_a_search_word_lasts_until_the_first_find(tmp_path):
    campaign = start(tmp_path, known=(), search="otter", batch_size=10)
    assert max(answer(campaign, campaign.send())) < N_POSITIVES
    campaign = Campaign(tmp_path / "a.csv", search="w17 ", batch_size=20)
    assert np.median(answer(campaign, campaign.send())) < N_POSITIVES
    assert read_table(campaign.send(search="w17 ")[0])["text"].str.contains("w17 ").all()


def test_without_examples_it_starts_at_random(tmp_path):
    campaign = start(tmp_path, known=())
    assert campaign.report().recall.to_dict() == {"found": 0, "low": 0, "proved": False}
    finish(campaign)
    assert campaign.report().recall["proved"] and unread(campaign)


def test_a_budget_ends_it_unproved(tmp_path):
    campaign = start(tmp_path, budget=100, cost=2)
    assert len(finish(campaign)) == 50 and not campaign.report().recall["proved"]


def test_a_team_with_pages_a_leaver_and_disputes(tmp_path):
    campaign = start(tmp_path, labelers=["east", "west", "north"], overlap=0.2, pages=True)
    while not campaign._steps.state.history.draws:
        answer(campaign, campaign.send())
        paths = campaign.send()
    assert all(path.with_suffix(".html").exists() for path in paths)
    answer(campaign, paths[:1], lambda i: "yes")
    answer(campaign, paths[1:2])
    campaign = Campaign(tmp_path / "a.csv", labelers=["east", "west"])
    finish(campaign)
    report = campaign.report()
    assert report.recall["proved"] and len(report.disagreements)
    assert not campaign.answers.duplicated(["id", "labeler"]).any()


@pytest.mark.parametrize(
    "options", [{}, {"model": utils.models.logistic(), "strategy": utils.strategies.greedy}]
)
def test_a_table_of_numbers(tmp_path, options):
    table = customers(range(400)).assign(id=range(400))
    is_high = table["x"] > 1.2
    write_table(table, tmp_path / "a.csv")
    with chdir(tmp_path):
        campaign = Campaign("a.csv", target="y", classes=[0, 1], find=1, recall=0.9, **options)
    sent = finish(campaign, lambda i: int(is_high[i]))
    assert is_high[sent[:150]].sum() == is_high.sum() and len(sent) < 300


def test_an_encoder_finds_what_shares_no_word(tmp_path):
    table = records(range(100, 400))
    meanings = {text: [n < 20, n >= 20, n / 300] for n, text in enumerate(table["text"])}
    campaign = start(tmp_path, table, known=[100], embed=lambda texts: [*map(meanings.get, texts)])
    assert set(range(101, 120)) < set(read_table(campaign.send()[0])["id"])


def test_another_campaigns_file_gives_its_labels_and_not_its_audit(tmp_path):
    campaign = start(tmp_path, records().assign(audit_sample=True))
    assert not campaign.table["audit_sample"].any() and campaign.send()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"find": "maybe"}, "must be one of"),
        ({"classes": []}, "two or more classes"),
        ({"recall": 95}, "recall must be a share"),
        ({"recall": "95%"}, "recall must be a share"),
        ({"recall": 0}, "recall must be a share"),
        ({"model": LinearSVC()}, "needs predict_proba"),
        ({"audit": 20}, "buys no audit"),
        ({"positive": "no"}, "cannot differ"),
        ({"find": None, "budget": 9}, "needs find="),
        ({"find": None}, "needs budget="),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, cause):
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        start(tmp_path, **settings)
    assert not list(tmp_path.glob("*.sqlite"))
