"""What would a release with these settings look like?"""

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.ui import state, work
from utility_core.ui.anonymise import results, settings
from utility_core.ui.anonymise.hierarchies import hierarchy_box
from utility_core.ui.data.roles import show_roles
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.anonymise import Anonymise

heading("Anonymise", "What would a release with these settings look like?")
lead = st.container()
show_roles()
original = state.need_original()
with st.sidebar:
    secret = settings.sidebar(original)
editing = METHODS[settings.FORM.request.method].uses_hierarchies and hierarchy_box(original)
work.run_button(Anonymise, results.BUTTON, "blur_on", secret=secret, disabled=editing)

result = state.workspace().state.result(Anonymise)
with lead:
    work.show_ending(Anonymise)
    results.lead(result)
if result:
    results.show(result)
