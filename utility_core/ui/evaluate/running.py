"""Running an evaluation from a page."""

import streamlit as st

from utility_core.evaluation.plan import slow_models
from utility_core.prediction.models import MODELS
from utility_core.ui import state, work
from utility_core.workspace.requests.evaluate import Evaluate

BUTTON = "Evaluate"


def evaluate_button() -> None:
    work.run_button(Evaluate, BUTTON, "play_arrow")


def warn_if_slow() -> None:
    workspace = state.workspace()
    if slow := slow_models(workspace.config, workspace.original()):
        st.warning(
            f"With these settings, {' and '.join(MODELS[name].in_sentence for name in slow)} will run in "
            "plain scikit-learn, which can take many minutes on a table of this size. You can cancel.",
            icon=":material/hourglass_top:",
        )
