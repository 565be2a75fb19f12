import html

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.dashboard import Screen, loaded, run
from tests.samples import SECRET
from utility_core.errors import InputError
from utility_core.recipes.recipe import read_recipe
from utility_core.reports.report import state_report
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.recipes import use_recipe
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.dial import MeasureDial
from utility_core.workspace.requests.step_costs import MeasureStepCosts

RANDOM = np.random.default_rng(0)
STAFF = pd.DataFrame(
    {
        "age": RANDOM.integers(20, 70, 400),
        "town": RANDOM.choice(list("abcd"), 400),
        "pay": RANDOM.lognormal(10, 0.5, 400).round(2),
    }
)
QIS = ("age", "town")
BAND = {"step": "band", "columns": ["age"], "width": 10}
TOP = {"step": "top_code", "columns": ["pay"], "at": 50_000}


def settled(screen):
    while screen.show("anonymise").workspace.jobs:
        pass
    return screen.show()


def screen_of(frame=STAFF, **request):
    screen = Screen()
    loaded(frame, workspace=screen.workspace, quasi_identifiers=QIS).ask(Anonymise, **request)
    return settled(screen)


def click(screen, key):
    screen.app.button(key).click().run()
    return settled(screen)


def steps(screen):
    return [(one["step"], *one["columns"]) for one in screen.workspace.state.request(Anonymise).steps]


@pytest.mark.slow
def test_each_step_shows_the_people_found_before_and_after_it():
    screen = screen_of(steps=(BAND, TOP), method="recipe")
    first, second = screen.workspace.state.current(MeasureStepCosts).sentences
    before, after = (STAFF.groupby([ages, "town"]).ngroups / 400 for ages in (STAFF.age, STAFF.age // 10))
    assert f"quasi-identifiers: {before:.1%} → {after:.1%}" in first
    assert f"quasi-identifiers: still {after:.1%}" in second
    assert first in screen.text and second in screen.text


@pytest.mark.slow
def test_steps_are_added_changed_moved_and_removed():
    screen = screen_of()
    assert "No method" not in screen.control("selectbox", "anonymise-method").options
    for column, step in (("pay", "top_code"), ("age", "band")):
        screen.control("selectbox", "add-column").set_value(column).run()
        screen.control("selectbox", "add-step").set_value(step).run()
        settled(screen.press("Add the step"))
    screen.control("number_input", "step-0-top_code-at").set_value(30_000).run()
    assert settled(screen).workspace.state.current(Anonymise).table["pay"].max() == 30_000
    neighbours = screen.workspace.state.current(MeasureDial).candidates.releases
    assert len(neighbours) == 3 and all(len(one.making.treatments) == 2 for one in neighbours)
    assert steps(click(screen, "step-1-arrow_upward")) == [("band", "age"), ("top_code", "pay")]
    screen.control("selectbox", "anonymise-method").set_value("recipe").run()
    assert steps(click(click(screen, "step-0-delete"), "step-0-delete")) == []
    assert screen.workspace.state.current(Anonymise).name == "full-domain k=5"


@pytest.mark.slow
def test_a_remedy_on_risk_adds_the_step_that_mends_it():
    screen = screen_of()
    before = screen.workspace.state.current(Anonymise)
    screen.workspace.add_release(before.release.source)
    screen.show("risk").show().show()
    settled(screen.press("Put \\'pay\\' in bands"))
    assert steps(screen) == [("band", "pay")]
    after = screen.workspace.state.current(Anonymise)
    assert after.risk.singled_out_share < before.risk.singled_out_share


@pytest.mark.slow
def test_a_new_secret_outdates_the_release_that_was_made_without_it():
    frame = STAFF.assign(key=[f"K{n}" for n in range(400)])
    pseudonyms = {"step": "pseudonymize", "columns": ["key"]}
    screen = screen_of(frame)
    assert "key" not in screen.workspace.state.current(Anonymise).table
    screen.control("selectbox", "add-column").set_value("key").run()
    screen.control("selectbox", "add-step").set_value("pseudonymize").run()
    settled(screen.press("Add the step"))
    screen.app.text_input("anonymise-secret").set_value(SECRET).run()
    made = settled(screen).workspace.state.current(Anonymise)
    expected = utility_core.anonymize(
        frame, recipe={"steps": [pseudonyms]}, secret=SECRET, quasi_identifiers=QIS
    )
    assert set(made.table["key"]) == set(expected.table["key"])


@pytest.mark.slow
@pytest.mark.parametrize("method", [None, "full-domain", "local-suppression", "mondrian"])
def test_a_saved_recipe_gives_on_the_page_what_it_gives_in_python_and_stays_in_the_study(method):
    draft = {"steps": [TOP]} | ({"method": {"name": method, "k": 4}} if method else {})
    saved = utility_core.anonymize(STAFF, recipe=draft, quasi_identifiers=QIS).recipe
    later = pd.concat([STAFF, STAFF.assign(age=STAFF.age + 13)], ignore_index=True)
    workspace = loaded(later, quasi_identifiers=("town",), target="age")
    use_recipe(workspace, read_recipe(saved.to_bytes()))
    made, expected = run(workspace, Anonymise), utility_core.anonymize(later, recipe=saved)
    assert made.release.source.digest == expected.release.source.digest

    study = read_study(study_bytes(workspace.state), "study")
    assert study.state.request(Anonymise) == workspace.state.request(Anonymise)
    assert study.state.current(Anonymise).recipe.digest == expected.recipe.digest
    report = html.unescape(state_report(study.state, study.reader).html)
    assert "Values of 'pay' above 50,000 were set to that." in report and expected.recipe.digest in report


def test_a_recipe_that_does_not_fit_the_table_changes_nothing():
    workspace = loaded(STAFF, quasi_identifiers=QIS)
    before = workspace.state
    wrong = {"roles": {"quasi_identifiers": ["town"]}, "steps": [BAND, TOP | {"columns": ["wage"]}]}
    with pytest.raises(InputError, match=r"step 2 .* no column 'wage'"):
        use_recipe(workspace, read_recipe(wrong))
    assert workspace.state is before
