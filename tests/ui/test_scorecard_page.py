import threading

import numpy as np
import pandas as pd
import pytest

from tests.dashboard import Screen, loaded, run
from utility_core.output import csv_bytes
from utility_core.scorecards import cost
from utility_core.studies.study import read_study, study_bytes
from utility_core.ui.scorecard.results import _sheet
from utility_core.workspace.requests.scorecard import (
    ScoreClassifier,
    ScoreClusters,
    ScorePatterns,
)


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    monkeypatch.setattr(cost, "cpu_seconds", lambda work, pulse: 1.0)
    monkeypatch.setattr(cost, "peak_megabytes", lambda work, pulse: (1.0, True))


def with_people(family, **more):
    random = np.random.default_rng(0)
    group = random.integers(0, 3, 300)
    people = {
        "age": 25 + 20 * group + random.integers(0, 8, 300),
        "hours": 20 + 15 * (group % 2) + random.integers(0, 8, 300),
        "diagnosis": np.where(random.random(300) < 0.1 + 0.4 * group, "ill", "well"),
    }
    screen, roles = Screen(), {"quasi_identifiers": ("age", "hours"), "sensitive": ("diagnosis",)}
    loaded(pd.DataFrame(people | more), workspace=screen.workspace, **roles)
    screen.workspace.remember("scorecard/family", family)
    return screen


@pytest.mark.slow
def test_scoring_goes_on_while_a_limit_changes_and_an_emptied_limit_is_none(monkeypatch):
    screen, go_on = with_people("clusters").show("scorecard"), threading.Event()
    assert "Noise and Rotation: drawn afresh" in screen.text
    monkeypatch.setattr(cost, "cpu_seconds", lambda work, pulse: float(go_on.wait()))
    screen.workspace.start(ScoreClusters)
    try:
        screen.control("number_input", "scorecard-clusters-limits-data_quality").set_value(None).run()
    finally:
        go_on.set()
    assert "Hiding failure 100.0%, above the most that you allow (50.0%)" in screen.show().text
    state = screen.workspace.state
    assert state.current(ScoreClusters).to_dict()["requirements"]["limits"] == {"hiding_failure": 0.5}
    again = read_study(study_bytes(state), "s").state.current(ScoreClusters)
    assert again.to_dict() == state.current(ScoreClusters).to_dict()


def test_a_stop_finding_is_never_green():
    screen = with_people("classifier", email=[f"person{row}@example.org" for row in range(300)])
    screen.workspace.set_roles(identifiers=())
    run(screen.workspace, ScoreClassifier, methods=("t-closeness",), limits={"hiding_failure": 1.0})
    assert "t-closeness breaks no limit, but would give people away" in screen.show("scorecard").text
    assert (len(screen.app.success), "green-badge" in screen.text) == (0, False)


@pytest.mark.slow
def test_downloads_name_the_data_thresholds_and_weights_and_the_report_no_rule():
    screen = Screen().show("scorecard").press("Use the example baskets").press("Score the methods")
    assert "Caution: Filling every ? with one value brings sensitive rules back" in screen.text
    screen.control("slider", "scorecard-patterns-weights-data_quality").set_value(4).run()
    result = screen.workspace.state.current(ScorePatterns)
    sheet = csv_bytes(_sheet(result)).decode()
    for line in (
        "Data: 'Example shop",
        "min_support: 0.03",
        "Data quality,higher,≥ 80.0%,4,",
        "=> wet wipes",
    ):
        assert line in sheet
    assert ("without decoy marks" in screen.text, "wipes" in str(result.blocks(brief=True))) == (True, False)
