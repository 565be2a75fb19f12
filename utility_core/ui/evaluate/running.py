"""Running an evaluation from a page."""

from contextlib import suppress

import streamlit as st

from utility_core.errors import InputError
from utility_core.evaluation.plan import Plan
from utility_core.prediction.scoring import CLASSIFICATION, Scoring
from utility_core.prediction.task import PredictionTask
from utility_core.ui import state, work
from utility_core.ui.widgets import md
from utility_core.workspace.requests.evaluate import Evaluate

BUTTON = "Evaluate"
_LIVE_SECONDS = 5.0
"""Fits that are expected to take longer wait for the button."""


def scoring() -> Scoring:
    """That of the task which the roles now give, or of a classification while they give none."""
    workspace = state.workspace()
    with suppress(InputError):
        if workspace.inputs.table is not None:
            return PredictionTask(workspace.original()).scoring
    return CLASSIFICATION


def evaluate_button() -> None:
    work.run_button(Evaluate, BUTTON, "play_arrow")


def follow_settings() -> None:
    """Once there is an evaluation, it follows a changed setting wherever that is quick."""
    workspace = state.workspace()

    def quick() -> bool:
        if Evaluate.slot not in workspace.state.runs:
            return False
        with suppress(InputError):  # the run itself says what is wrong
            return sum(_plan().seconds_left(workspace.runner).values()) <= _LIVE_SECONDS
        return True

    work.follow(Evaluate, quick)


def warn_if_slow() -> None:
    workspace, notice = state.workspace(), None
    if workspace.state.status(Evaluate) == "current" or workspace.is_working_on(Evaluate):
        return
    with suppress(InputError):
        version = workspace.inputs.digest, workspace.state.runs.get(Evaluate.slot)
        notice = workspace.memo("evaluate/slow", version, lambda: _plan().slow_notice(workspace.runner))
    if notice:
        st.warning(md(notice), icon=":material/hourglass_top:")


def _plan() -> Plan:
    workspace = state.workspace()
    releases = [workspace.release(table) for table in workspace.inputs.releases]
    return Plan(workspace.original(), releases, workspace.config)
