"""How much predictive power is left?"""

import streamlit as st

from utility_core.ui import state
from utility_core.ui.data.roles import say_if_suggested, show_roles
from utility_core.ui.evaluate import overview, pin, results, running, settings, stage, verdict
from utility_core.ui.evaluate.view import finished_view, newest_view
from utility_core.ui.widgets import heading, md

target = state.workspace().inputs.roles.target
question = f"How well can '{target}' still be predicted?" if target else "How much predictive power is left?"
actions = heading("Evaluate", md(question))
settings.settings_sidebar()
state.need_releases()
running.start_what_is_quick()

view = newest_view()
with actions:
    stage.show_status(view)
    if running.needs_button():
        running.evaluate_button()
    pin.pin_button(view)
overview.show_overview()
stage.show_stage(view)
say_if_suggested()

with st.container(key="earlier-details"):
    if finished := finished_view():
        verdict.show_grounds(finished)
        results.show_details(finished)
show_roles()
