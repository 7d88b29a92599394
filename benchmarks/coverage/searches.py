"""Whole searches through real files, and how often they claim a recall that they do not have."""

import io
import warnings
from contextlib import redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

import utils
from benchmarks.shared.results import publish
from benchmarks.shared.searching import examples, fill, started
from labeling_campaign import Campaign

RECALL = 0.95
Case = tuple[pd.DataFrame, np.ndarray]  # the features, and whether each row is positive


def messages(seed: int) -> Case:
    """Messages about a transfer that went wrong, among 1,000."""
    table = utils.load_dataset("banking77").sample(1000, random_state=seed, ignore_index=True)
    intents = "(declined|failed|pending|cancel)_transfer|transfer_not_received"
    return table[["text"]], table["intent"].str.match(intents).to_numpy()


def planted(seed: int, times: int = 1) -> Case:
    """The rows that look least like the positives join them. Missing them all is just too many."""
    table, truth = messages(seed)
    X = TfidfVectorizer().fit_transform(table["text"])
    last = np.argsort(utils.models.logistic().fit(X, truth).decision_function(X), kind="stable")
    n_planted = next(n for n in count() if truth.sum() < RECALL * (truth.sum() + n))
    return table, truth | np.isin(table.index, last[: times * n_planted])


def thinned(name: str, share: float, seed: int) -> Case:
    table = utils.load_dataset(name).drop(columns="duration", errors="ignore")
    is_positive = table.iloc[:, -1].isin([1, "yes"])
    parts = [(is_positive, round(1000 * share)), (~is_positive, round(1000 * (1 - share)))]
    rows = pd.concat(table[mask].sample(n, random_state=seed) for mask, n in parts).index
    return table.iloc[rows, :-1].reset_index(drop=True), is_positive[rows].to_numpy()


def bad_week(campaign: Campaign, late: pd.DataFrame, rng: np.random.Generator, week: int) -> None:
    """Rows arrive in the middle of the search, and the owner removes some, read or not."""
    if week == 6:
        campaign.update(late.reset_index(names="id"))
    if week % 3 == 0:
        campaign.remove(rng.choice(campaign.table["id"], 5, replace=False))


def one_search(name: str, seed: int) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    (table, truth), is_messy = CASES[name][0](seed), "messy" in name
    rng, labels, seen = np.random.default_rng(seed), np.where(truth, "yes", "no"), set[int]()
    options = {"text": "text"} if "text" in table else {}
    if is_messy:  # copies of positives and negatives, and rows without a text
        copied, emptied = rng.choice(len(table), (2, 30), replace=False)
        table = pd.concat([table, table.loc[copied]], ignore_index=True)
        truth, labels = np.r_[truth, truth[copied]], np.r_[labels, labels[copied]]
        table.loc[emptied, "text"] = None
    known = examples(truth, seed)
    late = table.drop(index=known).dropna().sample(50 * is_messy, random_state=seed)

    def answer(ids: np.ndarray) -> np.ndarray:
        """At first sight, half of the positives and a few others are skipped or left empty."""
        is_hard = rng.random(len(ids)) < np.where(truth[ids], 0.5, 0.03)
        is_hard &= is_messy & ~np.isin(ids, list(seen))
        seen.update(ids)
        return np.where(is_hard, np.where(ids % 2, "skip", ""), labels[ids])

    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        first, path = table.assign(include=labels).drop(late.index), Path(folder, "a.csv")
        campaign = started(path, first, known, batch_size=100, recall=RECALL, seed=seed, **options)
        was_too_high = False
        for week in count(1):
            if is_messy:
                bad_week(campaign, late, rng, week)
            if not (paths := campaign.send()):
                break
            for batch in paths:
                fill(batch, answer)
            campaign.collect(paths, accept_corrections=True)
            bound: Any = campaign.report().recall
            was_too_high |= bound["low"] > true_recall(campaign, truth) + 1e-9
            plt.close("all")
    return {
        "Stopped short": true_recall(campaign, truth) < RECALL,
        "Any bound too high": was_too_high,
        "Reading saved": campaign.table["include"].isna().mean(),
    }


def true_recall(campaign: Campaign, truth: np.ndarray) -> float:
    """Count a text once if it was found, and with each of its copies if it was missed."""
    table = campaign.table
    texts = table.get("text", table["id"]).astype(object).fillna(table["id"])
    found = set(texts[table["include"] == "yes"])
    return len(found) / (len(found) + np.sum(truth[table["id"]] & ~texts.isin(found)))


CASES: dict[str, tuple[Any, int]] = {
    "Messages": (messages, 100),
    "With a planted group": (planted, 400),
    "With three times as many planted": (partial(planted, times=3), 100),
    "With a planted group, messy": (planted, 200),
    "Spam, 10% of a table": (partial(thinned, "spambase", 0.1), 40),
    "Subscribers, 10% of a table": (partial(thinned, "bank", 0.1), 40),
}


def main() -> None:
    rows = {}
    for name, (_, n) in CASES.items():
        runs = pd.DataFrame(utils.repeat(partial(one_search, name), seeds=range(n), n_jobs=-1))
        rows[name] = {"Searches": str(n), **runs.mean().map("{:.1%}".format)}
    publish("coverage-searches", pd.DataFrame(rows).T.rename_axis("Case"))


if __name__ == "__main__":
    main()
