"""The report, the saved study, and forgetting it all."""

import streamlit as st

from utility_core.reports.report import state_report, too_few
from utility_core.studies.study import SUFFIX, read_study, study_bytes
from utility_core.ui import form, state
from utility_core.ui.downloads import withdraw
from utility_core.ui.server import DATA_LET_GO
from utility_core.ui.widgets import download, md
from utility_core.ui.work import download_state
from utility_core.workspace.visitors import idle_minutes


def take_away() -> None:
    """The foot of a page, once there is something to take away."""
    workspace = state.workspace()
    if workspace.state.is_empty and not workspace.undoable:
        return
    st.divider()
    with st.container(horizontal=True, vertical_alignment="center"):
        inputs = workspace.inputs
        if workspace.state.runs or (inputs.table and inputs.releases):
            purpose = "One HTML file that opens offline and prints well. It holds no row of data."
            download(
                "Download the report",
                lambda: state_report(workspace.state, workspace.reader).html.encode(),
                "utility-lens-report.html",
                mime="text/html",
                disabled=too_few(workspace.state),
                help="A report gives no figure for so few people." if too_few(workspace.state) else purpose,
            )
        purpose = "Tables, roles, settings and results in one file, to open later on the Data page."
        download_state("Save the study", study_bytes, f"study{SUFFIX}", help=purpose)
        with st.popover("Forget my data", icon=":material/delete_forever:"):
            st.write("This removes your tables and results from the server's memory, in every tab, for good.")
            st.button("Forget it all", type="primary", on_click=_forget)
        if workspace.undoable and not workspace.undo_offered:
            with st.popover("Undo", icon=":material/undo:"):
                st.markdown(md(f"{workspace.undoable[0]} {workspace.undo_warning}"))
                st.button("Go back", type="primary", on_click=lambda: state.workspace().undo())
    minutes = idle_minutes()
    idle = f"{minutes / 60:g} hours" if minutes >= 120 else f"{minutes:g} minute{'s' * (minutes != 1)}"
    st.caption(
        f"Your work stays in the server's memory, for this browser alone, until it has been idle for {idle}. "
        "A study holds the original data: guard it as you guard the original."
    )


def _forget() -> None:
    state.workspace().forget()
    withdraw(visitor=state.visitor())
    for key in set(st.session_state) - {"visitor"}:
        del st.session_state[key]
    DATA_LET_GO.set()


def study_opener() -> None:
    with st.popover("Open a saved study", icon=":material/folder_open:"):
        form.upload("Study file", "study", _open, help="It replaces all that is loaded. You can undo that.")


def _open(name: str, content: bytes) -> None:
    with st.spinner("Opening the study"):
        study, workspace = read_study(content, name), state.workspace()
    workspace.replace_all(study.state, "The study replaced your tables.", study.reader)
    workspace.notices = [f"Opened '{name}': {study.summary}.", *study.notices]
