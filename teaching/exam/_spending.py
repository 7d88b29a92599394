"""Questions on chapters 1 to 5: the budget, the scores and the ways to spend."""

import numpy as np
from numpy.random import Generator

from teaching.exam._answer import RELATIVE_STEP, STEP, Answer, shown
from teaching.exam._question import (
    Kind,
    Question,
    column,
    f1,
    hundredths,
    letter,
    listed,
    table,
    yes_no,
)


def oracle_bill(rng: Generator) -> Question:
    budget, cost = rng.integers(60, 151), rng.integers(2, 6)
    rows = rng.choice(100, 9, replace=False)
    first, second = rows[:5], rng.permutation(rows[rng.integers(2, 5) : rng.integers(7, 10)])
    paid = len({*first, *second})
    left, twice = budget - cost * paid, budget - cost * (len(first) + len(second))
    return Question(
        f"An oracle has a budget of USD {budget}, and charges USD {cost} for each row that it has "
        f"not sold before. You ask for rows {listed(first)}, and then for rows {listed(second)}. "
        "How much money is left, and how many more labels does it pay for?",
        {
            "USD left": Answer(left, {"paying twice": twice, "the money spent": cost * paid}),
            "Labels": Answer(
                left // cost, {"paying twice": twice // cost, "rounding up": np.ceil(left / cost)}
            ),
        },
        f"{paid} different rows cost USD {cost * paid}. Round {left} / {cost} down.",
    )


def always_no(rng: Generator) -> Question:
    pool, calls = 1000 * rng.integers(4, 13), 100 * rng.integers(2, 9)
    subscribers = pool * rng.integers(3, 16) // 100
    share = subscribers / pool
    return Question(
        f"Of {pool} customers, {subscribers} would subscribe. How accurate is a model that always "
        f"says no? How many subscribers do you expect among {calls} random calls?",
        {
            "Accuracy": Answer(1 - share, {"its error rate": share}),
            "Subscribers": Answer(
                calls * share,
                {"the others": calls * (1 - share)},
                drift=RELATIVE_STEP * calls * share,
            ),
        },
        f"The share of subscribers is {shown(share)}. The model is right about everyone else, and "
        "random calls reach that share of subscribers on average.",
    )


def precision_recall(rng: Generator) -> Question:
    hits, wasted, missed = rng.integers([15, 10, 40], [70, 60, 160])
    calls, subscribers = hits + wasted, hits + missed
    return Question(
        f"A test set holds {subscribers} subscribers. A model says yes to {calls} customers, and "
        f"{hits} of those subscribe. Give its precision, recall and F1.",
        {
            "Precision": Answer(hits / calls, {"the recall": hits / subscribers}),
            "Recall": Answer(hits / subscribers, {"the precision": hits / calls}),
            "F1": f1(hits, calls, subscribers),
        },
        f"{hits} / {calls}; {hits} / {subscribers}; 2 × {hits} / ({calls} + {subscribers}).",
    )


def _ranking(rng: Generator) -> tuple[np.ndarray, str]:
    labels = rng.permutation(np.arange(8) < rng.integers(3, 5))
    text = "A model ranks these customers, with the likeliest subscriber on the left."
    return labels, text + table("Customer", {"Subscribes": yes_no(labels)})


def _average_precision(labels: np.ndarray) -> float:
    return float(np.mean(np.arange(1, labels.sum() + 1) / (np.flatnonzero(labels) + 1)))


def _roc_auc(labels: np.ndarray) -> float:
    return np.cumsum(labels)[~labels].mean() / labels.sum()


