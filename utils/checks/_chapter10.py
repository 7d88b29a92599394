from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, positions, rows_of


def _ceiling(answer: Any) -> None:
    for bought, test in [("aabxx", "aaaabccd"), ("cdd", "abbccccdde"), ("ab", "bba")]:
        have, need = np.array(list(bought)), np.array(list(test))
        known = np.isin(need, have)
        mistakes = [
            (1 - known.mean(), "That is the share that the classifier must get wrong."),
            (known.sum(), "That is a count. Divide it by the number of test rows."),
            (np.isin(have, need).mean(), "That is a share of the bought rows, not the test rows."),
            (np.isin(np.unique(need), have).mean(), "That counts intents. Count the test rows."),
        ]
        otherwise = "Which test rows have an intent that is among the bought labels?"
        expect(answer(have, need), known.mean(), mistakes, otherwise)


def _strips(points: np.ndarray, n: int) -> np.ndarray:
    """A clustering that does not depend on the order of the points."""
    return points[:, 0].argsort().argsort() * n // len(points)


def _typical_doubts(answer: Any) -> None:
    for seed, (n_rows, n, n_bought) in enumerate([(60, 3, 8), (90, 5, 20), (30, 4, 6), (15, 2, 0)]):
        rng = np.random.default_rng(seed)
        X, margin = 3 + rng.normal(size=(n_rows, 3)), rng.permutation(n_rows) / n_rows
        bought = np.argsort(margin)[: 2 * n_bought : 2]
        _judge_batch(answer, X, margin, bought, n)


def _judge_batch(
    answer: Any, X: np.ndarray, margin: np.ndarray, bought: np.ndarray, n: int
) -> None:
    by_margin = np.array([row for row in np.argsort(margin) if row not in bought])
    shortlist = by_margin[: 10 * n]
    clustered: list[int] = []

    def cluster(points: Any, n_clusters: int) -> np.ndarray:
        clustered[:] = rows_of(points, X)
        if set(clustered) & set(bought):
            raise Wrong(
                "Leave the bought rows out before you make the shortlist, and turn places in "
                "that shorter array back into positions in `X`."
            )
        if set(clustered) == set(by_margin[-10 * n :]) != set(shortlist):
            raise Wrong("You shortlisted the surest rows. A small margin means doubt.")
        if sorted(clustered) != sorted(shortlist) or n_clusters != n:
            raise Wrong("Ask for `n` clusters of the `10 * n` unbought rows of smallest margin.")
        return _strips(X[clustered], n)

    result = attempt(answer, X=X, margin=margin, bought=bought, n=n, cluster=cluster)
    batch = positions(result, len(X))
    if not clustered:
        raise Wrong("Call `cluster` on the shortlisted rows of `X`.")
    if len(batch) != n:
        raise Wrong(f"Return one row for each cluster, which makes {n} here.")
    groups = [shortlist[_strips(X[shortlist], n) == group] for group in range(n)]
    distances = [np.linalg.norm(X[rows] - X[rows].mean(axis=0), axis=1) for rows in groups]
    typical = [rows[distance.argmin()] for rows, distance in zip(groups, distances, strict=True)]
    if set(batch) == set(typical):
        return
    if set(batch) == {clustered.index(row) for row in typical}:
        raise Wrong("Those are places in the shortlist. Turn them into positions in `X`.")
    if set(batch) == {rows[0] for rows in groups}:
        raise Wrong("That is each cluster's most doubtful row. Take the one nearest its center.")
    if any(len(set(rows) & set(batch)) != 1 for rows in groups):
        raise Wrong("Take one row from each cluster, and give its position in `X`.")
    raise Wrong("Take the row nearest to the mean of its own cluster, by straight-line distance.")


def _lowest_threshold(answer: Any) -> None:
    # An audit from its most confident row down, a promise, the rows to route, and the rule tried.
    audits = [
        (
            [9, 8, 7, 6, 5, 4],
            "++++--",
            0.7,
            5,
            "Route as many rows as `promise` allows, including the row at the threshold.",
        ),
        ([9, 8, 7, 6, 5], "+++--", 0.75, 4, "A precision that equals the promise keeps it."),
        ([9, 8, 7, 6, 5, 4], "+-+++-", 0.7, 5, "The precision can dip and recover. Look further."),
        ([9, 8, 7, 7, 7, 4], "++-+--", 0.7, 2, "Rows of equal confidence are routed together."),
        ([9, 8, 7, 7, 7, 4], "+++---", 0.7, 2, "Rows of equal confidence are routed together."),
        ([9, 8, 7, 7, 7, 4], "++--+-", 0.7, 2, "Rows of equal confidence are routed together."),
        ([9, 8, 7, 6], "++-+", 0.6, 4, "If the whole audit keeps the promise, route all of it."),
        ([9, 8, 7, 6], "-+-+", 0.9, 0, "If no threshold keeps the promise, return `np.inf`."),
    ]
    for levels, marks, promise, n_routed, rule in audits:
        order = np.random.default_rng(0).permutation(len(marks))
        confidence, right = np.array(levels)[order] / 9.7, np.array(list(marks))[order] == "+"
        got = attempt(answer, confidence=confidence, right=right, promise=promise)
        if np.ndim(got) != 0 or isinstance(got, int | np.integer):
            raise Wrong("Return the threshold itself, which is a confidence and not a position.")
        if np.sum(confidence >= got) != n_routed:
            audit = f"the confidences {confidence.tolist()}, `right` = {right.tolist()}"
            raise Wrong(f"{rule} Try {audit} and a promise of {promise}.")
        if n_routed and got not in confidence:
            raise Wrong("Return one of the values in `confidence`, with all its digits.")


JUDGES = {"10.1": _ceiling, "10.2": _typical_doubts, "10.3": _lowest_threshold}
