"""Download, add or evaluate a release that was made here."""

from collections.abc import Callable

import streamlit as st

from utility_core.api.anonymize import AnonymizationResult, row_order
from utility_core.errors import Withheld
from utility_core.tables.table import Table
from utility_core.ui import form, state, widgets, work
from utility_core.ui.data.download import download_release
from utility_core.workspace.request import Request, Result
from utility_core.workspace.requests.anonymise import Anonymise


def hand_over(
    kind: type[Request[Result]],
    shown: AnonymizationResult,
    pick: Callable[[Result], AnonymizationResult],
    *,
    outdated: bool = False,
) -> None:
    """`pick` finds the release that is shown in the request's result, as that is at the click."""
    table, outdated = shown.release.source, outdated or not work.is_current(kind)
    ordered, remember = form.remembered(f"{kind.page}/ordered", False)
    forced = False
    if shown.risk.stops:
        # The key is the release's own, so that one confirmation never covers another file.
        forced = st.checkbox("I have read the stop, and want this file anyway", key=f"force-{table.digest}")

    def to_publish(result: Result) -> Table:
        release = pick(result).release.source
        if pick(result).risk.stops and not (forced and release.digest == table.digest):
            raise Withheld(
                "A finding stops this release. Read it, and confirm that you want the file anyway."
            )
        return release if ordered else release.take(row_order(release))

    workspace, current = state.workspace(), work.at_click(kind, to_publish)

    def make() -> Table:
        # The click itself may have committed a typed setting, whose release is then still being made.
        while workspace.is_working_on(kind) and (job := workspace.jobs.get(kind.slot)):
            job.wait()
        return current()

    coming = kind is Anonymise and workspace.is_working_on(kind) and not form.problems()
    withheld = bool(shown.risk.stops) and not forced
    download_release(table, kind.slot, make, disabled=(outdated and not coming) or withheld)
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
