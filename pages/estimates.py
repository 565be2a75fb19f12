"""What did the release change, and would my analysis still give the same answer?"""

import streamlit as st

from utility_core.ui import picture, state
from utility_core.ui.data.roles import show_roles
from utility_core.ui.estimates import sections
from utility_core.ui.estimates.choosing import choose_estimates
from utility_core.ui.form import Form
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.compare import CompareRequest

actions = heading("Estimates", "Would my analysis still give the same answer?")
original = state.need_releases()
form, inputs = Form(CompareRequest), state.workspace().inputs
with actions:
    titles = {table.name: table.name for table in inputs.releases}
    name = form.pick("Release", "release", titles, label_visibility="collapsed", width=300)
top = st.container(key="first-screen")
with st.expander("Choose the estimates", icon=":material/tune:"):
    st.caption("With nothing chosen, some are picked on the columns that changed most.")
    choose_estimates(form, original)
    st.caption("For weighted estimates, give a column the role of sample weight, under Columns.")
picture.start(CompareRequest, lambda: picture.is_quick(CompareRequest, tables=1 + len(inputs.releases)))
with actions:
    picture.button_if_needed(CompareRequest, sections.BUTTON, "compare_arrows")

result = state.workspace().state.result(CompareRequest)
release = result.release(name) if result and name in result.sentences else None
with top:
    sections.show_first_screen(result, release)
if result and release:
    sections.show_details(result, release)
show_roles()
