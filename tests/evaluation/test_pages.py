import re
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.dashboard import Screen, loaded, run
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, assessment, evaluate
from utility_core.prediction.models import MODELS
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.formats.read import read_table
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import THE_ORIGINAL, MeasureRisk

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
    assert [tab.label for tab in screen.app.tabs][:2] == ["Predicted against true", "Residuals"]
    assert "Naive Bayes" not in screen.control("selectbox", "tuned-model").options
    assert "Changing 'age' costs the most" in screen.show("who_pays").press("Measure the columns").text


def banners(screen):
    return [box for kind in ("success", "info", "warning", "error") for box in getattr(screen.app, kind)]


def test_the_one_banner_is_green_only_with_no_finding_and_no_other_change():
    plain, others = (
        people(2000, seed=seed).drop(columns="job").assign(hours=lambda frame: frame.hours % 2)
        for seed in (0, 9)
    )
    for release, kind, word in (
        (banded(plain), "success", "Kept"),
        (plain, "error", "Do not publish"),
        (banded(plain).assign(hours=0), "warning", "'hours'"),
    ):
        screen = screen_of(release, original=plain)
        screen.workspace.set_roles(sensitive=("hours",))
        screen.workspace.set_holdout(read_table(others, name="others"))
        run(screen.workspace, Evaluate)
        assert [box.type for box in banners(screen.show("evaluate"))] == [kind]
        assert word in screen.text


def fresh_screen(**releases):
    screen, roles = Screen(), {"target": "y", "quasi_identifiers": tuple(QI)}
    loaded(people(), releases or {"release": banded(people())}, with_forest(), screen.workspace, **roles)
    return screen


def cells(screen, row):
    return [screen.app.button(f"overview-{column}-{row}").label.replace("\\", "") for column in range(4)]


def tables(screen):
    return " ".join(own.proto.body for own in screen.app.get("html"))


def test_quick_work_starts_by_itself_and_slow_work_waits_for_the_button():
    screen = fresh_screen().show("evaluate").show().show()
    assert (
        screen.workspace.state.status(Evaluate) == screen.workspace.state.status(CompareRequest) == "current"
    )
    assert "Evaluate" not in [button.label for button in screen.app.button]
    slow = fresh_screen()
    slow.workspace.set_config(slow.workspace.config.replace(engine="reference"))
    assert "Press Evaluate" in slow.show("evaluate").text
    assert not slow.workspace.jobs and "Not evaluated" in cells(slow, 0)[1]


def test_the_curves_and_the_prediction_do_not_wait_for_the_risk(monkeypatch):
    reached, gate, attack = threading.Event(), threading.Event(), assessment.with_attacks

    def held(*given):
        reached.set()
        gate.wait(60)
        return attack(*given)

    monkeypatch.setattr(assessment, "with_attacks", held)
    screen = fresh_screen().show("evaluate")
    assert reached.wait(60)
    screen.app.run()
    drawn, (_, prediction, *others) = screen.app.get("plotly_chart"), cells(screen, 0)
    gate.set()
    assert drawn and "% left" in prediction and all("Working" in cell for cell in others)
    assert not any("Working" in cell for cell in cells(screen.show().show(), 0))


def test_a_cell_of_the_overview_chooses_its_release_on_every_page():
    screen = fresh_screen(bands=banded(people()), same=people()).show("evaluate").show().show()
    assert "Do not publish" in cells(screen, 1)[3] and "Do not publish" not in screen.text
    screen.app.button("overview-0-1").click().run()
    assert screen.app.error[0].value.startswith("**Do not publish")
    now = screen.workspace.state
    assert now.request(MeasureRisk).table == now.request(CompareRequest).release == "same"
    screen.workspace.ask(MeasureRisk, table="bands")
    screen.workspace.ask(MeasureRisk, table=THE_ORIGINAL)
    assert screen.workspace.state.request(Evaluate).release == "bands"


def test_the_verdict_scores_and_sliders_are_of_the_model_shown():
    screen = forest_screen()
    for name, result in screen.workspace.state.current(Evaluate).releases[0].classifiers.items():
        screen.control("selectbox", "tuned-model").set_value(name).run()
        assert {own.key.split("-")[0] for own in screen.app.sidebar.select_slider} == {name}
        assert f"with {result.model.in_sentence}" in screen.text
        assert f"the release keeps {result.gain_kept.estimate:.1%}" in screen.text
        assert f"<td>{result.output.brier:.4f}</td>" in tables(screen)


def test_a_pin_holds_its_scores_through_a_change_and_not_through_another_target():
    screen = forest_screen()
    before = forest_auc(screen.workspace.state.current(Evaluate))
    slide(screen.press("Pin"), "max_leaf_nodes", 2)
    after = forest_auc(screen.show().workspace.state.current(Evaluate))
    shown = dict(re.findall(r"</i>([\w ]+?)(?: \(\w+\))?</th><td>[\d.]+</td><td>([\d.]+)", tables(screen)))
    assert shown["Pinned output"] == f"{before:.4f}" != f"{after:.4f}" == shown["Output"]
    assert "Pinned: random forest, max_leaf_nodes 100, on release" in tables(screen)
    screen.workspace.set_roles(target="pay")
    assert "Pinned" not in tables(screen.show().show())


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
    run(screen.workspace, Evaluate, model="random_forest")
    return screen.show("evaluate").show()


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
    stored = read_study(study_bytes(workspace.state), "study").state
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


def test_after_a_long_evaluation_a_changed_setting_waits_for_the_button():
    screen = forest_screen()
    assert screen.workspace.durations["evaluate"] > 0
    screen.workspace.durations["evaluate"] = 60
    slide(screen, "max_leaf_nodes", 5)  # the first evaluation's time is no guide
    assert screen.show().workspace.state.status(Evaluate) == "current"
    screen.workspace.durations["evaluate"] = 60
    slide(screen, "max_leaf_nodes", 3)
    assert not screen.workspace.jobs and "Press **Evaluate**" in screen.text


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
    screen.control("selectbox", "tuned-model").set_value("naive_bayes").run()
    screen.control("select_slider", "naive_bayes-alpha-slider").set_value(2.0).run()
    held = screen.show().workspace.state.current(Evaluate).config.params_of("random_forest")
    assert repr({name: held[name] for name in params}) == repr(params)
