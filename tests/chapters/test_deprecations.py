"""Every chapter's code and solutions, in a hurry. `.ci/newest` makes a deprecation an error."""

import os
import re
from functools import wraps

import matplotlib.pyplot as plt
import pytest
from joblib import parallel_config
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tools import notebooks

pytestmark = pytest.mark.skipif(
    "LABELING_BUDGET_NEWEST" not in os.environ, reason="run by .ci/newest"
)


@pytest.fixture(autouse=True)
def small_models(monkeypatch):
    """The same calls with less work, since no result is judged here."""

    def limit(kind, **settings):
        fit = kind.fit

        @wraps(fit)
        def limited_fit(self, *arguments, **options):
            vars(self).update(settings)
            return fit(self, *arguments, **options)

        monkeypatch.setattr(kind, "fit", limited_fit)

    limit(RandomForestClassifier, n_estimators=5)
    limit(GradientBoostingClassifier, n_estimators=5)
    limit(LogisticRegression, max_iter=10)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("path", notebooks.CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_uses_nothing_that_is_deprecated(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    notebook, variables = notebooks.read(path), {"__name__": "chapter"}
    solutions = {exercise.starter: exercise.solution for exercise in notebooks.exercises(notebook)}
    # A warning in a worker process would not be seen here.
    with parallel_config(backend="sequential"):
        for cell in notebook.cells:
            if cell.cell_type == "code":
                code = f"{cell.source}\n{solutions.get(cell.source, '')}"
                exec(re.sub(r"^N_SEEDS = \d+", "N_SEEDS = 2", code, flags=re.M), variables)
                plt.close("all")
