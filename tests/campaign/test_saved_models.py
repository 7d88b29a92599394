"""A saved model predicts what it did. Under another scikit-learn, it may instead say what to do."""

import io
import json
import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib.externals.loky.backend.reduction import dumps as cloudpickled
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import utils
from labeling_campaign import final_model, set_embed

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning", "ignore:.*name no class"
)
HERE = Path(__file__).parent
VERSIONS = ["1.6.1", "1.9.1"]
# These need nothing that has changed between the versions.
PORTABLE = ["words", "encoder-by-name", "guesses", "semi-supervised"]


def advice(version):
    return (
        rf"scikit-learn {version}.*scikit-learn {sklearn.__version__}.*Campaign.open\(...\).model"
    )


def load_or_refuse(file, version):
    """Return what the file holds, or None if another version refused it in plain words."""
    try:
        return joblib.load(file)
    except ValueError as error:
        assert version != sklearn.__version__
        assert re.search(advice(version), str(error))
        return None


def stored_with(version):
    return json.loads((HERE / "format_3" / f"scikit-learn-{version}/expected.json").read_bytes())


@pytest.mark.parametrize("version", VERSIONS)
def test_models_of_format_2(version):
    found = load_or_refuse(HERE / "saved_models" / f"scikit-learn-{version}.joblib", version)
    if found is None:
        return
    models, columns, answers = found
    table = pd.DataFrame(columns)
    assert len(answers) == 4
    for name, (labels, probabilities) in answers.items():
        assert models[name].predict(table).tolist() == labels.tolist()
        np.testing.assert_allclose(models[name].predict_proba(table), probabilities, atol=1e-5)


@pytest.mark.parametrize("name", [*PORTABLE, "table", "encoder-as-function"])
@pytest.mark.parametrize("version", VERSIONS)
def test_models_of_format_3(version, name, monkeypatch):
    stored = stored_with(version)

    def recorded_encoder(name):
        vectors = stored["encoders"][name]
        return SimpleNamespace(encode=lambda texts: [vectors[text] for text in texts])

    library = SimpleNamespace(SentenceTransformer=recorded_encoder)
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    model = load_or_refuse(HERE / "format_3" / f"scikit-learn-{version}/{name}.joblib", version)
    if model is None:
        assert name not in PORTABLE
        return
    rows, expected = pd.DataFrame(stored["rows"]), stored["predictions"][name]
    copies = (
        [model] if name == "encoder-as-function" else [model, pickle.loads(pickle.dumps(model))]
    )
    for each in copies:
        assert each.classes_.tolist() == expected["classes"]
        assert each.predict(rows).tolist() == expected["labels"]
        np.testing.assert_allclose(each.predict_proba(rows), expected["probabilities"], atol=1e-5)


def test_a_new_process_needs_no_import_first():
    file = HERE / "format_3" / "scikit-learn-1.6.1" / "words.joblib"
    code = "import sys, joblib; print(*joblib.load(sys.argv[1]).predict(['a refund, please']))"
    home = Path(utils.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code, file], cwd=home).split() == [
        b"refund"
    ]


@pytest.mark.skipif(sklearn.__version__ not in VERSIONS, reason="The function would not load.")
def test_a_released_model_is_saved_again_without_its_function_or_its_text():
    version = sklearn.__version__
    models, columns, answers = joblib.load(HERE / "saved_models" / f"scikit-learn-{version}.joblib")
    table = pd.DataFrame(columns)
    with pytest.warns(UserWarning, match="set_embed"):
        saved = pickle.dumps(models["embeddings"])
    held = [text for text in ["HashingVectorizer", *table["message"]] if text.encode() in saved]
    assert held == []
    model = set_embed(pickle.loads(saved), HashingVectorizer(n_features=32).transform)
    np.testing.assert_allclose(model.predict_proba(table), answers["embeddings"][1], atol=1e-5)


TOPICS = ["card", "refund", "pin"] * 20
TABLE = pd.DataFrame(
    {
        "message": [f"about my {topic}, number {row}" for row, topic in enumerate(TOPICS)],
        "size": [len(topic) + row % 4 for row, topic in enumerate(TOPICS)],
        "town": ["Ély", "Rye"] * 30,
        "day": [f"2024-01-{13 + row % 9}" for row in range(60)],
        "llm": ["pin", *TOPICS[1:]],
        "y": TOPICS[:40] + [None] * 20,
    }
)
KINDS = {
    "forest": {"drop": "message"},
    "logistic": {"drop": "message", "model": utils.models.logistic()},
    "no probabilities": {"drop": "message", "model": utils.models.committee()},
    "semi-supervised": {"drop": "message", "model": utils.models.label_spreading()},
    "text": {"text": "message"},
    "guesses": {"text": "message", "guess": "llm"},
}


def saved_under_another_version(model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sklearn, "__version__", "1.0.0")
        patch.setattr(sklearn.base, "__version__", "1.0.0")
        return pickle.dumps(model)


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_model_that_works_under_another_version_loads_quietly(kind):
    model = final_model(TABLE, target="y", **KINDS[kind])
    model.threshold_ = 0.9
    saved = saved_under_another_version(model)
    with warnings.catch_warnings(action="error", category=UserWarning):
        loaded = pickle.loads(saved)
    assert loaded.predict(TABLE).tolist() == model.predict(TABLE).tolist()
    assert loaded.threshold_ == 0.9 and not any(
        t.encode() in pickle.dumps(model) for t in TABLE.message
    )


def fails(method):
    return lambda self, *args, **options: self.an_attribute_of_a_later_version


def differs(method):
    return lambda *args, **options: method(*args, **options) * 0.9


@pytest.mark.parametrize(
    ("kind", "part", "method", "change"),
    [
        ("forest", DecisionTreeClassifier, "__setstate__", fails),
        ("forest", DecisionTreeClassifier, "predict_proba", differs),
        ("forest", OneHotEncoder, "transform", differs),
        ("logistic", LogisticRegression, "predict_proba", fails),
        ("logistic", LogisticRegression, "decision_function", differs),
        ("semi-supervised", StandardScaler, "transform", differs),
        ("text", TfidfTransformer, "transform", fails),
        ("guesses", StandardScaler, "transform", differs),
    ],
)
def test_a_new_model_that_would_fail_or_differ_is_refused(kind, part, method, change, monkeypatch):
    saved = saved_under_another_version(final_model(TABLE, target="y", **KINDS[kind]))
    monkeypatch.setattr(part, method, change(getattr(part, method)))
    for load in (pickle.load, joblib.load):
        with pytest.raises(ValueError, match=advice("1.0.0")):
            load(io.BytesIO(saved))


def test_a_classifier_from_a_notebook_still_reaches_a_worker():
    class Own(DecisionTreeClassifier):
        pass

    model = final_model(TABLE, target="y", drop="message", model=Own())
    assert (
        pickle.loads(cloudpickled(model)).predict(TABLE).tolist() == model.predict(TABLE).tolist()
    )


# The files above name the other addresses.
@pytest.mark.parametrize(
    "address",
    [
        "labeling_campaign.model._text NgramClassifier",  # a format 2 model, saved again
        "labeling_campaign.model._text _start",
        "utils._fitting _StandIn",  # the model of a run that bought one class only
    ],
)
def test_a_rarer_address_still_loads(address):
    module, name = address.split()
    assert pickle.loads(f"c{module}\n{name}\n.".encode()).__name__ == name
