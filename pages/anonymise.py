"""What would a release with these settings look like?"""

import streamlit as st

from utility_core.ui import picture, state
from utility_core.ui.anonymise import results, settings
from utility_core.ui.anonymise.hierarchies import hierarchy_box
from utility_core.ui.anonymise.recipe import recipe_box
from utility_core.ui.data.roles import say_if_suggested, show_roles
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.anonymise import Anonymise

actions = heading("Anonymise", "What would a release with these settings look like?")
top = st.container(key="first-screen")
steps, below, tools = (st.container() for _ in range(3))
with tools:
    show_roles()
with top:
    original = state.need_original()
with st.sidebar:
    secret = settings.sidebar(original)
method = settings.FORM.request.kind
with tools:
    editing = method.uses_hierarchies and hierarchy_box(original)
if not editing:
    picture.start(Anonymise, settings.is_quick, secret)

result = state.workspace().state.result(Anonymise)
with actions:
    again = method.uses_secret or method.fresh_noise or bool(result and result.status == "not_checked")
    picture.button_if_needed(
        Anonymise, results.BUTTON, "blur_on", again=again, secret=secret, disabled=editing
    )
with top:
    results.show_first_screen(result, secret)
with steps:
    say_if_suggested()
    recipe_box(original, secret)
if result:
    with below:
        results.show(result, editing=editing)
