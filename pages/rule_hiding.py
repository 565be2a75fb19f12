"""Mine association rules, pick the sensitive ones, and hide them."""

import streamlit as st

from utility_core.errors import InputError
from utility_core.ui import state, work
from utility_core.ui.rule_hiding import loading, picking, results, settings
from utility_core.ui.widgets import answer, heading, md, show_error, show_warnings
from utility_core.workspace.requests.rules import Hide, Mine

heading("Rule hiding", "Can I hide these association rules, and at what cost?")
with st.sidebar:
    settings.sidebar()
now = state.workspace().state

source = now.inputs.baskets
if source is None:
    answer("No baskets are loaded yet. Try the example, or give a file of your own.")
    loading.offer_baskets()
    st.stop()

lead, file = st.container(), None
with st.container():
    loading.show_refusal()
try:
    file = loading.baskets()
except InputError as error:
    with lead:
        show_error(error)
with st.expander(f"Baskets: {md(source.name)}", icon=":material/shopping_basket:", expanded=file is None):
    loading.reading_options(source, file)
    loading.offer_baskets()
if file is None:
    st.stop()
st.caption(md(file.receipt))
show_warnings(file.warnings)

mined, hidden = now.result(Mine), now.result(Hide)
if now.status(Mine) != "current":
    work.run_button(Mine, results.MINE, "search")
    work.show_ending(Mine)
    if mined and hidden:
        st.caption("The rules below were mined with earlier settings.")
if mined:
    picking.show_mined(mined)
if mined or hidden or now.request(Hide).rules:
    picking.sensitive_rules()
    work.run_button(Hide, results.HIDE, "visibility_off")
    work.show_ending(Hide)

with lead:
    results.lead()
if hidden:
    results.show_hidden(hidden, file.warnings)
