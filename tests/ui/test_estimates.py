import pytest

from tests.dashboard import Screen, loaded, run
from tests.fidelity.tables import QIS, survey
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.read import read_table
from utility_core.workspace.requests.compare import CompareRequest

PEOPLE = survey()
RELEASES = {"blank": PEOPLE.assign(sex="*"), "same": PEOPLE}


@pytest.mark.slow
def test_the_page_answers_at_once_and_marks_an_answer_to_other_choices():
    screen = Screen()
    assert "No table is loaded" in screen.show("estimates").text
    loaded(PEOPLE, RELEASES, workspace=screen.workspace, quasi_identifiers=QIS)
    assert "it gives up 'sex'" in screen.show().show().text
    screen.control("selectbox", "compare-release").select("same").run()
    assert screen.app.success

    screen.control("multiselect", "compare-mean").select("bmi").run()
    assert "earlier settings" in screen.text
    assert not screen.app.success
    assert "The estimate holds." in screen.press("Compare").text

    screen.control("selectbox", "compare-regress").select("ill").run()
    assert "has no predictor" in screen.press("Compare").text


@pytest.fixture
def workspace():
    workspace = loaded(PEOPLE, RELEASES, quasi_identifiers=QIS)
    run(workspace, CompareRequest, mean=("bmi", "age"), by="sex")
    return workspace


def test_a_study_keeps_the_comparison(workspace):
    opened = read_study(study_bytes(workspace.state), "study")._state
    assert opened.current(CompareRequest).to_dict() == workspace.state.current(CompareRequest).to_dict()


def test_a_removed_release_leaves_no_trace(workspace):
    workspace.replace_release("same", None)
    assert list(workspace.state.current(CompareRequest).sentences) == ["blank"]


def test_a_choice_that_the_new_table_lacks_is_left_out(workspace):
    workspace.set_original(read_table(PEOPLE.drop(columns="bmi"), name="people"))
    assert workspace.state.result(CompareRequest) is None
    assert run(workspace, CompareRequest).to_dict()["analysis"]["mean"] == ["age"]
