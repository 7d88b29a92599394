"""Questions on chapters 10 to 13: text, people and LLMs."""

import numpy as np
from numpy.random import Generator

from teaching.exam._answer import RELATIVE_STEP, STEP, Answer, shown
from teaching.exam._question import Kind, Question, hundredths, letter, listed, table, yes_no


def nearest_message(rng: Generator) -> Question:
    while True:  # until one is clearly nearest, and no two dot products tie
        new, *known = rng.integers(1, 10, size=(4, 2)) * rng.choice([-1, 1], size=(4, 2))
        dots, lengths = known @ new, np.linalg.norm(known, axis=1)
        cosines = dots / lengths / np.linalg.norm(new)
        if np.diff(np.sort(cosines))[-1] > 0.05 and len(set(dots)) == 3:
            break
    best = cosines.argmax()
    mistakes = {
        "not scaled": dots[best],
        "scaling only the labeled one": dots[best] / lengths[best],
        "scaling only the new one": cosines[best] * lengths[best],
        "scaling to a sum of 1": dots[best] / np.abs(known[best]).sum() / np.abs(new).sum(),
    }
    return Question(
        "Three labeled messages have embeddings of two numbers each."
        + table("Message", dict(zip(["First", "Second"], np.transpose(known), strict=True)))
        + f"A new message has the embedding ({listed(new)}). Scale all four to unit length. Which "
        "message has the largest dot product with the new one, and how large is it?",
        {
            "Message": Answer(letter(best), {"not scaled": letter(dots.argmax())}),
            "Dot product": Answer(cosines[best], mistakes, drift=6 * STEP),
        },
        f"Divide each dot product by both lengths: {listed(cosines)}.",
        empty=shown(cosines.max()) == "1",
    )


def routing(rng: Generator) -> Question:
    confidence = hundredths(rng, 30, 99, 10)
    right, threshold = rng.random(10) < confidence, np.sort(confidence)[rng.integers(2, 7)]
    routed, above = confidence >= threshold, confidence > threshold
    shares = {"only above the threshold": above.mean(), "the others": 1 - routed.mean()}
    precisions = {
        "only above the threshold": right[above].mean(),
        "the accuracy on all": right.mean(),
        "dividing by all": right[routed].sum() / 10,
        "the mean confidence": confidence[routed].mean(),
    }
    return Question(
        f"A classifier routes a message by itself if its confidence is at least {threshold}."
        + table("Message", {"Confidence": confidence, "Right": yes_no(right)})
        + "What share of these messages does it route, and what is its precision on those?",
        {
            "Share": Answer(routed.mean(), shares),
            "Precision": Answer(right[routed].mean(), precisions),
        },
        f"{routed.sum()} messages reach the threshold, and the classifier is right on "
        f"{right[routed].sum()} of them.",
        empty=right[routed].all(),
    )


def alpha(rng: Generator) -> Question:
    # With many sentences, drawing with replacement would give the same alpha.
    both, split, neither = rng.integers([2, 2, 5], [8, 8, 15])
    rows, negative, other = both + split + neither, 2 * both + split, 2 * neither + split
    observed, pairs = (both + neither) / rows, 2 * rows * (2 * rows - 1)
    chance = (negative * (negative - 1) + other * (other - 1)) / pairs
    replaced = (negative**2 + other**2) / (2 * rows) ** 2
    mistakes = {
        "with replacement": (observed - replaced) / (1 - replaced),
        "a chance agreement of 0.5": 2 * observed - 1,
        "not divided": observed - chance,
    }
    return Question(
        f"Two people label the same sentences. Both say negative on {both}, they disagree on "
        f"{split}, and both say not negative on {neither}. Give their agreement and Krippendorff's "
        "alpha. Chance agreement is the probability that two answers match when they are drawn "
        "from all the answers, without replacement.",
        {
            "Agreement": Answer(observed, {"only the negative ones": both / rows}),
            "Alpha": Answer(
                (observed - chance) / (1 - chance), mistakes, drift=4 * STEP / (1 - chance)
            ),
        },
        f"Chance agreement is ({negative} × {negative - 1} + {other} × {other - 1}) / "
        f"({2 * rows} × {2 * rows - 1}) = {shown(chance, 4)}. Alpha is (agreement − chance) / "
        "(1 − chance).",
    )


