import pytest

from tests.dashboard import Screen, loaded
from tests.disclosure.tables import NAMED, survey
from utility_core.disclosure.risk import measure_risk
from utility_core.studies.version1 import risk
from utility_core.studies.version1.old import OldStudy, old_digest
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.state import State

OLD_KEYS = (
    "rows suppressed_rows released_rows equivalence_classes k l entropy_l t highest_risk average_risk "
    "unique_rows rows_at_risk share_at_risk risk_threshold sensitive t_distance disclosed_rows class_sizes "
    "missing_matches_any distorted linked_share linkage id_columns warnings"
)


@pytest.mark.parametrize("current", [True, False])
def test_an_old_measurement_is_shown_as_not_checked_unless_its_data_had_changed(current):
    screen = Screen()
    workspace = loaded(survey(100), workspace=screen.workspace, quasi_identifiers=NAMED, sensitive=("ill",))
    figures = measure_risk(workspace.original()).to_json()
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
    assert ("The file as a whole was not checked. k = 1" in screen.show("risk").text) == current
    assert bool(old.notices) != current
