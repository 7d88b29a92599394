"""What `embed` may be and may return, and what a saved model takes along."""

import io
import pickle
import sys
import threading
import tracemalloc
from copy import deepcopy
from functools import partial, wraps
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from joblib.externals.loky.backend.reduction import dumps as cloudpickled
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize

import utils
from labeling_campaign import Campaign, final_model, rank_unlabeled, set_embed, write_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:The ranking looks for")
TEXTS = [f"{'lost card' if row % 2 else 'want refund'} number {row}" for row in range(40)]
TRUTH = ["refund", "card"] * 20
TABLE = pd.DataFrame({"id": range(40), "note": TEXTS, "y": TRUTH[:20] + [None] * 20})
COLUMNS = {"target": "y", "text": "note", "verbose": False}


def letters(texts, order="cfnu"):
    return np.array([[text.count(letter) for letter in order] for text in texts], dtype=float)


class Client:
    def __init__(self, order="cfnu", **held):
        self.order, self.asked, self.held = order, [], held

    def encode(self, texts):
        self.asked += texts
        return letters(texts, self.order)

    __call__ = encode


class Tensor:
    """Like a deep learning library's, on a GPU: NumPy cannot read it."""

    detach = None

    def __init__(self, array):
        self.tolist = array.tolist

    def __array__(self, *args, **options):
        raise TypeError("This tensor is on another device.")


@pytest.fixture
def path(tmp_path):
    write_table(TABLE, tmp_path / "a.csv")
    return tmp_path / "a.csv"


@pytest.mark.parametrize("order", ["fcnu", "cfnub"])
def test_another_encoder_of_the_same_name_is_noticed(path, order):
    Campaign(path, budget=10, embed=Client().encode, **COLUMNS).send()
    Campaign.open(path, embed=(same := Client()).encode).ranking()
    with pytest.warns(UserWarning, match="embedded again"):
        Campaign.open(path, embed=(another := Client(order)).encode).ranking()
    assert len(same.asked) == 3 and set(another.asked) == set(TEXTS)


def test_damaged_vectors_are_made_again(path):
    campaign = Campaign(path, budget=10, embed=letters, **COLUMNS)
    ranked, store = campaign.ranking(), campaign.files[0]
    vector = normalize(letters(TEXTS[:1]).astype("<f4")).tobytes()
    assert vector in store.read_bytes()
    store.write_bytes(store.read_bytes().replace(vector, b"\xff" * len(vector)))
    assert Campaign.open(path, embed=letters).ranking().equals(ranked)


