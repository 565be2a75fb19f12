import pytest

from tests.anonymization.tables import people
from tests.dashboard import loaded, run
from utility_core.anonymization.methods import make_method
from utility_core.figures.dial import dial_figure
from utility_core.sweeps.dial import dial_values
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.dial import MeasureDial


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        ({"k": 5}, {"milder": 3, "now": 5, "stronger": 10}),
        ({"k": 7}, {"milder": 5, "now": 7, "stronger": 10}),
        ({"k": 1}, {"now": 1, "stronger": 2}),
        ({"method": "dp", "epsilon": 1}, {"milder": 2, "now": 1, "stronger": 0.5}),
    ],
)
def test_a_step_is_the_next_stop_of_the_slider_in_the_safer_direction(settings, values):
    assert dial_values(make_method(**settings), 1000) == values


def test_a_step_that_the_table_cannot_meet_is_said_and_fidelity_stands_in_for_a_target():
    workspace = loaded(people(40)[["age", "town"]], quasi_identifiers=("age", "town"), target=None)
    made = run(workspace, Anonymise, method="mondrian", parameters={"k": 30})
    around = workspace.state.request(Anonymise)
    steps = run(workspace, MeasureDial, around=around, digest=made.release.source.digest)
    kept, found, _ = dial_figure(steps).data
    assert (kept.name, kept.text[2]) == ("Fidelity", "cannot be made")
    assert found.y[1] == pytest.approx(made.risk.reidentified_share)
    assert steps.sentence.startswith("A step to k = 20 ")
