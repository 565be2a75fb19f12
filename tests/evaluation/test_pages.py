import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.dashboard import Screen, loaded, run
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, evaluate
from utility_core.prediction.models import MODELS
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.requests.evaluate import Evaluate

pytestmark = pytest.mark.slow
TABLE = people().assign(pay=lambda frame: 40.5 * frame.age + np.random.default_rng(0).normal(0, 100, 600))


def screen_of(release, target="y", models=("naive_bayes", "linear_regression"), original=TABLE):
    screen, config = Screen(), ClassificationConfig(n_folds=3, active_models=models, tolerance=0.5)
    roles = {"target": target, "quasi_identifiers": tuple(QI)}
    loaded(original, {"release": release}, config, screen.workspace, **roles)
    run(screen.workspace, Evaluate)
    return screen


def banded(frame):
    return generalised(frame, 40).assign(town="*")


def test_a_regression_is_shown_on_both_pages():
    screen = screen_of(generalised(TABLE), "pay").show("evaluate")
    assert "of the R²" in screen.text
    assert [tab.label for tab in screen.app.tabs] == ["Predicted against true", "Residuals"]
    assert "Naive Bayes" not in [panel.label for panel in screen.app.sidebar.expander]
    assert "Changing 'age' costs the most" in screen.show("who_pays").press("Measure the columns").text


def test_the_verdict_is_green_only_with_no_stop_and_no_other_change():
    plain = people()
    assert screen_of(banded(plain), original=plain).show("evaluate").app.success
    for original, release, word in (
        (plain, plain, "Do not publish"),
        (plain, banded(plain).assign(hours=0), "'hours'"),
        (TABLE, banded(TABLE), "Do not publish"),  # pay gives the age away
    ):
        screen = screen_of(release, original=original).show("evaluate")
        assert not screen.app.success
        assert word in screen.text


def test_who_pays_says_what_it_cannot_do_and_offers_no_button_for_it():
    matched = screen_of(generalised(TABLE).drop(columns="pay").sort_values("job", ignore_index=True)).show(
        "who_pays"
    )
    assert "cannot be put back" in matched.text
    assert "Measure the columns" not in [button.label for button in matched.app.button]
    assert "is unpaired" in screen_of(pd.concat([TABLE] * 2, ignore_index=True)).show("who_pays").text
    assert "No model is switched on" in screen_of(TABLE, models=()).show("who_pays").text


def with_forest(**params):
    forest = {"random_forest": {"params": {"n_estimators": 50} | params}}
    return ClassificationConfig(n_folds=3, active_models=["naive_bayes", "random_forest"], classifiers=forest)


def forest_screen(**params):
    screen, roles = Screen(), {"target": "y", "quasi_identifiers": tuple(QI)}
    loaded(TABLE, {"release": banded(TABLE)}, with_forest(**params), screen.workspace, **roles)
    run(screen.workspace, Evaluate)
    return screen.show("evaluate")


def slide(screen, name, value):
    screen.control("select_slider", f"random_forest-{name}-slider").set_value(value).run()
    assert not screen.app.exception


def forest_auc(evaluation):
    return evaluation.releases[0].classifiers["random_forest"].output.auc


def fresh_auc(**params):
    config = with_forest(**params)
    return forest_auc(evaluate(TABLE, banded(TABLE), target="y", quasi_identifiers=QI, config=config))


@pytest.fixture
def gate(monkeypatch):
    """While it is cleared, no forest grows beyond its first trees."""
    gate, forest = threading.Event(), MODELS["random_forest"]

    def fit(split, params, preprocessing):
        if params["n_estimators"] > forest.first_trees:
            gate.wait(60)
        return forest.fast(split, params, preprocessing)

    monkeypatch.setitem(MODELS, forest.name, replace(forest, fast=fit))
    gate.set()
    yield gate
    gate.set()


def test_a_provisional_forest_is_drawn_but_gives_no_result_and_only_the_last_setting_is_finished(gate):
    screen = forest_screen()
    workspace, earlier = screen.workspace, screen.workspace.state.current(Evaluate)
    gate.clear()
    slide(screen, "max_leaf_nodes", 3)
    overtaken = workspace.jobs["evaluate"]
    slide(screen, "max_leaf_nodes", 2)
    workspace.jobs["evaluate"].wait_for_anything(60)
    screen.app.run()
    assert overtaken.wait(60) and overtaken.cancelled
    assert "Provisional: random forest from 10 of 50 trees" in screen.text
    assert not screen.app.success and workspace.state.result(Evaluate) is earlier
    assert workspace.state.current(Evaluate) is None
    stored = read_study(study_bytes(workspace.state), "study")._state
    assert forest_auc(stored.result(Evaluate)) == forest_auc(earlier)
    provisional = forest_auc(workspace.provisional(Evaluate).evaluation)

    gate.set()
    assert "Provisional" not in screen.show().text
    assert provisional == fresh_auc(max_leaf_nodes=2, n_estimators=10)
    assert forest_auc(workspace.state.current(Evaluate)) == fresh_auc(max_leaf_nodes=2) != provisional


def test_cancelled_work_starts_again_only_when_what_it_computes_changes(gate):
    screen = forest_screen()
    gate.clear()
    slide(screen, "max_leaf_nodes", 3)
    screen.workspace.cancel(Evaluate)
    screen.show().control("number_input", "tolerance").set_value(80).run()
    assert not screen.workspace.jobs and "was cancelled" in screen.text
    gate.set()
    slide(screen, "max_leaf_nodes", 5)
    assert forest_auc(screen.show().workspace.state.current(Evaluate)) == fresh_auc(max_leaf_nodes=5)


def test_going_back_to_the_results_own_setting_stops_the_work_on_another(gate):
    screen = forest_screen()
    gate.clear()
    slide(screen, "max_leaf_nodes", 3)
    slide(screen, "max_leaf_nodes", 100)
    assert not screen.workspace.jobs and screen.workspace.state.status(Evaluate) == "current"


def test_long_work_waits_for_the_button():
    screen = forest_screen()
    screen.control("toggle", "typed").set_value(True).run()
    screen.control("number_input", "random_forest-n_estimators").set_value(5_000_000).run()
    assert not screen.workspace.jobs
    assert "Press **Evaluate**" in screen.text and "may take" in screen.text


@pytest.mark.parametrize(
    "params",
    [
        {"n_estimators": 37, "max_features": 0.4, "min_samples_leaf": 0.01, "max_leaf_nodes": None},
        {"max_features": 1.0, "max_samples": 1},
        {"max_features": None, "max_samples": 300},
    ],
)
def test_values_off_a_sliders_steps_show_and_hold(params):
    screen = forest_screen(**params)
    sidebar = screen.app.sidebar
    controls = (*sidebar.select_slider, *sidebar.selectbox, *sidebar.text_input)
    shown = {own.label: str(own.value) for own in controls if own.key.startswith("random_forest")}
    assert {name: shown[name] for name in params} == {name: str(value) for name, value in params.items()}
    screen.control("select_slider", "naive_bayes-alpha-slider").set_value(2.0).run()
    held = screen.show().workspace.state.current(Evaluate).config._params("random_forest")
    assert repr({name: held[name] for name in params}) == repr(params)
