import pytest

from tests.dashboard import Screen, loaded
from tests.disclosure.tables import NAMED, survey
from tests.samples import measure_risk
from utility_core.serialise import plain
from utility_core.studies.version1 import risk
from utility_core.studies.version1.old import OldStudy, old_digest
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.state import State

OLD_KEYS = (
    "rows suppressed_rows released_rows equivalence_classes k l entropy_l t highest_risk average_risk "
    "unique_rows rows_at_risk share_at_risk risk_threshold sensitive t_distance disclosed_rows class_sizes "
    "missing_matches_any distorted linked_share linkage id_columns warnings"
)


@pytest.mark.slow
@pytest.mark.parametrize("current", [True, False])
def test_an_old_measurement_is_shown_as_not_checked_unless_its_data_had_changed(current):
    screen = Screen()
    workspace = loaded(survey(100), workspace=screen.workspace, quasi_identifiers=NAMED, sensitive=("ill",))
    figures = plain(measure_risk(workspace.original())) | {
        "sensitive": "ill",
        "distorted": False,
        "id_columns": [],
    }
    result = {"name": "people", "risk": {key: figures[key] for key in OLD_KEYS.split()}}
    page = {"settings": {"table": ""}, "result": result | {"quality": None, "original_risk": None}}
    manifest = {
        "pages": {"risk": page},
        "tables": [{"options": {}}],
        "original": 0,
        "roles": {},
        "example": False,
    }
    old = OldStudy(manifest, {}, workspace.inputs)
    page["inputs"] = old_digest(old.data_digest, old.hierarchy_version, None, False) if current else "other"
    risk.migrate(old)
    workspace.replace_all(State(old.inputs, old.requests, old.runs), "")
    assert workspace.state.status(MeasureRisk) == ("current" if current else "none")
    shown = screen.show("risk").text
    assert ("The file as a whole was not checked." in shown and "k = 1" in shown) == current
    assert bool(old.notices) != current


@pytest.mark.parametrize("change", [{"average_risk": 14}, {"k": "five"}, {"class_sizes": [{}]}])
def test_an_edited_measurement_is_refused(change):
    workspace = loaded(survey(100), quasi_identifiers=NAMED)
    old = OldStudy({}, {}, workspace.inputs)
    stored = plain(measure_risk(workspace.original())) | {
        "name": "people",
        "quality": None,
        "original_risk": None,
    }
    assert old.restored(MeasureRisk(), stored | {"sensitive": None}).risk.k == 1
    with pytest.raises(ValueError):
        old.restored(MeasureRisk(), stored | {"sensitive": None} | change)
