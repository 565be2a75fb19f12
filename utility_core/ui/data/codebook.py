"""Uploading a codebook, and downloading it or a draft."""

from dataclasses import replace

import streamlit as st

from utility_core.errors import InputError
from utility_core.options import OPTIONS
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.codebook.draft import draft_codebook
from utility_core.tables.codebook.schema import codebook_bytes, read_codebook
from utility_core.tables.constraints.constraint import parse_constraints
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.widgets import download, md, show_error

_FAILURE = "failed codebook"


def codebook_controls(table: Table) -> None:
    workspace = state.workspace()
    purpose = "A Table Schema (JSON) that declares the columns' types, categories, labels and missing codes."
    for name, content in form.uploads("Codebook", "upload-codebook", help=purpose):
        try:
            workspace.set_codebook(read_codebook(content, name))
            workspace.scratch.pop(_FAILURE, None)
        except InputError as error:
            workspace.scratch[_FAILURE] = f"{error.message} Nothing was changed."
        st.rerun()
    if failure := workspace.scratch.get(_FAILURE):
        show_error(failure)
    codebook, roles = workspace.inputs.codebook, workspace.inputs.roles
    with st.container(horizontal=True, vertical_alignment="center"):
        if codebook is None:
            download(
                "Draft a codebook",
                lambda: codebook_bytes(draft_codebook(table, roles)),
                "codebook.json",
                help="From the cells and your changes above. It shows real values, so keep it with the data.",
            )
            st.caption("With one, nothing about the columns is guessed, and results show your labels.")
            return
        download("Download the codebook", lambda: codebook_bytes(_edited(codebook, roles)), "codebook.json")
        st.button(
            "Remove the codebook",
            icon=":material/delete:",
            on_click=lambda: state.workspace().set_codebook(None),
        )
        if count := len(codebook.constraints):
            st.caption(md(f"Its {count:,} constraint(s) are checked on the Estimates page."))


def constraint_control() -> None:
    workspace, option = state.workspace(), OPTIONS["constraints"]

    def declare(text: str) -> None:
        lines = tuple(filter(None, map(str.strip, text.splitlines())))
        parse_constraints(lines, workspace.original())
        workspace.set_roles(constraints=lines)

    form.control(
        st.text_area,
        option.label,
        "\n".join(workspace.inputs.roles.constraints),
        declare,
        key="constraints",
        placeholder="discharged >= admitted",
        help=f"{option.sentence} One a line. Estimates counts the rows that break them.",
    )


def codebook_sentence(codebook: Codebook | None) -> str:
    if codebook is None:
        return ""
    count = len(codebook.variables)
    return f" '{codebook.name}' describes {count:,} column{'s' * (count != 1)}."


def _edited(codebook: Codebook, roles: Roles) -> Codebook:
    """With the types and missing codes of the table of columns, and the constraints that were typed."""
    variables = {
        name: codebook.variable(name).overruled(roles.kinds.get(name), roles.missing.get(name, ()))
        for name in (*codebook.variables, *roles.kinds, *roles.missing)
    }
    return replace(
        codebook,
        variables=variables,
        constraints=tuple(dict.fromkeys((*codebook.constraints, *roles.constraints))),
    )
