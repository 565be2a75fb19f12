"""What did I load, and was it read as I meant?"""

import streamlit as st

from utility_core.errors import InputError
from utility_core.ui import form, state
from utility_core.ui.data import loaded, roles, uploads
from utility_core.ui.data.codebook import codebook_controls, codebook_sentence, constraint_control
from utility_core.ui.data.columns import column_table
from utility_core.ui.data.receipt import show_table
from utility_core.ui.take_away import study_opener
from utility_core.ui.widgets import answer, heading, md, show_error, show_warnings

workspace = state.workspace()
heading("Data", "What did I load, and was it read as I meant?")
lead = st.container()

left, right = st.columns(2)
with left:
    uploads.uploader("Original table", "original", "The table before anonymisation.")
with right:
    uploads.uploader("Anonymised releases", "release", "Any number, from any tool.")
with st.container():
    uploads.show_failures("original", "release")
    uploads.confirm_original()
table, releases = workspace.inputs.table, {release.name: release for release in workspace.inputs.releases}
with st.container(horizontal=True):
    state.example_button(
        type="secondary" if table else "primary",
        help="30,162 people of the 1994 US census, with four releases. It replaces the loaded tables.",
    )
    state.example_button(
        "Load the invented hospital",
        "hospital",
        help="Invented patients with names, dates and repeat visits, and three releases, of which two must "
        "not go out. It replaces the loaded tables.",
    )
    study_opener()

if table is None:
    with lead:
        waiting = "The original is still needed. " * bool(releases)
        answer(
            f"{waiting}See what anonymising a table cost, and what it bought. Upload the original and its "
            "releases, or load the example."
        )
        if baskets := workspace.inputs.baskets:
            label = md(f"The baskets '{baskets.name}' are on Rule hiding")
            st.page_link("pages/rule_hiding.py", label=label, icon=":material/arrow_forward:")
    loaded.list_releases(paired=False)
    st.caption("Your files are read by the computer that runs this dashboard, and are sent nowhere else.")
    st.stop()

loaded.show_original(table)
st.subheader("Columns", anchor=False)
st.caption(
    md(
        ("" if workspace.state.roles_chosen else "Suggested, so please check. ")
        + roles.roles_sentence(workspace.inputs.roles)
        + codebook_sentence(workspace.inputs.codebook)
    )
)
column_table(table)
usable, doubtful = True, False
with st.container():
    try:
        original = workspace.original()
        settled_here = {doubt.message for doubt in original.doubts}
        if proposal := original.proposed_codes(original.columns_in_use):
            settled_here.add(proposal.message)
        show_warnings(warning for warning in original.warnings if warning not in settled_here)
        roles.show_doubts(original.doubts)
        roles.offer_codes(original)
        doubtful = bool(original.warnings)
    except InputError as error:
        usable = False
        show_error(str(error.message))
        show_warnings(table.reading.warnings)
    roles.offer_changed_columns(table)

with st.container():
    if releases:
        st.subheader("Releases", anchor=False)
    unusable = loaded.list_releases(paired=usable)
with st.expander("Codebook, holdout and further settings"):
    codebook_controls(table)
    constraint_control()
    loaded.holdout_controls()
    loaded.claim_controls()
    roles.further_roles(table)

with lead:
    count = "1 release" if len(releases) == 1 else f"{len(releases) or 'no'} releases"
    summary, target = f"'{table.name}' has {table.rows:,} rows and {count}.", workspace.inputs.roles.target
    if unusable or not usable:
        answer(f"{summary} Something below needs mending first.", "unsure")
    else:
        task = f"The models will predict '{target}'." if target else "To evaluate, choose a target below."
        checks = ["the suggested roles"] * (not workspace.state.roles_chosen) + ["the warnings"] * doubtful
        first = f" Check {' and '.join(checks)} below first." * bool(checks)
        answer(f"{summary} {task}{first}", "unsure" if doubtful else "neutral")
        page, label = ("evaluate", "see what they cost") if releases else ("anonymise", "make a release")
        st.page_link(f"pages/{page}.py", label=f"Next: {label}", icon=":material/arrow_forward:")

st.subheader("Side by side", anchor=False)
left, right = st.columns(2)
with left:
    st.selectbox("Original", [table.name], disabled=True)
    show_table(table, True)
    if workspace.state.credit:
        st.caption(md(workspace.state.credit))
with right:
    if releases:
        shown, show = form.remembered("data/release", "")
        name = form.choice("Release", shown, {name: name for name in releases}, show, key="data-release")
        show_table(releases[name], False)
    else:
        st.info("Upload a release above, or make one on the Anonymise page.", icon=":material/info:")
