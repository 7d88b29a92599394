"""What the README and "Measurements on text" say of the suite's stored runs."""

import pytest

import utils
from benchmarks.shared import results
from benchmarks.shared.text_tasks import CHINESE, NAMES
from benchmarks.suite import _tables

RUNS = utils.load_dataset("text_suite").query("labels == 500")
MEANS = RUNS.pivot_table("accuracy", "dataset", ["wrong", "method", "features"])
CLEAN = MEANS[0]


def test_the_published_tables_are_those_of_the_stored_runs(tmp_path, monkeypatch):
    pytest.importorskip("tabulate")
    published = results.RESULTS
    monkeypatch.setattr(results, "RESULTS", tmp_path)
    _tables.publish_all()
    assert len(tables := list(tmp_path.iterdir())) == 4
    for table in tables:
        assert table.read_bytes() == (published / table.name).read_bytes()


def test_neither_choosing_nor_an_encoder_does_harm():
    assert (CLEAN["default"] - CLEAN["default, random labels"]).min(axis=None) > -0.01
    assert (CLEAN["default", "encoder"] - CLEAN["default", "words"]).min() > -0.01
    assert (MEANS[0.08]["default"] - MEANS[0.08]["default, random labels"]).mean().min() > 0
    chinese = CLEAN.loc[CHINESE]
    assert chinese["default, random labels"].min() > chinese["plain SVM", "words"]


def test_the_headline():
    scores = CLEAN.xs("encoder", axis=1, level=1).loc[NAMES]
    banking = scores.loc["Banking77", ["default", "default, random labels"]]
    assert banking.round(2).tolist() == [0.9, 0.82]
    assert (scores["default"] > scores["small-text"]).all()
    behind = (scores["SetFit"] - scores["default"]).loc[lambda gap: gap > 0]
    assert behind.index.tolist() == ["TREC", "Reviews"] and behind.max() < 0.025
