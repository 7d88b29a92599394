"""Save one model of each kind, with new rows and its predictions, for this scikit-learn.

Run it with commit b1dba11 first on the path. It needs sentence-transformers.

    git worktree add ../released b1dba11
    PYTHONPATH=../released python tests/campaign/format_3/save_models.py
"""

import json
from pathlib import Path

import joblib
import pandas as pd
import sklearn
from sklearn.feature_extraction.text import HashingVectorizer

import utils
from labeling_campaign import final_model

FOLDER = Path(__file__).with_name(f"scikit-learn-{sklearn.__version__}")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = {"card": "my card is lost", "refund": "a refund, please", "pin": "the pin is blocked"}
# Labels that only the meaning gives away, or the model would learn to ignore the encoder.
SAYINGS = {
    "card": "wallet stolen|plastic went missing|purse vanished|misplaced Visa|thief took Amex",
    "refund": "money back|reimburse me|repay that charge|return payment|compensation owed",
    "pin": "passcode forgotten|secret digits|locked password|reset access code|wrong combination",
}
NEW_ROWS = {
    "message": [
        *WORDS.values(),
        "thanks for the quick reply " * 80 + "the pin is blocked " * 40,  # past 2,000 characters
        "カードが使えません",
        "",
    ],
    "size": ["15", "17", "19", None, "40", "16"],
    "town": ["Ély", "rye", "Ayr", "Rye", None, "Ély"],
    "day": ["2024-01-14", "2024-02-20", "2024-01-21", "2024-01-13", "2024-01-15", None],
    "llm": ["card", "Label: Refund.", "**PIN**", "I think that it is about a card", "refund", ""],
}


def labeled_table():
    y = [*WORDS] * 10
    sayings = [SAYINGS[label].split("|")[row // 3 % 5] for row, label in enumerate(y)]
    columns = {
        "message": sayings[:15] + [f"{WORDS[label]} {row}" for row, label in enumerate(y[15:])],
        "size": [str(len(WORDS[label]) + row % 3) for row, label in enumerate(y)],
        "town": ["Ély", "Rye"] * 15,
        "day": [f"2024-01-{13 + row % 9}" for row in range(30)],
        "llm": ["pin", "Label: Refund.", *y[2:]],
    }
    return pd.DataFrame(columns).assign(y=y[:24] + [None] * 6)


def models():
    table = labeled_table()
    text_alone = {"text": "message", "drop": ["size", "town", "day", "llm"]}
    ways = {
        "table": {"drop": "message"},
        "semi-supervised": {"drop": "message", "model": utils.models.label_spreading()},
        "words": text_alone,
        "encoder-by-name": text_alone | {"embed": ENCODER},
        "encoder-as-function": {
            "text": "message",
            "embed": HashingVectorizer(n_features=32).transform,
        },
        "guesses": {"text": "message", "guess": "llm"},
    }
    return {name: final_model(table, target="y", **way) for name, way in ways.items()}


def record_the_encoder():
    """Return a dict that fills with the real encoder's vectors, so that a test needs no torch."""
    from sentence_transformers import SentenceTransformer

    encode, vectors = SentenceTransformer.encode, {}

    def recording(self, texts):
        found = encode(self, texts)
        vectors.update(zip(texts, found, strict=True))
        return found

    SentenceTransformer.encode = recording
    return vectors


def main():
    assert hasattr(utils, "Campaign") and not hasattr(utils, "__version__"), "Not that commit."
    FOLDER.mkdir()
    for name, model in models().items():
        joblib.dump(model, FOLDER / f"{name}.joblib", compress=9)
    vectors, rows, predictions = record_the_encoder(), pd.DataFrame(NEW_ROWS), {}
    for file in sorted(FOLDER.iterdir()):
        model = joblib.load(file)
        predictions[file.stem] = {
            "classes": model.classes_.tolist(),
            "labels": model.predict(rows).tolist(),
            "probabilities": model.predict_proba(rows).tolist(),
        }
    rounded = {text: vector.astype(float).round(7).tolist() for text, vector in vectors.items()}
    expected = {"rows": NEW_ROWS, "predictions": predictions, "encoders": {ENCODER: rounded}}
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
