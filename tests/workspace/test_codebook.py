import pandas as pd
import pytest

from utility_core import InputError
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.codebook.schema import read_codebook
from utility_core.tables.formats.read import read_table
from utility_core.tables.roles import Roles
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.workspace import Workspace

PEOPLE = pd.DataFrame({"sex": [1, 2, 9] * 10, "age": range(30)})


def codebook(*categories):
    field = {"name": "Sex", "type": "integer", "categories": categories, "missingValues": ["9"], "x": 1}
    return read_codebook({"fields": [field], "constraints": ["age >= 0"]}, "book.json")


@pytest.fixture
def workspace():
    workspace = Workspace()
    roles = Roles(quasi_identifiers=("sex",), kinds={"sex": "numeric"})
    workspace.set_original(read_table(PEOPLE), roles)
    workspace.set_codebook(codebook(1, 2))
    workspace.start(MeasureRisk).wait()
    return workspace


def test_a_codebook_replaces_earlier_types_and_a_bad_one_replaces_nothing(workspace):
    assert workspace.original().column("sex").kind == "categorical"
    before = workspace.state
    with pytest.raises(InputError, match="contradicts"):
        workspace.set_codebook(codebook(1))
    assert workspace.state is before


def test_results_go_out_of_date_when_the_codebook_changes(workspace):
    workspace.set_codebook(codebook(1, 2, 3))
    assert workspace.state.status(MeasureRisk) == "outdated"
    workspace.undo()
    assert workspace.state.status(MeasureRisk) == "current"


def test_the_grid_edits_the_missing_codes_of_the_codebook(workspace):
    workspace.set_codebook(codebook(1, 2))
    workspace.set_missing_codes("sex", ["2"])
    with pytest.raises(InputError, match="holds '9'"):
        workspace.original()
    workspace.set_missing_codes("sex", ["2", "9"])
    assert len(workspace.original().column("sex").distinct) == 1


def test_a_study_keeps_the_codebook_and_its_results(workspace):
    study = read_study(study_bytes(workspace.state), "s.ulens")
    assert (study.codebook["fields"][0]["x"], study.codebook["constraints"]) == (1, ["age >= 0"])
    assert (list(study.results), study.outdated) == ([MeasureRisk.slot], ())


def test_a_codebook_stays_only_for_a_table_with_its_columns(workspace):
    workspace.set_original(read_table(PEOPLE.iloc[:9]))
    assert workspace.inputs.codebook
    workspace.set_original(read_table(PEOPLE[["age"]]))
    assert workspace.inputs.codebook is None
    assert "'book.json' describes other columns" in workspace.undoable[0]
