"""The visitor's workspace, and what a page offers when it lacks something."""

import os
import secrets
from typing import Any

import streamlit as st

from utility_core.example import EXAMPLES
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui.cookie import visitor_key
from utility_core.ui.widgets import reported
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.visitors import VISITORS
from utility_core.workspace.workspace import Workspace

EXAMPLE_VARIABLE = "UTILITY_LENS_EXAMPLE"


def visitor() -> str:
    """The browser's key; where cookies are refused, one that lasts as long as the tab's connection."""
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = visitor_key(st.context.cookies) or secrets.token_urlsafe(32)
    return st.session_state["visitor"]


def workspace() -> Workspace:
    """Never keep it, or any of its data, in `st.session_state`: that would outlive "Forget my data"."""
    held, new = VISITORS.enter(visitor())
    if new and (name := os.environ.get(EXAMPLE_VARIABLE)):
        held.load_example(name if name in EXAMPLES else "census")
    return held


def chosen_release() -> str | None:
    """The name of the release that every page describes."""
    now = workspace().state
    names, chosen = [table.name for table in now.inputs.releases], now.request(Evaluate).release
    return chosen if chosen in names else next(iter(names), None)


def example_button(label: str = "Load the example", name: str = "census", **options: Any) -> None:
    if st.button(label, icon=":material/science:", **options):
        with st.spinner("Loading the example and making its releases"):
            workspace().load_example(name)
        st.rerun()


def need_original() -> Original:
    """The original with its roles; otherwise say what is lacking, offer it, and end the page."""
    if workspace().inputs.table is None:
        st.info("No table is loaded yet. Try the census example, or bring your own.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            example_button(type="primary")
            st.page_link("pages/data.py", label="Upload a table", icon=":material/upload:")
        st.stop()
    with reported():
        return workspace().original()
    st.page_link("pages/data.py", label="Choose the columns", icon=":material/table_view:")
    st.stop()


def need_releases() -> Original:
    """As `need_original`, for a page that also needs a release."""
    original = need_original()
    if not workspace().inputs.releases:
        st.info("There is no release to compare with the original yet.", icon=":material/info:")
        with st.container(horizontal=True):
            st.page_link("pages/data.py", label="Upload a release", icon=":material/upload:")
            st.page_link("pages/anonymise.py", label="Make one", icon=":material/blur_on:")
        st.stop()
    return original


def open_evaluation(table: Table) -> None:
    """Add a release if it is new, and go to its evaluation."""
    held = workspace()
    held.ask(Evaluate, release=held.add_release(table))
    if held.state.status(Evaluate) != "current":
        held.start(Evaluate)
    st.switch_page("pages/evaluate.py")
