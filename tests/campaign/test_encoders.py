"""What `embed` may be and may return, and what a saved model takes along."""

import pickle
import sys
import threading
import tracemalloc
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from labeling_campaign import Campaign, final_model, rank_unlabeled, write_table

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


def test_a_saved_model_takes_no_key_along_in_silence():
    client = Client(key="made-up-key")
    for embed in (
        client.encode,
        lambda texts: client.encode(texts),
        partial(Client.encode, client),
    ):
        model = final_model(TABLE, embed=embed, **COLUMNS)
        with pytest.warns(UserWarning, match="holds embed .* key"):
            assert b"made-up-key" in pickle.dumps(model)
    assert b"cfnu" not in pickle.dumps(final_model(TABLE, embed=letters, **COLUMNS))
    with pytest.raises(ValueError, match="embed cannot be saved"):
        pickle.dumps(final_model(TABLE, embed=Client(lock=threading.Lock()).encode, **COLUMNS))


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
