"""One visitor's state. Nothing here is shared between visitors."""

import os
from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from utility_core.example import load_example
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui.widgets import reported
from utility_core.workspace import Workspace

T = TypeVar("T")


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
        if os.environ.get("UTILITY_LENS_EXAMPLE"):
            use_example()
    return st.session_state["workspace"]


def set_workspace(new: Workspace) -> None:
    st.session_state["workspace"] = new
    reset_widgets()


def key(name: str) -> str:
    """A widget's key. It changes with `reset_widgets`, so that the widget reads its default again."""
    return f"{name}-{st.session_state.get('generation', 0)}"


def reset_widgets() -> None:
    """Call after changing the workspace from anywhere but the widget that shows the value."""
    st.session_state["generation"] = st.session_state.get("generation", 0) + 1


def memo(name: str, version: object, make: Callable[[], T]) -> T:
    """`make()`, made again only when `version` changes. A saved study does not hold it."""
    memos = st.session_state.setdefault("memos", {})
    if name not in memos or memos[name][0] != version:
        memos[name] = version, make()
    return memos[name][1]


def use_example() -> None:
    with st.spinner("Loading the example and making its releases"):
        load_example(workspace())
    reset_widgets()


def example_button(**options: object) -> None:
    if st.button("Load the example", icon=":material/science:", **options):  # type: ignore[arg-type]
        use_example()
        st.rerun()


def need_original() -> Original:
    """The original with its roles; otherwise say what is lacking, offer it, and end the page."""
    if workspace().table is None:
        st.info("No table is loaded yet. Try the census example, or bring your own.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            example_button(type="primary")
            st.page_link("pages/data.py", label="Upload a table", icon=":material/upload:")
        st.stop()
    with reported():
        return workspace().original()
    st.page_link("pages/data.py", label="Choose the columns", icon=":material/table_view:")
    st.stop()


def open_evaluation(table: Table) -> None:
    """Add a release if it is new, and go to its evaluation."""
    name = workspace().add_release(table)
    workspace().pages.setdefault("evaluate", {})["release"] = name
    st.session_state["evaluate_now"] = True
    reset_widgets()
    st.switch_page("pages/evaluate.py")
