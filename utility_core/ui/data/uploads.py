"""Uploaded files: read them, and read them again when a guess is overruled."""

from dataclasses import dataclass, field, replace
from typing import Literal

import streamlit as st

from utility_core.errors import InputError, Message
from utility_core.tables.formats.file_kinds import NotATable
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.source import ChoiceNeeded
from utility_core.tables.hierarchies.hierarchy import declared_hierarchies
from utility_core.tables.reading import Reading, ReadOptions
from utility_core.tables.suggest import declared_roles
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.data.read_options import ask_options
from utility_core.ui.widgets import md, show_error, show_warnings
from utility_core.workspace.inputs import is_built_in

Slot = Literal["original", "release", "holdout"]

_FORMATS = "CSV, Excel, Parquet, SPSS, Stata, SAS, R or an ARX project, also packed as gzip or zip."
_UNRELATED = "unrelated original"


@dataclass(frozen=True, eq=False)
class _Attempt:
    slot: Slot
    name: str
    content: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    again: bool = False
    """Whether it is a loaded table that is being read in another way."""


@dataclass(frozen=True, eq=False)
class _Failure:
    attempt: _Attempt
    message: Message
    offered: Reading | None
    """The sheets or files that there are to choose from; None where no form to read it again is wanted."""


def _failures() -> list[_Failure]:
    """They are forgotten when a table is replaced or removed."""
    return state.workspace().scratch.setdefault("failed uploads", [])


def uploader(label: str, slot: Slot, purpose: str) -> None:
    files = form.uploads(label, f"upload-{slot}", several=slot == "release", help=f"{purpose} {_FORMATS}")
    if files:
        if slot == "original":
            state.workspace().scratch.pop(_UNRELATED, None)
        _failures()[:] = [failure for failure in _failures() if failure.attempt.slot != slot]
        for name, content in files:
            _read(_Attempt(slot, name, content))
        st.rerun()


def _read(attempt: _Attempt) -> None:
    """On failure, whatever was loaded stays loaded."""
    mine = attempt.slot, attempt.name
    _failures()[:] = [
        failure for failure in _failures() if (failure.attempt.slot, failure.attempt.name) != mine
    ]
    try:
        with st.spinner(md(f"Reading {attempt.name}")):
            table = read_table(attempt.content, name=attempt.name, options=attempt.options)
            table = replace(table, upload=attempt.content)
            if attempt.slot == "original" and not attempt.again and _is_unrelated(table):
                state.workspace().scratch[_UNRELATED] = table
            else:
                _put(table, attempt.slot, attempt.again)
    except InputError as error:
        choices = error.choices if isinstance(error, ChoiceNeeded) else ()
        offered = Reading(sheets=choices) if "sheet" in error.parameters else Reading(members=choices)
        hopeless = isinstance(error, NotATable) or attempt.again
        # The error itself is not kept: its traceback holds all that was read.
        _failures().append(_Failure(attempt, error.message, None if hopeless else offered))


def _is_unrelated(table: Table) -> bool:
    """Whether there is work to lose, and the table lacks most of the columns of all that is loaded."""
    now = state.workspace().state
    inputs = now.inputs
    if inputs.table is None or not (inputs.releases or any(run.inputs.table for run in now.runs.values())):
        return False
    if is_built_in(inputs) and all(run.request.repeatable for run in now.runs.values()):
        return False
    loaded = (inputs.table, *inputs.releases)
    return all(2 * sum(bool(table.find(name)) for name in one.columns) < len(one.columns) for one in loaded)


def confirm_original() -> None:
    """Ask before a table that seems unrelated takes the original's place."""
    workspace = state.workspace()
    table, old = workspace.scratch.get(_UNRELATED), workspace.inputs.table
    if table is None or old is None:
        return
    fits = ", and no release fits it" * bool(workspace.inputs.releases)
    show_warnings(
        [
            f"'{table.name}' has other columns than '{old.name}'{fits}. "
            "Replacing the original removes its results."
        ]
    )
    with st.container(horizontal=True):
        keep = st.button(md(f"Keep '{old.name}'"), type="primary", key="keep-original")
        if st.button("Replace the original") or keep:
            del workspace.scratch[_UNRELATED]
            if not keep:
                _put(table, "original", False)
            st.rerun()


def _put(table: Table, slot: Slot, again: bool) -> None:
    workspace = state.workspace()
    old = workspace.inputs.table
    if (
        slot == "original"
        and old
        and (old.name, old.options, old.upload) == (table.name, table.options, table.upload)
    ):
        return
    if slot == "holdout":
        workspace.set_holdout(table)
    elif slot == "release" and again:
        workspace.replace_release(table.name, table)
    elif slot == "release":
        workspace.add_release(table)
    elif old and (again or (old.digest, old.variables) == (table.digest, table.variables)):
        workspace.set_original(
            table, hierarchies=None if old.digest == table.digest else declared_hierarchies(table)[0]
        )
    else:
        roles = declared_roles(table)
        workspace.set_original(
            table, roles if roles.quasi_identifiers else None, declared_hierarchies(table)[0]
        )


def show_failures(*slots: Slot) -> None:
    for failure in [failure for failure in _failures() if failure.attempt.slot in slots]:
        attempt = failure.attempt
        key = f"failed-{attempt.slot}-{attempt.name}"
        show_error(f"{failure.message}{' It stays as it was read before.' * attempt.again}")
        with st.container(horizontal=True):
            if failure.offered and (options := ask_options(key, attempt.options, failure.offered, True)):
                _read(replace(attempt, options=options))
                st.rerun()
            if st.button("Dismiss", key=f"dismiss-{key}", type="tertiary"):
                _failures()[:] = [own for own in _failures() if own is not failure]
                st.rerun()


def read_again_button(table: Table, slot: Slot) -> None:
    """A table of a study or the example has no file, so only the meaning of its cells can change."""
    counts = table.columns if slot == "release" else ()
    options = ask_options(
        f"{slot}-{table.name}", table.options, table.reading, table.upload is not None, counts
    )
    if options is None:
        return
    if options == table.options:
        _failures()[:] = [
            failure
            for failure in _failures()
            if (failure.attempt.slot, failure.attempt.again) != (slot, True)
        ]
    elif table.upload is None:
        _put(replace(table, options=options), slot, True)
    else:
        _read(_Attempt(slot, table.name, table.upload, options, again=True))
    st.rerun()
