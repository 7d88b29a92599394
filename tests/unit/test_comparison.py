import joblib
import pytest
from pandas.testing import assert_frame_equal
from sklearn.ensemble import RandomForestClassifier
from unit.toys import PLAIN, SEMI_SUPERVISED, blobs

from utils import Method, compare, repeat, simulate, strategies

METHODS = {
    "uncertainty": PLAIN,
    "stochastic": Method(RandomForestClassifier(3), strategies.stochastic),
    "spreading": SEMI_SUPERVISED["spreading"],
}
OPTIONS = {"budget": 30, "batch_size": 15}
PROBLEMS = {seed: blobs(seed) for seed in (5, 0, 3)}


def comparison(**options):
    return compare(PROBLEMS.get, METHODS, seeds=list(PROBLEMS), progress=False, **OPTIONS | options)


@pytest.fixture(scope="module")
def results():
    return comparison()


def test_results_are_each_runs_history(results):
    assert results["seed"].unique().tolist() == [5, 0, 3]
    assert results["method"].unique().tolist() == list(METHODS)
    history = simulate(blobs(3), METHODS["stochastic"], seed=3, **OPTIONS).history
    rows = results.query("method == 'stochastic' and seed == 3")
    assert_frame_equal(rows[history.columns].reset_index(drop=True), history)


def test_methods_share_the_split_and_the_first_batch():
    calls = []
    methods = {"a": PLAIN, "b": Method(PLAIN.model, strategies.random)}
    results = compare(
        lambda seed: calls.append(seed) or blobs(seed), methods, seeds=[1, 2], **OPTIONS
    )
    assert calls == [1, 2]
    assert results.groupby(["seed", "spent"])["average_precision"].nunique().tolist() == [1, 2] * 2


def test_results_do_not_depend_on_n_jobs(results):
    assert_frame_equal(comparison(n_jobs=2), results, check_exact=True)


def test_a_dask_cluster_gives_identical_results(results):
    distributed = pytest.importorskip("distributed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        # Even with no dashboard, the scheduler serves a health check.
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        on_the_cluster = comparison(n_jobs=-1)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert_frame_equal(on_the_cluster, results, check_exact=True)


@pytest.mark.parametrize("progress", [True, False])
def test_progress_goes_to_standard_output(capsys, progress):
    assert repeat(str, seeds=[2, 1], progress=progress) == ["2", "1"]
    shown = capsys.readouterr()
    assert ("2/2 seeds" in shown.out) == progress and not shown.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seeds": []}, "at least one seed"),
        ({"seeds": 10}, "range"),
        ({"seeds": [1, 1]}, "none twice"),
        ({"seed": 1}, "own oracle and seed"),
        ({"oracle": None}, "own oracle and seed"),
        ({"methods": {}}, "at least one name"),
        ({"methods": {"random": strategies.random}}, "utils.Method"),
        ({"methods": [PLAIN]}, "utils.Method"),
    ],
)
def test_bad_arguments_are_explained(options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(blobs(), **{"methods": METHODS} | OPTIONS | options)
