"""Whom could someone find in this file, and what would they learn?"""

import streamlit as st

from utility_core.ui import state
from utility_core.ui.data.roles import show_roles
from utility_core.ui.risk import sections
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.risk import MeasureRisk

actions = heading("Risk", "Whom could someone find in this file, and what would they learn?")
state.need_original()
with actions:
    sections.show_controls()

result = state.workspace().state.result(MeasureRisk)
with st.container(key="first-screen"):
    sections.show_first_screen(result)
if result:
    sections.show_what_was_found(result)
    sections.show_answers(result)
    sections.show_exposure(result)
    sections.show_details(result)
show_roles()
