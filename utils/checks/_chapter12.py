from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, same, unpack


def _counted_share(answer: Any) -> None:
    for share, alarms, misses in [(0.3, 0.2, 0.1), (0.02, 0.05, 0.4), (0.9, 0.7, 0.0)]:
        found, false = share * (1 - misses), (1 - share) * alarms
        mistakes = [
            (found + alarms, "False alarms can happen only on the harmless rows."),
            (share - misses + false, "Misses can happen only on the negative rows."),
            (share - misses + alarms, "Each rate is a fraction of one kind of row, not of all."),
            (share + false, "The rows that it misses are not counted."),
            (found, "The false alarms are counted too."),
            (share * (1 - alarms) + (1 - share) * misses, "The two rates have changed places."),
        ]
        otherwise = "Add the negative rows that it finds to the harmless rows that it flags."
        expect(answer(share, alarms, misses), found + false, mistakes, otherwise)


def _share_the_work(answer: Any) -> None:
    for seed, (n_first, budget) in enumerate([(12, 20), (15, 21), (10, 10), (8, 23), (20, 60)]):
        rng = np.random.default_rng(seed)
        p = rng.random(40)
        # People put the line above one half, and now and then vote against it.
        votes = ((p > 0.7) ^ (np.arange(40) % 5 == 0)).astype(int)
        _judge_plan(answer, p, votes, n_first, budget)


def _judge_plan(answer: Any, p: np.ndarray, votes: np.ndarray, n_first: int, budget: int) -> None:
    thresholds = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
    paid = np.zeros(len(p), dtype=bool)

    def ask(rows: Any) -> Any:
        asked = positions(rows, len(p))
        paid[asked] = True
        if paid.sum() > budget:
            raise Wrong(f"You overspent a budget of {budget}. The first votes count too.")
        return votes[asked] if np.iterable(rows) else votes[asked[0]]

    result = attempt(answer, p=p, ask=ask, n_first=n_first, budget=budget, thresholds=thresholds)
    threshold, labels = unpack(result, "the threshold", "the labels")
    if not paid[:n_first].all():
        raise Wrong("Begin by buying a vote on each of the first `n_first` rows.")
    errors = np.sum((p > thresholds[:, None]) != votes, axis=1, where=np.arange(len(p)) < n_first)
    if not any(same(threshold, best) for best in thresholds[errors == errors.min()]):
        raise Wrong("Return the one of `thresholds` that disagrees with the fewest first votes.")
    if paid.sum() < min(budget, len(p)):
        raise Wrong(
            "Money is left over. Spend it on rows that have no vote yet, by their positions in `p`."
        )

    def are_nearest(center: float) -> bool:
        distance, is_chosen = np.abs(p - center)[n_first:], paid[n_first:]
        return distance[is_chosen].max(initial=0) <= distance[~is_chosen].min(initial=1)

    if not are_nearest(threshold):
        if are_nearest(0.5):
            raise Wrong("Those rows are nearest to 0.5. The doubtful ones are near your threshold.")
        raise Wrong("Buy the rows whose `p` is nearest to the threshold, on either side of it.")
    said = p > threshold
    is_first = np.arange(len(p)) < n_first
    mistakes = [
        (np.where(paid & ~is_first, votes, said), "The first votes are labels too. Keep them."),
        (np.where(is_first, votes, said), "A vote that you bought must replace the LLM's label."),
        (said, "A vote that you bought must replace the LLM's label."),
        (np.where(paid, votes, p > 0.5), "Label the other rows by your threshold, and not by 0.5."),
    ]
    otherwise = "A row's label is its vote if it has one, and else whether `p` is above the line."
    expect(labels, np.where(paid, votes, said), mistakes, otherwise)


JUDGES = {"12.1": _counted_share, "12.2": _share_the_work}
