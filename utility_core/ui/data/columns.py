"""The table of columns: a row for each, with its role, type and missing codes editable in place."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.glossary import TERMS
from utility_core.tables.columns.column import KINDS
from utility_core.tables.columns.overview import ColumnOverview, overview
from utility_core.tables.roles import COLUMN_ROLES, Roles
from utility_core.tables.table import Table, name_key
from utility_core.ui import state
from utility_core.workspace.inputs import table_key

_NO_ROLE = "–"
_CHOICES = (
    (),
    ("quasi_identifiers",),
    ("target",),
    ("sensitive",),
    ("target", "sensitive"),
    ("identifiers",),
    ("features",),
    ("features", "sensitive"),
    ("sample_weight",),
    ("quasi_identifiers", "person"),
    ("pseudonyms",),
    ("person", "pseudonyms"),
    *((key, *removed) for key in ("person", "household", "id_column") for removed in ((), ("identifiers",))),
)
_ROLE_HELP = "\n\n".join(
    [
        *(f"**{term}:** {TERMS[term]}" for term in ("Quasi-identifier", "Target", "Sensitive column")),
        f"**Direct identifier:** {TERMS['Direct identifier']} Releases made here leave it out.",
        "**Predictor:** The models use it too, but it is not anonymised.",
        "**Person or household key:** The same in all of one person's or household's rows. A person's key "
        "may be several columns together, such as two names and a date of birth.",
        "**Pseudonym:** A key that was already replaced, and names nobody.",
        "**Id for pairing:** Says which row of a release is which row of the original.",
    ]
)
_SEARCH_FROM = 16
_MOST_SHOWN = 300
_ROW_HEIGHT = 35


def column_table(table: Table) -> None:
    roles = state.workspace().inputs.roles
    names = _find(table, roles) if len(table.columns) >= _SEARCH_FROM else table.columns
    if not names:
        st.caption("No column has such a name or role.")
        return
    choices = {_title(held): held for held in (*_CHOICES, *map(roles.of, names))}
    frame = pd.DataFrame([_row(table, roles, name) for name in names])
    key = _editor_key(frame)
    config = st.column_config

    def edited() -> None:
        if key == _current_editor_key():  # a late message can name an editor that has been replaced
            _apply(names, st.session_state[key]["edited_rows"], choices)

    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        height=min(len(names), _SEARCH_FROM) * _ROW_HEIGHT + 38,
        disabled=["Column", "Examples", "Distinct", "Missing", "Remarks"],
        placeholder="",
        column_config={
            "Role": config.SelectboxColumn(options=list(choices), required=True, help=_ROLE_HELP, width=170),
            "Type": config.SelectboxColumn(
                options=KINDS,
                required=True,
                width=110,
                help="Numbers and dates get ranges and means; categories do not.",
            ),
            "Examples": config.TextColumn(width=220),
            "Distinct": config.NumberColumn(format="localized", width=75),
            "Missing": config.NumberColumn(format="localized", width=75),
            "Missing codes": config.TextColumn(
                width=125, help="Cells that mean 'not recorded', such as -9, 999."
            ),
        },
        on_change=edited,
    )
    st.caption("Double-click a role, a type or the missing codes to change them.")
    if len(names) < len(table.columns) and len(names) > 1:
        _assign_all(names, choices)


def _find(table: Table, roles: Roles) -> list[str]:
    wanted = st.text_input(
        "Find columns",
        key="find-columns",
        icon=":material/search:",
        placeholder=f"Find among {len(table.columns):,} columns, by name or role",
        label_visibility="collapsed",
    ).strip()
    names = [
        name
        for name in table.columns
        if not wanted or any(name_key(wanted) in name_key(text) for text in (name, _title(roles.of(name))))
    ]
    if len(names) > _MOST_SHOWN:
        st.caption(f"The first {_MOST_SHOWN} of {len(names):,} columns. Search for the others.")
    return names[:_MOST_SHOWN]


def _assign_all(names: list[str], choices: Mapping[str, tuple[str, ...]]) -> None:
    turn = st.session_state.get("turn of role-for-all", 0)
    key = f"role-for-all-{turn}"

    def assign() -> None:
        if st.session_state.get("turn of role-for-all", 0) == turn and (title := st.session_state[key]):
            st.session_state["turn of role-for-all"] = turn + 1  # a new, empty box
            _apply(names, {row: {"Role": title} for row in range(len(names))}, choices)

    several = {"quasi_identifiers", "sensitive", "identifiers", "features"}
    titles = [title for title, held in choices.items() if set(held) <= several]
    st.selectbox(f"Role for all {len(names):,} shown", titles, None, key=key, on_change=assign, width=280)


def _title(roles: tuple[str, ...]) -> str:
    words = ["removed" if role == "identifiers" and len(roles) > 1 else COLUMN_ROLES[role] for role in roles]
    return ", ".join(words).capitalize() or _NO_ROLE


def _missing_codes(roles: Roles, name: str) -> tuple[str, ...]:
    codebook = state.workspace().inputs.codebook
    declared = codebook.variable(name).missing if codebook else ()
    return tuple(dict.fromkeys((*declared, *roles.missing.get(name, ()))))


def _overview(table: Table, roles: Roles, name: str) -> ColumnOverview:
    workspace = state.workspace()
    codebook = workspace.inputs.codebook
    described, known = workspace.memo(
        "columns",
        (table_key(table), codebook and codebook.digest),
        lambda: (codebook.applied(table) if codebook else table, dict[Any, ColumnOverview]()),
    )
    settings = name, roles.kinds.get(name), _missing_codes(roles, name), name in roles.merge_spellings
    if settings not in known:
        known[settings] = overview(described, *settings)
    return known[settings]


def _row(table: Table, roles: Roles, name: str) -> dict[str, Any]:
    summary = _overview(table, roles, name)
    return {
        "Column": name,
        "Role": _title(roles.of(name)),
        "Type": summary.kind,
        "Examples": " | ".join(summary.examples),
        "Distinct": summary.distinct,
        "Missing": summary.missing,
        "Missing codes": ", ".join(_missing_codes(roles, name)),
        "Remarks": " ".join(summary.remarks),
    }


def _current_editor_key() -> str:
    return f"columns-{st.session_state.get('columns editor', (0, None))[0]}"


def _editor_key(frame: pd.DataFrame) -> str:
    """The editor lays its edits over the data. It keeps its key, and so its scroll, until they disagree."""
    turn, shown = st.session_state.get("columns editor", (0, None))
    names = hash(tuple(frame["Column"]))
    edits = st.session_state.get(_current_editor_key(), {}).get("edited_rows", {})
    if shown != names or any(
        frame.at[int(row), field] != (value or "")
        for row, edit in edits.items()
        for field, value in edit.items()
    ):
        turn += 1
    st.session_state["columns editor"] = turn, names
    return _current_editor_key()


def _apply(names: list[str], edits: Mapping[Any, Mapping[str, Any]], choices: Mapping[str, Any]) -> None:
    workspace = state.workspace()
    table, before = workspace.inputs.table, workspace.inputs.roles
    if table is None or not set(names) <= set(table.columns):  # another tab has replaced it
        return
    roles, missing = before, {}
    for row, edit in edits.items():
        name = names[int(row)]
        # Edits that were applied earlier are still among them.
        new = {field: value for field, value in edit.items() if value != _row(table, before, name)[field]}
        if "Role" in new:
            roles = roles.assigned(name, choices.get(new["Role"], ()))
        if "Missing codes" in new:
            missing[name] = tuple(filter(None, re.split(r"\s*[,;]\s*", (new["Missing codes"] or "").strip())))
        if "Type" in new:
            roles = replace(roles, kinds={c: kind for c, kind in roles.kinds.items() if c != name})
            if new["Type"] not in (None, _overview(table, roles, name).kind):
                roles = replace(roles, kinds={**roles.kinds, name: new["Type"]})
    if roles != before:
        workspace.set_roles(**vars(roles))
    for name, codes in missing.items():
        workspace.set_missing_codes(name, codes)
