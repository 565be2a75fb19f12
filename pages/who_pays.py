"""Which groups and which columns bear the loss?"""

import streamlit as st

from utility_core.ui import evaluating, results, state, who_pays
from utility_core.ui.widgets import heading, show_stale

workspace = state.workspace()
heading("Who pays", "Which groups and which columns bear the loss?")
evaluating.need_releases()

run = False
if workspace.evaluation is None or not workspace.evaluation.config.models:
    st.info(
        "This page breaks down an evaluation with a classifier, and there is none yet.",
        icon=":material/info:",
    )
    run = evaluating.evaluate_button()
elif workspace.stale:
    show_stale("Evaluate")
    run = evaluating.evaluate_button()
evaluation = evaluating.current_evaluation(run)
if evaluation is None or not evaluation.config.models:
    st.stop()

first, second, third = st.columns([3, 2, 2])
with first:
    release = results.choose_release(evaluation)
with third:
    model = results.choose_model(release)
with second:
    column = who_pays.choose_column(evaluation, release, model)

who_pays.show_groups(evaluation, release, model, column)
who_pays.show_columns(evaluation, release, model)
