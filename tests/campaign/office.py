"""A folder with a reader's table, and colleagues who fill in its batches."""

import os
import shutil
import sqlite3
from contextlib import contextmanager

import numpy as np
import openpyxl
import pandas as pd

import utils
from labeling_campaign import Campaign, read_table, write_table


def customers(rows=range(120)):
    x = np.random.default_rng(0).normal(size=1000).round(3)
    return pd.DataFrame({"id": [f"{row:03}" for row in rows], "x": x[list(rows)], "town": "Ély"})


def truth(table):
    return np.where(table["x"].astype(float) > 0, "yes", "no")


def other(label):
    return "no" if label == "yes" else "yes"


def campaign_on(path, **settings):
    usual = {"target": "y", "classes": ["no", "yes"], "budget": 40, "batch_size": 10, "audit": 10}
    return Campaign(path, **usual | {"model": utils.models.logistic()} | settings)


def fill(path, rows=slice(None), to=None, answers=None):
    """Answer some rows of a batch, save it in another order, and return those rows' ids."""
    batch = read_table(path)
    labels = np.full(len(batch), None, dtype=object)
    labels[rows] = truth(batch)[rows] if answers is None else answers
    write_table(batch.assign(y=labels)[::-1], to or path, overwrite=True)
    return batch["id"][rows].tolist()


def edit(path, row_id, label, to=None):
    table = read_table(path)
    table["y"] = table["y"].astype(object).mask(table["id"] == row_id, label)
    write_table(table, to or path, overwrite=True)


def labels(campaign):
    return campaign.table.set_index("id")["y"].dropna().to_dict()


def beside(path, rest):
    return path.with_name(path.stem + rest)


def play(campaign, rounds=1):
    for _ in range(rounds):
        for batch in campaign.send():
            fill(batch)
        campaign.collect()
    return campaign


def rewrite(path, change):
    write_table(change(read_table(path)), path, overwrite=True)


def put_a_sheet_in_front(path, *rows):
    book = openpyxl.load_workbook(path)
    sheet = book.create_sheet("summary", 0)
    for row in rows:
        sheet.append(row)
    book.save(path)


def lose_the_store(path):
    """And its backups too."""
    for store in path.parent.glob("*.sqlite"):
        store.unlink()


def without_codes(batch):
    return read_table(batch).drop(columns="order_code")


def history_in(campaign):
    """What a step that must change nothing is compared by."""
    return campaign.table.to_csv(), campaign.answers.to_csv(), campaign.spent


def bytes_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def before_each_write(folder, tmp_path_factory, monkeypatch):
    """Yield a list of copies of the folder. Each is what a process killed at one write leaves."""
    remains, connect, replace, last = [], sqlite3.connect, os.replace, [None]

    def keep():
        if (now := bytes_in(folder)) != last[0]:
            last[0], copy = now, tmp_path_factory.mktemp("killed")
            remains.append(shutil.copytree(folder, copy, dirs_exist_ok=True))

    def traced(*args, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA cache_size = 1")  # so that half a step reaches the disk
        db.set_trace_callback(lambda sql: sql.startswith(("DELETE FROM r", "COMMIT")) and keep())
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", traced)
        patch.setattr(os, "replace", lambda *names: (keep(), replace(*names), keep()))
        yield remains
