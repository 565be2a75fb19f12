"""A table's first rows, with its receipt."""

import pandas as pd
import streamlit as st

from utility_core.errors import InputError, quoted
from utility_core.tables.receipt import Receipt, describe_reading, original_receipt, release_receipt
from utility_core.tables.table import Table
from utility_core.ui import state
from utility_core.ui.widgets import md

_PREVIEW_ROWS = 100
_PREVIEW_COLUMNS = 60


def show_table(table: Table, is_original: bool) -> None:
    workspace = state.workspace()
    roles = workspace.inputs.roles
    first = [table.find(name) for name in (*roles.quasi_identifiers, roles.target) if name]
    order = list(dict.fromkeys([*filter(None, first), *table.columns]))[:_PREVIEW_COLUMNS]
    head = {name: table.labels(name)[table.codes(name)[:_PREVIEW_ROWS]] for name in order}
    st.dataframe(pd.DataFrame(head), hide_index=True, height=250)
    try:
        receipt = (
            original_receipt(workspace.original())
            if is_original
            else release_receipt(workspace.release(table))
        )
    except InputError:  # the page has shown it above
        receipt = None
    st.markdown("**Receipt**")
    sentences = receipt.sentences if receipt else describe_reading(table)
    st.markdown("\n".join(f"- {md(line)}" for line in sentences))
    if receipt:
        _show_cells(receipt)


def _show_cells(receipt: Receipt) -> None:
    worth = [{"Column": c.name, "Cell -> value": c.example_text} for c in receipt.columns if c.example_text]
    if worth:
        st.dataframe(pd.DataFrame(worth), hide_index=True, height=min(250, 38 + 35 * len(worth)))
    noted: dict[str, list[str]] = {}
    for column in receipt.columns:
        for note in column.notes:
            noted.setdefault(note, []).append(column.name)
    for note, names in noted.items():
        st.caption(md(f"{quoted(names)}: {note}"))
