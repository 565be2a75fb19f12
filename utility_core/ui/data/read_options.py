"""The form that overrules the guesses made in reading a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from utility_core.options import READING
from utility_core.tables.formats.separator import SEPARATORS
from utility_core.tables.reading import Reading, ReadOptions

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "iso8859_2", "mac_roman", "cp932", "gb18030")


def ask_options(
    key: str, options: ReadOptions, reading: Reading, has_file: bool, counts: Sequence[str] = ()
) -> ReadOptions | None:
    """The options, once "Read again" is pressed. `counts` are the columns that could hold counts."""
    key = f"{key}-{hash(options)}"  # the form shows the options in use, also after an undo
    chosen: dict[str, Any] = {}

    def choose(option: str, titles: Mapping[Any, str], **more: Any) -> None:
        current = getattr(options, option)
        titles = {None: "Guess", **({} if current is None else {current: str(current)}), **titles}
        place, label, purpose = list(titles).index(current), READING[option].label, READING[option].sentence
        chosen[option] = st.selectbox(
            label, list(titles), place, lambda one: titles.get(one, one), f"{option}-{key}", purpose, **more
        )

    unknown = reading.format == Reading().format
    with (
        st.popover("Read it differently", icon=":material/tune:", key=f"differently-{key}"),
        st.form(f"read-{key}", border=False),
    ):
        if has_file and reading.members:
            choose("member", {m: m for m in reading.members})
        if has_file and reading.sheets:
            choose("sheet", {s: s for s in reading.sheets})
        if has_file and (unknown or reading.separator):
            marks = {mark: word.capitalize() for word, mark in SEPARATORS.items()}
            choose("separator", marks, accept_new_options=True)
        if has_file and reading.format not in ("workbook", "Parquet"):
            choose("encoding", {e: e for e in _ENCODINGS}, accept_new_options=True)
        if has_file and (unknown or reading.format in ("text", "workbook")):
            chosen["header_row"] = st.number_input(
                READING["header_row"].label,
                min_value=0,
                value=options.header_row,
                placeholder="Guess",
                key=f"header-{key}",
                help=READING["header_row"].sentence,
            )
        choose("decimal", {".": "Point (1.5)", ",": "Comma (1,5)"})
        orders = {"dmy": "Day first", "mdy": "Month first"}
        choose("date_order", orders)
        if counts:
            columns = {"": "None"} | {column: column for column in counts}
            choose("count_column", columns)
        return replace(options, **chosen) if st.form_submit_button("Read again", type="primary") else None
