"""A campaign on text, with or without embeddings and guesses, and the model at its end."""

import subprocess
import sys
from collections import Counter

import joblib
import matplotlib.pyplot as plt
import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.utils.validation import check_is_fitted

import utils
from labeling_campaign import (
    Campaign,
    final_model,
    next_batch,
    read_table,
    start_campaign,
    write_table,
)
from tools.notebooks import ROOT

INTENTS = ["card_arrival", "exchange_rate", "pin_blocked", "request_refund"]
ALL = utils.load_dataset("banking77").drop_duplicates("text")
MESSAGES = ALL[ALL["intent"].isin(INTENTS)].sample(frac=1, random_state=0)
TRAIN, TEST = (MESSAGES[MESSAGES["split"] == split] for split in ("train", "test"))
TRUTH = dict(zip(ALL["text"], ALL["intent"], strict=True))
VECTORS = dict(
    zip(MESSAGES["text"], utils.load_embeddings("banking77")[MESSAGES.index], strict=True)
)


def stored(texts):
    return [VECTORS[text] for text in texts]


@pytest.fixture
def table():
    return pd.DataFrame({"id": range(len(TRAIN)), "message": TRAIN["text"].to_numpy(), "y": None})


@pytest.fixture
def open_campaign(tmp_path):
    def open_campaign(table=None, **settings):
        if table is not None:
            write_table(table, tmp_path / "a.csv", overwrite=True)
        usual = {"text": "message", "classes": INTENTS, "budget": 48, "batch_size": 16, "audit": 0}
        return Campaign(tmp_path / "a.csv", target="y", **usual | settings)

    yield open_campaign
    plt.close("all")


def answer(campaign):
    for path in (paths := campaign.send()):
        batch = read_table(path)
        write_table(batch.assign(y=batch["message"].map(TRUTH)), path, overwrite=True)
    campaign.collect()
    return paths


def finished(campaign):
    while answer(campaign):
        pass
    return campaign


def accuracy(model, **columns):
    return model.score(pd.DataFrame({"Message": TEST["text"], **columns}), TEST["intent"])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("embed", [None, stored])
@pytest.mark.parametrize("has_noise", [False, True])
def test_text_alone_or_beside_a_useless_number(open_campaign, table, embed, has_noise):
    noise = {"noise": lambda rows: np.arange(len(rows)) % 97 * 1e4} if has_noise else {}
    model = finished(open_campaign(table.assign(**noise), embed=embed)).model()
    assert accuracy(model, **{name: 0 for name in noise}) > 0.93


def test_an_ordinary_column_counts_beside_useless_text(table):
    table = table.assign(age=np.arange(len(table)) % 50)
    truth = np.where(table["age"] < 25, "young", "old")
    model = final_model(table.assign(y=truth)[:300], target="y", text="message")
    assert model.score(table[300:], truth[300:]) > 0.85


def test_free_text_that_is_left_out_is_named_before_any_money_is_spent(open_campaign, table):
    with pytest.raises(ValueError, match="text='message'"):
        open_campaign(table, text=None)
    with pytest.warns(UserWarning, match=r"\['message'\].*text="):
        campaign = open_campaign(table.assign(number=1), text=None)
    with pytest.warns(UserWarning, match=r"\['message'\].*text="):
        campaign.report()


def test_each_text_is_embedded_once_until_the_function_changes(open_campaign, table, capsys):
    asked = Counter()

    def counting(texts):
        asked.update(texts)
        return stored(texts)

    answer(open_campaign(table[:200], embed=counting))
    assert "200/200 texts embedded" in capsys.readouterr().out
    campaign = open_campaign(embed=counting)
    campaign.update(table)
    answer(campaign)
    open_campaign(embed=counting).model()
    # One text tries the function at the start, and three recognize it at each later opening.
    assert set(asked) == set(table["message"]) and asked.total() == len(table) + 1 + 3 + 3
    with pytest.warns(UserWarning, match="embedded again"):
        shorter = open_campaign(embed=lambda texts: np.array(stored(texts))[:, :50]).model()
    assert accuracy(shorter) > 0.8


def test_a_model_notices_that_its_embeddings_are_stale(open_campaign, table):
    signs = np.ones(384)
    campaign = open_campaign(table, embed=lambda texts: stored(texts) * signs)
    answer(campaign)
    signs[::2] = -1
    with pytest.raises(ValueError, match="different vectors than before"):
        accuracy(campaign.model())


def numbered(texts):
    return pd.DataFrame({"id": range(len(texts)), "message": texts})


def test_copies_and_empty_texts(open_campaign, table):
    texts = table["message"][:30].tolist()
    messy = [*texts, *(f" {text.upper()}" for text in texts), *[None, " "] * 50, 12345, 12345]
    campaign = open_campaign(numbered(messy), audit=10, batch_size=48)
    sent = read_table(*campaign.send())["message"].astype(str).str.strip().str.lower()
    assert len(sent) == sent.nunique() == 31
    marks = campaign.table["audit_sample"].to_numpy()
    assert marks[:30].tolist() == marks[30:60].tolist() and not marks[60:160].any()

    campaign.update(numbered([*messy, *texts]))
    grown = campaign.table["audit_sample"]
    assert grown[len(messy) :].tolist() == marks[:30].tolist()


