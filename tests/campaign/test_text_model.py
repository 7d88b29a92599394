"""The default for text: its model, its choice of rows, its probabilities and what it saves."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import utils
from benchmarks.shared.text_tasks import Task
from benchmarks.suite import _ours
from labeling_campaign import audit_score, final_model, next_batch, rank_unlabeled
from labeling_campaign.model import _features, _text_model
from labeling_campaign.model._picking import _covering

ALL = utils.load_dataset("banking77").drop_duplicates("text").rename(columns={"intent": "label"})
VECTORS = dict(zip(ALL["text"], utils.load_embeddings("banking77")[ALL.index], strict=True))
CLASSES = sorted(name for name in set(ALL["label"]) if "top" in name)
MESSAGES = ALL[ALL["label"].isin(CLASSES)].sample(frac=1, random_state=0, ignore_index=True)
MESSAGES = MESSAGES[["text", "label"]].reset_index(names="id")
POOL, TEST = MESSAGES[:700], MESSAGES[700:]
OPTIONS = {"target": "label", "text": "text", "classes": CLASSES, "verbose": False}


def stored(texts):
    """It knows only the table's texts."""
    return np.array([VECTORS[text] for text in texts])


def letters(texts):
    """An encoder that knows every text, and nothing of its meaning."""
    return [[text.count(letter) + 1 for letter in "xzqj"] for text in texts]


def first(n, table=POOL):
    return table.assign(label=table["label"][:n])


def accuracy(model):
    return model.score(TEST, TEST["label"])


def test_on_words_the_machine_is_scikit_learns():
    X = TfidfVectorizer().fit_transform(POOL["text"]).astype(np.float32)
    y = POOL["label"].to_numpy()[:150]
    ours = _text_model.TextModel(slice(0, 0), (X[:0], y[:0]), meaning=0).fit(X[:150], y)
    theirs = LinearSVC(C=1 / (2 * _text_model._PENALTY), tol=1e-6).fit(X[:150], y)
    expected = _text_model._evened(theirs.decision_function(X[150:]))
    np.testing.assert_allclose(ours.scores(X[150:]), expected, atol=0.02)


def test_covering_is_the_plain_greedy_choice():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(60, 3)), rng.random(60)
    K = np.exp(-((points[:, None] - points) ** 2).sum(axis=2))
    closest, expected = K[0], []
    for _ in range(12):
        expected.append(int((np.maximum(K, closest) @ weights).argmax()))
        closest = np.maximum(closest, K[expected[-1]])
    assert _covering(K, K[0], weights, 12) == expected


@pytest.mark.parametrize("encoder", [True, False])
def test_the_suite_measures_the_public_functions_and_they_beat_chance(encoder, monkeypatch):
    monkeypatch.setattr(_ours, "BUDGET", 100)
    table, options = first(0), OPTIONS | {"embed": stored if encoder else None, "seed": 1}
    for _ in range(2):
        rows = next_batch(table, **options)["id"]
        table.loc[rows, "label"] = POOL["label"][rows]
    task = Task(POOL, TEST, VECTORS)
    chosen = _ours.default(task, 1, encoder=encoder)["accuracy"]
    assert accuracy(final_model(table, **options)) == chosen
    at_random = [_ours.default(task, seed, encoder=encoder, n_random=100) for seed in range(3)]
    assert chosen > np.mean([run["accuracy"] for run in at_random])


def test_an_encoder_counts_only_as_far_as_the_labels_bear_it_out():
    # Some encoders give all texts nearly the same direction.
    embeds = [None, letters, stored, lambda texts: stored(texts) + 0.3]
    without, useless, good, narrow = (final_model(first(120), embed=e, **OPTIONS) for e in embeds)
    assert accuracy(useless) == pytest.approx(accuracy(without), abs=0.005)
    assert min(accuracy(good), accuracy(narrow)) > accuracy(without) + 0.02


@pytest.mark.parametrize("wrong", [0, 0.4])
@pytest.mark.parametrize("guess", [None, "llm"])
def test_probabilities_are_calibrated(wrong, guess):
    rng = np.random.default_rng(0)

    def spoiled(share):
        slips = rng.choice(CLASSES, len(MESSAGES))
        return MESSAGES["label"].mask(rng.random(len(MESSAGES)) < share, slips)

    table = MESSAGES[["text"]].assign(label=spoiled(wrong), llm=spoiled(0.3))
    options = OPTIONS | {"guess": guess, "drop": [] if guess else ["llm"], "embed": stored}
    model, new = final_model(first(250, table[:700]), **options), table[700:]
    p, is_right = model.predict_proba(new), model.predict(new) == new["label"]
    assert p.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.06)
    for power in (0.5, 2):
        other = p**power / (p**power).sum(axis=1, keepdims=True)
        assert log_loss(new["label"], p) < log_loss(new["label"], other)


