"""Download, add or evaluate a release that was made here."""

from collections.abc import Callable

import streamlit as st

from utility_core.anonymization.make import shuffled
from utility_core.api.anonymize import AnonymizationResult
from utility_core.tables.table import Table
from utility_core.ui import form, state, widgets, work
from utility_core.ui.data.download import download_release
from utility_core.workspace.request import Request, Result


def hand_over(
    kind: type[Request[Result]], shown: AnonymizationResult, pick: Callable[[Result], AnonymizationResult]
) -> None:
    """`pick` finds the release that is shown in the request's result, as that is at the click."""
    table, outdated = shown._table, not work.is_current(kind)
    ordered, remember = form.remembered(f"{kind.page}/ordered", False)

    def to_publish(result: Result) -> Table:
        return pick(result)._table if ordered else shuffled(pick(result)._table)

    make = work.at_click(kind, to_publish)
    download_release(table, kind.slot, make, stem=widgets.file_stem(shown.name), disabled=outdated)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Add to the releases", icon=":material/playlist_add:", disabled=outdated):
            st.toast(widgets.md(f"Added '{state.workspace().add_release(table)}'."))
            st.rerun()
        predicts = state.workspace().inputs.roles.target is not None
        if predicts and st.button("Open its evaluation", icon=":material/query_stats:", disabled=outdated):
            state.open_evaluation(table)
        if table.in_original_order:
            purpose = "Downloads are shuffled, since a row's place would pair it with the original."
            label = "Keep the original's order"
            form.control(st.checkbox, label, ordered, remember, key=f"{kind.slot}-ordered", help=purpose)
