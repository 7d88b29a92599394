"""A finished model: what it takes, and the type and order of what it gives."""

import numpy as np
import pandas as pd
import pytest
from campaign.office import campaign_on, customers, fill
from sklearn.base import clone

from labeling_campaign import audit_score, final_model, rank_unlabeled, read_table
from utils.models import logistic

X = np.random.default_rng(0).normal(size=120)
CLASSES = [[0, 1], [False, True], [2, 10, 1], [0.5, 1.5, 10.5], ["b", "Z", "a"], [1, "other"]]


def typed(labels):
    return [(type(label), label) for label in labels]


@pytest.mark.parametrize("classes", CLASSES, ids=str)
@pytest.mark.parametrize("guess", [None, "llm"])
def test_labels_keep_their_type_and_classes_are_sorted(classes, guess):
    y = pd.Series(classes, dtype=object)[pd.qcut(X, len(classes), labels=False)].to_numpy()
    table = pd.DataFrame({"x": X, "y": y} | ({guess: y} if guess else {}))
    model = final_model(table, target="y", guess=guess, model=logistic())
    is_mixed = len({*map(type, classes)}) > 1
    assert typed(model.classes_.tolist()) == typed(classes if is_mixed else sorted(classes))
    predicted = model.predict(table)
    assert (model.classes_[model.predict_proba(table).argmax(axis=1)] == predicted).all()
    assert set(typed(predicted.tolist())) == set(typed(classes)) and np.mean(predicted == y) > 0.9
    assert (clone(model).fit(table, y.tolist()).predict(table) == predicted).all()


@pytest.mark.parametrize("classes", [[0, 1], [False, True], [0.5, 1.5]], ids=str)
@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.filterwarnings("ignore:The ranking looks for")
def test_answers_typed_as_text_come_out_as_numbers(path, classes, is_named):
    campaign = campaign_on(path, classes=classes * is_named, audit=0)
    (batch,) = campaign.send()
    fill(batch, answers=[str(classes[x > 0]) for x in read_table(batch)["x"]])
    campaign.collect()
    for labels in (campaign.model().predict(customers()), campaign.ranking()["predicted_label"]):
        assert set(typed(labels.tolist())) == set(typed(classes))


NOTES = pd.DataFrame({"note": [f"{w} {n}" for n in range(30) for w in ("no card", "a refund")]})
NOTES = NOTES.assign(y=["card", "refund"] * 30, audit_sample=np.arange(60) >= 30)


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_a_text_model_takes_a_list_of_texts(form):
    model = final_model(NOTES, target="y", text="note")
    assert model.predict(form(["my refund", "my card"])).tolist() == ["refund", "card"]


@pytest.mark.parametrize(("extra", "given"), [({"x": 1}, ["my card"]), ({}, "my card"), ({}, [{}])])
def test_where_texts_are_not_enough_it_asks_for_a_table(extra, given):
    with pytest.raises(ValueError, match="takes a DataFrame with the columns .'note'"):
        final_model(NOTES.assign(**extra), target="y", text="note").predict(given)


@pytest.mark.parametrize("reply", ["Label: {}.", "**{}**", '"{}"', "{{'class': '{}'}}"])
def test_a_guess_in_a_reply_is_read_or_counted(reply):
    guesses = ["It is not card", *NOTES["y"][1:].str.title().map(reply.format)]
    with pytest.warns(UserWarning, match="1 cells of column 'llm' name no class"):
        score = audit_score(
            NOTES.assign(llm=guesses), target="y", text="note", guess="llm", positive="card"
        )
    assert score.loc["accuracy_of_guesses", "estimate"] == 1


@pytest.mark.parametrize("rows", [NOTES, NOTES.assign(llm=None), ["my card"]])
def test_a_model_says_when_its_guesses_are_missing(rows):
    model = final_model(NOTES.assign(llm=NOTES["y"]), target="y", text="note", guess="llm")
    with pytest.warns(UserWarning, match="no guesses in 'llm'"):
        model.predict(rows)


def test_a_ranking_for_a_class_without_a_label_says_so():
    table = pd.DataFrame({"x": X[:9], "y": ["no", "yes"] * 4 + [None]})
    with pytest.warns(UserWarning, match="No label .* is 'legal' yet"):
        rank_unlabeled(table, target="y", classes=["no", "yes", "legal"], positive="legal")


def test_a_label_outside_the_classes_is_not_learned_although_other_cells_are_empty():
    table = pd.DataFrame({"x": X[:12], "y": ["no", "yes", "offen", None] * 3})
    with pytest.raises(ValueError, match="Stray labels.*'offen'"):
        rank_unlabeled(table, target="y", classes=["no", "yes"])
