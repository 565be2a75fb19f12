"""`utility_core.report`."""

from dataclasses import dataclass

from utility_core.reports.build import FEWEST, make_report
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.state import State


@dataclass(frozen=True)
class Report:
    html: str


def has_report(state: State) -> bool:
    evaluation = state.current(Evaluate)
    return evaluation is not None and evaluation.rows >= FEWEST


def state_report(state: State) -> Report:
    evaluation = state.current(Evaluate)
    assert evaluation is not None
    return Report(make_report(evaluation, sensitive=state.inputs.roles.first_sensitive))
