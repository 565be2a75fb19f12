"""The risk and structural quality of any table, on a page."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from utility_core.disclosure import wording
from utility_core.fidelity.wording import COLUMN_HEADER, column_rows, quality_rows
from utility_core.figures.risk import class_sizes
from utility_core.ui.widgets import chart, md


def show_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    st.dataframe(pd.DataFrame(rows, columns=list(header)), hide_index=True, height="content")


def show_measures(
    risk: wording.Document, quality: wording.Document | None, original: wording.Document | None, key: str
) -> None:
    """The JSON forms of a table's risk and quality, beside its original's risk."""
    if risk["kind"] == "generalised":
        chart(class_sizes(risk, original), f"{key}-sizes")
    tabs = st.tabs(["Risk", "Structural quality"] if quality else ["Risk"])
    with tabs[0]:
        if original:
            show_table(["Figure", "Original", "Release", "Meaning"], wording.risk_rows(original, risk))
        else:
            show_table(["Figure", "Value", "Meaning"], wording.risk_rows(risk))
        if rows := wording.sensitive_rows(risk):
            show_table(wording.SENSITIVE_HEADER, rows)
        st.caption(md(wording.coverage_sentence(risk)))
        if risk["sensitive"] is None and risk["kind"] == "generalised":
            st.caption("Choose a sensitive column to see l, t and the people whose value is given away.")
    if quality:
        with tabs[1]:
            show_table(["Figure", "Value", "Meaning"], quality_rows(quality))
            show_table(COLUMN_HEADER, column_rows(quality))
