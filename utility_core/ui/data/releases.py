"""The loaded releases, each with a line on its pairing; and the holdout."""

from dataclasses import replace

import streamlit as st

from utility_core.errors import InputError
from utility_core.tables.receipt import describe_reading, pairing_sentence, suppression_sentence
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.data import uploads
from utility_core.ui.widgets import md, show_error, show_warnings


def list_releases(paired: bool) -> int:
    """`paired` is whether there is an original to pair them with. Gives how many cannot be used."""
    workspace, unusable = state.workspace(), 0
    for table in workspace.inputs.releases:
        line, warnings, error = describe_reading(table)[0], table.reading.warnings, None
        if paired:
            try:
                with st.spinner(md(f"Pairing the rows of {table.name}")):
                    release = workspace.release(table)
                    line, warnings = (
                        f"{pairing_sentence(release)} {suppression_sentence(release)}",
                        release.warnings,
                    )
            except InputError as raised:
                error, unusable = raised, unusable + 1
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{md(table.name)}**  \n{md(line)}", width="stretch")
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
            show_warnings(warnings)
    return unusable


def holdout_controls() -> None:
    purpose = "People of the same population who are not in the original, under the same columns."
    uploads.uploader("Holdout", "holdout", purpose)
    uploads.show_failures("holdout")
    if (holdout := state.workspace().inputs.holdout) is None:
        st.caption("With one, the Risk page tests whether a release gives away who was in the original.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{md(holdout.name)}**  \n{md(describe_reading(holdout)[0])}", width="stretch")
        uploads.read_again_button(holdout, "holdout")
        st.button(
            "Remove the holdout",
            icon=":material/delete:",
            on_click=lambda: state.workspace().set_holdout(None),
        )
    show_warnings(holdout.reading.warnings)


def epsilon_controls() -> None:
    for table in state.workspace().inputs.releases:
        if not table.made_from:
            _epsilon_control(table)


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
