"""How much predictive power is left?"""

import streamlit as st

from utility_core.glossary import TERMS
from utility_core.ui import evaluating, results, state
from utility_core.ui.settings import settings_sidebar
from utility_core.ui.widgets import answer, heading, md, show_stale, show_warnings

workspace = state.workspace()
heading("Evaluate", "How much predictive power is left?")
problem = settings_sidebar()
evaluating.need_releases()

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    run = evaluating.evaluate_button(disabled=problem is not None)
if problem:
    st.error(md(problem), icon=":material/error:")
evaluating.warn_if_slow()
evaluation = evaluating.current_evaluation(run)
if evaluation is None:
    count = len(workspace.release_tables)
    answer(
        f"Press Evaluate to learn how well '{workspace.original().target}' can be predicted from the "
        f"original and from {'its release' if count == 1 else f'each of its {count} releases'}."
    )
    st.stop()

with controls:
    release = results.choose_release(evaluation)
percent = controls.number_input(
    "AUC gain to keep (%)",
    min_value=min(1.0, 100 * workspace.config.tolerance),
    max_value=100.0,
    value=100 * workspace.config.tolerance,
    step=1.0,
    format="%g",
    width=180,
    key=state.key("tolerance"),
    help=f"{TERMS['Tolerance']} {TERMS['Verdict']}",
)
workspace.set_tolerance(tolerance := round(percent / 100, 8))
evaluation = workspace.evaluation or evaluation
if workspace.stale:
    show_stale("Evaluate")

results.show_verdict(evaluation, release, tolerance)
show_warnings(evaluation.warnings)
if release.classifiers:
    results.show_curves(evaluation, release)
results.show_scores(evaluation, release)
if len(evaluation.releases) > 1 and release.classifiers:
    results.show_comparison(evaluation, tolerance)
results.show_downloads(evaluation)
