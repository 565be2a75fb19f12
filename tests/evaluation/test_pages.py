import numpy as np
import pandas as pd
import pytest

from tests.dashboard import Screen, loaded, run
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig
from utility_core.workspace.requests.evaluate import Evaluate

pytestmark = pytest.mark.slow
TABLE = people().assign(pay=lambda frame: 40.5 * frame.age + np.random.default_rng(0).normal(0, 900, 600))


def screen_of(release, target="y", models=("naive_bayes", "linear_regression")):
    screen, config = Screen(), ClassificationConfig(n_folds=3, active_models=models, tolerance=0.5)
    loaded(TABLE, {"release": release}, config, screen.workspace, target=target, quasi_identifiers=tuple(QI))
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
    assert screen_of(banded(TABLE)).show("evaluate").app.success
    for release, word in ((TABLE, "Do not publish"), (banded(TABLE).assign(hours=0), "'hours'")):
        screen = screen_of(release).show("evaluate")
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
