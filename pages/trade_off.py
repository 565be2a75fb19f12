"""Sweep methods and settings, and pick the safest release that keeps enough."""

import streamlit as st

from utility_core.ui import anonymise_shared, trade_off, widgets

widgets.heading("Trade-off", "Which release is the safest that keeps the utility I need?")
controls, lead = trade_off.controls(), st.container()
original = anonymise_shared.columns(controls)
if original.roles.target is None:
    lead.info("Utility needs a column to predict. Choose a target under **Columns and their roles**.")
    st.stop()
with st.sidebar:
    typed, secret = trade_off.sidebar(controls, original)
if "full-domain" in typed["methods"]:
    anonymise_shared.hierarchy_box(original)
anonymise_shared.show_roles(original)

if st.button(trade_off.BUTTON, icon=":material/balance:", type="primary"):
    with widgets.reported(), widgets.working() as progress:
        trade_off.run(controls, original, typed, secret, progress)

if "result" not in controls.page:
    with lead:
        widgets.answer(
            f"Press {trade_off.BUTTON} to make a release for each setting in the sidebar, and see them on "
            "one chart with those that are loaded."
        )
else:
    document = trade_off.choose_view(controls)
    with lead:
        if trade_off.is_stale(controls, original, typed):
            widgets.show_stale(trade_off.BUTTON)
        trade_off.lead(document)
    trade_off.results(controls, original, document)
