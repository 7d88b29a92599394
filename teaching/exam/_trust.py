"""Questions on chapters 14 and 15: whom to believe, and what it costs to know."""

import numpy as np
from numpy.random import Generator

from teaching.exam._answer import RELATIVE_STEP, Answer, shown
from teaching.exam._question import (
    Kind,
    Question,
    column,
    hundredths,
    letter,
    listed,
    table,
    yes_no,
)


def first_suspect(rng: Generator) -> Question:
    belief, labels = hundredths(rng, 3, 95, 6), rng.permutation(np.arange(6) < 3)
    p = np.where(labels, belief, 1 - belief)
    rows, sureness = {"Label": yes_no(labels), "Probability of yes": p}, abs(p - 0.5).round(2)
    first, second = map(letter, np.argsort(belief)[:2])
    orders = {
        "the lowest probability of yes": p,
        "the highest probability of yes": -p,
        "the nearest to 0.5": sureness,
        "the likeliest label": -belief,
    }
    picks = {name: [*map(letter, np.argsort(order))] for name, order in orders.items()}
    return Question(
        "These rows have a person's label and a classifier's out-of-fold prediction."
        + table("Row", rows)
        + "You can have two labels checked. Which label does the classifier find least likely, "
        "and which is next?",
        {"First": Answer(first, column(picks, 0)), "Second": Answer(second, column(picks, 1))},
        f"The probability of each row's own label is {listed(belief)}.",
        empty=len(set(sureness)) < 6,  # a wrong method would have a tie
    )


def weighed_votes(rng: Generator) -> Question:
    hit, alarm = hundredths(rng, 55, 95, 3), hundredths(rng, 5, 45, 3)
    said, share = rng.permutation([True, False, rng.random() < 0.5]), hundredths(rng, 20, 45)
    if_yes, if_no = (np.where(said, rate, 1 - rate) for rate in (hit, alarm))
    yes, no = share * if_yes.prod(), (1 - share) * if_no.prod()
    chance = yes / (yes + no)
    odds = {
        "the opposite": no / yes,
        "ignoring the share": if_yes.prod() / if_no.prod(),
        "ignoring the noes": share * hit[said].prod() / ((1 - share) * alarm[said].prod()),
        "1 − hit rate as false alarm rate": yes / ((1 - share) * (1 - if_yes).prod()),
    }
    mistakes = {name: ratio / (1 + ratio) for name, ratio in odds.items()}
    mistakes |= {"counting the votes": said.mean(), "not divided": yes}
    # Six roundings change the odds, and a seventh changes the sum.
    drift = RELATIVE_STEP * chance * (6 * (1 - chance) + 1)
    return Question(
        "Three labelers err independently. Each has said whether one sentence is negative."
        + table("Labeler", {"Hit rate": hit, "False alarm rate": alarm, "Said": yes_no(said)})
        + f"A share of {share} of all sentences is negative. How likely is it that this one is?",
        {"Probability": Answer(chance, mistakes, drift)},
        f"Negative: {share} × {listed(if_yes, ' × ')} = {shown(yes, 6)}. Not negative: "
        f"{shown(1 - share)} × {listed(if_no, ' × ')} = {shown(no, 6)}. Divide the first product "
        "by the sum of both.",
    )


def strata(rng: Generator) -> Question:
    low, middle = hundredths(rng, 10, 30, 2)
    shares, sizes = np.array([low, middle, 1 - low - middle]), np.array([40, 50, 60])
    hits = rng.integers([14, 34, 54], [26, 45, 60])
    accuracy, pooled = shares @ (hits / sizes), hits.sum() / sizes.sum()
    plain = {"the plain mean of the strata": np.mean(hits / sizes)}
    return Question(
        "An audit splits the rows into three strata by a classifier's confidence, and draws at "
        "random within each."
        + table("Stratum", {"Share of all rows": shares, "Audited": sizes, "Right": hits})
        + "Estimate the classifier's accuracy. What would you get by pooling all the audited rows?",
        {
            "Accuracy": Answer(accuracy, plain | {"pooled": pooled}),
            "Pooled": Answer(pooled, plain | {"weighted": accuracy}),
        },
        f"Weigh the accuracies {listed(hits / sizes)} by the shares. Pooling gives {hits.sum()} / "
        f"{sizes.sum()}, which is too low because the hard rows are overrepresented.",
        empty=accuracy < pooled,  # pooling must be too low, as the working says
    )


def corrected_count(rng: Generator) -> Question:
    guessed, sample = hundredths(rng, 38, 55), 50 * rng.integers(3, 7)
    both, model_only = rng.integers([sample // 4, sample // 10], [sample // 3, sample // 5])
    person_only = rng.integers(2, 9)
    person, model = (both + person_only) / sample, (both + model_only) / sample
    mistakes = {
        "the wrong sign": guessed + model - person,
        "correcting only the false alarms": guessed - model_only / sample,
        "not corrected": guessed,
        "the sample alone": person,
    }
    return Question(
        f"An LLM calls a share of {guessed} of all reviews negative. People label a "
        f"random {sample} of them. Both say negative on {both}, only the LLM on {model_only}, "
        f"and only the person on {person_only}. Estimate the share of negative reviews from the "
        "sample alone, and by prediction-powered inference with the LLM's weight set to one.",
        {
            "Sample alone": Answer(person, {"the LLM's labels": model, "only both": both / sample}),
            "Prediction-powered": Answer(guessed + person - model, mistakes),
        },
        f"({both} + {person_only}) / {sample}, and {guessed} + ({person_only} − {model_only}) / "
        f"{sample}: the LLM's share, corrected by its mean error on the sample.",
    )


def proof(rng: Generator) -> Question:
    precision, n = hundredths(rng, 85, 95), rng.integers(30, 80)
    # In percent, because three decimals of a share would hide the chance of no error.
    none, one = 100 * precision**n, 100 * n * (1 - precision) * precision ** (n - 1)
    mistakes = {
        "exactly one error": one,
        "no error": none,
        f"no factor of {n}": none + one / n,
        f"the power {n} in both terms": none + one * precision,
        "more than one error": 100 - none - one,
        "at least one error": 100 - none,
    }
    luck = Answer(none + one, mistakes, drift=3 * RELATIVE_STEP * (none + one))
    return Question(
        f"You fix a threshold beforehand. Of {n} random rows above it, a classifier gets one "
        f"wrong. If its precision were only {precision}, how likely would it be to do at least "
        "that well? The audit proves that precision if this chance is at most 2.5%. Does it?",
        {"Chance, in percent": luck, "Proof": Answer("yes" if luck.value <= 2.5 else "no")},
        f"Add the chances of no error and of exactly one: {precision}^{n} + {n} × "
        f"{shown(1 - precision)} × {precision}^{n - 1} = {shown(luck.value / 100, 5)}.",
        empty=abs(luck.value - 2.5) <= 2 * luck.reach,  # rounding would decide the verdict
    )


KINDS: dict[int, list[Kind]] = {
    14: [first_suspect, weighed_votes],
    15: [strata, corrected_count, proof],
}
