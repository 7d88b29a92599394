"""Questions on chapters 6 to 9: what a result shows, and what it is worth."""

import numpy as np
from numpy.random import Generator
from scipy import stats

from teaching.exam._answer import RELATIVE_STEP, Answer, shown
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


def paired_interval(rng: Generator) -> Question:
    t = round(stats.t.ppf(0.975, 4), 3)
    while True:  # until rounding cannot change the verdict
        random, gains = (
            hundredths(rng, 25, 45, 5),
            hundredths(rng, -4, 7, 5) + rng.choice([0, 0.05]),
        )
        mean, spread = gains.mean(), gains.std(ddof=1)
        half = t * spread / np.sqrt(5)
        if abs(mean - half) > 0.003:
            break
    margins = {
        "1.96 in place of t": half * 1.96 / t,
        "2 in place of t": half * 2 / t,
        "a variance divided by 5": t * gains.std() / np.sqrt(5),
        "no √5": t * spread,
        "5 in place of √5": t * spread / 5,
        "unpaired": t * np.sqrt((random.var(ddof=1) + (random + gains).var(ddof=1)) / 5),
    }
    return Question(
        "Two strategies ran on the same five seeds, with these average precisions."
        + table("Seed", {"Random": random, "New": random + gains})
        + f"Give the mean paired gain and its 95% interval, with t = {t}. Do these runs show that "
        "the new strategy is better?",
        {
            "Gain": Answer(mean, {"the wrong sign": -mean, "the sum": gains.sum()}),
            "Low": Answer(mean - half, {name: mean - m for name, m in margins.items()}),
            "High": Answer(mean + half, {name: mean + m for name, m in margins.items()}),
            "Shown to be better": Answer("yes" if mean > half else "no"),
        },
        f"The differences are {listed(gains)}, with a sample standard deviation of "
        f"{shown(spread, 4)}. The margin of error is t × {shown(spread, 4)} / √5. The runs show a "
        "gain only if the whole interval lies above zero.",
    )


def equal_calls(rng: Generator) -> Question:
    scores = rng.permutation([*hundredths(rng, 5, 49, 6), *hundredths(rng, 51, 80, 2)])
    labels, calls = rng.permutation(np.arange(8) < 4), rng.integers(3, 8)
    labels[scores.argmax()] = True
    subscribers, above = labels.sum(), labels[scores > 0.5].sum()
    hits = labels[np.argsort(-scores)[:calls]].sum()
    at_threshold = f1(above, 2, subscribers)
    return Question(
        "A model scores a small test set."
        + table("Customer", {"Score": scores, "Subscribes": yes_no(labels)})
        + f"What is its F1 at a threshold of 0.5? What is it if you call the {calls} customers "
        "with the highest scores?",
        {
            "At the threshold": at_threshold,
            "With those calls": f1(hits, calls, subscribers, {"at 0.5": at_threshold.value}),
        },
        "F1 is twice the subscribers reached, divided by the calls plus all subscribers: "
        f"2 × {above} / (2 + {subscribers}), and 2 × {hits} / ({calls} + {subscribers}).",
    )


def labels_saved(rng: Generator) -> Question:
    sizes, step = 200 * np.arange(1, 6), rng.integers(1, 4)
    curve = hundredths(rng, 18, 28) + np.cumsum(np.sort(hundredths(rng, 2, 8, 5))[::-1])
    low, high = curve[step : step + 2]
    goal = hundredths(rng, round(100 * low) + 1, round(100 * high) - 1)
    start, extra = sizes[step], 200 * (goal - low) / (high - low)
    mistakes = {
        "the point below": start,
        "the point above": start + 200,
        "only the extra labels": extra,
        "from the wrong end": start + 200 - extra,
        "in proportion to the score": start * goal / low,
    }
    return Question(
        "Random sampling has this learning curve, which runs straight between the points."
        + table("Point", {"Labels": sizes, "Score": curve})
        + f"A strategy scores {shown(goal)}. How many random labels give the same score?",
        {"Labels": Answer(start + extra, mistakes)},
        f"{start} + 200 × {shown(goal - low)} / {shown(high - low)}.",
    )


def lottery(rng: Generator) -> Question:
    p = rng.choice([0.05, 0.1, 0.2, 0.3, 0.4, 0.5], 3, replace=False)
    weights = (p * (1 - p)) ** 2
    results = {
        "not squared": p * (1 - p) / np.sum(p * (1 - p)),
        "only the probability of yes": p**2 / np.sum(p**2),
        "equal chances": np.full(3, 1 / 3),
        "the weight itself": weights,
    }
    return Question(
        "A stochastic batch gives each row a weight: the product of its two class probabilities, "
        "squared. Three rows are left."
        + table("Row", {"Probability of yes": p})
        + "What is each one's chance of being drawn first?",
        {
            letter(row): Answer(chance, column(results, row), drift=2 * RELATIVE_STEP * chance)
            for row, chance in enumerate(weights / weights.sum())
        },
        f"Divide each of the weights {listed(shown(w, 5) for w in weights)} by their sum.",
    )


