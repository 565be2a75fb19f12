"""What did the release change, and would my analysis still give the same answer?"""

import streamlit as st

from utility_core.fidelity.changes import changes_sentence
from utility_core.fidelity.sentences import PICKED
from utility_core.ui import state, work
from utility_core.ui.data.roles import show_roles
from utility_core.ui.estimates import results
from utility_core.ui.estimates.choosing import choose_estimates
from utility_core.ui.form import Form
from utility_core.ui.widgets import heading, show_warnings
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate

BUTTON = "Compare"

heading("Estimates", "What did the release change, and would my analysis still give the same answer?")
original = state.need_releases()
workspace, form = state.workspace(), Form(CompareRequest)
now = workspace.state
tried = (*now.runs, *workspace.jobs, *workspace.failures, *workspace.cancelled)
if CompareRequest.slot not in tried:
    workspace.start(CompareRequest).wait(1)
    st.rerun()

with st.expander("Choose the estimates", icon=":material/tune:"):
    st.caption("With nothing chosen, some are picked on the columns that changed most.")
    choose_estimates(form, original)
    st.caption("For weighted estimates, give a column the role of sample weight.")
    show_roles()
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    work.run_button(CompareRequest, BUTTON, "compare_arrows")
work.show_ending(CompareRequest)

result = now.result(CompareRequest)
if result is None:
    st.stop()
document = result.to_dict()
releases = {own["name"]: own for own in document["releases"]}
name = next(iter(releases))
if len(releases) > 1:
    with controls:
        titles = {own: own for own in releases}
        name = form.pick("Release", "release", titles, now.request(Evaluate).release, width=360)
release = releases[name]

work.lead(CompareRequest, BUTTON, release["sentence"], release["tone"])
show_warnings(result.warnings)
st.subheader("Would my answer change?", anchor=False)
if document["analysis"]["suggested"]:
    st.caption(f"{PICKED} To test your own, open Choose the estimates.")
results.show_estimates(release, document["notes"])
st.subheader("What changed", anchor=False)
results.show_columns(release, changes_sentence(release))
st.subheader("Associations between columns", anchor=False)
results.show_associations(release)
if len(releases) > 1:
    st.subheader("All releases", anchor=False)
    results.show_releases(document["releases"])

with st.container(horizontal=True):
    work.download_result(CompareRequest, "Estimates (CSV)", lambda own: own.table(), "estimates.csv")
    work.download_result(CompareRequest, "Columns (CSV)", lambda own: own.column_table(), "columns.csv")
    work.download_result(
        CompareRequest, "Everything (JSON)", lambda own: own.to_json().encode(), "compare.json"
    )
