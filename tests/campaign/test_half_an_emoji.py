"""A text that was cut short may end in half an emoji, which pandas and pyarrow mishandle."""

import re

import numpy as np
import pandas as pd
import pytest

from labeling_campaign import Campaign, merge_labels, next_batch, read_table, write_table
from utils import make_problem

HALF = "\ud83d"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def messages(end):
    columns = {
        "id": [f"m{row}" for row in range(60)],
        "text": [f"{['bad', 'good'][row % 2]} thing {row}{end}" for row in range(60)],
        "town": [f"{'abc'[row % 3]}{end}" for row in range(60)],
        "age": [str(row) if row % 20 else f"secret{end}" for row in range(60)],
        "guess": [["no", "yes"][row % 2] if row % 5 else f"well{end}" for row in range(60)],
    }
    return pd.DataFrame(columns, dtype=object)


def answered(batch):
    return batch.assign(y=["yes" if "good" in text else "no" for text in batch["text"]])


@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_a_whole_campaign(tmp_path, dropped):
    table, path = messages(HALF).drop(columns=dropped), tmp_path / "a.xlsx"
    for n_rows in (50, 60):
        write_table(table[:n_rows], path, overwrite=True)
        settings = {"text": "text", "guess": "guess", "classes": ["no", "yes"], "audit": 0}
        campaign = Campaign(path, target="y", budget=60, batch_size=30, **settings)
        campaign.update(path)
        (batch,) = campaign.send()
        write_table(answered(read_table(batch)), batch, overwrite=True)
        campaign.collect()
    assert campaign.table["text"].tolist() == table["text"].tolist()
    assert campaign.table["y"].tolist() == campaign.model().predict(table).tolist()
    assert campaign.table["y"].tolist() == ["no", "yes"] * 30
    assert b"thing" in campaign.report().text.encode()


def test_the_functions_on_a_table_without_ids():
    table = messages(HALF).drop(columns="id").assign(y=None)
    batch = next_batch(table, target="y", text="text", size=60)
    assert merge_labels(table, answered(batch), target="y")["y"].tolist() == ["no", "yes"] * 30


def test_categories_stay_apart():
    cut, whole = (make_problem(answered(messages(end)), target="y") for end in (HALF, "!"))
    np.testing.assert_array_equal(cut.X_pool, whole.X_pool)


@pytest.mark.parametrize("place", ["id", "label", "name of column"])
def test_a_name_works_or_is_refused_by_its_place(place):
    row_id, label, name = (f"a{HALF * (place == p)}" for p in ("id", "label", "name of column"))
    rows = [[row_id, 1, None], ["b", 2, label], ["c", 3, "other"]]
    table = pd.DataFrame(rows, columns=pd.Index(["id", name, "y"], dtype=object), dtype=object)
    if getattr(pd.Series([""]).dtype, "storage", None) == "pyarrow":
        with pytest.raises(ValueError, match=re.escape(f"The {place} 'a\\ud83d' has half")):
            next_batch(table, target="y", verbose=False)
    else:
        assert next_batch(table, target="y", verbose=False)["id"].tolist() == [row_id]