def calls_that_pay(rng: Generator) -> Question:
    cost, value = rng.integers(1, 4), rng.choice([7, 9, 11, 13])
    p = rng.permutation([*hundredths(rng, 1, 7, 2), *hundredths(rng, 8, 60, 4)])
    called = p[p * value > cost]
    thresholds = {
        "the default": 0.5,
        "cost / (value − cost)": cost / (value - cost),
        "cost / (value + cost)": cost / (value + cost),
    }
    profits = {
        "calling above 0.5": np.sum(p[p > 0.5] * value - cost),
        "calling everyone": np.sum(p * value - cost),
        "no costs": np.sum(called * value),
        "paying only for failed calls": np.sum(called * value - (1 - called) * cost),
    }
    return Question(
        f"A call costs USD {cost}, and a subscription is worth USD {value}. The table gives "
        "each customer's true probability of subscribing."
        + table("Customer", {"Probability": p})
        + "Above what probability does a call pay? What is the best expected profit?",
        {
            "Threshold": Answer(cost / value, thresholds),
            "USD": Answer(np.sum(called * value - cost), profits),
        },
        f"The threshold is {cost} / {value}, so you call {len(called)} of the customers. The "
        f"expected profit is {value} × {shown(called.sum())} − {cost} × {len(called)}.",
    )


def chosen_rows(rng: Generator) -> Question:
    in_pool, in_bought = rng.integers(5, 21), rng.integers(60, 91)
    hard, easy = hundredths(rng, 50, 65), hundredths(rng, 90, 98)
    on_bought, on_pool = (n / 100 * hard + (1 - n / 100) * easy for n in (in_bought, in_pool))
    results = {
        "the other sample": (on_pool, on_bought),
        "the plain mean": ((hard + easy) / 2,) * 2,
        "swapped weights": (hard + easy - on_bought, hard + easy - on_pool),
    }
    return Question(
        f"On new rows, a model's accuracy is {hard} if they are hard and {easy} if they are easy. "
        f"Hard rows are {in_pool}% of the pool, and {in_bought}% of the rows that a strategy "
        "bought. What accuracy do you expect on bought rows that were held out from training, and "
        "what on a random audit sample?",
        {
            "Bought rows": Answer(on_bought, column(results, 0)),
            "Audit": Answer(on_pool, column(results, 1)),
        },
        f"Weigh {hard} and {easy} by {in_bought} to {100 - in_bought}, and then by {in_pool} to "
        f"{100 - in_pool}. Only the audit sample represents the pool.",
    )


def noisy_oracle(rng: Generator) -> Question:
    share, flips = rng.integers(6, 25), rng.integers(3, 16)
    right, wrong = share * (100 - flips) / 1e4, (100 - share) * flips / 1e4
    yes = right + wrong
    shares = {
        "the true share": share / 100,
        "only the correct yeses": right,
        "adding the two rates": (share + flips) / 100,
        "flipping only the noes": share / 100 + wrong,
    }
    errors = {
        "the rate of flips": flips / 100,
        "among all answers": wrong,
        "the correct ones": right / yes,
        "dividing by the true share": 100 * wrong / share,
    }
    return Question(
        f"{share}% of customers subscribe. An oracle gives the opposite answer for a random "
        f"{flips}% of rows. What share of its answers is yes, and what share of those is wrong?",
        {
            "Yes": Answer(yes, shares),
            "Wrong among them": Answer(wrong / yes, errors, drift=1.5 * RELATIVE_STEP),
        },
        f"Correct yeses make up {shown(right, 4)} of all answers, and wrong ones "
        f"{shown(wrong, 4)}.",
    )


def small_audit(rng: Generator) -> Question:
    percent, rows = rng.integers(1, 5), 5 * rng.integers(6, 21)
    share = percent / 100
    positives, none = rows * share, (1 - share) ** rows
    mistakes = {
        "at least one": 1 - none,
        "adding up the rows' chances": 1 - positives,
        "one row only": 1 - share,
        "all positive": share**rows,
    }
    return Question(
        f"In a very large table, {percent}% of the rows are positive. You label a random audit "
        f"sample of {rows}. How many positives do you expect, and what is the chance of none?",
        {
            "Positives": Answer(positives, {"the negatives": rows - positives}),
            # Poisson's approximation is a fair way too.
            "Chance of none": Answer(none, mistakes, drift=np.exp(-positives) - none),
        },
        f"{rows} × {share}, and {shown(1 - share)} to the power of {rows}.",
    )


KINDS: dict[int, list[Kind]] = {
    6: [paired_interval, equal_calls, labels_saved],
    7: [lottery, calls_that_pay],
    8: [chosen_rows, noisy_oracle],
    9: [small_audit],
}
