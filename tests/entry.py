"""The script that AppTest runs: the frame around the page that the test names."""

from pathlib import Path

import streamlit as st

from app import PAGES
from utility_core.ui.frame import run_page

pages = Path(__file__).resolve().parents[1] / "pages"
shown = st.session_state.get("test page", "data")
listed = [
    (name, title)
    for section in PAGES.values()
    for name, title, _ in section
    if (pages / f"{name}.py").exists()
]
run_page(
    st.navigation(
        [st.Page(pages / f"{name}.py", title=title, default=name == shown) for name, title in listed]
    )
)
