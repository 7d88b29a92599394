"""The flaws, by the name of the step that can hold each."""

from typing import NamedTuple


class Flaw(NamedTuple):
    name: str
    why: str
    taught_in: str
    weight: int  # a flaw that fits few datasets is tried sooner, so that all occur


FLAWS = {
    "leak": Flaw(
        "a leaking column",
        "The length of a call is known only after the customer has answered, so the bank could "
        "use it neither to choose its calls nor to rank new customers.",
        taught_in="chapter 1",
        weight=2,
    ),
    "overlap": Flaw(
        "test rows in the pool",
        "Both plans can buy test rows and train on them, but a strategy buys the hard ones, which "
        "it would otherwise get wrong.",
        taught_in="chapter 5",
        weight=12,
    ),
    "baseline": Flaw(
        "a weak baseline",
        "The model and the rows change at once, so the gain cannot be credited to the rows.",
        taught_in="chapters 5 and 6",
        weight=1,
    ),
    "budget": Flaw(
        "unequal budgets",
        "More labels help any plan, so two plans have to be compared at the same price.",
        taught_in="chapters 1 and 6",
        weight=2,
    ),
    "threshold": Flaw(
        "a threshold",
        "Chosen rows hold more positives, which pushes more probabilities above 0.5 even if the "
        "ranking is no better. Let both models say yes equally often, or score the ranking.",
        taught_in="chapters 2 and 6",
        weight=6,
    ),
    "tuning": Flaw(
        "tuning on the test set",
        "The best of several test scores is too high, and the random plan has only one round to "
        "pick from. A test is fair only if its rows played no part in any choice.",
        taught_in="chapters 1 and 6",
        weight=4,
    ),
    "scoring": Flaw(
        "scoring on chosen rows",
        "Neither the rows that a strategy buys nor those that it leaves are a random sample, and "
        "the two plans no longer take the same test.",
        taught_in="chapter 8",
        weight=2,
    ),
    "seeds": Flaw(
        "lucky seeds",
        "Seeds that were picked for their results overstate the gain, and their interval does "
        "not show it. Fix the seeds beforehand, and report them all.",
        taught_in="chapters 2 and 6",
        weight=1,
    ),
}

# Once the score no longer comes from the test set alone, misusing that set is hard to call a flaw.
CLASHES = [{"scoring", "overlap"}, {"scoring", "tuning"}]
