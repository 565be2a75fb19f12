"""The script that AppTest runs: the frame around the page that the test names."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from app import PAGES
from tests.dashboard import ROOT
from utility_core.ui.frame import run_page

get_script_run_ctx().main_script_path = str(ROOT / "app.py")  # pages link to each other relative to it
shown = st.session_state.get("test page", "data")
listed = [page[:2] for section in PAGES.values() for page in section]
pages = [st.Page(ROOT / f"pages/{name}.py", title=title, default=name == shown) for name, title in listed]
run_page(st.navigation(pages))
