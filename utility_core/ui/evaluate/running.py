"""Running an evaluation from a page."""

from contextlib import suppress

import streamlit as st

from utility_core.errors import InputError
from utility_core.prediction.scoring import CLASSIFICATION, Scoring
from utility_core.prediction.task import PredictionTask
from utility_core.ui import state, work
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate

BUTTON = "Evaluate"
_LIVE_SECONDS = 15.0
"""After an evaluation that took longer, a changed setting waits for the button."""
_QUICK_ROWS = 500_000
"""Over all the tables. With no time to go by, the fast engine starts by itself on up to so many rows."""


def scoring() -> Scoring:
    """That of the task which the roles now give, or of a classification while they give none."""
    workspace = state.workspace()
    with suppress(InputError):
        if workspace.inputs.table is not None:
            return PredictionTask(workspace.original()).scoring
    return CLASSIFICATION


def evaluate_button() -> None:
    work.run_button(Evaluate, BUTTON, "play_arrow")


def needs_button() -> bool:
    workspace = state.workspace()
    incomplete = (result := workspace.state.result(Evaluate)) and result.setup.missing_models
    return not workspace.is_working_on(Evaluate) and bool(incomplete or not work.is_current(Evaluate))


def follow_settings() -> None:
    """The evaluation follows a changed setting wherever that is quick."""
    work.follow(Evaluate, is_quick)


def start_what_is_quick() -> None:
    """The evaluation, and only after it the overview's estimates, so that no curve waits for those."""
    started = work.start_once(Evaluate, is_quick)
    if work.is_current(Evaluate):
        started = work.start_once(CompareRequest, _small)
    if started:
        st.rerun()  # the frame then shows its progress


def _small() -> bool:
    inputs = state.workspace().inputs
    return sum(table.rows for table in (inputs.table, *inputs.releases) if table) <= _QUICK_ROWS


def is_quick() -> bool:
    workspace = state.workspace()
    if not workspace.inputs.releases or workspace.inputs.roles.target is None:
        return False
    took = workspace.durations.get(Evaluate.slot)
    if took is None or Evaluate.slot not in workspace.state.runs:
        return _small() and workspace.config.engine == "fast"
    # A first evaluation also pairs rows, checks the risk and may compile, none of which is done again.
    return took <= _LIVE_SECONDS or (Evaluate.slot in workspace.first_runs and _small())
