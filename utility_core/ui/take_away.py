"""The report and the saved study."""

import copy

import streamlit as st

from utility_core.reports import FEWEST, workspace_report
from utility_core.study import SUFFIX, open_study, save_study
from utility_core.ui import state
from utility_core.ui.widgets import download, reported


def take_away() -> None:
    """The foot of a page, once there is something to take away."""
    live = state.workspace()
    if live.table is None and not live.files:
        return
    workspace = copy.copy(live)
    st.divider()
    with st.container(horizontal=True, vertical_alignment="center"):
        if workspace.evaluation and workspace.evaluation.rows >= FEWEST:
            purpose = "One HTML file that opens offline and prints well. It holds no row of data."
            download(
                "Download the report",
                lambda: workspace_report(workspace).encode(),
                "utility-lens-report.html",
                mime="text/html",
                help=purpose,
            )
        purpose = "Tables, roles, settings and results in one file, to open later on the Data page."
        download("Save the study", lambda: save_study(workspace), f"study{SUFFIX}", help=purpose)
        st.caption("A study holds the original data: guard it as you guard the original.", width="content")


def study_opener() -> None:
    with st.popover("Open a saved study", icon=":material/folder_open:"):
        file = st.file_uploader("Study file", key=state.key("study"), help="It replaces all that is loaded.")
        if file:
            with reported():
                with st.spinner("Opening the study"):
                    state.set_workspace(open_study(file.getvalue(), file.name))
                st.rerun()