@pytest.mark.parametrize("n_labels", [2, 4])
def test_a_handful_of_labels_proves_no_certainty(n_labels):
    table = pd.DataFrame({"text": ["a card", "a refund", "my card", "my refund"][:n_labels]})
    model = final_model(table.assign(y=table["text"].str.split().str[1]), target="y", text="text")
    assert 0.5 < model.predict_proba(pd.DataFrame({"text": ["the card"]}))[0, 0] < 0.995


def test_text_without_spaces_does_as_well_as_a_plain_svm():
    # Each English word becomes one Chinese character, so single characters carry the meaning.
    words = MESSAGES["text"].str.lower().str.findall(r"\w+")
    signs = {word: chr(0x4E00 + n) for n, word in enumerate(sorted(set(words.explode())))}
    table = MESSAGES[["label"]].assign(text=["".join(map(signs.get, row)) for row in words])
    labeled, new = table[:150], table[700:]
    plain = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 2)), LinearSVC())
    plain.fit(labeled["text"], labeled["label"])
    ours = final_model(first(150, table[:700]), **OPTIONS)
    assert ours.score(new, new["label"]) > plain.score(new["text"], new["label"]) - 0.01


@pytest.mark.parametrize("model", [None, utils.models.logistic()])
@pytest.mark.parametrize("embed", [None, letters])
def test_a_saved_model_holds_no_rows_text(embed, model):
    table = first(40, POOL[:200]).copy()
    table.loc[:2, "text"] = ["chargeback", "stolen wallet", "我的银行卡丢了"]
    fitted = final_model(table, embed=embed, model=model, **OPTIONS)
    saved = pickle.dumps(fitted)
    assert [text for text in table["text"] if text.lower().encode() in saved.lower()] == []
    assert pickle.loads(saved).predict(TEST).tolist() == fitted.predict(TEST).tolist()


SETTINGS = {"sign": 1}


def changeable(texts):
    """Saved by name, like a function that loads whatever encoder is installed."""
    return SETTINGS["sign"] * np.array(letters(texts))


def test_a_saved_model_notices_another_encoder(monkeypatch):
    model = final_model(first(40, POOL[:99]), embed=changeable, **OPTIONS)
    loaded = pickle.loads(pickle.dumps(model))
    monkeypatch.setitem(SETTINGS, "sign", -1)
    for use in (lambda: loaded.predict(TEST), lambda: pickle.dumps(model)):
        with pytest.raises(ValueError, match="different vectors than before"):
            use()


def test_a_model_whose_embed_knows_only_the_table_is_saved_and_fitted_again():
    model = pickle.loads(pickle.dumps(final_model(first(40), embed=stored, **OPTIONS)))
    assert model.predict(pd.DataFrame({"text": [None, ""]})).shape == (2,)
    assert accuracy(clone(model).fit(POOL[:300], POOL["label"][:300])) > accuracy(model) > 0.6


def test_verbose_false_silences_the_progress_bar(capsys):
    table = first(60, POOL[:99]).assign(audit_sample=lambda rows: rows.index < 20)
    for function in (next_batch, audit_score, rank_unlabeled, final_model):
        function(table, embed=stored, **OPTIONS)
        assert tuple(capsys.readouterr()) == ("", "")
        function(table, embed=stored, **OPTIONS | {"verbose": True})
        assert "99/99 texts embedded" in capsys.readouterr().out


@pytest.mark.parametrize("model", [None, utils.models.text_logistic()])
def test_a_readers_strategy_gets_the_plain_vectors(model):
    seen = []

    def strategy(model, X_pool, state):
        seen.append(X_pool)
        return utils.strategies.margin(model, X_pool, state)

    batch = next_batch(first(60), embed=stored, model=model, strategy=strategy, **OPTIONS)
    assert len(batch) == 50 and not sparse.issparse(seen[0])
    np.testing.assert_allclose(seen[0], stored(POOL["text"]), atol=1e-6)


def test_a_large_table_gets_the_same_batch_without_being_encoded_whole(monkeypatch):
    whole = next_batch(first(60), embed=stored, **OPTIONS)
    monkeypatch.setattr(_features, "_TEXT_BLOCK", 300)
    monkeypatch.delattr(_features.Features, "X")
    pd.testing.assert_frame_equal(next_batch(first(60), embed=stored, **OPTIONS), whole)


def test_more_labels_than_one_machine_takes_are_all_used(monkeypatch):
    one = accuracy(final_model(POOL, **OPTIONS))
    monkeypatch.setattr(_text_model, "_MOST_ROWS", 400)
    assert accuracy(final_model(POOL.sort_values("label"), **OPTIONS)) > one - 0.03


@pytest.mark.parametrize("n_labels", [0, 30])
@pytest.mark.parametrize("size", [1, 25, 500])
def test_a_batch_of_any_size_has_each_row_once(n_labels, size):
    ids = next_batch(first(n_labels, POOL[:80]), size=size, embed=stored, **OPTIONS)["id"]
    assert len(ids) == ids.nunique() == min(size, 80 - n_labels) and ids.min() >= n_labels
