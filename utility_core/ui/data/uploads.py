"""Uploaded files: read them, keep them, and read them again when a guess is overruled."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from utility_core.errors import InputError
from utility_core.tables.delimited import SEPARATORS
from utility_core.tables.read import read_table
from utility_core.tables.source import ChoiceNeeded
from utility_core.tables.table import ReadOptions, Table
from utility_core.ui import state
from utility_core.ui.widgets import md

_FORMATS = "CSV, TSV, Excel or Parquet, also packed as gzip or zip."
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "iso8859_2", "mac_roman", "cp932", "gb18030")


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes
    is_original: bool
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    """What the workspace holds of it."""
    error: InputError | None = None


def _uploads() -> list[Upload]:
    """Those that are in use, or that failed and wait for a remedy."""
    workspace = state.workspace()
    held = [workspace.table, *workspace.release_tables]
    st.session_state["uploads"] = [
        u for u in st.session_state.get("uploads", []) if u.error or u.table in held
    ]
    return st.session_state["uploads"]


def _put(table: Table, old: Table | None, is_original: bool) -> Table:
    workspace = state.workspace()
    if is_original:
        workspace.set_original(table)
    elif old in workspace.release_tables:
        workspace.release_tables[workspace.release_tables.index(old)] = table = replace(table, name=old.name)
    else:
        name = workspace.add_release(table)
        table = next(held for held in workspace.release_tables if held.name == name)
    return table


def _read(upload: Upload) -> None:
    """On failure, whatever was loaded stays loaded."""
    try:
        with st.spinner(md(f"Reading {upload.name}")):
            table = read_table(upload.content, name=upload.name, options=upload.options)
            upload.table, upload.error = _put(table, upload.table, upload.is_original), None
    except InputError as error:
        upload.error = error


def uploader(label: str, is_original: bool, purpose: str) -> None:
    name = "original" if is_original else "releases"
    files: Any = st.file_uploader(
        label, accept_multiple_files=not is_original, key=state.key(name), help=f"{purpose} {_FORMATS}"
    )
    if files:
        uploads = _uploads()
        uploads[:] = [u for u in uploads if u.table or u.is_original != is_original]
        for file in [files] if is_original else files:
            uploads.append(Upload(file.name, file.getvalue(), is_original))
            _read(uploads[-1])
        state.reset_widgets()  # which also empties the uploader: the list below it shows what is loaded
        st.rerun()


def show_failures() -> None:
    for place, upload in enumerate(_uploads()):
        if upload.error:
            st.error(md(upload.error), icon=":material/error:")
            if upload.table is None:
                with st.container(horizontal=True):
                    _overrule(upload, None, upload.is_original, f"failed-{place}")
                    if st.button("Dismiss", key=f"dismiss-{place}", type="tertiary"):
                        upload.error = None
                        st.rerun()


def overrule_button(table: Table, is_original: bool, name: str) -> None:
    _overrule(
        next((upload for upload in _uploads() if upload.table is table), None), table, is_original, name
    )


def _overrule(upload: Upload | None, table: Table | None, is_original: bool, name: str) -> None:
    options = upload.options if upload else table.options if table else ReadOptions()
    chosen: dict[str, Any] = {}

    def choose(option: str, label: str, choices: dict[Any, str], purpose: str, **more: Any) -> None:
        current = getattr(options, option)
        choices = {None: "Guess"} | ({} if current is None else {current: str(current)}) | choices
        chosen[option] = st.selectbox(
            label,
            list(choices),
            list(choices).index(current),
            lambda choice: choices.get(choice, choice),
            state.key(f"{option}-{name}"),
            purpose,
            **more,
        )

    with (
        st.popover("Read it differently", icon=":material/tune:"),
        st.form(state.key(f"read-{name}"), border=False),
    ):
        offered = upload.error.choices if upload and isinstance(upload.error, ChoiceNeeded) else ()
        archive = bool(offered and upload and upload.options.member is None and table is None)
        if upload and (members := offered if archive else table.reading.members if table else ()):
            choose("member", "File in the archive", {m: m for m in members}, "Which file holds the table.")
        if upload and table and table.reading.sheets:
            choose("sheet", "Sheet", {s: s for s in table.reading.sheets}, "Which sheet holds the table.")
        elif upload:
            marks = {mark: word.capitalize() for word, mark in SEPARATORS.items()}
            choose("separator", "Separator", marks, "What stands between cells.", accept_new_options=True)
            encodings = {encoding: encoding for encoding in _ENCODINGS}
            choose(
                "encoding",
                "Encoding",
                encodings,
                "Try another if accents look wrong.",
                accept_new_options=True,
            )
        if upload:
            chosen["header_row"] = st.number_input(
                "Header row",
                min_value=0,
                value=options.header_row,
                placeholder="Guess",
                key=state.key(f"header-{name}"),
                help="The line that holds the column names, counted from 1. Give 0 if there is none.",
            )
        choose(
            "decimal", "Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}, "It decides what 1,234 is."
        )
        orders = {"dmy": "Day first", "mdy": "Month first"}
        choose("date_order", "Date order", orders, "It decides what 01/02/2024 is.")
        if table and not is_original:
            columns = {"": "None"} | {column: column for column in table.columns}
            choose("count_column", "Count column", columns, "It says how many people each row stands for.")
        if st.form_submit_button("Read again", type="primary"):
            if upload:
                upload.options = replace(options, **chosen)
                _read(upload)
            elif table:
                _put(replace(table, options=replace(options, **chosen)), table, is_original)
            state.reset_widgets()
            st.rerun()
