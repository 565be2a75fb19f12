import pandas as pd

from tests.dashboard import Screen, loaded, run
from tests.disclosure.tables import NAMED, survey
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.requests.risk import THE_ORIGINAL, MeasureRisk

OWN = survey(300).assign(surname=[f"Name{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(300)])
RELEASES = {"five times": pd.concat([OWN] * 5, ignore_index=True), "fresh": survey(300, seed=1)}
ROLES = {"quasi_identifiers": tuple(NAMED), "target": "ill", "sensitive": ("income",), "identifiers": ()}


def screen():
    own = Screen()
    loaded(OWN, RELEASES, workspace=own.workspace, **ROLES)
    return own.show("risk")


def test_the_page_leads_with_a_stop_and_its_button_changes_the_roles():
    page = screen().press("Check the risk")
    assert "'five times': Do not publish" in page.text
    assert not page.app.success
    page.app.button(key="risk-remedy-0").click().run()
    assert page.workspace.inputs.roles.identifiers == ("surname",)


def test_a_file_is_not_green_while_an_attack_could_not_run():
    page = screen()
    run(page.workspace, MeasureRisk, table="fresh")
    assert "needs a holdout" in page.show().text
    assert not page.app.success


def test_the_original_is_measured_and_a_changed_option_outdates_it():
    page = screen()
    result = run(page.workspace, MeasureRisk, table=THE_ORIGINAL, missing_matches_any=True)
    assert (result.to_dict()["name"], result.to_dict()["missing_matches_any"]) == ("people", True)
    assert "Which people" in page.show().text
    page.workspace.ask(MeasureRisk, missing_matches_any=False)
    assert "from earlier settings" in page.show().text
    assert "Which people" not in page.text


def test_a_result_survives_a_study_and_goes_with_its_release():
    workspace = loaded(OWN, RELEASES, **ROLES)
    result = run(workspace, MeasureRisk, table="fresh")
    assert (
        read_study(study_bytes(workspace.state), "s")._state.current(MeasureRisk).to_dict()
        == result.to_dict()
    )
    workspace.replace_release("five times", None)
    assert workspace.state.status(MeasureRisk) == "current"
    workspace.replace_release("fresh", None)
    assert workspace.state.status(MeasureRisk) == "none"
