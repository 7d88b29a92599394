"""The code of a lab, one cell per step.

A flawed cell is a sound cell with a few characters changed, so its form gives nothing away.
`$name` stands for one of the lab's settings.
"""

from typing import NamedTuple

from teaching.lab._tasks import Task


class Spelling(NamedTuple):
    """One way to write a step."""

    sound: str
    edit: tuple[str, str] | None = None  # the piece of `sound` to replace, and its flawed form
    wrong: str = ""  # for the key: what the edit does
    fine: str = ""  # for the key: why the sound cell, which may look suspicious, is harmless

    @property
    def flawed(self) -> str:
        assert self.edit
        return self.sound.replace(*self.edit)


IMPORTS = """\
import numpy as np
import pandas as pd

from utils import Method, models, strategies"""

_BANK = """\
table = utils.load_dataset("bank").sample(n=10_000, random_state=42)
y = (table["y"] == "yes").to_numpy(dtype=int)

{}
features = {{
    "random": pd.get_dummies(old, drop_first=True).to_numpy(dtype=float),
    "$plan": pd.get_dummies(new, drop_first=True).to_numpy(dtype=float),
}}
print(f"{{len(y):,}} customers, of whom {{y.mean():.0%}} subscribe")"""
_SAME_COLUMNS = "The two tables are built differently, but they hold the same columns."
_TABLE = """\
table = utils.load_dataset("{}")
X = {}
y = {}
features = {{"random": X, "$plan": X}}
print(f"{{X.shape[0]:,}} $rows, {{X.shape[1]}} features")"""
_FEATURES = "table.iloc[:, :-1].to_numpy(dtype=float)"
_TARGET = "table.iloc[:, -1].to_numpy()"
_ROW_BY_ROW = "The features are transformed before the split, but row by row and without labels."


def _table(name: str, target: str, transformed: str) -> list[Spelling]:
    plain, other = (_TABLE.format(name, X, target) for X in (_FEATURES, transformed))
    return [Spelling(plain), Spelling(other, fine=_ROW_BY_ROW)]


# If both plans had `duration`, both would score higher and the gain would not grow.
DATA = {
    "bank": [
        Spelling(
            _BANK.format(
                'numbers = ["age", "balance", "day", "campaign", "pdays", "previous"]\n'
                'categories = table.drop(columns="y").select_dtypes(exclude="number")\n'
                "old = table[numbers].join(categories)\n"
                'new = table.drop(columns=["duration", "y"])'
            ),
            ('"duration"', '"default"'),
            wrong="The table `new` drops `default` and keeps `duration`, which `old` lacks.",
            fine=_SAME_COLUMNS,
        ),
        Spelling(
            _BANK.format(
                'old = table.drop(columns=["duration", "y"])\n'
                'person, call = table.loc[:, "age":"loan"], table.loc[:, "contact":"month"]\n'
                "new = person.join(call).join(table.iloc[:, 12:16])"
            ),
            ("12:16", "11:16"),
            wrong="Column 11 is `duration`, so the table `new` has it, and `old` does not.",
            fine=_SAME_COLUMNS,
        ),
    ],
    "eights": _table("digits", '(table["target"] == 8).to_numpy(dtype=int)', f"{_FEATURES} / 16"),
    "digits": _table("digits", _TARGET, f"np.sqrt({_FEATURES})"),
    "spam": _table("spambase", _TARGET, f"np.log1p({_FEATURES})"),
    "tissue": _table("breast_cancer", _TARGET, f"np.sqrt({_FEATURES})"),
}

SPLIT = [
    Spelling(
        """\
from sklearn.model_selection import train_test_split


def split(seed):
    rows = np.arange(len(y))
    rest, test = train_test_split(rows, test_size=0.2, stratify=y, random_state=seed)
    pool, _ = train_test_split(rest, train_size=$pool, random_state=seed + 1)
    return pool, test""",
        ("split(rest,", "split(rows,"),
        wrong="The pool is drawn from all rows, and not from those that the test set left over.",
        fine="There are two splits, but the second draws only from what the first left over.",
    ),
    Spelling(
        """\
def split(seed):
    order = np.random.default_rng(seed).permutation(len(y))
    n_test = len(y) // 5
    pool = order[n_test:]
    test = order[:n_test]
    return pool, test""",
        ("order[:n_test]", "order[-n_test:]"),
        wrong="The test set is the end of `order`, which is also part of the pool.",
        fine="The split is not stratified, which adds a little noise and favors neither plan.",
    ),
]

