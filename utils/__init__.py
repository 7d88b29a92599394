"""The Labeling Budget: what several chapters of the course share.

Data flows one way: table -> problem -> (oracle, method) -> run -> results -> plot.
"""

from utils import metrics, models, plots, strategies
from utils._versions import versions
from utils.comparison import compare, repeat
from utils.data import bank_problem, load_dataset
from utils.intervals import labels_needed, mean_interval, paired_gain
from utils.loop import Run, simulate
from utils.method import Method
from utils.oracle import BudgetExceeded, Oracle
from utils.problem import Problem, make_problem
from utils.semi_supervised import SemiSupervised
from utils.strategies import vote_entropy

# The set-up cell looks for this name, to tell the course from another module called utils.
_COURSE = "labeling-budget"

__all__ = [
    "BudgetExceeded",
    "Method",
    "Oracle",
    "Problem",
    "Run",
    "SemiSupervised",
    "bank_problem",
    "compare",
    "labels_needed",
    "load_dataset",
    "make_problem",
    "mean_interval",
    "metrics",
    "models",
    "paired_gain",
    "plots",
    "repeat",
    "simulate",
    "strategies",
    "versions",
    "vote_entropy",
]
