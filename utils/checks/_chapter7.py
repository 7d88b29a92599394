from typing import Any

import numpy as np

from utils.checks._judging import NotTried, Wrong, attempt, expect, same, tried, unpack

# How many of a list's 8 rows are new in each round from the second on, `overlap`, `patience`,
# the rounds to buy, and what a miss suggests.
CAMPAIGNS = [
    ([4, 1, 1, 1, 1], 0.8, 1, 3, "Compare the highest-scoring rows with those of the last round."),
    ([4, 4, 1, 1, 1, 1], 0.8, 2, 5, "Wait for `patience` calm rounds, and then stop at once."),
    ([1, 4, 1, 1, 4, 1, 1, 1, 1], 0.8, 3, 9, "A round that is not calm starts the count again."),
    ([3, 2, 2, 2, 2], 0.75, 2, 4, "A share of exactly `overlap` is calm, and a lower one is not."),
    ([0, 0, 0, 0], 1.0, 2, 3, "Two calm rounds take three lists, in any order."),
    ([4, 4, 4], 0.0, 1, 2, "The first round is never calm, whatever the `overlap`."),
    ([4, 4, 4, 4], 0.6, 1, 5, "If the list never settles, stop after `max_rounds` rounds."),
    ([], 0.6, 1, 1, "With a `max_rounds` of 1, buy one round."),
]


def _draw_batch(answer: Any) -> None:
    weights, bought = np.tile([1.0, 9.0], 30), np.arange(10)
    batches, planted = [], []
    for seed in range(40):
        batches.append(
            np.asarray(tried(answer(weights.copy(), bought, 8, np.random.default_rng(seed))))
        )
        planted.append(np.random.default_rng(seed).choice(60, size=8, p=weights / weights.sum()))
    if same(batches, planted):
        raise NotTried
    if any(len(batch) != 8 for batch in batches):
        raise Wrong("Every batch must hold `size` rows.")
    if any(len(set(batch)) < 8 for batch in batches):
        raise Wrong("A row can still be drawn twice in one batch.")
    if np.isin(batches, bought).any():
        raise Wrong("Bought rows can still be drawn. Do you return positions in the whole pool?")
    if not 0.75 < np.mean(weights[np.array(batches)] == 9) < 0.96:
        raise Wrong("Rows must still be drawn at random, in proportion to their weights.")


def _repair_and_call(answer: Any) -> None:
    def run(*values: Any) -> Any:
        names = ["p_sample", "y_sample", "p_later", "n_bins", "value", "cost"]
        result = attempt(answer, **dict(zip(names, values, strict=True)))
        return unpack(result, "the repaired probabilities", "whom to call")

    for n_bins, value, cost in [(5, 6.1, 1), (3, 20, 7.1)]:  # no call is near breaking even
        rng = np.random.default_rng(n_bins)
        p, later = rng.random(120), rng.random(50)
        y = (rng.random(120) < p**2).astype(int)
        is_same_bin = np.floor(later[:, None] * n_bins) == np.floor(p * n_bins)
        right = is_same_bin @ y / is_same_bin.sum(axis=1)
        repaired, called = run(p, y, later, n_bins, value, cost)
        mistakes = [
            (is_same_bin @ p / is_same_bin.sum(axis=1), "Average the answers, not the model's p."),
            (is_same_bin @ y, "That counts a bin's subscribers. Use their share."),
        ]
        otherwise = "Use `n_bins` equal bins from 0 to 1, for the sample and the later customers."
        expect(repaired, right, mistakes, otherwise)
        mistakes = [
            (later * value > cost, "Decide by the repaired probabilities, not by the model's."),
            (right > 0.5, "That uses the threshold 0.5. Derive yours from the prices."),
        ]
        expect(called, right * value > cost, mistakes, "Does your rule use `value` and `cost`?")

    p, y = np.array([0, 0.125, 0.25, 0.375, 0.875, 1]), np.array([0, 0, 1, 0, 1, 1])
    repaired, _ = run(p, y, np.array([0.625]), 4, 4, 2)
    if not same(repaired, [0.625]):
        raise Wrong("If the sample has nobody in a bin, keep the model's probability.")
    repaired, called = run(p, y, np.array([0, 0.25, 0.375]), 4, 4, 2)
    if not same(repaired, [0, 0.5, 0.5]):
        raise Wrong("A probability on an edge belongs to the upper bin, and 0 to the first.")
    if np.any(called):
        raise Wrong("A call whose expected profit is exactly zero is not made.")
    if not same(run(p[-2:], y[1:3], np.array([0.75, 1]), 4, 4, 2)[0], [0.5, 0.5]):
        raise Wrong("A probability of 1 belongs to the last bin.")
    for answers in ([1, 0], [0, 1]):  # the first moves each value into the other bin
        repaired, _ = run(np.array([0.1, 0.9]), np.array(answers), np.array([0.2, 0.8]), 2, 4, 2)
        if not same(repaired, answers):
            raise Wrong("Find each bin from the model's probability, not from a repaired one.")


def _campaign(answer: Any, changes: list[int], overlap: float, patience: int) -> int:
    """Run the answer on lists that change by so many rows, and return the rounds that it bought."""
    rng = np.random.default_rng(0)
    ranking, rounds = rng.permutation(60), []
    for n_new in [0, *changes]:
        ranking = np.roll(ranking, -n_new)
        # The order changes in every round, both on the list and below it.
        order = np.r_[rng.permutation(ranking[:8]), rng.permutation(ranking[8:])]
        rounds.append(1 - np.argsort(order) / 60)
    unbought = list(rounds)

    def next_round() -> np.ndarray:
        if not unbought:
            raise Wrong(
                "You bought more than `max_rounds` rounds. Call `next_round` once per round."
            )
        return unbought.pop(0)

    rule = {"length": 8, "overlap": overlap, "patience": patience, "max_rounds": len(rounds)}
    said = attempt(answer, next_round=next_round, **rule)
    bought = len(rounds) - len(unbought)
    if not same(said, bought):
        raise Wrong(f"You called `next_round` {bought} times, but returned {said}.")
    return bought


def _rounds_until_calm(answer: Any) -> None:
    for changes, overlap, patience, right, advice in CAMPAIGNS:
        bought = _campaign(answer, changes, overlap, patience)
        if bought != right:
            raise Wrong(f"You stopped after round {bought} instead of round {right}. {advice}")


JUDGES = {"7.1": _draw_batch, "7.2": _repair_and_call, "7.3": _rounds_until_calm}
STARTERS = {
    "7.1": """
def draw_batch(weights, bought, size, rng):
    return rng.choice(len(weights), size=size, p=weights / weights.sum())
""",
}
