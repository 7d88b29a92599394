"""Save one model of each kind, with new rows and its answers, for this version of scikit-learn.

Run it with commit 8ee6d2d first on the path:

    git worktree add ../released 8ee6d2d
    PYTHONPATH=../released python tests/campaign/saved_models/save.py
"""

from pathlib import Path

import joblib
import pandas as pd
import sklearn
from sklearn.feature_extraction.text import HashingVectorizer

import utils

WORDS = {"card": "my card is lost", "refund": "a refund, please", "pin": "the pin is blocked"}


def main():
    assert utils.final_model.__module__ == "utils.own_data.results", "This is not that commit."
    y = [*WORDS] * 12
    columns = {
        "message": [f"{WORDS[label]} since {row % 5}" for row, label in enumerate(y)],
        "size": [str(len(WORDS[label]) + row % 3) for row, label in enumerate(y)],
        "town": ["Ély", "Rye"] * 18,
        "day": [f"2024-01-{13 + row % 9}" for row in range(36)],
        "llm": ["pin", *y[1:]],
    }
    table = pd.DataFrame(columns).assign(y=y[:24] + [None] * 12)
    text = {"text": "message", "embed": HashingVectorizer(n_features=32).transform}
    ways = {
        "columns": {"drop": "message", "model": utils.models.logistic()},
        "n-grams with guesses": {"text": "message", "guess": "llm"},
        "embeddings": text | {"drop": ["size", "town", "day", "llm"]},
        "embeddings and columns": text,
    }
    models = {name: utils.final_model(table, target="y", **way) for name, way in ways.items()}
    answers = {name: (m.predict(table), m.predict_proba(table)) for name, m in models.items()}
    file = Path(__file__).with_name(f"scikit-learn-{sklearn.__version__}.joblib")
    joblib.dump((models, columns, answers), file, compress=9)


if __name__ == "__main__":
    main()