MODELS = [
    Spelling(
        """\
penalty = $penalty
learner = models.logistic(C=$C)
baseline = models.logistic(C=1 / penalty)
learners = {"random": baseline, "$plan": learner}""",
        ("= $penalty", "= $heavy_penalty"),
        wrong="The random plan's model has a penalty that is far stronger than the other's.",
        fine="The two models are written differently, but they have the same `C`.",
    ),
    Spelling(
        """\
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

learner = models.logistic(C=$C)
baseline = make_pipeline(PCA(n_components=None, svd_solver="full"), learner)
learners = {"random": baseline, "$plan": learner}""",
        ("=None", "=$components"),
        wrong="The random plan's model sees only $components principal components of the features.",
        fine="Only the baseline has a PCA, but it keeps every component. That rotates the "
        "features, which changes nothing for this logistic regression.",
    ),
]

ROUNDS = [
    Spelling(
        """\
BUDGET, FIRST, BATCH = $budget, $first, $batch

later = range(0, BUDGET - FIRST + 1, BATCH)
schedule = {"random": [BUDGET], "$plan": [FIRST + n for n in later]}""",
        ("BUDGET - FIRST", "BUDGET - BATCH"),
        wrong="The first batch is charged as one of ordinary size, so $title gets $more labels "
        "and random sampling gets $budget.",
        fine="Both plans end with $budget labels. Random rows gain nothing from rounds.",
    ),
    Spelling(
        """\
FIRST, BATCH, N_BATCHES = $first, $batch, $batches

steps = FIRST + BATCH * np.arange(N_BATCHES + 1)
schedule = {"random": [FIRST + BATCH * N_BATCHES], "$plan": list(steps)}""",
        ("[FIRST + BATCH * N_BATCHES]", "[BATCH * (N_BATCHES + 1)]"),
        wrong="The random plan counts the first batch as one of ordinary size, so it gets $fewer "
        "labels and $title gets $budget.",
        fine="Both plans end with $budget labels. Random rows gain nothing from rounds.",
    ),
]

BUY = [
    Spelling(
        """\
$imports$choosing
methods = {
    "random": Method(learner, strategies.random),
    "$plan": Method(chooser, strategy),
}


def buy(plan, problem, seed):
    sizes = {"first_batch": schedule[plan][0], "budget": schedule[plan][-1]}
    options = {"batch_size": BATCH, "seed": seed, "every_round": False, "metrics": {}}
    return utils.simulate(problem, methods[plan], **sizes, **options).rows"""
    )
]

_LIST = """\
from sklearn.metrics import f1_score

METRIC = "F1"


def quality(model, X, y):
    p = pd.Series(model.predict_proba(X)[:, 1])
    says_yes = {}
    return f1_score(y, says_yes)"""
_EQUAL_LISTS = "The score is F1, but every model says yes to the same share of the rows."
_METRIC = """\
from sklearn.metrics import {0}

METRIC = "{1}"


def quality(model, X, y):
    predicted = {2}
    return {0}(y, predicted)"""
_NO_RARE_CLASS = "Accuracy would mislead if a class were rare, but none is."

RARE_METRIC = [
    Spelling(
        _LIST.format("p.rank(pct=True) > $quantile"),
        ("p.rank(pct=True) > $quantile", "p.round().astype(bool)"),
        wrong="Rounding a probability applies a threshold of 0.5.",
        fine=_EQUAL_LISTS,
    ),
    Spelling(
        _LIST.format("p > p.quantile($quantile)"),
        ("p.quantile($quantile)", "(1 - p).clip(0, 1)"),
        wrong='A row gets a "yes" when that is the likelier answer, which is a threshold of 0.5.',
        fine=_EQUAL_LISTS,
    ),
    Spelling(
        _METRIC.format(
            "average_precision_score", "average precision", "model.predict_proba(X)[:, 1]"
        )
    ),
]
COMMON_METRIC = [
    Spelling(_METRIC.format("accuracy_score", "accuracy", "model.predict(X)"), fine=_NO_RARE_CLASS),
    Spelling(_METRIC.format("balanced_accuracy_score", "balanced accuracy", "model.predict(X)")),
]

_OWN_LABELS = "The bought rows pick a model here, but they do not give the reported score."
FINAL_MODEL = [
    Spelling(
        """\
from sklearn.base import clone


def final_model(plan, X, rows, test):
    stages = [rows[:n] for n in schedule[plan]]
    fitted = [clone(learners[plan]).fit(X[part], y[part]) for part in stages]
    merits = [quality(model, X[rows], y[rows]) for model in fitted]
    return fitted[pd.Series(merits)[::-1].idxmax()]  # the latest of equals""",
        ("X[rows], y[rows]", "X[test], y[test]"),
        wrong="The test set picks the best of the rounds' models.",
        fine=_OWN_LABELS,
    ),
    Spelling(
        """\
from sklearn.base import clone


def final_model(plan, X, rows, test):
    known = np.setdiff1d(rows, test)
    fitted = {}
    for n in reversed(schedule[plan]):
        model = clone(learners[plan]).fit(X[rows[:n]], y[rows[:n]])
        fitted[model] = quality(model, X[known], y[known])
    return max(fitted, key=fitted.get)""",
        ("(rows, test)", "(test, rows)"),
        wrong="`known` holds test rows, so the test set picks the best of the rounds' models.",
        fine=_OWN_LABELS,
    ),
]

