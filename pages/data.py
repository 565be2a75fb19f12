"""What did I load, and was it read as I meant?"""

import streamlit as st

from utility_core.example import CREDIT
from utility_core.ui import state, uploads
from utility_core.ui.receipt import check_data, show_table
from utility_core.ui.results import remembered
from utility_core.ui.roles import role_controls
from utility_core.ui.take_away import study_opener
from utility_core.ui.widgets import answer, heading, md, show_warnings

workspace = state.workspace()
heading("Data", "What did I load, and was it read as I meant?")
lead = st.container()

left, right = st.columns(2)
with left:
    uploads.uploader("Original table", True, "The table before anonymisation.")
with right:
    uploads.uploader("Anonymised releases", False, "Any number, from any tool.")
uploads.show_failures()
with st.container(horizontal=True):
    state.example_button(
        type="secondary" if workspace.table else "primary",
        help="30,162 people of the 1994 US census, with three releases. It replaces the loaded tables.",
    )
    study_opener()

table, releases = workspace.table, {release.name: release for release in workspace.release_tables}
if table is None:
    with lead:
        waiting = f"{len(releases)} release(s) are waiting for their original. " if releases else ""
        answer(
            f"{waiting}See what anonymising a table cost, and what it bought. Upload the original and its "
            "releases, or load the example."
        )
    st.caption("Your files are read by the computer that runs this dashboard, and are sent nowhere else.")
    st.stop()

st.subheader("Columns", anchor=False)
role_controls(table)
errors, warnings = check_data()
for error in errors:
    st.error(md(error), icon=":material/error:")
show_warnings(warnings)

with lead:
    count = "1 release" if len(releases) == 1 else f"{len(releases) or 'no'} releases"
    loaded = f"'{table.name}' has {table.rows:,} rows and {count}."
    if errors:
        answer(f"{loaded} Something below needs mending first.", "unsure")
    else:
        task = f"The models will predict '{workspace.roles.target}' from the quasi-identifiers chosen below."
        answer(f"{loaded} {task if workspace.roles.target else 'Choose a target below.'}")
        if releases:
            st.page_link(
                "pages/evaluate.py", label="Next: see what they cost", icon=":material/arrow_forward:"
            )
        else:
            st.page_link("pages/anonymise.py", label="Next: make a release", icon=":material/arrow_forward:")

st.subheader("Side by side", anchor=False)
left, right = st.columns(2)
with left:
    st.selectbox("Original", [table.name], disabled=True)
    show_table(table, True)
    if workspace.example:
        st.caption(CREDIT)
with right:
    if releases:
        name = remembered(
            "Release", {name: name for name in releases}, next(iter(releases)), "Which one to show."
        )
        show_table(releases[name], False)
    else:
        st.info("Upload a release above, or make one on the Anonymise page.", icon=":material/info:")
