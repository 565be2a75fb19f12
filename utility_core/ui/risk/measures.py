"""The risk and structural quality of any table, on a page."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from utility_core.disclosure import wording
from utility_core.disclosure.risk import measure_risk
from utility_core.fidelity.quality import measure_quality
from utility_core.figures.risk import class_sizes
from utility_core.tables.original import Original
from utility_core.ui import anonymise_shared as shared
from utility_core.ui import hierarchies, state, widgets


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    st.dataframe(pd.DataFrame(rows, columns=list(header)), hide_index=True, height="content")


def show_measures(
    risk: wording.Document, quality: wording.Document | None, original: wording.Document | None, key: str
) -> None:
    """The JSON forms of a table's risk and quality, beside its original's risk."""
    if not risk["distorted"]:
        widgets.chart(class_sizes(risk, original), f"{key}-sizes")
    tabs = st.tabs(["Risk", "Structural quality"] if quality else ["Risk"])
    with tabs[0]:
        if original:
            show_table(["Figure", "Original", "Release", "Meaning"], wording.risk_rows(original, risk))
        else:
            show_table(["Figure", "Value", "Meaning"], wording.risk_rows(risk))
        if risk["sensitive"] is None:
            st.caption("Choose a sensitive column to see l, t and the people whose value is given away.")
    if quality:
        with tabs[1]:
            show_table(["Figure", "Value", "Meaning"], wording.quality_rows(quality))
            show_table(wording.COLUMN_HEADER, wording.column_rows(quality))


def measure_loaded(original: Original) -> None:
    """Measure the original, or a release from any tool."""
    workspace, controls = state.workspace(), shared.Controls("risk", {"table": "", "matches_any": False})
    tables = {table.name: table for table in workspace.release_tables}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {"": "The original"} | {name: name for name in tables}
        table = tables.get(
            controls.pick("Table to measure", "table", titles, "The original or a loaded release.")
        )
        purpose = "As sdcMicro counts. Off: a missing cell is a value of its own, which is stricter."
        loose = controls.enter(st.toggle, "A missing cell matches anything", "matches_any", help=purpose)
        pressed = st.button("Measure it", icon=":material/straighten:")
    inputs = shared.digest(
        shared.data_digest(original), hierarchies.version(original), table and table.digest, loose
    )
    if pressed:
        with widgets.reported(), widgets.working() as progress:
            progress(0.1, "Measuring")
            own = measure_risk(original, missing_matches_any=loose).to_json()
            result = {"name": original.table.name, "risk": own, "quality": None, "original_risk": None}
            if table:
                release = workspace.release(table)
                result = {
                    "name": table.name,
                    "risk": measure_risk(release, missing_matches_any=loose).to_json(),
                    "quality": measure_quality(release, hierarchies.current(original)).to_json(),
                    "original_risk": own,
                }
            controls.page |= {"result": result, "inputs": inputs}
    if shown := controls.page.get("result"):
        if controls.page["inputs"] != inputs:
            widgets.show_stale("Measure it")
        widgets.answer(f"{shown['name']}. {wording.risk_sentence(shown['risk'])}")
        widgets.show_warnings(shown["risk"]["warnings"])
        show_measures(shown["risk"], shown["quality"], shown["original_risk"], "measured")
