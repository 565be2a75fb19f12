"""Running an evaluation from a page."""

import streamlit as st

from utility_core.evaluation.plan import slow_models
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.models import MODELS
from utility_core.ui import state
from utility_core.ui.widgets import reported, working


def need_releases() -> None:
    """Otherwise say what is lacking, offer it, and end the page."""
    state.need_original()
    if not state.workspace().release_tables:
        st.info("There is no release to compare with the original yet.", icon=":material/info:")
        with st.container(horizontal=True):
            st.page_link("pages/data.py", label="Upload a release", icon=":material/upload:")
            st.page_link("pages/anonymise.py", label="Make one", icon=":material/blur_on:")
        st.stop()


def evaluate_button(*, disabled: bool = False) -> bool:
    pressed = st.button("Evaluate", type="primary", icon=":material/play_arrow:", disabled=disabled)
    return (st.session_state.pop("evaluate_now", False) or pressed) and not disabled


def warn_if_slow() -> None:
    workspace = state.workspace()
    if slow := slow_models(workspace.config, workspace.original().table.rows):
        st.warning(
            f"With these settings, {' and '.join(MODELS[name].in_sentence for name in slow)} will run in "
            "plain scikit-learn, which can take many minutes on a table of this size. You can cancel.",
            icon=":material/hourglass_top:",
        )


def current_evaluation(run: bool) -> Evaluation | None:
    """Evaluate if asked to, and otherwise take up what a cancelled run left."""
    workspace = state.workspace()
    if run:
        with reported():
            with working() as progress:
                workspace.evaluate(progress)
            st.rerun()  # for the controls above, which depend on the result
    elif workspace.unfinished:
        finished = [MODELS[name].in_sentence for name in workspace.keep_finished()]
        kept = f"What had finished is shown: {', '.join(finished)}." if finished else "No model had finished."
        st.session_state["cancelled"] = f"Cancelled. {kept} Evaluate goes on from there."
        st.rerun()
    if message := st.session_state.pop("cancelled", None):
        st.info(message, icon=":material/stop_circle:")
    return workspace.evaluation