def average_precision(rng: Generator) -> Question:
    labels, text = _ranking(rng)
    places = list(enumerate(np.flatnonzero(labels) + 1, start=1))
    score, precisions = _average_precision(labels), np.cumsum(labels) / np.arange(1, 9)
    mistakes = {
        "the mean over all places": precisions.mean(),
        "dividing by all customers": score * labels.mean(),
        f"the precision of the first {len(places)}": precisions[len(places) - 1],
        "reading from the right": _average_precision(labels[::-1]),
        "the ROC AUC": _roc_auc(labels),
    }
    return Question(
        f"{text}What is the average precision of this ranking?",
        {"Average precision": Answer(score, mistakes)},
        f"The mean of the precision at each subscriber: {listed(f'{h}/{p}' for h, p in places)}.",
        empty=all(hits == place for hits, place in places),
    )


def roc_auc(rng: Generator) -> Question:
    labels, text = _ranking(rng)
    below = [np.sum(~labels[place:]) for place in np.flatnonzero(labels)]
    pairs = labels.sum() * np.sum(~labels)
    mistakes = {
        "reading from the right": _roc_auc(labels[::-1]),
        "dividing by all 28 pairs": sum(below) / 28,
        "the average precision": _average_precision(labels),
    }
    return Question(
        f"{text}What is the ROC AUC of this ranking?",
        {"ROC AUC": Answer(_roc_auc(labels), mistakes, drift=5 * STEP)},
        f"There are {pairs} pairs of a subscriber and another customer. The subscriber ranks "
        f"higher in {listed(filter(None, below), ' + ')} of them.",
        empty=sum(below) == pairs,
    )


def pseudo_labels(rng: Generator) -> Question:
    scores = rng.permutation([*hundredths(rng, 0, 14, 6) * 2, *hundredths(rng, 36, 48, 3) * 2])
    scores, bar = scores + 0.01, rng.choice([0.8, 0.9])  # odd hundredths never equal the bar
    yes, no = np.sum(scores > bar), np.sum(1 - scores > bar)
    return Question(
        f"Self-training adopts a guess if the likelier class has a probability above {bar}."
        + table("Row", {"Probability of yes": scores})
        + "How many of these rows get the pseudo-label yes, and how many no?",
        {
            "Yes": Answer(
                yes, {"a bar of 0.5": np.sum(scores > 0.5), "all adopted rows": yes + no}
            ),
            "No": Answer(no, {"a bar of 0.5": np.sum(scores < 0.5), "all other rows": 9 - yes}),
        },
        f"Count the probabilities above {bar}, and those below {shown(1 - bar)}.",
    )


def spreading(rng: Generator) -> Question:
    a, b, c = rng.choice(np.arange(1, 8), 3, replace=False)
    total = a * b + b * c + a * c
    results = {
        "ignoring the weights": (2 / 3, 1 / 3),
        "one round only": (a / (a + b), a / (a + b) * b / (b + c)),
        "weights as distances": ((b + c) / (a + b + c), c / (a + b + c)),
    }
    drift = 4 * STEP * (a + b) * (b + c) / total  # B and C pass an error back and forth
    return Question(
        "Four rows form a chain: A, B, C, D. A is labeled yes and keeps the score 1. D is labeled "
        f"no and keeps the score 0. The links have weights {a} (A to B), {b} (B to C) and {c} "
        "(C to D). Labels spread until each unlabeled row's score is the weighted mean of its "
        "neighbors' scores. What are the final scores of B and C?",
        {
            "B": Answer(a * (b + c) / total, column(results, 0), drift),
            "C": Answer(a * b / total, column(results, 1), drift),
        },
        f"Solve {a + b} B = {a} + {b} C and {b + c} C = {b} B.",
    )


def halving(rng: Generator) -> Question:
    customers = int(2 ** rng.uniform(6, 14))
    calls = customers.bit_length()
    mistakes = {
        "rounding down": calls - 1,
        "the natural logarithm": np.ceil(np.log(customers)),
        "halving once": customers // 2,
    }
    return Question(
        f"{customers} customers are sorted by income. Exactly those above an unknown income "
        "subscribe, which may be all or none. You always call the middle customer among those "
        "whose answer you cannot tell yet. How many calls do you need, at worst, to know "
        "everyone's answer?",
        {"Calls": Answer(calls, mistakes)},
        f"Each call halves the {customers + 1} possible places of the boundary, and "
        f"2 to the power of {calls} is the first power of 2 to reach that number.",
        empty=customers.bit_count() == 1,  # only then does the shortcut of log₂ n fail
    )


