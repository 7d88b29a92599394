from itertools import count
from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, same


def _fewest_to_fail(answer: Any) -> None:
    for found, goal in [(57, 80), (100, 95), (18, 95), (380, 95), (99, 99), (90, 90), (40, 80)]:
        right = next(missed for missed in count() if 100 * found < goal * (found + missed))
        case = f"With {found} finds and a goal of {goal}%"
        mistakes = [
            (right - 1, f"{case}, that many misses still meet the goal. One more breaks it."),
            (found + right, "That is the total of positives. Return only the missed ones."),
            (found * (100 - goal) / goal + 1, "Misses are whole rows. Round down with `//`."),
            (
                found * (100 - goal) // 100 + 1,
                "The recall is a share of all positives, and not of the finds. Divide by the goal.",
            ),
        ]
        otherwise = f"{case}, when does found / (found + missed) first fall below it?"
        expect(answer(found, goal), right, mistakes, otherwise)


def _rows_until_quiet(answer: Any) -> None:
    # The answers, the patience, the rows read, and the rule that they try.
    searches = [
        ("++---+---", 3, 5, "Stop the first time that the streak is as long as `patience`."),
        ("+--+-+----+-", 3, 9, "A positive starts the count again from zero."),
        ("----+--", 2, 2, "A streak can begin with the very first row."),
        ("++-+--", 1, 3, "Use `patience`, whatever it is."),
        ("+--+--+-", 3, 8, "If no streak is long enough, every row is read."),
    ]
    for marks, patience, n_read, rule in searches:
        answers = np.array(list(marks)) == "+"
        got = attempt(answer, answers=answers, patience=patience)
        if same(got, n_read):
            continue
        if same(got, n_read - 1) and marks == searches[0][0]:
            raise Wrong("That is one row too few. Count the rows read, including the last one.")
        raise Wrong(f"{rule} Try {answers.tolist()} with a patience of {patience}.")


def _play(answer: Any) -> None:
    for marks, n_unread, hidden, stake in [("--+--+-", 12, 4, 0.3), ("+---", 9, 3, 0.8)]:
        answers = np.array(list(marks)) == "+"
        got = attempt(answer, answers=answers, n_unread=n_unread, hidden=hidden, stake=stake)
        if np.shape(got) != answers.shape:
            raise Wrong("Return one number for each answer: your chips after that row.")
        m = hidden - (answers.cumsum() - answers)
        u = n_unread - np.arange(len(answers))
        wrong_odds = [
            (m / u, "The fair odds are m to u - m. You used the chance of a positive, m / u."),
            ((u - m) / m, "The odds are upside down. A negative is likely, so it wins little."),
            (hidden / (u - hidden), "After a find, the claim has one positive fewer left."),
            (m / (n_unread - m), "After each row, one row fewer is unread."),
            (m / (u - 1 - m), "Settle each bet with the unread rows as they were before the draw."),
        ]
        mistakes = [(_chips(answers, stake, odds), advice) for odds, advice in wrong_odds]
        otherwise = (
            "Start with one chip. Multiply your chips by 1 - stake at a positive, and by "
            "1 + stake * m / (u - m) at a negative."
        )
        expect(got, _chips(answers, stake, m / (u - m)), mistakes, otherwise)


def _chips(answers: np.ndarray, stake: float, odds: np.ndarray) -> np.ndarray:
    return np.where(answers, 1 - stake, 1 + stake * odds).cumprod()


JUDGES = {"16.1": _fewest_to_fail, "16.2": _rows_until_quiet, "16.3": _play}
