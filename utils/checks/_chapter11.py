from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

from utils.checks._judging import expect, expect_reading
from utils.labelers import agreement


def _alpha_of_two(answer: Any) -> None:
    for first, second in [("aaaabbbbba", "aabbbbbbbb"), ("xyzzyxxzy", "xyzyyxzzx"), ("ab", "ba")]:
        n, labels = len(first), list(first + second)
        right, neighbors = (
            agreement(pd.DataFrame({"id": ids, "label": labels}))
            for ids in (np.arange(2 * n) % n, np.arange(2 * n) // 2)
        )
        mistakes = [
            (np.mean(np.equal(labels[:n], labels[n:])), "That is not yet corrected for chance."),
            (cohen_kappa_score(labels[:n], labels[n:]), "That is Cohen's kappa. Use `alpha`."),
            (
                neighbors,
                "Your ids pair an answer with the same person's next one. Print the table.",
            ),
        ]
        otherwise = "Do a row's two answers share an id, which no other answer has?"
        expect(answer(labels[:n], labels[n:]), right, mistakes, otherwise)


def _true_accuracy(answer: Any) -> None:
    function, reading = answer
    for accuracy, e in [(0.8, 0.1), (1.0, 0.25), (0.3, 0.05)]:
        measured = accuracy * (1 - e) + (1 - accuracy) * e
        mistakes = [
            (measured / (1 - e), "A wrong answer also matches a label that is wrong."),
            (measured + e, "Some wrong labels raise the score: they hide a wrong answer."),
            (measured * (1 - e) + (1 - measured) * e, "That adds noise again. Solve for a."),
        ]
        otherwise = "Put your result into the formula as a. Does `measured` come back?"
        expect(function(measured, e), accuracy, mistakes, otherwise)
    wrong = {
        "a": "Print the corrected figure beside the true one. How many points apart are they?",
        "b": "The raw figure falls short. On which side of the truth is the corrected one?",
    }
    expect_reading(reading, "c", wrong)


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


JUDGES = {"11.1": _alpha_of_two, "11.2": _true_accuracy, "11.3": _majority_error}
