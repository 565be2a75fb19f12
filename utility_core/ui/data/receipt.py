"""The original and a release side by side, each with its receipt."""

import pandas as pd
import streamlit as st

from utility_core.errors import InputError
from utility_core.tables.receipt import Receipt, describe_reading, original_receipt, release_receipt
from utility_core.tables.table import Table
from utility_core.ui import state
from utility_core.ui.uploads import overrule_button
from utility_core.ui.widgets import md, show_warnings

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 60


def check_data() -> tuple[list[str], list[str]]:
    """What stops an evaluation, and what should be known before one."""
    workspace, errors = state.workspace(), []
    try:
        warnings = list(workspace.original().warnings)
    except InputError as error:
        return [str(error)], []
    for table in workspace.release_tables:
        try:
            with st.spinner(md(f"Pairing the rows of {table.name}")):
                warnings += workspace.release(table).warnings
        except InputError as error:
            errors.append(str(error))
    return errors, warnings


def show_table(table: Table, is_original: bool) -> None:
    workspace = state.workspace()
    roles = workspace.roles
    first = [table.find(name) for name in (*roles.quasi_identifiers, roles.target) if name]
    order = list(dict.fromkeys([*filter(None, first), *table.columns]))[:_PREVIEW_COLUMNS]
    head = {name: table.labels(name)[table.codes(name)[:_PREVIEW_ROWS]] for name in order}
    st.dataframe(pd.DataFrame(head), hide_index=True, height=250)
    receipt = None
    try:
        receipt = (
            original_receipt(workspace.original())
            if is_original
            else release_receipt(workspace.release(table))
        )
    except InputError:  # the page has shown it above
        show_warnings(table.reading.warnings)
    st.markdown("**Receipt**")
    st.markdown(
        "\n".join(f"- {md(line)}" for line in (receipt.sentences if receipt else describe_reading(table)))
    )
    if receipt:
        _show_columns(receipt)
    with st.container(horizontal=True):
        if not table.made_from:
            overrule_button(table, is_original, "original" if is_original else f"release-{table.name}")
        if not is_original and st.button("Remove this release", icon=":material/delete:"):
            workspace.remove_release(table.name)
            state.reset_widgets()
            st.rerun()


def _show_columns(receipt: Receipt) -> None:
    frame = pd.DataFrame(
        {
            "Column": c.name,
            "Type": c.type,
            "Missing": f"{c.missing_share:.1%}",
            "Cell -> value": c.example_text,
        }
        for c in receipt.columns
    )
    st.dataframe(frame, hide_index=True, height=min(250, 38 + 35 * len(frame)))
    for column in receipt.columns:
        for note in column.notes:
            st.caption(md(f"{column.name}: {note}"))
