"""Run the code of each open task, and hold its folded discussion to the results."""

import re
import warnings
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

import utils
from tools.notebooks import CHAPTERS, read, tagged
from utils import Method, models, strategies


@cache
def cells_of(number):
    """The chapter's import cell and its open task."""
    notebook = read(CHAPTERS[number - 1])
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    imports = next(cell for cell in code if cell not in tagged(notebook, "setup"))
    (task,) = tagged(notebook, "open-task")
    assert task.cell_type == "markdown"
    return imports.source, task.source


def code_of(number):
    (code,) = re.findall(r"```python\n(.*?)```", cells_of(number)[1], flags=re.S)
    return code


def run(number, edits=None, n_seeds=None):
    """Return the variables of a task's code. A control edits the code, and runs fewer seeds."""
    code = code_of(number)
    for old, new in (edits or {}).items():
        assert code.count(old) == 1, old
        code = code.replace(old, new)
    if n_seeds is not None:
        code = re.sub(r"for seed in range\(.*?\)", f"for seed in range({n_seeds})", code)
    variables = {"utils": utils}
    exec(cells_of(number)[0], variables)
    with warnings.catch_warnings(action="error"), threadpool_limits(1):
        # Colab's scikit-learn passes these to its SciPy on every fit, which a notebook hides.
        warnings.filterwarnings("ignore", ".*`disp` and `iprint`", DeprecationWarning)
        exec(code, variables)
    return SimpleNamespace(**variables)


@pytest.mark.parametrize("number", [*range(1, 9), 16])
def test_the_discussion_is_folded_and_its_code_is_short(number):
    question, discussion = cells_of(number)[1].split("<details>")
    assert question.startswith("## Open task: ") and "```" not in question
    assert discussion.rstrip().endswith("</details>")
    lines = code_of(number).splitlines()
    assert len(lines) <= 25 and max(map(len, lines)) <= 88


def test_the_date_ranks_almost_as_well_as_the_customer():
    task = run(1)
    by_features = task.aucs.groupby("features")
    overall, within = (by_features.mean()[name] for name in ("overall", "within a period"))
    assert task.tables["customer"].shape[1] == 11
    assert overall["date"] == approx(0.7, abs=0.025)
    assert 0 < overall["customer"] - overall["date"] < 0.03
    assert task.row_number_auc > task.aucs["overall"].max()
    assert within.to_numpy() == approx(0.6, abs=0.025)
    assert ((within - 0.5) / (overall - 0.5)).between(0.35, 0.6).all()
    assert (by_features.max() - by_features.min()).max(axis=None) < 0.05

    # Groups of the same size that are not periods leave the score as it was.
    y = task.y[task.test].to_numpy()
    in_groups = [roc_auc_score(y[k::10], task.p[k::10]) for k in range(10)]
    assert np.mean(in_groups) == approx(overall["customer"], abs=0.02)

    small_leaves = run(1, {"30, min_samples_leaf=20, ": ""}, n_seeds=1)
    loss = overall - small_leaves.aucs.groupby("features")["overall"].mean()
    assert loss.between(0, 0.07, inclusive="neither").all()
    assert np.ptp((overall - loss).to_numpy()) < 0.02


def test_rare_spam_lowers_precision_and_leaves_recall():
    task = run(2)
    means, spread = task.by_inbox.mean(), task.by_inbox.std().max()
    common, rare = means.loc["39% spam"], means.loc["2% spam"]
    assert task.split.y_test.mean() == approx(0.39, abs=0.005)
    assert task.y.mean() == approx(0.02, abs=0.001)
    for score in ("recall", "ROC AUC"):
        assert rare[score] == approx(common[score], abs=0.03)
    assert common["accuracy"] < rare["accuracy"] < 0.95
    assert [common["precision"], rare["precision"]] == approx([0.9, 0.2], abs=0.04)
    for score in ("precision", "F1", "average precision"):
        assert rare[score] < common[score] / 2
        assert common[score] - rare[score] > 5 * spread[score]

    forest = run(2, {"models.logistic()": "models.forest(seed=seed)"}, n_seeds=3)
    with_forest = forest.by_inbox.mean().loc["2% spam"]
    assert rare["precision"] < with_forest["precision"] < 0.5
    assert with_forest["average precision"] > rare["average precision"] + 0.15


