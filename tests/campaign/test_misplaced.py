"""A sorted or shifted column is noticed, and a reformatted or mended cell is not taken for one."""

import pickle

import numpy as np
import pandas as pd
import pytest

from labeling_campaign import merge_labels, next_batch, start_campaign

CELLS = {
    "decimals": lambda n: n / 7,
    "thousands": lambda n: 1000 + 37 * n,
    "sentences": lambda n: f"Order {n}, paid late!",
    "dates": lambda n: pd.Timestamp("2024-01-01") + pd.Timedelta(days=n),
    "other letters": lambda n: chr(0x6771 + n),
    "few categories": lambda n: ["Ély", "Rye", "Ås"][n // 4],
}
TRUTH = ["no", "yes", "yes"] * 4


def table_of(kind, width):
    cells = {f"c{k}": [CELLS[kind](n) for n in range(12)] for k in range(width)}
    return pd.DataFrame({"id": range(12), **cells, "same": 1, "y": None})


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("column", ["id", "c0"])
def test_a_column_sorted_alone(kind, width, column):
    table = table_of(kind, width)
    batch = table.assign(y=TRUTH).sample(frac=1, random_state=0)
    assert merge_labels(table, batch, target="y")["y"].tolist() == TRUTH
    batch[column] = np.sort(batch[column].to_numpy())
    with pytest.raises(ValueError, match="sorted alone"):
        merge_labels(table, batch, target="y")


@pytest.mark.parametrize("kind", ["decimals", "sentences", "dates"])
def test_ids_that_slipped_by_a_row(kind):
    table = table_of(kind, 1)
    with pytest.raises(ValueError, match="different rows"):
        merge_labels(table, table[:8].assign(id=range(1, 9), y="no"), target="y")


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("decimals", lambda cells: cells.round(2)),
        ("thousands", lambda cells: cells.map("{:,}".format)),
        ("dates", lambda cells: cells.dt.strftime("%d/%m/%Y")),
        ("sentences", lambda cells: cells.str.upper().mask(cells.index == 3, "Mended")),
        ("other letters", lambda cells: "?"),
    ],
)
def test_cells_that_were_reformatted_or_mended(kind, change):
    table = table_of(kind, 3)
    batch = table.assign(y=TRUTH, **{f"c{k}": change(table[f"c{k}"]) for k in range(3)})
    assert merge_labels(table, batch, target="y")["y"].tolist() == TRUTH


def test_a_deleted_row_without_an_answer_lists_and_a_pickled_table():
    table = pickle.loads(pickle.dumps(table_of("decimals", 1).assign(tags=[["a"], []] * 6)))
    batch = table.assign(y=[None, *TRUTH[1:]])
    assert merge_labels(table[1:], batch, target="y")["y"].tolist() == TRUTH[1:]
    assert table["y"].isna().all()


def test_a_batch_from_before_the_table_had_ids():
    table = table_of("decimals", 1).drop(columns="id")
    batch = next_batch(table, target="y", size=5).assign(y="no")
    merged = merge_labels(start_campaign(table, target="y"), batch, target="y")
    assert set(merged.dropna(subset="y")["c0"]) == set(batch["c0"])
