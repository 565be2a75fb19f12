"""One visitor's state. Nothing here is shared between visitors."""

import streamlit as st

from utility_core.workspace import Workspace


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return st.session_state["workspace"]


def key(name: str) -> str:
    """A widget's key. It changes with `reset_widgets`, so that the widget reads its default again."""
    return f"{name}-{st.session_state.get('generation', 0)}"


def reset_widgets() -> None:
    """Call after changing the workspace from anywhere but the widget that shows the value."""
    st.session_state["generation"] = st.session_state.get("generation", 0) + 1
