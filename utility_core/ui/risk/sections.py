"""The parts of the Risk page."""

import streamlit as st

from utility_core.api.risk import RiskResult
from utility_core.disclosure import summary, wording
from utility_core.disclosure.identifiers import id_warning
from utility_core.errors import quoted
from utility_core.ui import state, work
from utility_core.ui.form import Form
from utility_core.ui.risk.findings import risk_tone, show_findings
from utility_core.ui.risk.measures import show_measures, show_table
from utility_core.ui.widgets import chart, md, show_warnings
from utility_core.workspace.requests.risk import THE_ORIGINAL, MeasureRisk

BUTTON = "Check the risk"


def show_controls() -> None:
    form, inputs = Form(MeasureRisk), state.workspace().inputs
    titles = {table.name: table.name for table in inputs.releases} | {THE_ORIGINAL: "The original"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form.pick("Table to check", "table", titles, help="A loaded release, or the original.", width=340)
        work.run_button(MeasureRisk, BUTTON, "person_search")
        with st.popover("Options", type="tertiary"):
            purpose = "As sdcMicro counts. Off: a missing cell is a value of its own, which is stricter."
            form.enter(st.toggle, "A missing cell matches anything", "missing_matches_any", help=purpose)
            form.percent("Risk threshold", "threshold", help="A row with a higher risk counts as at risk.")
    work.show_ending(MeasureRisk)


def show_verdict(risk: wording.Document) -> None:
    work.lead(MeasureRisk, BUTTON, f"'{risk['name']}': {wording.answer_sentence(risk)}", risk_tone(risk))
    show_findings(risk, "risk")
    skipped = {entry["code"] for entry in risk["not_checked"]}
    inputs = state.workspace().inputs
    with st.container(horizontal=True):
        if not inputs.releases:
            st.page_link("pages/anonymise.py", label="Make a release to compare", icon=":material/blur_on:")
        elif "membership" in skipped and risk["original_risk"] and inputs.holdout is None:
            st.page_link("pages/data.py", label="Add a holdout", icon=":material/upload:")
        if not inputs.roles.sensitive:
            st.page_link("pages/data.py", label="Choose a sensitive column", icon=":material/table_view:")
    # The identifiers have their finding.
    said = id_warning(risk["id_columns"]) if risk["findings"] else None
    show_warnings(warning for warning in risk["warnings"] if warning != said)


def show_answers(result: RiskResult, risk: wording.Document) -> None:
    if not (rows := summary.answer_rows(risk)):
        return
    st.subheader("Singling out, linking and inference", anchor=False)
    st.caption(
        "  \n".join(f"**{name}.** {question}" for name, question in summary.QUESTIONS.items())
        + "  \nShorter bars are better. “All columns” leaves out the sensitive ones and any identifiers."
    )
    chart(result.figure(), "risk-answers")
    show_table(summary.answer_header(risk), rows)
    st.caption("  \n".join(map(md, [*summary.method_notes(risk), wording.FLOOR])))


def show_exposure(result: RiskResult, risk: wording.Document) -> None:
    columns = [column for column in risk["exposing_columns"] if column["adds"] >= 0.0005]
    if columns:
        st.subheader("Which columns expose most", anchor=False)
        st.markdown(
            md(
                f"Knowing {quoted([columns[0]['name']])} on top of the other quasi-identifiers lets someone "
                f"find {columns[0]['adds']:.1%} of people who would otherwise stay hidden."
            )
        )
        chart(result.column_figure(), "risk-columns")
    if risk["exposed_rows"] and work.is_current(MeasureRisk):
        st.subheader("Which people", anchor=False)
        st.markdown("These rows are among the most likely to be picked for the right person.")
        _show_rows(risk)


def _show_rows(risk: wording.Document) -> None:
    """The cells come from the loaded table: no result, report or download holds them."""
    workspace = state.workspace()
    chosen = workspace.state.request(MeasureRisk).chosen(workspace.inputs)
    table = workspace.release(chosen).table if chosen else workspace.original().table
    names = [name for name in risk["quasi_identifiers"] if name in table.columns]
    rows = [
        [
            f"{own['row']:,}",
            f"{own['chance']:.0%}",
            f"{own['chance_all_columns']:.0%}",
            *(table.frame[name].iloc[own["row"] - 1] for name in names),
        ]
        for own in risk["exposed_rows"]
    ]
    show_table(["Data row", "Chance by quasi-identifiers", "Chance by all columns", *names], rows)


def show_details(risk: wording.Document) -> None:
    with st.expander("All figures", expanded=risk["status"] == "not_checked"):
        if risk["status"] == "caution":
            st.markdown(md(wording.risk_sentence(risk)))
        show_measures(risk, risk["quality"], risk["original_risk"], "risk")
    work.download_result(
        MeasureRisk, "Download the figures", lambda result: result.to_json().encode(), "risk.json"
    )
