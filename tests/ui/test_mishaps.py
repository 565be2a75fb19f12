"""Wrong files, late undos and changed roles, and what each leaves standing."""

import pandas as pd
import pytest

from tests.dashboard import QUICK, Screen, loaded, run
from tests.samples import QI, generalised, people
from tests.ui.test_data import upload
from tests.ui.test_rule_hiding_page import SOURCE
from utility_core import risk
from utility_core.reports.contents import of_state
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.inputs import BasketSource
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.rules import Hide, Mine

PEOPLE = people(200)
RELEASES = {"narrow": generalised(PEOPLE, 10), "wide": generalised(PEOPLE, 40)}
FLOWERS = pd.DataFrame({"petal": range(30), "kind": ["a", "b", "c"] * 10})
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
LIMITS = {"min_support": 0.3, "min_confidence": 0.7}


@pytest.fixture
def screen():
    screen = Screen()
    run(loaded(PEOPLE, RELEASES, workspace=screen.workspace, target="y", quasi_identifiers=QI), Evaluate)
    return screen


@pytest.fixture
def mined():
    screen = Screen()
    screen.workspace.set_baskets(SOURCE)
    run(screen.workspace, Mine, **LIMITS)
    return screen.show("rule_hiding")


@pytest.mark.slow
@pytest.mark.parametrize("content", [PICTURE, b"\n\n"])
def test_a_file_that_holds_no_baskets_replaces_nothing(mined, content):
    before = mined.workspace.state
    assert "'worked.csv' and their results stay" in upload(mined, "Baskets file", "wrong", content).text
    assert (mined.workspace.state, mined.workspace.undoable) == (before, None)
    assert "results stay" not in upload(mined, "Baskets file", "right.csv", b"a,b\na,c\n").text
    assert mined.press("Undo").workspace.state.status(Mine) == "current"


def test_uncertain_rules_are_explained_where_there_are_any(mined):
    assert "neither confirm" not in mined.text
    hidden = run(mined.workspace, Hide, rules=("A, B => C",), safety_margin=0.1, decoys=0.0, **LIMITS)
    mined.workspace.set_baskets(BasketSource("again.csv", hidden.results["cr"].to_bytes()))
    run(mined.workspace, Mine)
    assert "neither confirm it nor rule it out" in mined.show().text


@pytest.mark.slow
def test_an_original_that_no_release_fits_waits_for_an_answer(screen):
    before = screen.show("data").workspace.state
    assert "no release fits it" in upload(screen, "Original table", "flowers.csv", FLOWERS).text
    assert "no release fits it" not in screen.press("Keep 'people'".replace("'", "\\'")).text
    assert screen.workspace.state is before
    upload(screen, "Original table", "flowers.csv", FLOWERS).press("Replace the original")
    assert screen.workspace.inputs.table.name == "flowers.csv"
    assert screen.press("Undo").workspace.state.status(Evaluate) == "current"


@pytest.mark.slow
def test_an_original_with_the_same_columns_or_in_the_examples_place_is_taken_at_once(screen):
    assert (
        upload(screen.show("data"), "Original table", "b.csv", PEOPLE[:150]).workspace.inputs.table.rows
        == 150
    )
    screen.workspace.forget()
    screen.workspace.load_example("hospital")
    assert upload(screen.show(), "Original table", "f.csv", FLOWERS).workspace.inputs.table.rows == 30


@pytest.mark.slow
def test_an_old_undo_names_the_later_work_that_it_would_take_away(screen):
    screen.workspace.replace_release("wide", None)
    assert "came since" not in screen.show("data").text
    screen.workspace.set_roles(sensitive=("hours",))
    assert "also takes away what came since: the changed roles." in screen.show().text
    run(screen.workspace, CompareRequest)
    assert "Undo" not in [button.label for button in screen.show().app.button]  # the banner has lapsed
    assert "came since: the changed roles, the comparison." in screen.text  # behind the Undo at the foot
    assert len(screen.press("Go back").workspace.inputs.releases) == 2


@pytest.mark.slow
def test_a_good_configuration_after_a_broken_one_is_applied_until_it_is_reset(screen):
    label = "Upload a configuration"
    assert "not valid JSON" in upload(screen.show("evaluate"), label, "bad.json", b"{").show().text
    upload(screen, label, "good.json", QUICK.replace(n_folds=4).to_json().encode())
    assert (screen.workspace.config.n_folds, "not valid JSON" in screen.text) == (4, False)
    assert "were applied" in screen.text
    assert "were applied" not in screen.press("Reset the settings").text


@pytest.mark.slow
def test_a_good_study_after_a_broken_one_is_opened_and_says_what_it_replaced(screen):
    study = study_bytes(loaded(FLOWERS).state)
    assert "'bad.ulens'" in upload(screen.show("data"), "Study file", "bad.ulens", b"x").text
    assert "The study replaced your tables." in upload(screen, "Study file", "good.ulens", study).text
    assert (screen.workspace.inputs.table.rows, "'bad.ulens'" in screen.text) == (30, False)


@pytest.mark.slow
def test_a_tolerance_of_150_is_refused_once_and_in_percent(screen):
    screen.show("evaluate").control("number_input", "tolerance").set_value(150.0).run()
    assert screen.text.count("cannot be 150%. Give more than 0, and at most 100%.") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [lambda one: one.set_roles(target="hours"), lambda one: one.set_config(QUICK.replace(target="hours"))],
)
def test_the_results_for_an_earlier_target_go_until_that_is_undone(screen, change):
    workspace = screen.workspace
    workspace.set_baskets(SOURCE)
    for kind in (Anonymise, CompareRequest):
        run(workspace, kind)
    run(workspace, Mine, **LIMITS)
    change(workspace)
    assert set(workspace.state.runs) == {Mine.slot}
    workspace.undo()
    assert (workspace.inputs.roles.target, workspace.state.status(Evaluate)) == ("y", "current")


@pytest.mark.slow
def test_a_population_outdates_the_risk_alone_and_the_report_follows_it(screen):
    workspace, kinds = screen.workspace, (Evaluate, CompareRequest, Anonymise, MeasureRisk)
    workspace.set_roles(population=1000)
    for kind in kinds:
        run(workspace, kind)
    workspace.set_roles(population=50_000)
    for state in (workspace.state, read_study(study_bytes(workspace.state), "study").state):
        assert [state.status(kind) for kind in kinds] == ["current"] * 3 + ["outdated"]
    direct = risk(
        RELEASES["narrow"], original=PEOPLE, quasi_identifiers=QI, population=50_000
    ).risk.population
    reported = {one.name: one.risk.population for one in of_state(workspace.state, workspace.reader).subjects}
    assert direct and reported["narrow"] == run(workspace, MeasureRisk).risk.population == direct
