from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, unpack


def _audit_cost(answer: Any) -> None:
    for positives, share, cost in [(50, 0.12, 2), (30, 0.02, 5), (20, 0.25, 0.5)]:
        mistakes = [
            (positives / share, "That is the number of rows. Multiply by the cost per label."),
            (positives * share * cost, "A rarer class needs more rows, not fewer."),
        ]
        otherwise = "First find how many random rows hold that many positives."
        expect(answer(positives, share, cost), cost * positives / share, mistakes, otherwise)


_TABLE = {"007": "no", "008": "yes", "009": None, "010": None, "011": None}
# A batch, the labels that it adds, its faulty ids, and the rule that it tries.
_BATCHES: list[tuple[list[tuple[str, str]], dict[str, str], set[str], str]] = [
    (
        [("011", "yes"), ("009", "no")],
        {"009": "no", "011": "yes"},
        set(),
        "Match the answers by id, and keep every row that is not in the batch as it was.",
    ),
    ([], {}, set(), "An empty batch changes nothing."),
    (
        [("010", " Yes "), ("011", "MAYBE")],
        {"010": "yes", "011": "maybe"},
        set(),
        "Ignore capitals and outer spaces, and accept every name in `classes`.",
    ),
    (
        [("008", ""), ("009", " "), ("12", ""), ("010", "no")],
        {"010": "no"},
        set(),
        "A line with an empty answer is no fault, and never erases a label.",
    ),
    (
        [("008", "Yes"), ("009", "no"), ("009", "no")],
        {"009": "no"},
        set(),
        "An answer that repeats a row's label is no fault.",
    ),
    ([("9", "yes")], {}, {"9"}, "An id that is not in `labels` is a fault."),
    ([("009", "y")], {}, {"009"}, "An answer that is not in `classes` is a fault."),
    ([("007", "yes")], {}, {"007"}, "An answer that differs from an earlier label is a fault."),
    (
        [("009", "yes"), ("009", "no")],
        {},
        {"009"},
        "Two different answers for one id in the same batch are a fault.",
    ),
    (
        [("009", "no"), ("7", "no"), ("010", "yes")],
        {},
        {"7"},
        "If one line is faulty, merge nothing, not even the good lines.",
    ),
    (
        [("7", "no"), ("009", "nope"), ("008", "no")],
        {},
        {"7", "009", "008"},
        "Report every faulty id, and not only the first.",
    ),
]


def _merge_batch(answer: Any) -> None:
    for batch, added, faults, rule in _BATCHES:
        labels = dict(_TABLE)
        try:
            result = attempt(answer, labels=labels, batch=batch, classes=["no", "yes", "maybe"])
        except KeyError as error:
            raise Wrong(f"Looking up {error} failed for the batch {batch}. {rule}") from None
        merged, faulty = unpack(result, "the labels", "the faulty ids")
        if labels != _TABLE:
            raise Wrong("Your function changed the caller's `labels`. Work on a copy.")
        if not isinstance(merged, dict) or not np.iterable(faulty):
            raise Wrong("Return a dictionary of labels, and then a list or set of faulty ids.")
        if faults and set(faulty) == faults and merged != _TABLE:
            raise Wrong("If one line is faulty, merge nothing, not even the good lines.")
        if merged != _TABLE | added or set(faulty) != faults:
            raise Wrong(f"{rule} With the labels {_TABLE}, try the batch {batch}.")


def _call_list(answer: Any) -> None:
    p = np.array([0.3, 0.9, 0.05, 0.55, 0.2, 0.7, 0.1, 0.45, 0.25])
    value = np.array([100, 5, 400, 10, 50, 10, 30, 20, 8])
    for cost, budget in [(5, 15), (5, 24), (5, 100), (2.5, 12.5), (2, 100), (5, 4), (40, 200)]:
        result = attempt(answer, p=p, value=value, cost=cost, budget=budget)
        called = positions(result, len(p))
        profit, n_calls = p * value - cost, int(budget // cost)
        if len(set(called)) < len(called):
            raise Wrong("A customer is on your list twice.")
        if len(called) > n_calls:
            raise Wrong(f"A budget of {budget} pays for only {n_calls} calls at {cost} each.")
        best = np.sort(profit[profit > 0])[::-1][:n_calls]
        if profit[called].sum() >= best.sum() - 1e-9:
            continue
        if np.any(profit[called] < 0):
            raise Wrong(
                "One of your calls is expected to lose money. Weigh each customer's value "
                "against the cost, and leave money unspent if you have to."
            )
        if len(called) < len(best):
            raise Wrong(
                "The budget pays for another call that is expected to make a profit. "
                "Rank the customers by that profit, and not by their probability."
            )
        if p[called].min() >= np.delete(np.where(profit > 0, p, 0), called).max():
            raise Wrong("Those are the likeliest customers. What is each of them worth?")
        raise Wrong("Another list earns more. When money is short, take the best calls first.")


JUDGES = {"9.1": _audit_cost, "9.2": _merge_batch, "9.3": _call_list}
