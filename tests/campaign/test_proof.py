"""What the report can prove, and what a reader can buy when it cannot."""

import numpy as np
import pandas as pd
import pytest
from campaign.office import (
    beside,
    bytes_in,
    campaign_on,
    customers,
    fill,
    labels,
    other,
    play,
    truth,
)
from sklearn.svm import LinearSVC

from labeling_campaign import Campaign, read_table, write_table

TEAM = ["east", "west"]


def audit_of(campaign):
    return set(campaign.table.query("audit_sample")["id"])


def careless_round(campaign, rng, wrong):
    """``wrong`` gives each labeler's share of wrong answers. The owner settles the ties."""
    for path in campaign.send():
        right = truth(read_table(path))
        slips = rng.random(len(right)) < wrong[path.stem.rpartition("-")[2]]
        fill(path, answers=np.where(slips, [*map(other, right)], right))
    campaign.collect()
    for path in campaign.files:
        if "-ties-" in path.name:
            fill(path)
    campaign.collect()


def test_a_larger_audit_keeps_every_label_and_is_drawn_once(path, capsys):
    before = play(campaign_on(path, budget=100, batch_size=20), 3)
    campaign = Campaign.open(path, audit=40, model=None)
    assert "grows by 30" in capsys.readouterr().out
    audit = audit_of(campaign)
    assert len(audit) == 40 and audit_of(before) < audit and labels(campaign) == labels(before)
    assert "not answered yet" in campaign.report().text
    assert audit == audit_of(play(campaign_on(path, budget=100, batch_size=20, audit=40), 2))
    assert audit <= labels(Campaign.open(path, model=None)).keys()


def test_bought_rows_join_a_larger_audit_as_often_as_others(path):
    write_table(customers(range(1000)), path, overwrite=True)
    before = play(campaign_on(path, budget=310, batch_size=155), 2)
    bought = labels(before).keys() - audit_of(before)
    new = audit_of(campaign_on(path, budget=900, audit=410)) - audit_of(before)
    assert len(new & bought) / len(new) == pytest.approx(300 / 990, abs=0.05)


def test_an_audit_neither_shrinks_nor_takes_labels_that_came_with_the_table(path):
    table = customers()
    write_table(
        table.assign(y=np.where(table.index < 60, truth(table), None)), path, overwrite=True
    )
    audit = audit_of(play(campaign_on(path)))
    with pytest.warns(UserWarning, match="not shrink"):
        assert audit_of(campaign_on(path, audit=5)) == audit
    files = bytes_in(path.parent)
    with pytest.raises(ValueError, match="only 50 are left"):
        campaign_on(path, audit=61)
    assert bytes_in(path.parent) == files
    assert audit_of(campaign_on(path, audit=60)) == set(table["id"][60:])


def test_second_opinions_are_votes_from_someone_else_and_are_bought_once(path):
    campaign = play(campaign_on(path, labelers=TEAM, budget=30), 2)
    campaign.second_opinions(4)
    campaign.second_opinions()
    campaign.second_opinions()
    east, west = campaign.send()
    assert {*read_table(east)["id"], *read_table(west)["id"]} == audit_of(campaign)
    fill(east)
    tied = fill(west, answers=[*map(other, truth(read_table(west)))])
    campaign.collect()
    answers = campaign.answers[campaign.answers["id"].isin(audit_of(campaign))]
    assert (answers.groupby("id")["labeler"].nunique() == 2).all() and campaign.spent == 30
    assert (
        set(read_table(beside(path, "-ties-01.xlsx"))["id"]) == set(tied) - labels(campaign).keys()
    )


def test_second_opinions_need_another_labeler_and_the_money(path):
    campaign = play(campaign_on(path, budget=25), 2)
    with pytest.raises(ValueError, match="another labeler"):
        campaign.second_opinions()
    campaign = campaign_on(path, budget=25, labelers=["west"])
    with pytest.raises(ValueError, match="room for 5 more"):
        campaign.second_opinions()
    campaign.second_opinions(5)
    assert set(read_table(*campaign.send())["id"]) < audit_of(campaign)


def test_money_for_a_second_opinion_that_nobody_can_give_is_freed(path):
    play(campaign_on(path, labelers=["east"], budget=30), 2)
    campaign_on(path, labelers=TEAM, budget=30).second_opinions()
    assert play(campaign_on(path, labelers=["east"], budget=30), 2).spent == 30
    assert len(labels(campaign_on(path, labelers=["east"], budget=30))) == 30


def test_the_report_blames_a_careless_labeler_and_second_opinions_bring_the_proof(path):
    write_table(customers(range(1000)), path, overwrite=True)
    rng, wrong = np.random.default_rng(0), {"east": 0.02, "west": 0.2}
    settings = {"labelers": TEAM, "overlap": 0.3, "audit": 150, "batch_size": 300}
    campaign = campaign_on(path, budget=390, **settings)
    careless_round(campaign, rng, wrong)
    report = campaign.report(precision=0.9)
    assert report.automatic is None and "Labelers' errors" in report.text
    assert "Too few" not in report.text and "second_opinions" in report.text
    assert report.labelers["right"].tolist() == pytest.approx([0.98, 0.8], abs=0.09)

    campaign = campaign_on(path, budget=540, **settings)
    campaign.second_opinions()
    careless_round(campaign, rng, wrong)
    assert campaign.report(precision=0.9).automatic["share"] > 0.5


