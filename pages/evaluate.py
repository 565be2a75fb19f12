"""How much predictive power is left?"""

import streamlit as st

from utility_core.ui import state, work
from utility_core.ui.data.roles import show_roles
from utility_core.ui.evaluate import results, running, settings, verdict
from utility_core.ui.widgets import answer, heading, show_warnings
from utility_core.workspace.requests.evaluate import Evaluate

heading("Evaluate", "How much predictive power is left?")
settings.settings_sidebar()
original = state.need_releases()
now = state.workspace().state

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    running.evaluate_button()
work.show_ending(Evaluate)
running.warn_if_slow()

evaluation = now.result(Evaluate)
if evaluation is None:
    count = len(now.inputs.releases)
    if original.roles.target is None:
        answer("Choose the column to predict first, under Columns.")
    else:
        answer(
            f"Press Evaluate to learn how well '{original.roles.target}' can be predicted from the original "
            f"and from {'its release' if count == 1 else f'each of its {count} releases'}."
        )
    show_roles()
    st.stop()

with controls:
    release = results.choose_release(evaluation)
    settings.tolerance_control(width=180)

verdict.show_verdict(evaluation, release)
show_warnings(text for about, text in dict.fromkeys(evaluation._warnings) if about in (None, release.name))
if release.classifiers:
    (results.show_curves if evaluation.classes else results.show_predictions)(evaluation, release)
results.show_scores(evaluation, release)
if len(evaluation.releases) > 1 and release.classifiers:
    results.show_comparison(evaluation)
results.show_downloads(evaluation)
show_roles()
