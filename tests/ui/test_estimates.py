import pytest

from tests.dashboard import Screen, loaded, run
from tests.fidelity.tables import QIS, survey
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.formats.read import read_table
from utility_core.workspace.requests.compare import CompareRequest

PEOPLE = survey()
RELEASES = {"blank": PEOPLE.assign(sex="*"), "same": PEOPLE}


@pytest.mark.slow
def test_the_page_answers_at_once_and_follows_the_choices():
    screen = Screen()
    assert "No table is loaded" in screen.show("estimates").text
    loaded(PEOPLE, RELEASES, workspace=screen.workspace, quasi_identifiers=QIS)
    assert "it gives up 'sex'" in screen.show().show().text
    screen.control("selectbox", "compare-release").select("same").run()
    assert screen.app.success

    screen.control("multiselect", "compare-mean").select("bmi").run()
    assert screen.show().banners == ["The estimate holds."]

    screen.control("selectbox", "compare-regress").select("ill").run()
    (banner,) = screen.show().banners
    assert "has no predictor" in banner and screen.downloads("Estimates (CSV)") == [False]


@pytest.fixture
def workspace():
    workspace = loaded(PEOPLE, RELEASES, quasi_identifiers=QIS)
    run(workspace, CompareRequest, mean=("bmi", "age"), by="sex")
    return workspace


def test_a_study_keeps_the_comparison(workspace):
    opened = read_study(study_bytes(workspace.state), "study").state
    assert opened.current(CompareRequest).to_dict() == workspace.state.current(CompareRequest).to_dict()


def test_a_removed_release_leaves_no_trace(workspace):
    workspace.replace_release("same", None)
    assert list(workspace.state.current(CompareRequest).sentences) == ["blank"]


def test_a_removed_release_takes_its_warnings_along_even_in_a_study():
    other = survey(90, seed=4).drop(columns="id").assign(age=200, bmi=0, pressure=0, weight=99, ill="?!")
    workspace = loaded(PEOPLE, {"same": PEOPLE, "other": other}, quasi_identifiers=QIS)
    run(workspace, CompareRequest, mean=("bmi",))
    result = read_study(study_bytes(workspace.state), "study").state.current(CompareRequest)
    assert any("unlike the original's" in warning for warning in result.warnings)
    assert CompareRequest().without(result, ["same"]).warnings == result.warnings
    assert CompareRequest().without(result, ["other"]).warnings == ()


def test_a_choice_that_the_new_table_lacks_is_left_out(workspace):
    workspace.set_original(read_table(PEOPLE.drop(columns="bmi"), name="people"))
    assert workspace.state.result(CompareRequest) is None
    assert run(workspace, CompareRequest).to_dict()["analysis"]["mean"] == ["age"]
