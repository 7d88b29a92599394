from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, same


def _majority_error(answer: Any) -> None:
    for e in (np.array([0, 0.1, 0.45]), np.array([0.3, 0.02, 0.2, 0.7])):
        each, mean = 3 * e**2 * (1 - e) + e**3, e.mean()
        mistakes = [
            (
                3 * mean**2 * (1 - mean) + mean**3,
                "That averages `e` first. Average as the last step.",
            ),
            (each, "That is one probability per sentence. Return their mean."),
            (np.mean(each - e**3), "All three votes can be wrong too."),
            (np.mean(e**2 * (1 - e) + e**3), "Any of the three votes can be the right one."),
        ]
        expect(answer(e), each.mean(), mistakes, "A majority is wrong if two or three votes are.")


def _settle_rows(answer: Any) -> None:
    rows = ["110", "011", "001", "100", "101", "111", "010", "000"]
    votes = np.array([list(map(int, row)) for row in rows])
    for budget in (100, *range(20)):
        _judge_purchases(answer, votes, budget)


def _judge_purchases(answer: Any, votes: np.ndarray, budget: int) -> None:
    prices = np.where(votes[:, 0] == votes[:, 1], 2, 3)
    n_bought = np.zeros(len(votes), dtype=int)

    def ask(row: Any) -> int:
        if np.ndim(row) != 0:
            raise Wrong("`ask` takes one row's position, and returns one vote.")
        if row == len(votes):
            raise Wrong("You asked about a row beyond the last. The rows can run out first.")
        (row,) = positions(row, len(votes))
        n_bought[row] += 1
        if n_bought[row] > 3:
            raise Wrong("You bought a fourth vote on a row. Every call of `ask` buys a new vote.")
        if n_bought[row] > prices[row]:
            raise Wrong(
                "You bought a third vote although the first two agreed. Move on to the next row."
            )
        if n_bought.sum() > budget:
            raise Wrong(f"You overspent a budget of {budget}. A row may cost USD 3.")
        return int(votes[row, n_bought[row] - 1])

    labels = attempt(answer, ask=ask, n_rows=len(votes), budget=budget)
    left_before = budget - (prices.cumsum() - prices)
    n_settled = np.sum(left_before >= 3)
    if n_bought[n_settled:].any():
        raise Wrong("Start a row only if USD 3 are left, and count every vote that you buy.")
    if not n_bought[:n_settled].all():
        raise Wrong(f"A budget of {budget} settles more rows. Two votes that agree cost only 2.")
    if not same(n_bought[:n_settled], prices[:n_settled]):
        raise Wrong("Buy two votes on each row, and a third if those two differ.")
    majority = votes[:n_settled].sum(axis=1) >= 2
    mistakes = [(votes[:n_settled, 0], "When two votes differ, the third decides.")]
    expect(labels, majority, mistakes, "Return each settled row's majority, in the rows' order.")


def _matches(group: np.ndarray) -> np.ndarray:
    """For each answer, the share of the group's other answers that match it."""
    return ((group[:, None] == group).sum(axis=1) - 1) / (len(group) - 1)


def _alpha(observed: float, chance: float) -> float:
    return (observed - chance) / (1 - chance)


def _alpha_with_gaps(answer: Any) -> None:
    for lines in [
        ["00-0", "1-1-", "--0-", "0110", "-11-", "----", "10-0", "0---", "-000"],
        ["22-", "-01", "1-1", "--2", "000", "21-", "3-3", "122"],
    ]:
        grid = np.array([[-1 if mark == "-" else int(mark) for mark in line] for line in lines])
        rows = [row[row != -1] for row in grid if np.sum(row != -1) >= 2]
        pooled = np.concatenate(rows)
        observed = np.concatenate([_matches(row) for row in rows]).mean()
        chance = _matches(pooled).mean()
        with_gaps = np.mean([_matches(row) for row in grid]), _matches(grid.ravel()).mean()
        by_row = np.mean([_matches(row).mean() for row in rows])
        mistakes = [
            (observed, "That is the observed agreement. Correct it for chance."),
            (_alpha(*with_gaps), "That treats a gap as an answer. Take the gaps out first."),
            (
                _alpha(observed, _matches(grid[grid != -1]).mean()),
                "Leave a row with one answer out of the chance agreement too.",
            ),
            (_alpha(by_row, chance), "Average over the answers, so that a fuller row counts more."),
            (
                _alpha(observed, np.mean(pooled[:, None] == pooled)),
                "In the chance agreement too, an answer must not be compared with itself.",
            ),
        ]
        got = attempt(answer, grid=grid)
        if np.isnan(got).any():
            raise Wrong(
                "The result is nan. Drop rows with fewer than two answers. A 0 is an answer."
            )
        otherwise = "Compare each answer with the others in its row, and then with all the others."
        expect(got, _alpha(observed, chance), mistakes, otherwise)


JUDGES = {"11.1": _majority_error, "11.2": _settle_rows, "11.3": _alpha_with_gaps}
