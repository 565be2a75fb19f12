"""The risk and structural quality of any table, on a page."""

import streamlit as st

from utility_core.disclosure.result import Risk
from utility_core.disclosure.summary import figure_blocks
from utility_core.fidelity.quality import Quality
from utility_core.fidelity.wording import quality_blocks
from utility_core.figures.risk import class_sizes
from utility_core.ui.widgets import chart, show


def show_measures(risk: Risk, quality: Quality | None, original: Risk | None, key: str) -> None:
    if risk.kind == "generalised":
        chart(class_sizes(risk, original), f"{key}-sizes")
    tabs = st.tabs(["Risk", "Structural quality"] if quality else ["Risk"])
    with tabs[0]:
        show(figure_blocks(risk, original))
        if not risk.by_sensitive and risk.kind == "generalised":
            st.caption("Choose a sensitive column to see l, t and the people whose value is given away.")
    if quality:
        with tabs[1]:
            show(quality_blocks(quality, risk.kind))
