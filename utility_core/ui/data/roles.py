"""The controls for the columns' roles."""

from collections.abc import Sequence

import streamlit as st

from utility_core.glossary import TERMS
from utility_core.tables.columns import KINDS, Kind
from utility_core.tables.table import Table
from utility_core.ui import state


def _one(label: str, columns: Sequence[str], current: str | None, purpose: str, empty: str) -> str | None:
    index = columns.index(current) if current in columns else None
    key = state.key(f"role-{label}")
    # Built without a choice and then given one, so that it can be cleared.
    if key not in st.session_state and index is not None:
        st.session_state[key] = current
    return st.selectbox(label, columns, None, key=key, help=purpose, placeholder=empty)


def _many(label: str, columns: Sequence[str], current: Sequence[str], purpose: str) -> tuple[str, ...]:
    default = [name for name in current if name in columns]
    key = state.key(f"role-{label}")
    return tuple(
        st.multiselect(label, columns, default, key=key, help=purpose, placeholder="None", wrap=True)
    )


def role_controls(table: Table) -> None:
    workspace = state.workspace()
    roles, columns = workspace.roles, table.columns
    left, right = st.columns([1, 2])
    with left:
        target = _one("Target", columns, roles.target, TERMS["Target"], "Choose a column")
    with right:
        quasi = _many("Quasi-identifiers", columns, roles.quasi_identifiers, TERMS["Quasi-identifier"])
    with st.expander("More roles, and column types"):
        first, second, third = st.columns(3)
        with first:
            sensitive = _one(
                "Sensitive column", columns, roles.first_sensitive, TERMS["Sensitive column"], "None"
            )
        with second:
            purpose = f"{TERMS['Direct identifier']} Releases made here leave it out."
            identifiers = _many("Direct identifiers", columns, roles.identifiers, purpose)
        with third:
            every = dict.fromkeys(
                [*columns, *(c for release in workspace.release_tables for c in release.columns)]
            )
            purpose = "The column that says which row of a release is which row of the original."
            id_column = _one("Id for pairing", list(every), roles.id_column, purpose, "Guess")
        kinds: dict[str, Kind] = {}
        for kind, place in zip(KINDS, st.columns(len(KINDS)), strict=True):
            with place:
                current = [name for name, own in roles.kinds.items() if own == kind]
                purpose = "Overrules the guessed type. Postcodes, for one, look numeric but are categorical."
                kinds |= dict.fromkeys(_many(f"Read as {kind}", columns, current, purpose), kind)
    workspace.set_roles(
        target=target,
        quasi_identifiers=quasi,
        sensitive=sensitive,
        identifiers=identifiers,
        id_column=id_column,
        kinds=kinds,
    )
