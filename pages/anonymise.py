"""Make a release, and measure any."""

import streamlit as st

from utility_core.ui import anonymise, anonymise_shared, risk, widgets

widgets.heading("Anonymise", "What would a release with these settings look like?")
controls, lead = anonymise.controls(), st.container()
original = anonymise_shared.columns(controls)
with st.sidebar:
    method = anonymise.method_picker(controls)
if method == "full-domain":
    anonymise_shared.hierarchy_box(original)
with st.sidebar:
    asked, secret = anonymise.sidebar(controls, original)
anonymise_shared.show_roles(original)

if st.button(anonymise.BUTTON, icon=":material/blur_on:", type="primary"):
    with widgets.reported(), widgets.working() as progress:
        anonymise.make(controls, original, asked, secret, progress)

result = controls.page.get("result")
with lead:
    if result and controls.page["inputs"] != anonymise.inputs(original, asked):
        widgets.show_stale(anonymise.BUTTON)
    anonymise.lead(result)
if result:
    anonymise.results(controls, original)

with st.expander("Measure the original or a loaded release", icon=":material/straighten:"):
    risk.measure_loaded(original)
