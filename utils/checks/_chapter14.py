from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, tried, unpack


def _odds_factor(answer: Any) -> None:
    for hit, alarm in [(0.8, 0.1), (0.3, 0.6)]:
        yes, no = hit / alarm, (1 - hit) / (1 - alarm)
        for vote, right, other in [(1, yes, no), (0, no, yes)]:
            mistakes = [
                (other, "That is the factor of the other vote."),
                (
                    1 / right,
                    "That is upside down. The negative sentence's probability goes on top.",
                ),
                (np.log(right), "That is the factor's logarithm. Return the factor itself."),
                (1 / other, "A vote of 0 has rates of its own: one minus each of the two."),
            ]
            otherwise = "Divide the vote's probability if negative by its probability if not."
            expect(answer(vote, hit, alarm), right, mistakes, otherwise)


def _rates(said: np.ndarray, counted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ said / (weights @ counted)


def _one_step(answer: Any) -> None:
    for lines, p in [
        (["110", "101", "000", "011", "100", "001"], [0.9, 0.6, 0.1, 0.7, 0.3, 0.2]),
        (["11-0", "-010", "0-01", "1-1-", "00-1", "-10-"], [0.8, 0.4, 0.1, 0.9, 0.2, 0.3]),
        (["1-0", "---", "01-", "-01", "110"], [0.7, 0.45, 0.2, 0.35, 0.95]),
    ]:
        grid = np.array([[-1 if mark == "-" else int(mark) for mark in line] for line in lines])
        _judge_step(answer, grid, np.array(p))


def _judge_step(answer: Any, grid: np.ndarray, p: np.ndarray) -> None:
    result = attempt(answer, grid=grid, p=p)
    got_hits, got_alarms, got_p = unpack(result, "hit rates", "false alarm rates", "the new p")
    if np.shape(got_hits) == p.shape and np.shape(got_p) == grid.shape[1:]:
        raise Wrong("Return the hit rates, then the false alarm rates, and the new `p` last.")
    said, answered, everywhere = grid == 1, grid != -1, np.ones(grid.shape)
    for name, got, weights in [("hit", got_hits, p), ("false alarm", got_alarms, 1 - p)]:
        mistakes = [
            (_rates(said, answered, 1 - weights), "The hit rates use `p`, and the others `1 - p`."),
            (_rates(said, everywhere, weights), "Divide only by the rows that a labeler answered."),
            (_rates(grid, everywhere, weights), "That adds up each gap as the number -1."),
            (_rates(grid, answered, weights), "That adds up each gap as the number -1."),
            (_rates(said, answered, weights.round()), "Do not round `p`. A row counts in part."),
            (1 - _rates(said, answered, weights), "Both rates count the answers that are 1."),
        ]
        otherwise = f"The {name} rates are off. Work out one labeler's rate on paper."
        expect(got, _rates(said, answered, weights), mistakes, otherwise)

    def posterior(share: Any, counted: np.ndarray) -> np.ndarray:
        rates = [_rates(said, answered, weights) for weights in (p, 1 - p)]
        L1, L0 = (np.where(said, r, 1 - r).prod(axis=1, where=counted == 1) for r in rates)
        return share * L1 / (share * L1 + (1 - share) * L0)

    mistakes = [
        (posterior(p.mean(), everywhere), "A gap is no vote of 0. Leave it out of the products."),
        (posterior(0.5, answered), "Bayes' rule also needs the share s, the mean of `p`."),
        (posterior(p, answered), "Use the same share s for every row: the mean of `p`."),
        (1 - posterior(p.mean(), answered), "That is the probability of not being negative."),
    ]
    otherwise = "Your rates are right, but the new `p` is not. Check L1, L0 and Bayes' rule."
    expect(got_p, posterior(p.mean(), answered), mistakes, otherwise)


def _my_rule(answer: Any) -> None:
    from utils.data import load_dataset

    reviews, ratings = load_dataset("reviews"), load_dataset("review_ratings")
    # The student reads the even rows, and a few of their sentences occur again in odd ones.
    unread = reviews[~reviews["text"].isin(reviews["text"][::2])]
    flagged = np.asarray(tried(answer(unread["text"].reset_index(drop=True))))
    if flagged.shape != (len(unread),) or not np.isin(flagged, [0, 1]).all():
        raise Wrong("Return True or False for each sentence in `texts`.")
    negative_votes = (ratings["rating"] < 0).groupby(ratings["id"]).mean()
    is_negative = negative_votes[unread["id"]].to_numpy() > 0.5
    hit, alarm = 100 * flagged[is_negative].mean(), 100 * flagged[~is_negative].mean()
    print(f"Your score is {hit - alarm:.1f}: {hit:.1f}% hits minus {alarm:.1f}% false alarms.")
    if hit - alarm >= 20:
        return
    if alarm < 20:
        raise Wrong("You need 20 points, and your rule misses many complaints. Add more words.")
    raise Wrong("You need 20 points, and your rule flags harmless sentences. Read some of them.")


JUDGES = {"14.1": _odds_factor, "14.2": _one_step, "14.3": _my_rule}
