"""Which groups and which columns bear the loss?"""

import streamlit as st

from utility_core.evaluation.who_pays import unpaired_reason
from utility_core.ui import state, work
from utility_core.ui.evaluate import results, running
from utility_core.ui.who_pays import sections
from utility_core.ui.widgets import answer, heading
from utility_core.workspace.requests.evaluate import Evaluate

heading("Who pays", "Which groups and which columns bear the loss?")
state.need_releases()

if not state.workspace().config.models_for(running.scoring().task):
    answer(
        "No model is switched on, so there is no loss to break down. Switch one on in Evaluate's settings."
    )
    st.page_link("pages/evaluate.py", label="Choose the models", icon=":material/tune:")
    st.stop()

evaluation = state.workspace().state.result(Evaluate)
ready = evaluation is not None and evaluation.models
if not ready:
    answer("This page breaks down an evaluation, and there is none yet.")
if not ready or not work.is_current(Evaluate):
    running.evaluate_button()
    work.show_ending(Evaluate)
if evaluation is None or not ready:
    st.stop()

first, second, third = st.columns([3, 2, 2])
with first:
    release = results.choose_release(evaluation)
if not release.paired:
    answer(unpaired_reason(release))
    st.stop()
with third:
    model = results.choose_model(release)
with second:
    column = sections.choose_column(evaluation, release, model)

sections.show_groups(evaluation, release, model, column)
if work.is_current(Evaluate):
    sections.show_columns(release, model)
