from typing import Any

import numpy as np

from utils.checks._judging import (
    NotTried,
    Wrong,
    attempt,
    expect,
    expect_reading,
    positions,
    rows_of,
    same,
    tried,
    unpack,
)
from utils.checks._watching import WatchedPool


def _set_aside(answer: Any) -> None:
    for seed, (n_rows, size) in enumerate([(1000, 300), (5000, 200)]):
        audit, for_sale = tried(answer(n_rows, size, np.random.default_rng(seed)))
        if same(audit, np.arange(size)):
            raise NotTried
        if len(set(audit)) != size or len(audit) != size:
            raise Wrong("The audit must hold `size` different rows. Do you draw with replacement?")
        if np.isin(audit, for_sale).any():
            raise Wrong("Some audit rows are still in the pool, so the model could train on them.")
        if set(audit) | set(for_sale) != set(range(n_rows)):
            raise Wrong("Every row belongs in exactly one of the two sets.")
        again, _ = answer(n_rows, size, np.random.default_rng(seed + 10))
        if set(again) == set(audit) or abs(np.mean(audit) / n_rows - 0.5) > 0.12:
            raise Wrong("That is not a random sample of the whole file. Use `rng`.")


def _audit(answer: Any, n_classes: int, budget: int, size: int, seed: int) -> set[int]:
    """Judge one audited campaign, and return the rows of its audit."""
    pool = WatchedPool(n_classes, budget=40)  # the judge itself looks at the budget
    p, offers = pool.probabilities([seed]), []

    def campaign(rows: Any, money: int) -> Any:
        offers.append((set(positions(rows, len(pool.X))), money))
        if len(offers) > 1:
            raise Wrong("Run the campaign only once.")
        return lambda X: p[rows_of(X, pool.X)]

    plan = {"budget": budget, "audit_size": size, "rng": np.random.default_rng(seed)}
    result = attempt(answer, campaign=campaign, ask=pool.ask, X=pool.X, **plan)
    if not offers:
        raise Wrong("Run the campaign to get a model.")
    (for_sale, money), audit = offers[0], sorted(pool.paid)
    if len(audit) != size:
        raise Wrong(f"You asked about {len(audit)} different rows for an audit of {size}.")
    if for_sale & pool.paid:
        raise Wrong("The campaign could buy audit rows, and train on them. Set them aside first.")
    if len(for_sale) + size < len(pool.X):
        raise Wrong("Offer the campaign every row that is not in the audit.")
    if money != budget - size:
        raise Wrong(f"The audit costs {size} of the {budget}, but you gave the campaign {money}.")

    accuracy, margin = unpack(result, "the accuracy", "its margin of error")
    right = np.mean(p[audit].argmax(axis=1) == pool.labels[audit])
    mistakes = [(1 - right, "That is the share of errors."), (right * size, "Return a share.")]
    otherwise = "Compare each audit row's most probable class with that same row's label."
    expect(accuracy, right, mistakes, otherwise)
    spread = np.sqrt(right * (1 - right))
    mistakes = [
        (spread / size**0.5, "That is the standard error. The margin is 1.96 times as large."),
        (1.96 * spread / budget**0.5, "Only the audit's rows count as n, not the whole budget."),
    ]
    otherwise = "Compare your margin of error with the formula."
    expect(margin, 1.96 * spread / size**0.5, mistakes, otherwise, tolerance=1e-4)
    return pool.paid


def _audited_campaign(answer: Any) -> None:
    _audit(answer, n_classes=2, budget=25, size=13, seed=0)
    audits = [_audit(answer, n_classes=3, budget=30, size=20, seed=seed) for seed in range(25)]
    if len(set().union(*audits)) < 40:
        raise Wrong("Some rows are never audited. Draw from the whole pool at random, with `rng`.")


def _mislabel(answer: Any) -> None:
    function, reading = answer
    truth = np.arange(20_000) % 10
    for seed, rate in enumerate((0.2, 0.7)):
        given = truth.copy()
        got = np.asarray(tried(function(given, rate, np.random.default_rng(seed))))
        if not same(given, truth):
            raise Wrong("Your function changed the true labels in place. Work on a copy.")
        if got.shape != truth.shape or not np.isin(got, truth).all():
            raise Wrong("Return one digit from 0 to 9 for each label.")
        wrong = np.mean(got != truth)
        if abs(wrong - rate) > 0.025:
            cause = " Can a replacement equal the true digit?" if 0.85 < wrong / rate < 1 else ""
            raise Wrong(f"At a rate of {rate}, {wrong:.2f} of your labels are wrong.{cause}")
        if len(np.unique(got[truth == 0])) < 10:
            raise Wrong("A digit must be able to turn into any of the nine others.")
    readings = {
        "b": "Compare margin sampling's accuracy at the two rates.",
        "c": "Run both rates. With only about ten labels per digit, can errors cancel out?",
    }
    expect_reading(reading, "a", readings)


JUDGES = {"8.1": _set_aside, "8.2": _audited_campaign, "8.3": _mislabel}
STARTERS = {
    "8.1": """
def set_aside(n_rows, size, rng):
    rows = np.arange(n_rows)
    return rows[:size], rows[size:]
""",
}
