"""What a lab can be about: the datasets, and the ways of choosing rows."""

from typing import NamedTuple


class Task(NamedTuple):
    """A dataset with a question, and the settings that a lab on it may use."""

    name: str
    story: str
    rows: str  # what the prose calls them
    C: float  # about the best for random rows, so that a sound lab has a decent baseline
    sizes: list[tuple[int, int, int]]  # the budget, the first batch and the later batches
    pool: int
    components: list[int]  # too few for the baseline
    methods: list[str]
    flaws: list[str]  # those that can flatter a method here
    percent: int = 0  # the share of positives, if they are rare


class Method(NamedTuple):
    title: str
    idea: str
    code: str
    imports: str = ""


_ANYWHERE = ["baseline", "budget", "seeds"]

BANK = Task(
    name="bank",
    story="A bank wants to rank the customers whom it has not called yet by their chance of "
    "subscribing. Each label costs a call. As in chapter 1, the bank plans the channel, the date "
    "and the number of its calls in advance.",
    rows="customers",
    C=0.1,
    sizes=[(1000, 400, 100), (800, 300, 100), (600, 200, 100)],
    pool=7500,
    components=[2, 3],
    methods=["uncertainty", "entropy", "stochastic"],
    flaws=[*_ANYWHERE, "leak", "threshold", "tuning", "scoring"],
    percent=12,
)
EIGHTS = Task(
    name="eights",
    story="A post office wants to find the eights among images of handwritten digits, since its "
    "scanner often misreads them. About one image in ten is an eight, and a clerk has to label "
    "the training images.",
    rows="images",
    C=0.1,
    sizes=[(140, 80, 10), (160, 80, 20), (120, 70, 10)],
    pool=1400,
    components=[14, 18],
    methods=["uncertainty", "entropy", "stochastic", "committee"],
    flaws=[*_ANYWHERE, "threshold", "tuning"],
    percent=10,
)
SPAM = Task(
    name="spam",
    story="A mail provider wants a spam filter, and has to pay someone to read each email that "
    "the filter learns from. The Spambase data describe 4,601 emails by their word counts.",
    rows="emails",
    C=0.2,
    sizes=[(100, 50, 10), (120, 60, 15), (80, 40, 10)],
    pool=3600,
    components=[2, 3],
    methods=["uncertainty", "entropy", "stochastic", "committee"],
    flaws=_ANYWHERE,
)
DIGITS = Task(
    name="digits",
    story="An archive wants to read the handwritten digits on its forms. It has 1,797 small "
    "images, and has to pay for the label of each one that it trains on.",
    rows="images",
    C=1,
    sizes=[(300, 150, 50), (240, 120, 40), (270, 150, 40)],
    pool=1400,
    components=[15, 20],
    methods=["margin", "uncertainty", "stochastic"],
    flaws=[*_ANYWHERE, "overlap", "scoring"],
)
TISSUE = Task(
    name="tissue",
    story="A laboratory wants to tell benign from malignant tissue by 30 measurements. The breast "
    "cancer data hold 569 samples, and each label takes a pathologist's time.",
    rows="samples",
    C=1,
    sizes=[(60, 30, 5), (80, 40, 8), (100, 50, 10)],
    pool=440,
    components=[1, 2],
    methods=["uncertainty", "entropy", "stochastic", "committee"],
    flaws=[*_ANYWHERE, "overlap", "tuning", "scoring"],
)
TASKS = [BANK, BANK, EIGHTS, SPAM, DIGITS, TISSUE]  # only the bank has a column that leaks

METHODS = {
    "uncertainty": Method(
        "uncertainty sampling",
        "buys the rows whose likeliest class has the lowest probability",
        "chooser, strategy = learner, strategies.uncertainty",
    ),
    "margin": Method(
        "margin sampling",
        "buys the rows whose two likeliest classes are closest",
        "chooser, strategy = learner, strategies.margin",
    ),
    "entropy": Method(
        "entropy sampling",
        "buys the rows whose probabilities have the highest entropy",
        "chooser, strategy = learner, strategies.entropy",
    ),
    "stochastic": Method(
        "stochastic sampling",
        "draws each batch in a lottery that favors uncertain rows",
        "chooser, strategy = learner, strategies.recommended",
    ),
    "committee": Method(
        "query by committee",
        "buys the rows on which logistic regressions with different penalties disagree",
        'members = [(f"C={C}", models.logistic(C=C)) for C in (0.03, 0.3, 10)]\n'
        "chooser, strategy = VotingClassifier(members), strategies.committee",
        "from sklearn.ensemble import VotingClassifier\n\n",
    ),
}
