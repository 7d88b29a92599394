"""The text datasets as problems, for choosing and for reporting."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import utils
from utils import Problem

VECTORIZERS = {
    "words": TfidfVectorizer(sublinear_tf=True, min_df=2),
    "characters": TfidfVectorizer(
        sublinear_tf=True, min_df=2, analyzer="char_wb", ngram_range=(2, 5)
    ),
}


@cache
def official(features: str = "embeddings") -> Problem:
    """Banking77 with its official test set, on which nothing may be chosen."""
    messages = utils.load_dataset("banking77")
    pool, test = (np.flatnonzero(messages["split"] == part) for part in ("train", "test"))
    return _problem("banking77", _intents(), pool, test, features)


def held_out(seed: int, features: str = "embeddings") -> Problem:
    """Banking77's training set alone, with 2,000 random messages of it to score on."""
    train = np.flatnonzero(utils.load_dataset("banking77")["split"] == "train")
    rows = np.random.default_rng(seed).permutation(train)
    return _problem("banking77", _intents(), rows[2000:], rows[:2000], features)


def reviews(seed: int, features: str = "embeddings") -> Problem:
    """Is a sentence's median rating negative, zero or positive? 1,000 sentences are the test."""
    medians = utils.load_dataset("review_ratings").groupby("id")["rating"].median()
    y = np.sign(medians[utils.load_dataset("reviews")["id"]].to_numpy()).astype(int) + 1
    rows = np.random.default_rng(seed).permutation(len(y))
    return _problem("reviews", y, rows[1000:], rows[:1000], features)


def _intents() -> np.ndarray:
    return pd.factorize(utils.load_dataset("banking77")["intent"], sort=True)[0]


def _problem(
    name: str, y: np.ndarray, pool: np.ndarray, test: np.ndarray, features: str
) -> Problem:
    if features == "embeddings":
        X = utils.load_embeddings(name)
    else:
        texts = utils.load_dataset(name)["text"]
        X = VECTORIZERS[features].fit(texts.iloc[pool]).transform(texts)
    return Problem(X[pool], y[pool], X[test], y[test])
