from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from utils.checks._judging import Wrong, expect, expect_reading, tried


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


def _unanimous(answer: Any) -> None:
    function, reading = answer
    for n_prompts in (3, 4, 2):
        answers = np.array(list(product([0, 1], repeat=n_prompts)))
        ones = answers.sum(axis=1)
        right = (ones == 0) | (ones == n_prompts)
        mistakes = [
            (ones == n_prompts, "A row of zeros is unanimous too."),
            (ones == 0, "A row of ones is unanimous too."),
            (~right, "Those are the rows on which the prompts disagree."),
            (np.zeros(n_prompts), "Give one result for each row. Check the axis."),
        ]
        got = tried(function(answers))
        expect(got, right, mistakes, "Compare all of a row's answers, however many there are.")
        if np.asarray(got).dtype != bool:
            raise Wrong("Return True and False. As an index, 0 and 1 would mean positions.")
    readings = {
        "a": "On the unanimous rows, compare both labelers with `truth`.",
        "b": "The mean of your function's result is the share of unanimous rows.",
    }
    expect_reading(reading, "c", readings)


def _corrected_threshold(answer: Any) -> None:
    for a, b in [(0.8, -1.2), (2.5, 0.7)]:
        mistakes = [
            (-b / a, "Those are the log-odds. Turn them into a probability."),
            (expit(b / a), "Check the sign: a negative b should raise the threshold."),
            (expit(-b), "The slope a matters too."),
        ]
        otherwise = "Put your result back into the formula. Does it give zero?"
        expect(answer(a, b), expit(-b / a), mistakes, otherwise)


JUDGES = {"12.1": _counted_share, "12.2": _unanimous, "12.3": _corrected_threshold}
