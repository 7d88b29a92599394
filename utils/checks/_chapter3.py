from typing import Any

import numpy as np

from utils.checks._judging import Wrong, attempt, expect, rows_of, same


def _neighbor_lift(answer: Any) -> None:
    all_rows = "That uses the neighbors of all rows. Start only from the rows of class `label`."
    for seed, label in enumerate((1, 0, 1)):
        rng = np.random.default_rng(seed)
        y, neighbors = (rng.random(60) < 0.3).astype(int), rng.integers(60, size=(60, 5))
        share, chance = np.mean(y[neighbors[y == label]] == label), np.mean(y == label)
        mistakes = [
            (share, "That is the share among neighbors. Now subtract the share among all rows."),
            (np.mean(y[neighbors] == label) - chance, all_rows),
            (np.mean(y[neighbors] == y[:, None]) - chance, all_rows),
        ]
        otherwise = "Does your function work for any `label`, including 0?"
        expect(answer(neighbors, y, label), share - chance, mistakes, otherwise)


def _ink(S: np.ndarray, Y: np.ndarray, alpha: float, steps: int, refill: bool = True) -> np.ndarray:
    F = Y
    for _ in range(steps):
        F = alpha * S @ F + (1 - alpha) * (Y if refill else F)
    return F


def _spread_ink(answer: Any) -> None:
    for seed, (n_classes, alpha, steps) in enumerate([(2, 0.8, 3), (3, 0.3, 1), (2, 0.9, 0)]):
        rng = np.random.default_rng(seed)
        links = np.triu(rng.random((9, 9)), 1) / (1 + 9 * seed)
        links += links.T
        if seed == 1:
            links[4] = links[:, 4] = 0
        y = rng.permutation(np.r_[0, np.arange(n_classes), np.full(8 - n_classes, -1)])
        got = attempt(answer, links=links, y=y, alpha=alpha, steps=steps)
        if np.isnan(got).any():
            raise Wrong("A row without links gave NaN. Its row of S should be all zeros.")
        S = links / links.sum(axis=1, keepdims=True).clip(min=1e-12)
        Y = np.eye(n_classes)[y] * (y[:, None] >= 0)
        right = _ink(S, Y, alpha, steps)
        mistakes = [
            (_ink(links, Y, alpha, steps), "Divide each row of `links` by its sum to get S."),
            (_ink(S.T, Y, alpha, steps), "The columns of your S add up to 1, but its rows should."),
            (_ink(S, np.eye(n_classes)[y], alpha, steps), "An unlabeled row starts with no ink."),
            (_ink(S, Y, 1 - alpha, steps), "`alpha` is the weight of the neighbors' ink."),
            (_ink(S, Y, alpha, steps, refill=False), "Each step pours in Y again, and not F."),
            (_ink(S, Y, alpha, 1), "Each step must start from the F of the step before."),
            (_ink(S, Y, alpha, steps + 1), "That is one step too many."),
            (_ink(S, Y, alpha, steps - 1), "That is one step too few."),
            (right.argmax(axis=1), "Those are the classes. Return the amounts of ink, F."),
        ]
        expect(got, right, mistakes, "Start from F = Y, and compare your step with the formula.")


def _guesses(n_labeled: int, n_classes: int) -> np.ndarray:
    """An arbitrary model for each size of the training set, so that a stale one shows."""
    p = np.random.default_rng(n_labeled).dirichlet(np.ones(n_classes), 40)
    p[0] = np.r_[0.75, 0.25, np.zeros(n_classes - 2)]
    return p


def _self_train(y: np.ndarray, confidence: float, rounds: int, refit: bool = True) -> np.ndarray:
    grown = y
    for _ in range(rounds):
        p = _guesses(int(np.sum((grown if refit else y) >= 0)), y.max() + 1)
        grown = np.where((grown < 0) & (p.max(axis=1) > confidence), p.argmax(axis=1), grown)
    return grown


def _grow_labels(answer: Any) -> None:
    # Row 0 lies exactly at the first bar. At the last two, no row and every row gets a guess.
    for n_classes, confidence, rounds in [(2, 0.75, 2), (3, 0.7, 4), (2, 1.0, 2), (2, 0.4, 3)]:
        _judge_self_training(answer, n_classes, confidence, rounds)


def _judge_self_training(answer: Any, n_classes: int, confidence: float, rounds: int) -> None:
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = np.full(40, -1)
    y[1::4] = np.arange(10) % n_classes
    trained: list[tuple[list[int], np.ndarray]] = []

    def fit(X_labeled: Any, labels: Any) -> Any:
        if len(trained) > 2 * rounds:
            raise Wrong("Your loop must stop after `rounds` rounds.")
        rows = rows_of(X_labeled, X)
        if np.isin(-1, labels):
            raise Wrong("You trained on unlabeled rows, so the model takes -1 for a class.")
        trained.append((rows, np.array(labels)))
        p = _guesses(len(rows), n_classes)
        return lambda part: p[rows_of(part, X)]

    got = attempt(answer, fit=fit, X=X, y=y, confidence=confidence, rounds=rounds)
    if not isinstance(got, list | np.ndarray) or len(got) != len(y):
        raise Wrong("Return one array, with a label or -1 for every row.")
    got = np.asarray(got)
    if not same(got[y >= 0], y[y >= 0]):
        raise Wrong("A guess replaced a paid label. Only unlabeled rows may get a guess.")
    if not all(same(labels, got[rows]) for rows, labels in trained):
        raise Wrong("A label changed after you trained on it. A row keeps its label for good.")
    mistakes = [
        (y, "Nothing changed. An unlabeled row should get a guess if the model is sure."),
        (_self_train(y, 0, rounds), "Every unlabeled row got a guess, however unsure."),
        (_self_train(y, confidence - 1e-9, rounds), "A probability must be above `confidence`."),
        (_self_train(y, confidence, rounds, refit=False), "Fit again, on the guesses too."),
        (_self_train(y, confidence, rounds + 1), "That is one round too many."),
        (_self_train(y, confidence, rounds - 1), "That is one round too few."),
    ]
    otherwise = "Fit on all labeled rows, and give each sure unlabeled row its likeliest class."
    expect(got, _self_train(y, confidence, rounds), mistakes, otherwise)


JUDGES = {"3.1": _neighbor_lift, "3.2": _spread_ink, "3.3": _grow_labels}