def three_votes(rng: Generator) -> Question:
    p, budget = hundredths(rng, 65, 93), 150 * rng.integers(2, 9)
    majority, rows = p**3 + 3 * p**2 * (1 - p), budget // 3
    chances = {
        "one vote": p,
        "all three": p**3,
        "exactly two": majority - p**3,
        "no factor of 3": p**3 + p**2 * (1 - p),
        "at least one": 1 - (1 - p) ** 3,
    }
    counts = {name: rows * (1 - chance) for name, chance in chances.items()}
    counts |= {"votes as rows": budget * (1 - majority), "the right labels": rows * majority}
    drift = 6 * STEP
    return Question(
        f"On a yes-or-no question, each vote is right with a chance of {p}, independently of the "
        f"others. How often is the majority of three right? With {budget} votes in all and three "
        "votes per row, how many wrong labels do you expect?",
        {
            "Majority right": Answer(majority, chances, drift),
            "Wrong labels": Answer(rows * (1 - majority), counts, rows * drift),
        },
        f"The majority is right if all three votes are, or exactly two: {p}³ + 3 × {p}² × "
        f"{shown(1 - p)}. The votes cover {rows} rows.",
    )


def biased_count(rng: Generator) -> Question:
    share, found, alarms = rng.integers([15, 85, 12], [41, 98, 30])
    hits, false = share * found / 1e4, (100 - share) * alarms / 1e4
    shares = {
        "the true share": share / 100,
        "only the true positives": hits,
        "false alarms on all reviews": hits + alarms / 100,
        "no misses": share / 100 + false,
    }
    accuracies = {
        "the recall": found / 100,
        "only on the others": 1 - alarms / 100,
        "the plain mean of those two": (found + 100 - alarms) / 200,
        "the precision": hits / (hits + false),
    }
    return Question(
        f"{share}% of a huge pile of reviews is negative. An LLM labels them all. It calls "
        f"{found}% of the negative reviews negative, and also {alarms}% of the others. What share "
        "of negative reviews does it report, and how accurate is it?",
        {
            "Share": Answer(hits + false, shares),
            "Accuracy": Answer(hits + 1 - share / 100 - false, accuracies),
        },
        f"True positives make up {shown(hits, 4)} of the pile, and false positives "
        f"{shown(false, 4)}. It reports their sum. Its accuracy is {shown(hits, 4)} + "
        f"({shown(1 - share / 100)} − {shown(false, 4)}).",
    )


def divided_budget(rng: Generator) -> Question:
    budget, reviews = 100 * rng.integers(5, 10), 1000 * rng.integers(2, 7)
    price, share = hundredths(rng, 1, 6), hundredths(rng, 20, 45)
    votes = round(budget - reviews * price)
    error = np.sqrt(share * (1 - share) / votes)
    margins = {
        "one standard error": error,
        "a 90% interval": 1.645 * error,
        "the whole width": 2 * 1.96 * error,
        "a free LLM": 1.96 * error * np.sqrt(votes / budget),
        "dividing by all reviews": 1.96 * error * np.sqrt(votes / reviews),
    }
    return Question(
        f"You have USD {budget}. An LLM labels {reviews} reviews at USD {price} each, and the "
        f"rest goes to votes at USD 1. How many votes is that? If a share of {share} of them is "
        "negative, what is the margin of error of the 95% interval from the votes alone? Use 1.96 "
        "standard errors.",
        {
            "Votes": Answer(votes, {"a free LLM": budget, "the LLM's bill": budget - votes}),
            # The drift lets two standard errors pass too.
            "Margin of error": Answer(
                1.96 * error, margins, drift=(0.04 + 4 * RELATIVE_STEP) * error
            ),
        },
        f"{budget} − {reviews} × {price}, and 1.96 × √({share} × {shown(1 - share)} / {votes}).",
    )


def team_budget(rng: Generator) -> Question:
    overlap, rows, audit = (
        5 * rng.integers(1, 6),
        20 * rng.integers(15, 40),
        10 * rng.integers(8, 16),
    )
    answers = rows * (100 + overlap) // 100
    counts = {
        "no overlap": answers,
        f"taking off {overlap}%": answers * (100 - overlap) / 100,
        "two extra answers per shared row": answers * 100 / (100 + 2 * overlap),
    }
    left = {name: count - audit for name, count in counts.items()} | {"with the audit": rows}
    return Question(
        f"A budget buys {answers} answers, and {overlap}% of the rows go to two labelers. How many "
        f"different rows get a label? If {audit} of those form the audit sample, how many are "
        "left for training?",
        {"Rows": Answer(rows, counts), "Training rows": Answer(rows - audit, left)},
        f"A row takes {1 + overlap / 100:g} answers on average, so divide {answers} by that. Audit "
        "rows are never used for training.",
    )


KINDS: dict[int, list[Kind]] = {
    10: [nearest_message, routing],
    11: [alpha, three_votes],
    12: [biased_count, divided_budget],
    13: [team_budget],
}
