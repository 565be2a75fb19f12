"""Mine association rules, pick the sensitive ones, and hide them."""

import streamlit as st

from utility_core.errors import InputError
from utility_core.ui import rules_inputs, rules_results, rules_state, widgets

widgets.heading("Rule hiding", "Can I hide these association rules, and at what cost?")
page = rules_state.page()
with st.sidebar:
    rules_inputs.settings()

if "source" not in page:
    widgets.answer("No baskets are loaded yet. Try the example, or give a file of your own.")
    rules_inputs.offer_baskets()
    st.stop()

lead = st.container()
with st.expander(f"Baskets: {widgets.md(page['source']['name'])}", icon=":material/shopping_basket:"):
    rules_inputs.reading_options()
    rules_inputs.offer_baskets()
try:
    with st.spinner("Reading the baskets"):
        reading = rules_state.reading()
except InputError as error:
    lead.error(f"{widgets.md(error)} The options are under **Baskets** below.", icon=":material/error:")
    st.stop()
st.caption(widgets.md(reading.receipt))
widgets.show_warnings(reading.warnings)

if st.button("Mine rules", icon=":material/search:", type="secondary" if "mined" in page else "primary"):
    with widgets.reported(), widgets.working() as progress:
        rules_state.run_mining(progress)
        st.rerun()

if "mined" in page:
    if page["mined"]["inputs"] != rules_state.mining_inputs():
        widgets.show_stale("Mine rules")
    rules_inputs.pick_rules()
    sensitive = rules_state.sensitive_texts()
    st.caption(
        widgets.md(f"Sensitive: {'; '.join(sensitive[:10]) or 'none yet; tick a rule in the table'}")
        + (f" and {len(sensitive) - 10:,} more" if len(sensitive) > 10 else "")
    )
    with st.container(horizontal=True):
        pressed = st.button(
            "Hide rules", icon=":material/visibility_off:", type="primary", disabled=not sensitive
        )
        st.button("Clear the choice", on_click=rules_inputs.clear_rules, disabled=not sensitive)
    if pressed:
        with widgets.reported(), widgets.working() as progress:
            rules_state.run_hiding(progress)

with lead:
    rules_results.lead()
if "hidden" in page:
    rules_results.results(page["hidden"], reading)
