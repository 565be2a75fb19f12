"""Which release is the safest that meets my requirements?"""

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.ui import picture, state
from utility_core.ui.anonymise.hierarchies import hierarchy_box
from utility_core.ui.data.roles import say_if_suggested, show_roles
from utility_core.ui.trade_off import results, settings
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.sweep import Sweep

actions = heading("Trade-off", "Which is the safest release that keeps enough?")
top, below, tools = st.container(), st.container(), st.container()
with tools:
    show_roles()
with top:
    original = state.need_original()
with st.sidebar:
    secret = settings.sidebar(original)
with tools:
    editing = any(METHODS[key].uses_hierarchies for key in settings.FORM.request.methods)
    editing = editing and hierarchy_box(original)
    settings.estimates_box(original)
with st.sidebar:
    settings.compare_button(secret, disabled=editing)
picture.start(Sweep, settings.is_first_on_the_example, secret)

result = state.workspace().state.result(Sweep)
with top:
    results.show_first_screen(result, original)
    say_if_suggested()
with actions:
    picture.button_if_needed(Sweep, results.BUTTON, "balance", again=True, secret=secret, disabled=editing)
if result:
    with below:
        results.show(result)
