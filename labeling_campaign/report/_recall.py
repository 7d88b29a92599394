"""A search's report: the finds, the bound on the recall, the reading that is left, the method."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import utils
from labeling_campaign._terminal import call
from labeling_campaign.model._learner import Learner
from labeling_campaign.model._ranker import has_own_ranker
from labeling_campaign.report._parts import Report
from labeling_campaign.store._outlook import money_spent
from labeling_campaign.store._search import RISK, Search
from labeling_campaign.store._state import State
from utils import plots


def add_search(report: Report, learner: Learner, state: State, search: Search) -> None:
    rows = state.rows
    readings = _readings(state, search)
    report.recall = pd.Series(search.standing(), dtype=object)
    n_open = search.is_open.sum()
    report._say(
        f"{money_spent(state)}. Of the {len(rows.ids):,} rows, {n_open:,} have no label yet.",
        topic="standing",
    )
    report._say(
        f"At most {search.missed:,} more rows would be labeled "
        f"{rows.known[search.key]!r}. All reports together have a risk of {RISK:.0%} that this "
        "bound fails. It is about the labelers' answers, so it does not count the rows that they "
        "wrongly passed over.",
        topic="search",
    )
    _add_what_is_left(report, state, search, readings)
    report._draw = partial(_draw, readings, search.found, search.missed, len(rows.ids))
    report.method = _method(learner, state, search, readings)
    report._say(f"Method. {report.method}", topic="method of a search")


def _readings(state: State, search: Search) -> pd.DataFrame:
    """Return each row that labelers have answered, removed or not, in the order of sending."""
    ids = pd.Index(dict.fromkeys(order.id for order in state.paid()), dtype=object)
    is_find = np.array([state.answers.verdict(row_id) == search.key for row_id in ids], dtype=bool)
    is_random = ids.isin([draw.id for draw in state.history.draws if draw.aim])
    return pd.DataFrame({"is_find": is_find, "is_random": is_random}, index=ids)


def _add_what_is_left(report: Report, state: State, search: Search, readings: pd.DataFrame) -> None:
    report.reading_left = 0
    if search.is_proved:
        return
    n_due = len(search.copies.firsts(search.is_due))
    n_pool, aim, drawn = int(search.can_be_drawn.sum()), search.aim, readings[readings["is_random"]]
    # Before any random row, expect half as many positives as the proof could live with.
    rate = (drawn["is_find"].sum() + 1) / (len(drawn) + 2 * (len(drawn) + n_pool + 1) / aim)
    expected = np.diff(np.round(rate * np.arange(n_pool + 1))).astype(int).tolist()
    needed = search.rows_needed(expected, [aim] * n_pool)
    n_texts = len(search.copies.firsts(search.can_be_drawn))
    n_out = len({order.id for order in state.owed()})
    report.reading_left = n_out + n_due + (n_texts if needed is None else min(needed, n_texts))
    if report.reading_left:
        report._say(
            f"Expect to read about {report.reading_left:,} more rows. That is a rough guess: finds "
            "by rank make the proof cheaper, and finds among random rows make it more expensive.",
            topic="search",
        )
    if n_skipped := np.sum(search.is_skipped | search.is_given_up):
        report._say(
            f"{n_skipped:,} skipped or tied rows count against the proof.",
            topic="search",
            advice=f"You can label them with {call('correct')}, or send them out with "
            f"{call('ask_again')}.",
        )
    if n_late := np.sum(search.is_late & search.is_unread):
        report._say(
            f"{n_late:,} unread rows were added after the random rows began, so they count as "
            "missed until they are read. If they are many, it is cheaper to start a new search "
            "from a copy of the campaign file, in another folder.",
            topic="search",
        )


def _draw(readings: pd.DataFrame, n_found: int, n_missed: int, n_rows: int, ax: Axes) -> None:
    at_start = max(n_found - readings["is_find"].sum(), 0)
    found = at_start + np.cumsum([0, *readings["is_find"]])
    is_random = np.append(readings["is_random"], False).astype(bool)
    ax.step(range(len(found)), found, where="post", color=plots.color("greedy"), label="found")
    if is_random.any():
        most = n_found + n_missed
        shade = ax.fill_between(range(len(found)), most, where=is_random, alpha=0.15, lw=0)
        shade.set(color=plots.color("random"), label="random rows")
        ax.axhline(most, color="black", linestyle=":", label="the most that there can be")
    ax.set(xlabel="Rows read", ylabel="Rows found", xlim=(0, n_rows), ylim=(0, None))
    ax.set_title("Finds against readings")
    ax.legend(loc="lower right")


def _method(learner: Learner, state: State, search: Search, readings: pd.DataFrame) -> str:
    own, rows, drawn = state.settings, state.rows, readings["is_find"][readings["is_random"]]
    ranker = "a classifier" if own.strategy is None else "a custom strategy"
    if has_own_ranker(learner) and own.strategy is None:
        features = "word stems, their pairs and embeddings" if own.embed else "word stems and pairs"
        ranker = f"a linear support vector machine on {features}"
    given = search.one_each(rows.labeled & ~search.copies.of(rows.ids.isin(readings.index)))
    claim = f"the {search.found:,} found are at least {search.percent} of the records"
    claim = claim if search.found else f"there are at most {search.missed:,} records"
    facts = [
        f"We searched {len(rows.ids):,} records for those labeled {rows.known[search.key]!r}, with "
        f"labeling_campaign {utils.__version__}.",
        f"Another {len(state.removed):,} were removed along the way." * bool(state.removed),
        "Identical records were read once." * bool(np.any(search.copies.counts > 1)),
        f"We labeled {given.sum():,} ourselves, {np.sum(given & search.is_find):,} of them as "
        "relevant." * bool(given.any()),
        f"Labelers read {len(readings):,} in batches, and found {readings['is_find'].sum():,}.",
        f"Once there were enough labels, records were prioritized by {ranker}, which was trained "
        "again for each batch." * bool(search.found),
        f"Of the records read, {len(drawn):,} were drawn at random from the unread ones, without "
        f"replacement, and {drawn.sum():,} of these were relevant. From them we bounded the number "
        "of relevant records with a test by betting, which holds at all looks together and assumes "
        "nothing about the ranking (see Waudby-Smith and Ramdas 2020)." * bool(len(drawn)),
        f"With {1 - RISK:.0%} confidence, {claim} that the labelers would have called relevant had "
        f"they read all. The target recall was {100 * own.recall:g}%, and it was "
        f"{'proved' if search.is_proved else 'not proved'}.",
    ]
    return " ".join(filter(None, facts))
