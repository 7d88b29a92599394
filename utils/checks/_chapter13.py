from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, expect_reading


def _rows_bought(answer: Any) -> None:
    for budget, cost, overlap in [(500, 2, 0.3), (90, 0.7, 1), (35, 3, 0.15)]:
        mistakes = [
            (budget / (1 + overlap), "An answer does not always cost 1. Use `cost`."),
            (budget / cost, "That ignores the overlap. A shared row is paid for twice."),
            (budget / cost / (1 + 2 * overlap), "A shared row costs one more answer, not two."),
        ]
        expect(
            answer(budget, cost, overlap),
            budget / cost / (1 + overlap),
            mistakes,
            "Divide the budget by what a row costs on average.",
            planted=budget / cost * (1 - overlap),
        )


def _rows_for_proof(answer: Any) -> None:
    function, reading = answer
    for precision in (0.9, 0.8, 0.97):
        exact = np.log(0.025) / np.log(precision)
        mistakes = [
            (exact, "The number of rows must be a whole number, so round it."),
            (np.floor(exact), "With that many rows the chance is still above 2.5%. Round up."),
            (np.ceil(np.log(0.05) / np.log(precision)), "The chance must be at most 0.025."),
        ]
        expect(function(precision), np.ceil(exact), mistakes, "Solve precision ** n = 0.025 for n.")
    wrong = {
        "a": "Compare your results for 0.9 and 0.99.",
        "b": "Going from 0.9 to 0.95 halves the errors. By what factor do the rows grow?",
    }
    expect_reading(reading, "c", wrong)


_SURE, _UNSURE = [0.05, 0.05, 0.9], [0.4, 0.3, 0.3]
# A message's answers in the order of arrival, its probabilities, its desk, and the rule tried.
_MESSAGES = [
    ("", _SURE, "refund", "Without votes, a sure classifier names its most likely class."),
    ("", _UNSURE, "person", "Without votes, a message below the threshold goes to a person."),
    ("", [0.15, 0.6, 0.25], "fee", "A probability that equals the threshold reaches it."),
    ("east:card", _SURE, "card", "A vote from a person outranks the classifier."),
    ("east:fee west:card north:card", _UNSURE, "card", "The class with the most votes wins."),
    ("east:fee west:fee north:card", _SURE, "fee", "The class with the most votes wins."),
    ("east:fee west:card", _SURE, "person", "A tie goes to a person, however sure the classifier."),
    (
        "east:fee west:card north:refund south:fee",
        _UNSURE,
        "fee",
        "A class needs more votes than any other, and not more than half.",
    ),
    ("east:skip west:fee", _SURE, "fee", "A skip is not a vote."),
    ("east:skip", _SURE, "refund", "A skip is not a vote, so the classifier may decide."),
    ("east:card east:fee", _SURE, "fee", "Only a labeler's last answer on a message counts."),
    ("east:card east:skip", _UNSURE, "person", "A later skip takes back that labeler's vote."),
    ("owner:card east:fee west:fee", _SURE, "card", "The owner's vote is final."),
    ("east:fee west:card owner:refund", _UNSURE, "refund", "The owner's vote is final."),
    ("east:fee owner:skip", _SURE, "fee", "The owner's skip is not a vote either."),
]


def _route(answer: Any) -> None:
    classes = ["card", "fee", "refund"]
    p = np.array([chances for _, chances, _, _ in _MESSAGES])
    # Answers arrive in turns, so those on one message do not lie next to each other.
    answers = [
        (row, *said.split(":"))
        for turn in range(4)
        for row, (history, *_) in enumerate(_MESSAGES)
        for said in history.split()[turn : turn + 1]
    ]
    desks = attempt(answer, answers=answers, p=p, classes=classes, threshold=0.6)
    if np.shape(desks) != (len(p),):
        raise Wrong("Return a list or array with one entry for each row of `p`.")
    for desk, (history, chances, right, rule) in zip(desks, _MESSAGES, strict=True):
        if desk != right:
            message = f"the answers [{history}] and a largest probability of {max(chances)}"
            raise Wrong(f'{rule} With {message}, you gave "{desk}". The threshold was 0.6.')
    desks = attempt(answer, answers=[], p=p, classes=classes, threshold=np.inf)
    if list(desks) != ["person"] * len(p):
        raise Wrong("With no answers and an infinite `threshold`, everything goes to a person.")


JUDGES = {"13.1": _rows_bought, "13.2": _rows_for_proof, "13.3": _route}
STARTERS = {
    "13.1": "def rows_bought(budget, cost, overlap): return budget / cost * (1 - overlap)",
}
