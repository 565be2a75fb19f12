"""A line for each loaded table: the original, the releases with their pairing, and the holdout."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from utility_core.assessment import Assessment
from utility_core.errors import InputError
from utility_core.tables.reading import DECLARED_KINDS, DeclaredKind
from utility_core.tables.receipt import describe_reading, pairing_sentence, suppression_sentence
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.data import uploads
from utility_core.ui.risk.findings import count_findings
from utility_core.ui.widgets import md, show_error, show_warnings


def list_releases(paired: bool) -> int:
    """`paired` is whether there is an original to pair them with. Gives how many cannot be used."""
    workspace, unusable = state.workspace(), 0
    for place, table in enumerate(workspace.inputs.releases):
        line, warnings, error, risk = describe_reading(table)[0], table.reading.warnings, None, None
        if paired:
            try:
                with st.spinner(md(f"Pairing and checking {table.name}")):
                    release = workspace.release(table)
                    line, warnings = pairing_sentence(release), release.warnings
                    if release.dropped_rows or release.suppressed.any():
                        line += f" {suppression_sentence(release)}"
                    risk = Assessment(release).risk()
            except InputError as raised:
                error, unusable = raised, unusable + 1
        with st.container(border=True):
            with _line(table, line):
                if not table.made_from:
                    uploads.read_again_button(table, "release")
                st.button(
                    "Remove",
                    key=f"remove-{table.name}",
                    icon=":material/delete:",
                    on_click=lambda name: state.workspace().replace_release(name, None),
                    args=(table.name,),
                )
            if error:
                show_error(error)
            if risk:
                count_findings(risk, table.name, f"data-{place}")
            show_warnings(warnings)
    return unusable


def show_original(table: Table) -> None:
    with st.container(border=True), _line(table, " ".join(describe_reading(table))):
        uploads.read_again_button(table, "original")


def _line(table: Table, sentence: str) -> DeltaGenerator:
    """Show a table's name and a sentence, and give the place for its buttons."""
    text, buttons = st.columns([2, 1], vertical_alignment="center")
    text.markdown(f"**{md(table.name)}**  \n{md(sentence)}")
    return buttons.container(horizontal=True, horizontal_alignment="right")


def holdout_controls() -> None:
    purpose = "People of the same population who are not in the original, under the same columns."
    uploads.uploader("Holdout", "holdout", purpose)
    uploads.show_failures("holdout")
    if (holdout := state.workspace().inputs.holdout) is None:
        st.caption("With one, the Risk page tests whether a release gives away who was in the original.")
        return
    with _line(holdout, describe_reading(holdout)[0]):
        uploads.read_again_button(holdout, "holdout")
        st.button(
            "Remove the holdout",
            icon=":material/delete:",
            on_click=lambda: state.workspace().set_holdout(None),
        )
    show_warnings(holdout.reading.warnings)


def claim_controls() -> None:
    for table in state.workspace().inputs.releases:
        if not table.made_from:
            with st.container(horizontal=True):
                _kind_control(table)
                _epsilon_control(table)


def _kind_control(table: Table) -> None:
    def declare(kind: DeclaredKind | None) -> None:
        declared = replace(table, options=replace(table.options, kind=kind))
        state.workspace().replace_release(table.name, declared)

    form.control(
        st.selectbox,
        md(f"Declared kind of {table.name}"),
        table.options.kind,
        declare,
        key=f"kind-{table.name}",
        options=DECLARED_KINDS,
        index=None,
        format_func=str.capitalize,
        placeholder="Tell from its rows",
        width=360,
        help="What its maker says that it is. Every check still runs, so 'synthetic' hides no copy.",
    )


def _epsilon_control(table: Table) -> None:
    def claim(epsilon: float | None) -> None:
        if epsilon is not None and epsilon <= 0:
            raise InputError("ε must be more than 0. Leave it empty if none is claimed.")
        claimed = replace(table, options=replace(table.options, claimed_epsilon=epsilon))
        state.workspace().replace_release(table.name, claimed)

    form.control(
        st.number_input,
        md(f"Claimed ε of {table.name}"),
        table.options.claimed_epsilon,
        claim,
        key=f"epsilon-{table.name}",
        value=None,
        format="%g",
        placeholder="None",
        width=360,
        help="The differential privacy that its maker states. Nothing here can check it.",
    )
