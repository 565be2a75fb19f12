"""Downloading a release in a format of the user's choice."""

from collections.abc import Callable

import streamlit as st

from utility_core.errors import InputError
from utility_core.tables.formats.write import FORMATS, default_suffix, table_bytes, writing_notes
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.downloads import Named
from utility_core.ui.widgets import download, file_stem, md, show_error

_PLAIN = "plain.csv"


def download_release(
    table: Table,
    key: str,
    make: Callable[[], Table],
    *,
    disabled: bool = False,
) -> None:
    """The default is the original's format and dialect.

    `make` gives the table as it is at the click, and the file is named after that one.
    """
    workspace = state.workspace()
    original = workspace.inputs.table or table
    reading = original.reading
    titles = {suffix: f"{kind.title} ({suffix})" for suffix, kind in FORMATS.items()}
    default = default_suffix(original)
    if reading.separator and (reading.separator, reading.encoding) != (",", "utf-8"):
        titles[default] = f"{FORMATS[default].title}, like the original"
        titles[_PLAIN] = "CSV, commas and UTF-8"
    # A choice made for another original does not outlive it.
    held, choose = form.remembered(f"{key}/format", list[str]())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = form.choice(
            "Format",
            held[1] if held[:1] == [original.name] else default,
            titles,
            lambda new: choose([original.name, new]),
            key=f"{key}-format",
            width=240,
        )
        suffix, like = picked.removeprefix("plain"), None if picked == _PLAIN else original
        name = file_stem(table.name) + suffix

        def content() -> Named:
            made = make()
            return Named(table_bytes(made, name, like), file_stem(made.name) + suffix)

        notes, refusal = [], None
        try:
            notes = workspace.memo(
                f"{key} notes",
                (table.digest, table.interpretation, picked),
                lambda: writing_notes(table, name, like),
            )
        except InputError as error:
            refusal = error
        download(
            "Download the release",
            content,
            name,
            key=f"{key}-download",
            disabled=disabled or refusal is not None,
        )
    if refusal:
        show_error(refusal)
    for note in notes:
        st.caption(md(note))
