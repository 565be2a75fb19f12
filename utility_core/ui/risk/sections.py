"""The parts of the Risk page."""

import streamlit as st

from utility_core.api.risk import RiskResult
from utility_core.disclosure import summary, wording
from utility_core.disclosure.hundred import found_sentence, population_sentence
from utility_core.disclosure.verdict import safety
from utility_core.display import Tone, table
from utility_core.figures.hundred import hundred_people
from utility_core.ui import picture, state, work
from utility_core.ui.data.roles import say_if_suggested
from utility_core.ui.form import Form
from utility_core.ui.risk.findings import show_findings, show_notes
from utility_core.ui.risk.measures import show_measures
from utility_core.ui.widgets import chart, md, show
from utility_core.workspace.requests.risk import THE_ORIGINAL, MeasureRisk

BUTTON = "Check the risk"


def show_controls() -> None:
    form, inputs = Form(MeasureRisk), state.workspace().inputs
    titles = {table.name: table.name for table in inputs.releases} | {THE_ORIGINAL: "The original"}
    form.pick("Table to check", "table", titles, label_visibility="collapsed", width=260)
    with st.popover("Options", type="tertiary"):
        purpose = "As sdcMicro counts. Off: a missing cell is a value of its own, which is stricter."
        form.enter(st.toggle, "A missing cell matches anything", "missing_matches_any", help=purpose)
        form.percent("Risk threshold", "threshold", help="A row with a higher risk counts as at risk.")
    picture.start(MeasureRisk, lambda: picture.is_quick(MeasureRisk, tables=2))
    held = state.workspace().state.result(MeasureRisk)
    unchecked = held is not None and held.status == "not_checked"
    picture.button_if_needed(MeasureRisk, BUTTON, "person_search", again=unchecked)


def show_first_screen(result: RiskResult | None) -> None:
    working, current = state.workspace().is_working_on(MeasureRisk), work.is_current(MeasureRisk)
    waiting = "The file is being checked." if working else f"Press {BUTTON} to look at the whole file."
    before = result and (result.original_risk or result.risk)
    after = result.risk if result and result.original_risk else None
    left, right = st.columns(2, gap="medium")
    with left:
        figure = before and hundred_people({"Original": before})
        alt = before and f"The original as 100 people. {found_sentence(before, None)}"
        picture.picture("people-before", figure, current=current, waiting=waiting, alt=alt)
    with right:
        waiting = "A release is shown here, beside the original." if result else ""
        figure = after and hundred_people({"Release": after})
        alt = after and f"The release as 100 people. {found_sentence(after, None)}"
        picture.picture("people-after", figure, current=current, waiting=waiting, alt=alt)
    picture.sentence(MeasureRisk, BUTTON, _sentence(result) if result else None)


def _sentence(result: RiskResult) -> tuple[str, Tone]:
    """A stop comes before any figure that might reassure."""
    risk, verdict = result.risk, safety(result.risk)
    parts = [found_sentence(risk, result.original_risk), population_sentence(risk)]
    parts = [verdict.brief, *parts] if risk.stops else [*parts, verdict.brief]
    return " ".join(filter(None, parts)), verdict.tone


def show_what_was_found(result: RiskResult) -> None:
    risk, inputs = result.risk, state.workspace().inputs
    show_findings(risk, "risk")
    if risk.kind == "undetermined":
        st.markdown(md(wording.protection_sentence(risk)))
    say_if_suggested()
    show_notes(result.warnings)
    st.caption(
        "A person is found if an observer picks their row. A well-informed one knows every column but the "
        f"sensitive ones. {wording.FLOOR}"
    )
    with st.container(horizontal=True):
        if not inputs.releases:
            st.page_link("pages/anonymise.py", label="Make a release to compare", icon=":material/blur_on:")
        elif not risk.membership and result.original_risk and inputs.holdout is None:
            st.page_link("pages/data.py", label="Add a holdout", icon=":material/upload:")
        if not inputs.roles.sensitive:
            st.page_link("pages/data.py", label="Choose a sensitive column", icon=":material/table_view:")


def show_answers(result: RiskResult) -> None:
    if not summary.answers(result.risk, result.original_risk):
        return
    with st.expander("Singling out, linking and inference", icon=":material/bar_chart:"):
        st.caption(
            "  \n".join(f"**{name}.** {question}" for name, question in summary.QUESTIONS.items())
            + "  \nShorter bars are better. “All columns” leaves out the sensitive ones and any identifiers."
        )
        chart(result.figure(), "risk-answers")
        show(summary.answer_blocks(result.risk, result.original_risk, result.exposure.guessing))


def show_exposure(result: RiskResult) -> None:
    if columns := [column for column in result.exposure.exposing_columns if column.adds >= 0.0005]:
        with st.expander("Which columns expose most", icon=":material/view_column:"):
            st.markdown(
                md(
                    f"Knowing '{columns[0].name}' on top of the other quasi-identifiers lets someone find "
                    f"{columns[0].adds:.1%} of people who would otherwise stay hidden."
                )
            )
            chart(result.column_figure(), "risk-columns")
    if result.exposure.exposed_rows and work.is_current(MeasureRisk):
        with st.expander("Which people", icon=":material/groups:"):
            st.markdown("These rows are among the most likely to be picked for the right person.")
            _show_rows(result)


def _show_rows(result: RiskResult) -> None:
    """The cells come from the loaded table: no result, report or download holds them."""
    workspace = state.workspace()
    chosen = workspace.state.request(MeasureRisk).chosen(workspace.inputs)
    cells = (workspace.release(chosen) if chosen else workspace.original()).table.frame
    names = [name for name in result.risk.quasi_identifiers if name in cells.columns]
    rows = (
        [
            f"{one.row:,}",
            f"{one.chance:.0%}",
            f"{one.chance_all_columns:.0%}",
            *cells[names].iloc[one.row - 1],
        ]
        for one in result.exposure.exposed_rows
    )
    show(table(["Data row", "Chance by quasi-identifiers", "Chance by all columns", *names], rows))


def show_details(result: RiskResult) -> None:
    with st.expander("All figures", icon=":material/straighten:", expanded=result.status == "not_checked"):
        if result.status != "stop" and result.risk.kind != "undetermined":
            st.markdown(md(result.sentence))
        show_measures(result.risk, result.quality or None, result.original_risk, "risk")
    work.download_result(
        MeasureRisk, "Download the figures", lambda result: result.to_json().encode(), "risk.json"
    )
