from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from utils.checks._judging import NotTried, Wrong, expect, same, tried
from utils.data import load_dataset


def _most_suspect_first(answer: Any) -> None:
    for seed in range(3):
        rng = np.random.default_rng(seed)
        truth = np.arange(200) % 2
        X = rng.normal(size=(200, 4)) + 6 * truth[:, None]
        flipped = 20 * np.arange(6) + np.arange(6) % 2 + 2 * seed  # three of each class
        labels = truth ^ np.isin(np.arange(200), flipped)
        # It repeats the label of any row that it has seen.
        model = KNeighborsClassifier(25, weights="distance")
        order = tried(answer(model, X, labels.copy()))
        if same(order, np.argsort(labels, kind="stable")):
            raise NotTried
        if np.ndim(order) != 1 or not same(np.sort(order), np.arange(200)):
            raise Wrong("Return the position of every row, once, with the most suspect first.")
        if set(order[:6]) == set(flipped):
            continue
        if set(order[-6:]) == set(flipped):
            raise Wrong("The wrong labels come last. The lowest belief should come first.")
        if len(set(truth[order[:50]])) == 1:
            raise Wrong("One class fills the top. Sort by the probability of each row's own label.")
        raise Wrong("The wrong labels are not on top. Has the model seen the row that it judges?")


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


def _my_rule(answer: Any) -> None:
    reviews, ratings = load_dataset("reviews"), load_dataset("review_ratings")
    flagged = np.asarray(tried(answer(reviews["text"])))
    if flagged.shape != (len(reviews),) or not np.isin(flagged, [0, 1]).all():
        raise Wrong("Return True or False for each sentence.")
    is_negative = (ratings["rating"] < 0).groupby(ratings["id"]).mean()[reviews["id"]] > 0.5
    share = flagged.mean()
    if share < 0.05:
        raise Wrong(f"It flags only {share:.1%} of the sentences. Add more words.")
    precision = is_negative[flagged == 1].mean()
    if precision < 0.6:
        raise Wrong(f"Only {precision:.1%} of those that it flags are negative. Read some of them.")


JUDGES = {"14.1": _most_suspect_first, "14.2": _odds_factor, "14.3": _my_rule}
STARTERS = {
    "14.1": """
def most_suspect_first(model, X, labels):
    p = model.fit(X, labels).predict_proba(X)
    return np.argsort(p[:, 1], kind="stable")
""",
}