def test_label_spreading_needs_enough_unlabeled_digits():
    task = run(3)
    mean = task.accuracy.mean()
    twin = mean["twin, k = 1"]
    assert len(task.X) == 50 + 1387
    assert twin > mean["twin, k = 3"] and twin > mean["twin, k = 7"] + 0.1
    assert mean["twin, k = 7"] + 0.05 < mean["50 unlabeled"] < twin - 0.03
    assert mean["100 unlabeled"] == approx(twin, abs=0.02)
    assert (task.wins["400 unlabeled":] >= 0.9).all()
    assert (1 - mean["1387 unlabeled"]) / (1 - twin) == approx(0.5, abs=0.1)

    shuffle = "X[50:] = np.random.default_rng(seed).permuted(X[50:], axis=0)"
    shuffled = run(3, {"    for extra in": f"    {shuffle}\n    for extra in"}, n_seeds=4)
    mean = shuffled.accuracy.mean()
    assert mean["0 unlabeled":].max() < mean["twin, k = 1"] - 0.04

    three_links = {"label_spreading()": "label_spreading().set_params(n_neighbors=3)"}
    sparse = run(3, three_links, n_seeds=4)
    mean = sparse.accuracy.mean()
    assert mean["1387 unlabeled"] < mean["100 unlabeled"] - 0.1
    assert sparse.spreading.n_unreached_ > len(sparse.X) / 4


def test_margin_wins_and_entropy_loses_on_ten_classes():
    task = run(4)
    mean = task.accuracy.mean()
    gain, tuned_gain = (mean[C] - mean[C, "random"] for C in ("C = 1", "C = 100"))
    assert gain.idxmax() == tuned_gain.idxmax() == "margin" and gain.idxmin() == "entropy"
    assert 0.025 < gain["margin"] < 0.05 and task.wins["C = 1", "margin"] > 0.7
    assert abs(gain["uncertainty"]) < 0.02
    assert gain["entropy"] < -0.05 and task.wins["C = 1", "entropy"] < 0.3
    assert mean["C = 100", "random"] > mean["C = 1", "random"]
    assert gain["entropy"] / 2 < tuned_gain["entropy"] < 0
    assert 0.015 < tuned_gain["margin"] < 0.05


def test_a_forest_loses_little_by_entropy():
    # A third of the trees, to save time.
    forest = "models.forest().set_params(n_estimators=33)"
    task = run(4, {"models.logistic(C=C)": forest, "(1, 100)": "(1,)"}, n_seeds=5)
    mean = task.accuracy.mean()["C = 1"]
    assert mean.idxmax() == "margin"
    assert mean["entropy"] == approx(mean["random"], abs=0.035)


def test_the_members_decide_when_a_committee_stops_arguing():
    task = run(5)
    alike, varied = (task.stops[task.stops["committee"] == name] for name in task.committees)
    wrong = "unanimous but wrong"
    assert alike["labels"].mean() == approx(45, abs=5)
    assert alike[wrong].mean() == approx(10, abs=2)
    assert varied["labels"].mean() / alike["labels"].mean() == approx(3, abs=0.5)
    assert varied[wrong].mean() == approx(2, abs=0.7)
    assert (varied["labels"].to_numpy() > alike["labels"].to_numpy()).all()
    assert (varied[wrong] == 0).mean() <= 0.25

    members = "[member for _, member in models.committee(seed=0).estimators]"
    edit = {"[models.logistic(), KNeighborsClassifier(3), tree]": members}
    chapters = run(5, edit, n_seeds=2).stops.groupby("committee")["labels"].mean()
    assert chapters["varied"] == approx(100, abs=20)

    alone, errors = Method(models.logistic(), strategies.uncertainty), []
    plan = {"budget": 150, "batch_size": 10, "first_batch": np.arange(28), "metrics": {}}
    for seed in range(10):
        problem = utils.make_problem(task.cancer, target="target", seed=seed)
        one = utils.simulate(problem, alone, seed=seed, **plan)
        is_wrong = one.model.predict(problem.X_pool) != problem.y_pool
        errors.append(np.delete(is_wrong, one.rows).sum())
    assert np.mean(errors) <= varied[wrong].mean()


