"""Which release is the safest that meets my requirements?"""

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.ui import state, work
from utility_core.ui.anonymise.hierarchies import hierarchy_box
from utility_core.ui.data.roles import show_roles
from utility_core.ui.trade_off import results, settings
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.sweep import Sweep

heading("Trade-off", "Which release is the safest that meets my requirements?")
lead = st.container()
show_roles()
original = state.need_original()
with st.sidebar:
    secret = settings.sidebar(original)
editing = any(METHODS[key].uses_hierarchies for key in settings.FORM.request.methods) and hierarchy_box(
    original
)
settings.estimates_box(original)
with st.container(horizontal=True):
    work.run_button(Sweep, results.BUTTON, "balance", secret=secret, disabled=editing)
    settings.compare_button(secret, disabled=editing)
settings.warn_if_slow(original)

result = state.workspace().state.result(Sweep)
with lead:
    work.show_ending(Sweep)
    results.lead(result, original)
if result:
    results.show(result)
