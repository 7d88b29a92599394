"""Models that earlier releases saved still load, and predict what they did then."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import sklearn

import utils

HERE = Path(__file__).parent
VERSION = f"scikit-learn-{sklearn.__version__}"

LOAD_FORMAT_2 = """
import sys, joblib, numpy, pandas
models, columns, answers = joblib.load(sys.argv[1])
table = pandas.DataFrame(columns)
for name, (labels, probabilities) in answers.items():
    assert models[name].predict(table).tolist() == labels.tolist()
    numpy.testing.assert_allclose(models[name].predict_proba(table), probabilities, atol=1e-5)
print(len(answers))
"""

LOAD_FORMAT_3 = """
import json, pathlib, sys, types, joblib, numpy, pandas
folder = pathlib.Path(sys.argv[1])
stored = json.loads((folder / "expected.json").read_bytes())

def recorded_encoder(name):
    vectors = stored["encoders"][name]
    return types.SimpleNamespace(encode=lambda texts: [vectors[text] for text in texts])

sys.modules["sentence_transformers"] = types.SimpleNamespace(SentenceTransformer=recorded_encoder)
rows = pandas.DataFrame(stored["rows"])
for name, expected in stored["predictions"].items():
    model = joblib.load(folder / f"{name}.joblib")
    assert model.classes_.tolist() == expected["classes"], name
    assert model.predict(rows).tolist() == expected["labels"], name
    p = model.predict_proba(rows)
    numpy.testing.assert_allclose(p, expected["probabilities"], atol=1e-5, err_msg=name)
print(len(stored["predictions"]))
"""


@pytest.mark.parametrize(
    ("code", "saved", "n_models"),
    [
        (LOAD_FORMAT_2, HERE / "saved_models" / f"{VERSION}.joblib", 4),
        (LOAD_FORMAT_3, HERE / "format_3" / VERSION, 6),
    ],
    ids=["format 2", "format 3"],
)
def test_a_new_process_gets_the_same_predictions(code, saved, n_models):
    assert saved.exists(), "For a new version of scikit-learn, run the script in that folder."
    home = Path(utils.__file__).parents[1]
    command = [sys.executable, "-c", code, saved]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) == n_models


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