def test_stopping_at_the_first_win_makes_false_wins():
    task = run(6)
    fixed = np.array([task.false_wins["10 seeds"], task.false_wins["30 seeds"]])
    peeking = task.false_wins["stop at the first win"]
    assert fixed == approx(1 / 40, abs=0.008)
    assert 0.1 < peeking < 0.14 and 3.5 < peeking / fixed.mean() < 5.5
    assert np.std(task.gains) > 0.01

    copies = dict.fromkeys(["random", "copy"], Method(models.logistic(), strategies.random))
    results = utils.compare(task.split, copies, budget=50, seeds=range(3), progress=False)
    assert (utils.paired_gain(results, "average_precision") == 0).all(axis=None)


def test_one_large_batch_loses_the_gain():
    task = run(7)
    accuracy = task.gains["accuracy"]
    small = ["top-k, 20", "lottery, 20"]
    assert accuracy.loc[small, "mean"].to_numpy() == approx(0.02, abs=0.007)
    assert -0.027 < accuracy.loc["top-k, 200", "mean"] < -0.007
    assert accuracy.loc["lottery, 200", "low"] < 0.003
    for gain in task.gains.values():
        assert (gain.loc[small, "low"] > 0.004).all()
        assert gain.loc["top-k, 200", "mean"] < 0
        assert -0.003 < gain.loc["lottery, 200", "mean"] < gain.loc[small, "mean"].min() / 2


@pytest.mark.parametrize("C", [0.1, 10])
def test_no_setting_rescues_one_top_k_batch(C):
    edits = {"logistic()": f"logistic(C={C})", "in runs:": "in [runs[0], runs[2]]:"}
    assert run(7, edits, n_seeds=10).gains["accuracy"].loc["top-k, 200", "mean"] < 0


def test_a_larger_start_keeps_half_of_the_gain():
    start = {'"budget": 220, "first_batch": 20': '"budget": 300, "first_batch": 100'}
    gain = run(7, start | {"in runs:": "in runs[:3]:"}).gains["accuracy"]["mean"]
    assert gain["top-k, 200"] / gain["top-k, 20"] == approx(0.5, abs=0.2)


def test_an_audit_of_the_leftovers_reverses_the_ranking():
    task = run(8)
    fair = task.ap["set aside"].mean()
    assert task.bias.loc["random", "low"] < 0 < task.bias.loc["random", "high"]
    assert task.bias.loc["top-k", "mean"] == approx(-0.1, abs=0.025)
    assert task.bias.loc["top-k", "mean"] < -fair["top-k"] / 4
    assert task.bias.loc["top-k", "high"] < -0.05
    assert 0 < fair["top-k"] - fair["random"] < 0.04
    left_over = task.ap["left over"]
    assert utils.mean_interval(left_over.sub(left_over["random"], axis=0))["high"]["top-k"] < -0.03


def test_the_leftover_rows_are_at_fault_and_not_the_model():
    taken, from_top, drops = [], [], []
    plan = {"budget": 500, "first_batch": 100, "metrics": {}}
    for seed in range(6):
        problem = utils.bank_problem(seed)
        X, y = problem.X_pool, problem.y_pool
        blind, top_k = (
            utils.simulate(problem, Method(models.logistic(), way), seed=seed, **plan)
            for way in (strategies.random, strategies.uncertainty)
        )
        taken.append(top_k.labels.sum() / y.sum())
        p = blind.model.predict_proba(X)[:, 1]
        from_top.append(np.mean(p[top_k.rows[top_k.labels == 1]] > np.quantile(p, 0.88)))
        unseen = np.setdiff1d(np.arange(len(y)), blind.rows)
        left = np.setdiff1d(unseen, top_k.rows)
        before, after = (average_precision_score(y[rows], p[rows]) for rows in (unseen, left))
        drops.append(before - after)
    assert np.mean(taken) == approx(0.2, abs=0.04) and np.mean(from_top) > 0.5
    assert np.mean(drops) > 0.06


def test_the_leftovers_flatter_the_model_on_breast_cancer():
    cancer = 'utils.make_problem(utils.load_dataset("breast_cancer"), target="target", seed=seed)'
    edits = {
        "utils.bank_problem(seed)": cancer,
        '"budget": 500, "first_batch": 100': '"budget": 78, "first_batch": 28, "batch_size": 10',
        "np.arange(8000)": "np.arange(455)",
        "average_precision_score(y, p)": "accuracy_score(y, p > 0.5)",
    }
    bias = run(8, edits).bias
    assert bias.loc["top-k", "low"] > 0 and abs(bias.loc["random", "mean"]) < 0.01
