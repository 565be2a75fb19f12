"""What surrounds every page: the jobs under way, the undo, and what can be taken away."""

import time
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from utility_core.ui import form, on_screen, state
from utility_core.ui.downloads import DOWNLOADS
from utility_core.ui.server import SESSIONS
from utility_core.ui.take_away import take_away
from utility_core.ui.widgets import md, reported
from utility_core.workspace.visitors import VISITORS
from utility_core.workspace.workspace import UNDONE, Workspace

# Without an icon of our own, the browser would fetch each page's from a font service.
ICON = str(Path(__file__).with_name("icon.svg"))
_STYLES = [Path(__file__).with_name(name) for name in ("style.css", "work.css")]
_BUSY_SECONDS, _IDLE_SECONDS = 0.4, 2.0


@DOWNLOADS.drawing()
def run_page(page: Any) -> None:
    if context := get_script_run_ctx():
        SESSIONS[context.session_id] = time.monotonic()
    st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
    for style in _STYLES:
        st.html(style)
    form.start_page(page.title)
    expired = st.session_state.get("had data") and VISITORS.peek(state.visitor()) is None
    workspace = state.workspace()
    st.session_state["drawn"] = workspace.version
    if st.session_state.get("had data") and workspace.state.is_empty:
        on_screen.drop_widgets()
    st.session_state["had data"] = not workspace.state.is_empty
    # The body is filled last, as a page may end itself early.
    top, body, foot = st.container(), st.container(), st.container()
    with st.container(key="jobs"):
        st.fragment(_watch, run_every=_BUSY_SECONDS if workspace.jobs else _IDLE_SECONDS)()
    with top:
        if expired:
            st.info(
                "Your data was forgotten, as nobody had used it for a while.", icon=":material/timer_off:"
            )
        _notices(workspace)
    if page.title != "Learn":
        with foot:
            take_away()
    _tell_of_ended(workspace, page)
    with body, reported():
        page.run()


def _watch() -> None:
    """Show the jobs' progress, and redraw the page when a job or another tab has changed the workspace."""
    workspace = VISITORS.peek(state.visitor())
    if workspace is None or workspace.version != st.session_state.get("drawn"):
        st.rerun()
    for slot, job in list(workspace.jobs.items()):
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"job-{slot}"):
            st.progress(job.share, md(f"{job.request.title}: {'Stopping' if job.cancelled else job.doing}"))
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel-{slot}"):
                workspace.cancel(type(job.request))


def _tell_of_ended(workspace: Workspace, page: Any) -> None:
    """A job that ends while its page is not on the screen would otherwise end without a word."""
    running = {slot: (job.request.title, job.request.page) for slot, job in list(workspace.jobs.items())}
    for slot, (title, home) in st.session_state.get("running", {}).items():
        if slot not in running and home.replace("_", "-") != (page.url_path or "data"):
            if slot in workspace.failures:
                st.toast(md(f"{title} failed: {workspace.failures[slot]}"), duration="infinite")
            elif slot in workspace.state.runs and slot not in workspace.cancelled:
                st.toast(f"{title} has finished.", duration="long")
    st.session_state["running"] = running


def _notices(workspace: Workspace) -> None:
    if not workspace.notices and not (workspace.undoable and workspace.undo_offered):
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="notices"):
        lines = [workspace.undoable[0]] if workspace.undoable and workspace.undo_offered else []
        st.markdown("  \n".join(map(md, [*lines, *workspace.notices])), width="stretch")
        if lines:
            label = "Redo" if lines[0] == UNDONE else "Undo"
            purpose = "Brings back the tables, roles and results as they were before."
            st.button(label, icon=":material/undo:", on_click=lambda: state.workspace().undo(), help=purpose)
        st.button("Close", type="tertiary", on_click=lambda: state.workspace().close_notices())
