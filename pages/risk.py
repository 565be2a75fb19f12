"""Whom could someone find in this file, and what would they learn?"""

import streamlit as st

from utility_core.ui import state
from utility_core.ui.data.roles import show_roles
from utility_core.ui.risk import sections
from utility_core.ui.widgets import answer, heading
from utility_core.workspace.requests.risk import MeasureRisk

heading("Risk", "Whom could someone find in this file, and what would they learn?")
state.need_original()
show_roles()
sections.show_controls()

workspace = state.workspace()
result = workspace.state.result(MeasureRisk)
if result is None:
    if MeasureRisk.slot not in workspace.jobs:
        answer(f"Nothing has been checked yet. Press {sections.BUTTON} to look at the whole file.")
    st.stop()

risk = result._document
sections.show_verdict(risk)
sections.show_answers(result, risk)
sections.show_exposure(result, risk)
sections.show_details(risk)
