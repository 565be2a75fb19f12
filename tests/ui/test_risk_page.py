import pandas as pd
import pytest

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


@pytest.mark.slow
def test_the_page_leads_with_a_stop_and_its_button_changes_the_roles():
    page = screen().show()
    (banner,) = page.banners
    assert banner.startswith("Do not publish") and "100 could be found, as the file names them" in banner
    assert page.app.error
    page.app.button(key="risk-remedy-0").click().run()
    assert page.workspace.inputs.roles.identifiers == ("surname",)


@pytest.mark.slow
def test_a_file_is_not_green_while_an_attack_could_not_run():
    page = screen()
    run(page.workspace, MeasureRisk, table="fresh")
    assert "needs a holdout" in page.show().text
    assert not page.app.success


@pytest.mark.slow
def test_the_original_is_measured_and_follows_a_changed_option():
    page = screen()
    result = run(page.workspace, MeasureRisk, table=THE_ORIGINAL, missing_matches_any=True)
    assert (result.to_dict()["name"], result.to_dict()["missing_matches_any"]) == ("people", True)
    assert "most likely to be picked" in page.show().text
    page.workspace.ask(MeasureRisk, missing_matches_any=False)
    assert page.workspace.state.status(MeasureRisk) == "outdated"
    assert not page.show().show().workspace.state.current(MeasureRisk).risk.missing_matches_any


@pytest.mark.slow
def test_the_release_that_is_chosen_here_is_the_one_on_the_other_pages():
    page = screen().show()
    page.control("selectbox", "risk-table").select("fresh").run()
    assert page.show().workspace.state.current(MeasureRisk).name == "fresh"
    assert page.show("estimates").control("selectbox", "compare-release").value == "fresh"


@pytest.mark.slow
def test_a_weighted_survey_leads_with_the_risk_in_the_population():
    page = Screen()
    table = pd.DataFrame({"age": range(40), "sex": ["F", "M"] * 20, "weight": 2.0})
    loaded(table, workspace=page.workspace, quasi_identifiers=("age", "sex"), sample_weight="weight")
    # Each is alone in the sample and stands for two people: a risk of ln 2, and 40 ln 2 = 27.7.
    (banner,) = page.show("risk").show().banners
    assert "could find about 28 of its 40 people in the population" in banner


def test_a_result_survives_a_study_and_goes_with_its_release():
    workspace = loaded(OWN, RELEASES, **ROLES)
    result = run(workspace, MeasureRisk, table="fresh")
    assert (
        read_study(study_bytes(workspace.state), "s").state.current(MeasureRisk).to_dict() == result.to_dict()
    )
    workspace.replace_release("five times", None)
    assert workspace.state.status(MeasureRisk) == "current"
    workspace.replace_release("fresh", None)
    assert workspace.state.status(MeasureRisk) == "none"
