"""How much predictive power is left?"""

import streamlit as st

from utility_core.ui import state, work
from utility_core.ui.data.roles import show_roles
from utility_core.ui.evaluate import pictures, results, running, settings, verdict
from utility_core.ui.widgets import answer, heading
from utility_core.workspace.requests.evaluate import Evaluate

heading("Evaluate", "How much predictive power is left?")
settings.settings_sidebar()
original = state.need_releases()
now = state.workspace().state

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    running.evaluate_button()
work.show_ending(Evaluate)
with st.container():
    running.warn_if_slow()

evaluation = now.result(Evaluate)
# Each part keeps its place whether it is filled or not, so that the browser keeps what it has drawn.
top, middle, bottom = st.container(), st.container(key="pictures"), st.container(key="earlier-scores")
if evaluation is None:
    count = len(now.inputs.releases)
    with top:
        if original.roles.target is None:
            answer("Choose the column to predict first, under Columns.")
        elif state.workspace().is_working_on(Evaluate):
            answer("The models are being fitted. The verdict comes when all have finished.")
        else:
            answer(
                f"Press Evaluate to learn how well '{original.roles.target}' can be predicted from the "
                f"original and from {'its release' if count == 1 else f'each of its {count} releases'}."
            )
    with middle:
        pictures.show_pictures()
    show_roles()
    st.stop()

with controls:
    release = results.choose_release(evaluation)
    settings.tolerance_control(width=180)
with top:
    verdict.show_verdict(evaluation, release)
with middle:
    pictures.show_pictures()
with bottom:
    results.show_scores(evaluation, release)
    if len(evaluation.releases) > 1 and release.classifiers:
        results.show_comparison(evaluation)
results.show_downloads(evaluation)
show_roles()
