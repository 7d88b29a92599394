"""Questions on chapter 16: find them all."""

from numpy.random import Generator

from teaching.exam._answer import RELATIVE_STEP, STEP, Answer, shown
from teaching.exam._question import Kind, Question, hundredths, listed


def silent_sample(rng: Generator) -> Question:
    found, goal = rng.integers(40, 200), rng.choice([80, 85, 90, 95])
    allowed = found * (100 - goal) // goal
    hidden = allowed + 1
    counts = {"the misses allowed": allowed, "a share of the finds": found * (100 - goal) // 100}
    share = 1 - 0.05 ** (1 / hidden)
    shares = {
        "the share left unread": 1 - share,
        "the misses allowed": 1 - 0.05 ** (1 / allowed),
        "0.95 in place of 0.05": 1 - 0.95 ** (1 / hidden),
    }
    return Question(
        f"A search has found {found} positives, and its goal is a recall of {goal}%. What is the "
        "smallest number of missed positives that would put the recall below the goal? You now "
        "read a share of the unread rows at random, and look once, at the end. How large must that "
        "share be, so that finding nothing rules out so many misses at a risk of 5%? Treat the "
        "missed positives as independent.",
        {"Misses": Answer(hidden, counts), "Share": Answer(share, shares, drift=5 * STEP)},
        f"The goal allows {found} × {100 - goal} / {goal} misses, or {allowed} whole ones, so "
        f"{hidden} are too many. Solve (1 − f)^{hidden} = 0.05 for the share f.",
    )


def three_bets(rng: Generator) -> Question:
    unread, hidden, stake = rng.integers(10, 21), rng.integers(3, 7), hundredths(rng, 20, 60)
    negatives = unread - hidden

    def chips(first_odds: float, last_odds: float) -> float:
        return (1 + stake * first_odds) * (1 - stake) * (1 + stake * last_odds)

    odds = hidden / negatives, (hidden - 1) / (negatives - 1)
    mistakes = {
        "the same odds throughout": chips(odds[0], odds[0]),
        "chances in place of odds": chips(hidden / unread, (hidden - 1) / (unread - 2)),
        "the odds upside down": chips(1 / odds[0], 1 / odds[1]),
        "the find not taken off the claim": chips(odds[0], hidden / (negatives - 2)),
    }
    factors = 1 + stake * odds[0], 1 - stake, 1 + stake * odds[1]
    return Question(
        f"Someone claims that {hidden} of {unread} unread rows are positive. You start with one "
        f"chip. Before each random row, you stake a share of {stake} of your chips on a negative, "
        "at odds that are fair if the claim is true. The rows are negative, positive and "
        "negative, in that order. How many chips do you have then?",
        {"Chips": Answer(chips(*odds), mistakes, drift=RELATIVE_STEP * chips(*odds))},
        f"The odds are {hidden} to {negatives} on the first row, and {hidden - 1} to "
        f"{negatives - 1} on the third. The chips are multiplied by {listed(factors, ' × ')} = "
        f"{shown(chips(*odds))}.",
    )


KINDS: dict[int, list[Kind]] = {16: [silent_sample, three_bets]}
