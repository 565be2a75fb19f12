from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, InputError
from utility_core.prediction import cluster
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.runner import Runner
from utility_core.tables.read import read_table
from utility_core.workspace import Workspace

CONFIG = ClassificationConfig(n_folds=3, classifiers={"random_forest": {"params": {"n_estimators": 30}}})


def study(**runner):
    workspace = Workspace(config=CONFIG, runner=Runner(**runner))
    workspace.set_original(read_table(people()))
    workspace.add_release(read_table(generalised(people()), name="first"))
    workspace.set_roles(target="y", quasi_identifiers=tuple(QI))
    return workspace


def refitted(workspace):
    workspace.runner.fitted.clear()
    workspace.evaluate()
    return set(workspace.runner.fitted)


def test_only_what_changed_is_fitted_again():
    workspace = study()
    assert len(refitted(workspace)) == 6
    workspace.set_tolerance(0.5)
    assert not workspace.stale
    assert refitted(workspace) == set()
    workspace.config = CONFIG.replace(classifiers={"random_forest": {"params": {"n_estimators": 31}}})
    assert workspace.stale
    assert refitted(workspace) == {("random_forest", "the original"), ("random_forest", "first")}
    workspace.add_release(read_table(generalised(people(), 10), name="second"))
    assert workspace.stale
    assert refitted(workspace) == {(model, "second") for model in CONFIG.models}


def test_the_cache_stays_within_its_bound_and_forgets_the_least_used():
    cache = PredictionCache(most_bytes=30_000)
    for key in "abcd":
        cache.put(key, Predictions(np.zeros(1000)))
        cache.get("a")
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]
    assert cache.bytes <= 30_000


def test_the_result_does_not_depend_on_the_cores_or_on_other_visitors():
    alone = study(jobs=1).evaluate().to_json()
    with ThreadPoolExecutor(2) as visitors:
        assert list(visitors.map(lambda _: study(jobs=2).evaluate().to_json(), range(2))) == [alone, alone]


def test_a_cancelled_run_keeps_its_finished_models():
    def cancel(share, doing):
        if doing.startswith("Random forest"):
            raise KeyboardInterrupt

    workspace = study(jobs=1)
    with pytest.raises(KeyboardInterrupt):
        workspace.evaluate(cancel)
    assert workspace.keep_finished() == ["logistic_regression", "naive_bayes"]
    assert list(workspace.evaluation.releases[0].classifiers) == ["logistic_regression", "naive_bayes"]
    assert {model for model, _ in refitted(workspace)} == {"random_forest"}


def test_a_dask_cluster_gives_identical_results():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        remote = study(scheduler=local.scheduler_address).evaluate()
        assert local.scheduler.n_tasks >= 18
    assert remote.to_json() == study().evaluate().to_json()


def test_a_scheduler_that_is_no_address_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with pytest.raises(InputError, match="No Dask scheduler answers at 'nonsense://'"):
        study(scheduler="nonsense://").evaluate()