def test_a_language_without_spaces_and_two_text_columns():
    table = pd.DataFrame(
        {
            "a": ["我的银行卡丢了", None, "我想申请退款", None],
            "b": [None, "银行卡还没到", None, "退款什么时候到"],
        }
    )
    model = final_model(table.assign(y=[7, 7, 9, 9]), target="y", text=["a", "b"])
    assert model.predict(pd.DataFrame({"a": ["请给我退款", "新银行卡"], "b": ""})).tolist() == [
        9,
        7,
    ]


def test_many_classes_and_long_texts(open_campaign, recwarn):
    classes, texts = sorted(set(ALL["intent"])), ALL["text"][::40]
    campaign = open_campaign(pd.DataFrame({"message": texts}), classes=classes, batch_size=30)
    book = openpyxl.load_workbook(*campaign.send())
    longest = max(book.active["B"], key=lambda cell: len(cell.value))
    assert longest.alignment.wrap_text and book.active.column_dimensions["B"].width == 60
    assert {cell.value for cell in book["labels"]["A"]} == {*classes, "skip"}
    finished(campaign).report()
    assert [w for w in recwarn if w.category is UserWarning] == []


def test_search_sends_matching_rows_outside_the_audit(table, capsys):
    table = start_campaign(table, target="y", text="message", audit=15)
    batch = next_batch(table, target="y", text="message", search="REFUND", size=20)
    assert len(batch) == 20 and batch["message"].str.contains("refund", case=False).all()
    assert not table["audit_sample"][batch["id"]].any()
    assert "audit is too small to score" in capsys.readouterr().out
    with pytest.warns(UserWarning, match="No row with 'zebra'"):
        assert len(next_batch(table, target="y", text="message", search="zebra", size=5)) == 5


def guesses_for(rows, share_right):
    rng = np.random.default_rng(0)
    wrong = np.roll(INTENTS, 1)[pd.Index(INTENTS).get_indexer(rows["intent"])]
    return np.where(rng.random(len(rows)) < share_right, rows["intent"].str.upper(), wrong)


@pytest.mark.parametrize(("share_right", "n_labels", "least"), [(0.95, 5, 0.92), (0.3, 80, 0.9)])
def test_guesses_help_few_labels_and_do_not_hold_back_many(table, share_right, n_labels, least):
    table = table.assign(
        llm=guesses_for(TRAIN, share_right), y=table["message"][:n_labels].map(TRUTH)
    )
    model = final_model(table, target="y", text="message", guess="llm", classes=INTENTS)
    assert accuracy(model, llm=guesses_for(TEST, share_right)) > least


def test_the_report(open_campaign, table, capsys):
    table = table.assign(llm=guesses_for(TRAIN, 0.9))
    campaign = open_campaign(table, guess="llm", audit=90, budget=180, batch_size=60)
    assert list(read_table(*campaign.send())) == ["id", "message", "y", "comment", "order_code"]
    assert campaign.report().score is None and "no score yet" in capsys.readouterr().out

    report = finished(campaign).report(precision=0.9)
    audit = campaign.table.query("audit_sample")
    assert "Spent 180 of 180" in capsys.readouterr().out and plt.get_fignums()
    assert report.by_round["spent"].tolist() == [60, 120, 180]
    rival = np.mean(audit["llm"].str.lower() == audit["y"])
    assert report.score.loc["accuracy_of_guesses", "estimate"] == pytest.approx(rival)
    assert report.score["estimate"].iloc[0] == campaign.model().score(audit, audit["y"])
    truth = TRAIN["intent"].value_counts(normalize=True)[report.shares.index]
    assert truth.between(report.shares["low"], report.shares["high"]).all()
    assert report.automatic["share"] > 0.8
    assert "takes 390" in campaign.report(precision=0.99).text


def test_saved_models_predict_in_a_new_process(table, tmp_path):
    table = table.assign(y=table["message"][:40].map(TRUTH), llm=guesses_for(TRAIN, 0.8))
    table = table.assign(size=table["message"].str.len(), town="Ély")
    letters = lambda texts: [[text.count(c) for c in "cardpinfuex"] for text in texts]  # noqa: E731
    ways = [{"drop": "message"}, {"text": "message", "guess": "llm"}]
    ways.append({"text": "message", "embed": letters, "drop": ["size", "town", "llm"]})
    models = [final_model(table, target="y", **way) for way in ways]
    new = table[-20:].drop(columns=["id", "y"]).assign(town="Rye")
    for model in models:
        check_is_fitted(model)
    with pytest.warns(UserWarning, match="set_embed"):
        joblib.dump((models, new), tmp_path / "saved")
    code = "import joblib, sys; models, new = joblib.load(sys.argv[1]);"
    code += "from labeling_campaign import set_embed;"
    code += "set_embed(models[2], lambda ts: [[t.count(c) for c in 'cardpinfuex'] for t in ts]);"
    code += "print([model.predict(new).tolist() for model in models])"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "saved"], cwd=ROOT)
    assert printed.decode().strip() == str([model.predict(new).tolist() for model in models])
    with pytest.raises(ValueError, match="no column 'message'"):
        models[1].predict(new.drop(columns="message"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"text": "mesage"}, "no column 'mesage'"),
        ({"text": None, "embed": stored}, "needs text="),
        ({"embed": 384}, "must be a function"),
        ({"embed": lambda texts: [0.0]}, "for each text"),
        ({"drop": ["message"]}, "two different purposes"),
        ({"guess": "id"}, "must name a class"),
    ],
)
def test_a_wrong_setting_sends_nothing(open_campaign, table, tmp_path, settings, cause):
    with pytest.raises(ValueError, match=cause):
        open_campaign(table, **settings).send()
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
