"""Write the two folders beside this file, which are in the middle of a round.

Run it with commit 8ee6d2d first on the path:

    git worktree add ../released 8ee6d2d
    PYTHONPATH=../released python tests/campaign/format_2/save.py
"""

from pathlib import Path

import numpy as np
import pandas as pd

import utils

HERE = Path(__file__).parent
USUAL = {"target": "y", "classes": ["no", "yes"], "budget": 50, "batch_size": 10, "audit": 8}


def fill(path, n_rows=None, **answers):
    batch = utils.read_table(path)
    labels = pd.Series(np.where(batch["x"] > 0, "yes", "no"), batch["id"], dtype=object)
    labels.update(pd.Series(answers, dtype=object))
    utils.write_table(batch.assign(y=labels[:n_rows].reset_index(drop=True)), path, overwrite=True)
    return labels


def begin(name, suffix, **settings):
    (HERE / name).mkdir()
    x = np.random.default_rng(0).normal(size=60).round(3)
    notes = [f"{'good' if value > 0 else 'bad'} day number {row}" for row, value in enumerate(x)]
    table = pd.DataFrame({"id": [f"c{row}" for row in range(60)], "x": x, "note": notes})
    path = HERE / name / f"a{suffix}"
    utils.write_table(table.assign(y=["yes", "no"] + [None] * 58), path)
    return utils.Campaign(path, text="note", **USUAL | settings)


def letters(texts):
    return [[text.count(letter) for letter in "gobad123"] for text in texts]


def main():
    assert utils.Campaign.__module__ == "utils.own_data.campaign", "This is not that commit."
    # A skip, the owner's correction, a batch that is half back, and one that is out.
    alone = begin("alone", ".xlsx", embed=letters)
    (batch,) = alone.send()
    first, second, *_ = utils.read_table(batch)["id"]
    label = fill(batch, **{first: "skip"})[second]
    alone.collect()
    alone.correct(second, "no" if label == "yes" else "yes")
    fill(*alone.send(), 6)
    alone.collect()
    alone.send()

    # A tie that waits for the owner. Of round 2, east's file is back and not collected yet.
    team = begin("team", ".csv", labelers=["east", "west"], overlap=0.2)
    east, west = team.send()
    labels = fill(east)
    shared = min(set(labels.index) & set(utils.read_table(west)["id"]))
    fill(west, **{shared: "no" if labels[shared] == "yes" else "yes"})
    team.collect()
    fill(team.send()[0])


if __name__ == "__main__":
    main()
