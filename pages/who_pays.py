"""Which groups and which columns bear the loss?"""

import streamlit as st

from utility_core.evaluation.who_pays import unpaired_reason
from utility_core.ui import picture, state, work
from utility_core.ui.evaluate import results, running
from utility_core.ui.risk.findings import count_findings
from utility_core.ui.who_pays import sections
from utility_core.ui.widgets import answer, heading
from utility_core.workspace.requests.evaluate import Evaluate

actions = heading("Who pays", "Which groups and which columns bear the loss?")
state.need_releases()

if not state.workspace().config.models_for(running.scoring().task):
    answer(
        "No model is switched on, so there is no loss to break down. Switch one on in Evaluate's settings."
    )
    st.page_link("pages/evaluate.py", label="Choose the models", icon=":material/tune:")
    st.stop()

picture.start(Evaluate, running.is_quick)
with actions:
    if running.needs_button():
        running.evaluate_button()
evaluation = state.workspace().state.result(Evaluate)
if evaluation is None or not evaluation.models:
    working = state.workspace().is_working_on(Evaluate)
    picture.sentence(Evaluate, running.BUTTON, None)
    lacking = "which is under way" if working else "and there is none yet"
    st.markdown(f"This page breaks down an evaluation, {lacking}.")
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
    count_findings(release.assessment.risk(), release.name, "who-pays")
