"""Running an evaluation from a page."""

from contextlib import suppress

import streamlit as st

from utility_core.errors import InputError
from utility_core.evaluation.plan import slow_models
from utility_core.prediction.models import MODELS
from utility_core.prediction.scoring import CLASSIFICATION, Scoring
from utility_core.prediction.task import PredictionTask
from utility_core.ui import state, work
from utility_core.workspace.requests.evaluate import Evaluate

BUTTON = "Evaluate"


def scoring() -> Scoring:
    """That of the task which the roles now give, or of a classification while they give none."""
    workspace = state.workspace()
    with suppress(InputError):
        if workspace.inputs.table is not None:
            return PredictionTask(workspace.original()).scoring
    return CLASSIFICATION


def evaluate_button() -> None:
    work.run_button(Evaluate, BUTTON, "play_arrow")


def warn_if_slow() -> None:
    workspace, slow = state.workspace(), []
    with suppress(InputError):  # the run itself says what is wrong
        slow = slow_models(workspace.config, workspace.original())
    if slow:
        st.warning(
            f"With these settings, {' and '.join(MODELS[name].in_sentence for name in slow)} will run in "
            "plain scikit-learn, which can take many minutes on a table of this size. You can cancel.",
            icon=":material/hourglass_top:",
        )
