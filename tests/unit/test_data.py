import hashlib
import re
from pathlib import Path

import pytest

from utils import bank_problem, load_dataset

README = (Path(__file__).parents[2] / "datasets" / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["bank", "spambase"])
def test_the_checksum_is_the_documented_one(name):
    text = load_dataset(name).to_csv(index=False, lineterminator="\n")
    assert f"`{name}.csv.gz`: `{hashlib.sha256(text.encode()).hexdigest()}`" in README


@pytest.mark.parametrize("name", ["bank", "spambase", "breast_cancer", "digits"])
def test_the_shape_and_the_target_are_the_documented_ones(name):
    table = load_dataset(name)
    row = f"| `{name}` | {len(table):,} | {table.shape[1] - 1} | `{table.columns[-1]}`"
    assert re.search(re.escape(row), README)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="'spambase'"):
        load_dataset("spam")


def test_the_bank_problem_drops_the_leak():
    protocol, strict = bank_problem(), bank_problem(known_before=True)
    assert (len(protocol.y_pool), len(protocol.y_test)) == (8000, 2000)
    assert protocol.y_pool.sum() + protocol.y_test.sum() == 1206
    assert "duration" not in protocol.pool
    assert set(protocol.pool) - set(strict.pool) == {"contact", "day", "month", "campaign"}