def three_doubts(rng: Generator) -> Question:
    while True:  # until no measure has a tie, be it a right or a wrong one
        percents = rng.multinomial(97, rng.dirichlet([3, 3, 3], size=4)) + 1
        low, second, top = np.sort(percents).T
        if all(len(set(measure)) == 4 for measure in (top, top - second, low, top - low)):
            break
    p, margins = percents / 100, top - second
    picks = {
        "the other strategy": (letter(margins.argmin()), letter(top.argmin())),
        "the highest value": (letter(top.argmax()), letter(margins.argmax())),
        "using the least likely class": (letter(low.argmin()), letter((top - low).argmin())),
    }
    return Question(
        "A model gives these probabilities to three classes of message."
        + table("Message", dict(zip(["Card", "Loan", "Transfer"], p.T, strict=True)))
        + "Which message does least-confidence sampling pick first, and which does margin "
        "sampling pick?",
        {
            "Least confidence": Answer(letter(top.argmin()), column(picks, 0)),
            "Margin": Answer(letter(margins.argmin()), column(picks, 1)),
        },
        f"The largest probabilities are {listed(top / 100)}, and the margins "
        f"{listed(margins / 100)}. "
        "Each strategy picks the message with its lowest value.",
    )


def call_everyone(rng: Generator) -> Question:
    customers, subscribers = 500 * rng.integers(2, 7), 10 * rng.integers(8, 30)
    return Question(
        f"A test set has {customers} customers, of whom {subscribers} subscribe. What F1 does a "
        "clerk get by saying yes to everyone?",
        {"F1": f1(subscribers, customers, subscribers)},
        f"Recall is 1 and precision {subscribers} / {customers}. F1 is their harmonic mean.",
    )


def vote_entropy(rng: Generator) -> Question:
    votes = rng.integers(1, 6, size=3)
    shares = votes / votes.sum()
    bits = -np.sum(shares * np.log2(shares))
    mistakes = {
        "natural logarithms": bits * np.log(2),
        "logarithms to base 10": bits * np.log10(2),
        "no minus sign": -bits,
        "equal shares": np.log2(3),
        "scaled to at most 1": bits / np.log2(3),
    }
    return Question(
        f"A committee votes on a message: {votes[0]} for card, {votes[1]} for loan and {votes[2]} "
        "for transfer. What is the vote entropy, in bits?",
        {"Bits": Answer(bits, mistakes, drift=16 * STEP)},  # dividing by log 2 magnifies errors
        f"Add up −s × log₂ s over the shares s = {listed(f'{v}/{votes.sum()}' for v in votes)}.",
    )


def two_splits(rng: Generator) -> Question:
    rows = 100 * rng.integers(5, 21)
    pool, test = rows * rng.choice([6, 7, 8]) // 10, 10 * rng.integers(8, 16)
    shared = test * pool / rows
    mistakes = {"assuming no overlap": 0, "the rows outside the pool": test - shared}
    return Question(
        f"From a table of {rows} rows, a colleague draws a random pool of {pool}. Then, from the "
        f"whole table and with another seed, she draws a test set of {test}. How many test rows "
        "do you expect to be in the pool too?",
        {"Rows": Answer(shared, mistakes, drift=RELATIVE_STEP * shared)},
        f"Each test row is in the pool with a chance of {pool} / {rows}. This overlap is a leak.",
    )


KINDS: dict[int, list[Kind]] = {
    1: [oracle_bill, always_no],
    2: [precision_recall, average_precision, roc_auc],
    3: [pseudo_labels, spreading],
    4: [halving, three_doubts, call_everyone],
    5: [vote_entropy, two_splits],
}
