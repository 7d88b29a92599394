"""The code that several chapters of The Labeling Budget share.

The core is seven short files. Read them in this order: ``oracle.py``, ``strategies.py``,
``method.py``, ``loop.py``, ``problem.py``, ``comparison.py`` and ``intervals.py``. You can skip
``common/``, ``own_data/`` and the files whose names start with an underscore. They hold input
checks, bookkeeping, and the addresses that saved models name.
"""

from typing import TYPE_CHECKING

from utils.common.lazy import import_on_first_use

if TYPE_CHECKING:
    from utils import metrics, models, plots, spreading, strategies
    from utils._versions import versions
    from utils.audits import estimate_accuracy, safe_threshold, stratified_audit
    from utils.common.errors import TooFewLabels
    from utils.comparison import compare, repeat
    from utils.crowds import dawid_skene
    from utils.data import bank_problem, load_dataset, load_embeddings
    from utils.intervals import labels_needed, mean_interval, paired_gain
    from utils.labelers import agreement, majority_vote
    from utils.loop import Run, simulate
    from utils.method import Method
    from utils.oracle import BudgetExceeded, Oracle
    from utils.problem import Problem, make_problem
    from utils.recall import most_positives
    from utils.semi_supervised import SemiSupervised
    from utils.shares import estimate_share
    from utils.strategies import vote_entropy
    from utils.typical import typical_rows
    from utils.wrong_labels import suspects

# The wheel takes its version from here, and `make chapters` copies it into the notebooks.
__version__ = "0.2.0"
# The set-up cell looks for this name, to tell the course from another module called utils.
_COURSE = "labeling-budget"

# A module is loaded when one of its names is first used, because scikit-learn is slow to load.
_HOMES = {
    "BudgetExceeded": "oracle",
    "Method": "method",
    "Oracle": "oracle",
    "Problem": "problem",
    "Run": "loop",
    "SemiSupervised": "semi_supervised",
    "TooFewLabels": "common.errors",
    "agreement": "labelers",
    "bank_problem": "data",
    "compare": "comparison",
    "dawid_skene": "crowds",
    "estimate_accuracy": "audits",
    "estimate_share": "shares",
    "labels_needed": "intervals",
    "load_dataset": "data",
    "load_embeddings": "data",
    "majority_vote": "labelers",
    "make_problem": "problem",
    "mean_interval": "intervals",
    "metrics": "metrics",
    "models": "models",
    "most_positives": "recall",
    "paired_gain": "intervals",
    "plots": "plots",
    "repeat": "comparison",
    "safe_threshold": "audits",
    "simulate": "loop",
    "spreading": "spreading",
    "strategies": "strategies",
    "stratified_audit": "audits",
    "suspects": "wrong_labels",
    "typical_rows": "typical",
    "versions": "_versions",
    "vote_entropy": "strategies",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = import_on_first_use(__name__, _HOMES)