def test_a_name_is_loaded_only_when_a_text_needs_it_and_saved_as_a_name(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    campaign = Campaign(path, budget=10, embed=str(path), **COLUMNS)
    with pytest.raises(ImportError, match="pip install sentence-transformers"):
        campaign.send()
    client = Client(key="made-up-key")
    library = SimpleNamespace(SentenceTransformer={str(path): client}.get)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    campaign.send()
    model = Campaign.open(path).model()
    assert sorted(client.asked) == sorted(TEXTS)
    assert b"made-up-key" not in (saved := pickle.dumps(model))
    assert pickle.loads(saved).predict(TEXTS).tolist() == TRUTH


def with_joblib(model):
    joblib.dump(model, file := io.BytesIO())
    return file.getvalue()


def without_its_function(model):
    with pytest.warns(UserWarning, match="without its embed function.*set_embed"):
        return pickle.loads(pickle.dumps(model))


def in_a_notebook(client, monkeypatch):
    notebook = sys.modules["__main__"]
    monkeypatch.setattr(notebook, "client", client, raising=False)
    monkeypatch.setattr(notebook, "embed", None, raising=False)
    exec("def embed(texts): return client.encode(texts)", vars(notebook))
    return notebook.embed


FUNCTIONS = {
    "lambda": lambda client, _: lambda texts: client.encode(texts),
    "method": lambda client, _: client.encode,
    "partial": lambda client, _: partial(Client.encode, client),
    "object": lambda client, _: client,
    "borrowed name": lambda client, _: wraps(letters)(lambda texts: client.encode(texts)),
    "notebook": in_a_notebook,
}


@pytest.mark.parametrize("save", [pickle.dumps, with_joblib, cloudpickled])
@pytest.mark.parametrize("kind", FUNCTIONS)
def test_a_saved_model_holds_no_key_and_no_text(kind, save, monkeypatch):
    embed = FUNCTIONS[kind](Client(key="made-up-key", lock=threading.Lock()), monkeypatch)
    model = final_model(TABLE, embed=embed, **COLUMNS)
    with pytest.warns(UserWarning, match="set_embed"):
        saved = bytes(save(model))
    assert [text for text in ["made-up-key", "cfnu", *TEXTS] if text.encode() in saved] == []
    assert model.predict(TEXTS).tolist() == TRUTH
    with pytest.raises(ValueError, match=r"set_embed\(model, embed\)"):
        joblib.load(io.BytesIO(saved)).predict(TEXTS)


@pytest.mark.parametrize(
    "options",
    [{}, {"model": utils.models.logistic()}, {"guess": "llm"}],
    ids=["text", "own", "guess"],
)
def test_the_function_is_given_again_and_recognized(options):
    table = TABLE.assign(llm=TRUTH[:-1] + ["refund"]) if "guess" in options else TABLE
    model = final_model(table, embed=Client(), **options, **COLUMNS)
    loaded = pickle.loads(pickle.dumps(without_its_function(model)))  # passed on as it is
    for order in ("unfc", "cfnub"):
        with pytest.raises(ValueError, match="different vectors"):
            set_embed(loaded, Client(order))
    with pytest.raises(ValueError, match="set_embed"):
        loaded.predict(table)
    assert set_embed(loaded, Client()) is loaded
    assert np.array_equal(loaded.predict_proba(table), model.predict_proba(table))
    without_its_function(loaded)


def test_a_function_that_knows_only_the_table_is_given_again():
    vectors = dict(zip(TEXTS, letters(TEXTS), strict=True))

    def look_up(texts):
        return [vectors[text] for text in texts]

    loaded = without_its_function(final_model(TABLE, embed=look_up, **COLUMNS))
    assert set_embed(loaded, look_up).predict(TEXTS).tolist() == TRUTH


def test_only_a_model_with_an_encoder_takes_one():
    for model in (final_model(TABLE, **COLUMNS), utils.models.logistic(), "model.joblib"):
        with pytest.raises(ValueError, match="made with embed="):
            set_embed(model, letters)


def test_an_imported_function_is_saved_as_a_name_and_can_be_replaced(monkeypatch):
    saved = pickle.dumps(final_model(TABLE, embed=letters, **COLUMNS))
    assert b"cfnu" not in saved and pickle.loads(saved).predict(TEXTS).tolist() == TRUTH
    embed = letters
    monkeypatch.delattr(sys.modules[__name__], "letters")
    loaded = pickle.loads(saved)
    with pytest.raises(ValueError, match="cannot import .*letters.*set_embed"):
        loaded.predict(TEXTS)
    assert set_embed(loaded, embed).predict(TEXTS).tolist() == TRUTH


def test_a_copy_in_memory_keeps_the_function():
    model = final_model(TABLE, embed=Client(lock=threading.Lock()), **COLUMNS)
    assert deepcopy(model).predict(TEXTS).tolist() == TRUTH
    assert clone(model).fit(TABLE, TRUTH).predict(TEXTS).tolist() == TRUTH
    assert cross_val_score(model, TABLE, TRUTH, cv=2).min() == 1


def test_a_worker_without_the_function_says_so():
    model = final_model(TABLE, embed=Client(), **COLUMNS)
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="use n_jobs=1"):
        cross_val_score(model, TABLE, TRUTH, cv=2, n_jobs=2)


@pytest.mark.parametrize(
    "form", [Tensor, lambda vectors: [*map(Tensor, vectors)], np.ndarray.tolist, pd.DataFrame]
)
def test_vectors_in_any_container(form):
    ranked = rank_unlabeled(TABLE, positive="card", embed=lambda t: form(letters(t)), **COLUMNS)
    assert ranked.equals(rank_unlabeled(TABLE, positive="card", embed=letters, **COLUMNS))


def test_wide_sparse_vectors_stay_small():
    tracemalloc.start()
    model = final_model(TABLE, embed=HashingVectorizer(n_features=2**20).transform, **COLUMNS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6 and model.predict(TEXTS).tolist() == TRUTH


@pytest.mark.parametrize(
    ("vector", "cause"),
    [
        (None, "one length"),
        ([1], "one length"),
        ([np.nan] * 4, "number 7"),
        ([0] * 4, "zeros.*r 7"),
    ],
)
def test_a_text_that_the_encoder_fails_on_is_named(vector, cause):
    def embed(texts):
        return [vector if text == TEXTS[7] else letters([text])[0] for text in texts]

    with pytest.raises((ValueError, UserWarning), match=f"embed.*{cause}"):
        final_model(TABLE, embed=embed, **COLUMNS)
