import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.tree import DecisionTreeClassifier

import utility_core
from tests.samples import QI, evaluate, generalised, people, release_of
from utility_core import ClassificationConfig, InputError
from utility_core.evaluation.plan import Plan
from utility_core.prediction import cluster
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Model, Predictions
from utility_core.prediction.runner import Runner
from utility_core.progress import Cancelled


def forest(trees, **config):
    return ClassificationConfig(
        n_folds=3, classifiers={"random_forest": {"params": {"n_estimators": trees}}}, **config
    )


CONFIG = forest(30)
RELEASE = release_of(people(), generalised(people()))


def plan(config=CONFIG, releases=(RELEASE,)):
    return Plan(RELEASE.original, releases, config)


def cancel_in_forest(after=0):
    """A progress callback that cancels at its report number `after` on the forest."""
    reports = iter(range(after, -1, -1))

    def progress(share, doing):
        if doing.startswith("Random forest") and not next(reports):
            raise Cancelled

    return progress


def fitting_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("fit")]


def test_only_what_changed_is_fitted_again():
    runner = Runner()

    def refitted(*arguments):
        runner.fitted.clear()
        plan(*arguments).run(runner)
        return set(runner.fitted)

    assert len(refitted()) == 6
    assert refitted(CONFIG.replace(tolerance=0.5)) == set()
    assert refitted(forest(31)) == {("random_forest", "the original"), ("random_forest", "release")}
    other = release_of(people(), generalised(people(), 10))
    assert refitted(CONFIG, [other]) == {(model, "release") for model in CONFIG.models}


def test_the_cache_stays_within_its_bound_and_forgets_the_least_used():
    cache = PredictionCache(most_bytes=30_000)
    for key in "abcd":
        cache.put(key, Predictions(np.zeros(1000)))
        cache.get("a")
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"]
    assert cache.bytes <= 30_000


def test_the_result_does_not_depend_on_the_cores_or_on_other_visitors():
    alone = plan().run(Runner(jobs=1)).to_json()
    with ThreadPoolExecutor(2) as visitors:
        assert list(visitors.map(lambda _: plan().run(Runner(jobs=2)).to_json(), range(2))) == [alone, alone]


def test_a_cancelled_run_keeps_its_finished_models_and_concludes_nothing():
    runner = Runner(jobs=1)
    assert plan().run_finished(runner) is None
    with pytest.raises(Cancelled):
        plan().run(runner, cancel_in_forest())
    partial = plan().run_finished(runner)
    verdict = partial.releases[0].verdict()
    assert partial.models == ("logistic_regression", "naive_bayes")
    assert (verdict.status, verdict.model, verdict.gain_kept) == ("cannot tell", None, None)
    assert "random forest" in verdict.sentence
    assert "best" not in verdict.sentence


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=pytest.mark.slow)])
def test_cancel_ends_folds_that_would_take_many_minutes_and_others_do_not_wait_for_them(engine):
    endless, beside = forest(3_000_000, engine=engine, active_models=["random_forest"]), []
    cancel = cancel_in_forest(after=3)

    def progress(share, doing):
        if doing.startswith("Random forest") and not beside:
            beside.append(plan().run(Runner()))
        cancel(share, doing)

    with pytest.raises(Cancelled):
        plan(endless).run(Runner(), progress)
    for thread in fitting_threads():
        thread.join(20)
    assert beside[0].models == CONFIG.models
    assert fitting_threads() == []


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fast", pytest.param("reference", marks=pytest.mark.slow)])
def test_fits_neither_warn_nor_silence_the_caller(engine, capfd):
    original = people().assign(hours=7)
    original.loc[0, "y"] = "lone"
    settings = {"logistic_regression": {"params": {"max_iter": 1}}}
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        filters = list(warnings.filters)
        models = ["logistic_regression", "naive_bayes"]
        evaluate(original, original, models, qi=[*QI, "hours"], engine=engine, classifiers=settings)
        assert warnings.filters == filters
        warnings.warn_explicit("mine", ConvergenceWarning, "sklearn", 1, module="sklearn")
    assert [str(warning.message) for warning in seen] == ["mine"]
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_a_model_registered_later_runs_without_a_fast_engine(monkeypatch):
    monkeypatch.setitem(MODELS, "tree", Model("tree", "Tree", estimator=DecisionTreeClassifier))
    result = utility_core.evaluate(people(), people(), target="y", quasi_identifiers=QI, config=CONFIG)
    assert result.to_dict()["releases"][0]["classifiers"]["tree"]["engine"] == "reference"
    assert "Tree" in [trace.name for trace in result.kept_figure().data]
    assert result.warnings == ()


@pytest.mark.slow
def test_a_dask_cluster_gives_identical_results_though_a_worker_is_lost():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=2, threads_per_worker=1, protocol="tcp", **options) as local:
        stopped = []

        def stop_a_worker(share, doing):
            if share > 0.3 and not stopped:
                stopped.append(max(local.workers.values(), key=lambda worker: len(worker.data)))
                local.sync(stopped[0].close)

        remote = plan().run(Runner(scheduler=local.scheduler_address), stop_a_worker)
        assert len(local.scheduler.workers) == 1
    assert remote.to_json() == plan().run(Runner()).to_json()


def test_a_scheduler_that_is_no_address_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with pytest.raises(InputError, match="No Dask scheduler answers at 'nonsense://'"):
        plan().run(Runner(scheduler="nonsense://"))
