"""The methods of one family, side by side and against the user's requirements."""

import streamlit as st

from utility_core.ui import state, work
from utility_core.ui.scorecard import inputs, results, settings
from utility_core.ui.widgets import answer, heading

heading("Scorecard", "Which privacy-preserving method meets my requirements?")
lead = st.container()
kind = settings.choose_family()
with st.sidebar:
    settings.requirements(kind)
    settings.methods(kind)
inputs.need_inputs(kind)

with st.container(horizontal=True, vertical_alignment="center"):
    work.run_button(kind, results.BUTTON, "fact_check")
    settings.say_if_random(kind)
work.show_ending(kind)

result = state.workspace().state.result(kind)
if result is None:
    with lead:
        if kind.slot in state.workspace().jobs:
            answer("The methods are being scored. Meanwhile, you can set your requirements in the sidebar.")
        else:
            answer("Score the methods to see which meet the requirements in the sidebar.")
    st.stop()

with lead:
    results.lead(kind, result)
results.show_results(kind, result)