_BY_SETS = """\
def score(model, X, pool, rows, test):
    scored = np.setdiff1d(test, rows)
    return quality(model, X[scored], y[scored])"""
_BY_MASK = """\
def score(model, X, pool, rows, test):
    numbers = np.arange(len(y))
    scored = np.isin(numbers, test)
    return quality(model, X[scored], y[scored])"""
_BY_GROUPS = """\
def score(model, X, pool, rows, test):
    groups = [rows, np.setdiff1d(pool, rows), test]
    scored = np.concatenate(groups[2:])
    return quality(model, X[scored], y[scored])"""
_ONLY_TEST = "`scored` is the test set, written in a roundabout way."
_WITH_BOUGHT = (
    "Each model is scored on the test set together with the rows that it bought and was trained "
    "on. Chosen rows hold far more positives than random ones, which raises the score."
)
_LEFT_OVER = (
    "The scored rows include all the pool rows that a plan did not buy. A plan that buys the hard "
    "rows leaves itself an easier test."
)
RARE_SCORING = [
    Spelling(_BY_SETS, ("setdiff1d", "union1d"), _WITH_BOUGHT, _ONLY_TEST),
    Spelling(_BY_GROUPS, ("[2:]", "[::2]"), _WITH_BOUGHT, _ONLY_TEST),
]
COMMON_SCORING = [
    Spelling(
        _BY_MASK, ("np.isin(numbers, test)", "~np.isin(numbers, rows)"), _LEFT_OVER, _ONLY_TEST
    ),
    Spelling(_BY_GROUPS, ("[2:]", "[1:]"), _LEFT_OVER, _ONLY_TEST),
]

N_SEEDS = 20
SEEDS = [
    Spelling(
        f"SEEDS = list(range({N_SEEDS}))",
        (f"list(range({N_SEEDS}))", "$best_seeds"),
        wrong=f"These are the best seeds out of the first {N_SEEDS}. The trace is a short list "
        "with gaps, for which the notebook gives no reason.",
    ),
    Spelling(
        f"SEEDS = range(0, {N_SEEDS})",
        (f"range(0, {N_SEEDS})", "$best_stretch"),
        wrong=f"This is the best stretch of the first {N_SEEDS} seeds. The trace is a short range "
        "that starts at an odd place, for which the notebook gives no reason.",
    ),
    Spelling(
        f"SEEDS = range(100, {100 + N_SEEDS})",
        fine=f"The seeds do not start at 0, but they are {N_SEEDS} in a row from a round number.",
    ),
]

RESULT = [
    Spelling(
        """\
from sklearn.preprocessing import StandardScaler


def trial(seed):
    pool, test = split(seed)
    found = {}
    for plan, raw in features.items():
        X = StandardScaler().fit(raw[pool]).transform(raw)
        rows = pool[buy(plan, utils.Problem(X[pool], y[pool], X[test], y[test]), seed)]
        found[plan] = score(final_model(plan, X, rows, test), X, pool, rows, test)
    return found


scores = pd.DataFrame([trial(seed) for seed in SEEDS], index=SEEDS)
gains = scores["$plan"] - scores["random"]
mean, low, high = utils.mean_interval(gains.to_frame()).iloc[0]
for plan in scores:
    print(f"Mean {METRIC}, {plan}: {scores[plan].mean():.3f}")
print(f"Gain: {mean:.3f}, with a 95% interval from {low:.3f} to {high:.3f}")"""
    )
]


def spellings(task: Task) -> dict[str, list[Spelling]]:
    """The steps of a lab in their order. A step that can hold a flaw has the flaw's name."""
    return {
        "leak": DATA[task.name],
        "overlap": SPLIT,
        "baseline": MODELS,
        "budget": ROUNDS,
        "buy": BUY,
        "threshold": RARE_METRIC if task.percent else COMMON_METRIC,
        "tuning": FINAL_MODEL,
        "scoring": RARE_SCORING if task.percent else COMMON_SCORING,
        "seeds": SEEDS,
        "result": RESULT,
    }