def test_unsettled_ties_count_as_errors_and_judge_no_labeler(path):
    write_table(customers(range(400)), path, overwrite=True)
    campaign = campaign_on(path, labelers=TEAM, overlap=1, budget=400, audit=100, batch_size=200)
    east, west = campaign.send()
    fill(east)
    right = truth(read_table(west))
    fill(west, answers=[other(y) if n % 4 == 0 else y for n, y in enumerate(right)])
    campaign.collect()
    report = campaign.report(precision=0.9)
    assert report.score.loc["accuracy", "estimate"] > 0.95 and "ties count as errors" in report.text
    assert report.automatic is report.labelers is report.forecast is None


def test_asking_again_does_not_hide_a_labelers_errors(path):
    campaign = campaign_on(path, labelers=TEAM, overlap=1, budget=120, audit=0, batch_size=60)
    east, west = campaign.send()
    fill(east)
    fill(
        west, answers=[other(y) if n % 4 == 0 else y for n, y in enumerate(truth(read_table(west)))]
    )
    campaign.collect()
    before = campaign.report()
    campaign = campaign_on(path, labelers=TEAM, budget=135, audit=0)
    campaign.ask_again(before.disagreements)
    after = play(campaign).report()
    assert after.agreement == pytest.approx(before.agreement) and after.disagreements.empty
    assert after.labelers["right"].tolist() == pytest.approx([1, 0.75], abs=0.01)


def test_money_for_a_larger_audit_completes_it(path):
    write_table(customers(range(1000)), path, overwrite=True)
    play(campaign_on(path, budget=100, batch_size=100, audit=50))
    campaign = play(campaign_on(path, budget=200, batch_size=100, audit=150))
    assert audit_of(campaign) <= labels(campaign).keys()


def test_a_larger_audit_leaves_labels_to_train_on(path):
    play(campaign_on(path, budget=120, batch_size=120))
    with pytest.raises(ValueError, match="too few labels to train"):
        campaign_on(path, budget=120, audit=119)


def test_the_report_names_skips_and_needs_neither_probabilities_nor_a_large_table(path):
    campaign = campaign_on(path, budget=80, batch_size=80, audit=40)
    (batch,) = campaign.send()
    rows = read_table(batch)
    skipped = rows["id"].isin(sorted(audit_of(campaign))[:7])
    fill(batch, answers=np.where(skipped, "skip", truth(rows)))
    campaign.collect()
    report = campaign.report()
    assert "7 skipped or tied" in report.text and report.forecast is None
    report = Campaign.open(path, model=LinearSVC()).report()
    assert "no probabilities" in report.text and len(report.shares) == 2


def test_the_report_says_what_a_larger_audit_would_prove_and_when_labels_stop_helping(path):
    write_table(customers(range(1000)), path, overwrite=True)
    report = play(campaign_on(path, budget=240, batch_size=80, audit=60), 3).report(precision=0.95)
    assert report.automatic is None and report.forecast["chance"].iloc[-1] > 0.6
    assert report.gain["low"] < 0 < report.gain["high"] and "likely to help" not in report.text


def messages_with_copies(path, n_copies):
    texts = [f"{topic} number {n}" for n in range(150) for topic in ("bill", "login", "parcel")]
    table = pd.DataFrame({"text": [*texts, *["where is my parcel"] * n_copies, None]})
    write_table(table.reset_index(names="id"), path, overwrite=True)
    classes = ["bill", "login", "parcel"]
    return Campaign(path, target="y", text="text", classes=classes, budget=160, audit=60), classes


def answer_by_words(campaign, classes, skipped=None):
    while paths := campaign.send():
        batch = read_table(*paths)
        said = batch["text"].str.extract(f"({'|'.join(classes)})")[0]
        write_table(
            batch.assign(y=said.mask(batch["text"] == skipped, "skip")), *paths, overwrite=True
        )
        campaign.collect()
    return campaign.report()


@pytest.mark.parametrize("n_copies", [0, 450])
def test_shares_are_of_the_rows_and_narrower_than_the_audits_own(path, n_copies):
    shares = answer_by_words(*messages_with_copies(path, n_copies)).shares
    real = pd.Series({"bill": 150, "login": 150, "parcel": 150 + n_copies}) / (450 + n_copies)
    real = real[shares.index]
    np.testing.assert_allclose(shares["mean"], real, atol=0.02)
    assert real.between(shares["low"], shares["high"]).all()
    assert (shares["high"] - shares["low"]).max() < 0.75 * 2 * 1.96 * np.sqrt(2 / 9 / 60)


def test_a_frequent_text_without_a_label_widens_the_shares(path):
    report = answer_by_words(*messages_with_copies(path, 450), skipped="where is my parcel")
    assert "fill 50%" in report.text and "ids, 450, to" in report.text
    assert (report.shares["high"] - report.shares["low"] > 0.5).all()
