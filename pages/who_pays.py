"""Which groups and which columns bear the loss?"""

import streamlit as st

from utility_core.ui import state, work
from utility_core.ui.evaluate import results, running
from utility_core.ui.who_pays import sections
from utility_core.ui.widgets import heading
from utility_core.workspace.requests.evaluate import Evaluate

heading("Who pays", "Which groups and which columns bear the loss?")
state.need_releases()

evaluation = state.workspace().state.result(Evaluate)
ready = evaluation is not None and evaluation.config.models
if not ready:
    st.info(
        "This page breaks down an evaluation with a model, and there is none yet.", icon=":material/info:"
    )
if not ready or not work.is_current(Evaluate):
    running.evaluate_button()
    work.show_ending(Evaluate)
if evaluation is None or not ready:
    st.stop()

first, second, third = st.columns([3, 2, 2])
with first:
    release = results.choose_release(evaluation)
with third:
    model = results.choose_model(release)
with second:
    column = sections.choose_column(evaluation, release, model)

sections.show_groups(evaluation, release, model, column)
if work.is_current(Evaluate):
    sections.show_columns(release, model)
