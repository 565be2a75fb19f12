"""What surrounds every page: the jobs under way, the undo, and what can be taken away."""

import time
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from utility_core.progress import with_time_left
from utility_core.ui import form, on_screen, state
from utility_core.ui.downloads import offering
from utility_core.ui.server import SESSIONS
from utility_core.ui.take_away import take_away
from utility_core.ui.widgets import md, reported
from utility_core.workspace.visitors import VISITORS
from utility_core.workspace.workspace import UNDONE, Workspace

# Without an icon of our own, the browser would fetch each page's from a font service.
ICON = str(Path(__file__).with_name("icon.svg"))
_STYLES = sorted(Path(__file__).parent.rglob("*.css"))
_BUSY_SECONDS, _IDLE_SECONDS = 0.4, 2.0
_LONG_SECONDS = 15.0


def run_page(page: Any) -> None:
    context = get_script_run_ctx()
    assert context is not None
    SESSIONS[context.session_id] = time.monotonic()
    with offering(context.session_id, state.visitor()):
        _draw(page)


def _draw(page: Any) -> None:
    st.logo(str(Path(__file__).with_name("logo.svg")), size="large")
    for style in _STYLES:
        st.html(style)
    form.start_page(page.title)
    new = VISITORS.peek(state.visitor()) is None
    expired, workspace = new and st.session_state.get("had data"), state.workspace()
    if new and not expired and workspace.inputs.releases and page.title == "Data":
        st.switch_page("pages/evaluate.py")  # a visit that starts with the example starts with its answer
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
    jobs = workspace.running() if workspace else {}
    if workspace is None or workspace.version != st.session_state.get("drawn"):
        st.rerun()
    for slot, job in jobs.items():
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"job-{slot}"):
            doing = "Stopping" if job.cancelled else with_time_left(job.doing)
            st.progress(job.share, md(f"{job.request.title}: {doing}"))
            if st.button("Cancel", icon=":material/stop_circle:", key=f"cancel-{slot}"):
                workspace.cancel(type(job.request))


def _tell_of_ended(workspace: Workspace, page: Any) -> None:
    """A job that fails, or ends after a long wait, while its page is not on the screen."""
    running = {slot: (job.request.title, job.request.page) for slot, job in list(workspace.jobs.items())}
    for slot, (title, home) in st.session_state.get("running", {}).items():
        if slot not in running and home.replace("_", "-") != (page.url_path or "data"):
            in_overview = (home, page.url_path) == ("estimates", "evaluate")
            awaited = workspace.durations.get(slot, 0) >= _LONG_SECONDS and not in_overview
            if slot in workspace.failures:
                st.toast(md(f"{title} failed: {workspace.failures[slot]}"), duration="infinite")
            elif slot in workspace.state.runs and slot not in workspace.cancelled and awaited:
                st.toast(f"{title} has finished.", duration="long")
    st.session_state["running"] = running


def _notices(workspace: Workspace) -> None:
    if not workspace.notices and not (workspace.undoable and workspace.undo_offered):
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True, key="notices"):
        lines = [workspace.undoable[0]] if workspace.undoable and workspace.undo_offered else []
        said = [*workspace.notices, *lines, *([workspace.undo_warning] if lines else [])]
        st.markdown("  \n".join(map(md, filter(None, said))), width="stretch")
        if lines:
            label = "Redo" if lines[0] == UNDONE else "Undo"
            purpose = "Brings back the tables, roles and results as they were before."
            st.button(label, icon=":material/undo:", on_click=lambda: state.workspace().undo(), help=purpose)
        st.button("Close", type="tertiary", on_click=lambda: state.workspace().close_notices())
