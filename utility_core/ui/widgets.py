"""Small pieces that every page uses."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from utility_core.display import Block, Chart, Text, TextTable
from utility_core.display import Tone as Tone
from utility_core.errors import InputError, worded
from utility_core.figures.style import PLOT_CONFIG
from utility_core.measures import SCORES
from utility_core.options import control
from utility_core.ui.downloads import Named, Offer, address

_UNSCROLLED_ROWS = 30
_OPEN_WARNINGS = 2
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites these after Markdown's escapes are gone: links, emoji and icon codes, arrows and dashes.
_REWRITTEN = re.compile(r"(:(?=[\w/+-])|@(?=\w)|(?<=www)(?=\.)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S)))")


def md(text: object) -> str:
    """Users' text, or a message that holds some, for anything that renders Markdown.

    A message is worded for a page: with its control, and with shares in percent.
    """
    text = text.message if isinstance(text, InputError) else text
    text = worded(text, control, percent=True) if isinstance(text, str) else text
    parted = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", parted)


def heading(title: str, question: str) -> DeltaGenerator:
    """A page's title and the question that it answers. Returns the right end of their line, for buttons."""
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(title, anchor=False, width="content")
        st.caption(question, width="content")
        return st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center")


def answer(sentence: str, tone: Tone = "neutral") -> None:
    """The plain sentence that a page leads with. It is escaped here."""
    box, icon = {
        "good": (st.success, "check_circle"),
        "bad": (st.error, "cancel"),
        "unsure": (st.warning, "help"),
        "neutral": (st.info, "lightbulb"),
    }[tone]
    box(f"**{md(sentence)}**", icon=f":material/{icon}:")


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        st.warning(md(warning), icon=":material/warning:")


def warning_lines(warnings: Sequence[str]) -> None:
    """Lines, since a page has one banner. Many are folded, as the same ones stand on every page."""
    if not warnings:
        return
    many = len(warnings) > _OPEN_WARNINGS
    with st.expander(f":orange[:material/warning:] {len(warnings)} warnings") if many else st.container():
        for text in warnings:
            st.markdown(f":orange[:material/warning:] {md(text)}")


def show_error(error: InputError | str) -> None:
    st.error(md(error), icon=":material/error:")


@contextmanager
def reported() -> Iterator[None]:
    """Show bad input as a message here, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        show_error(error)


def chart(figure: Any, key: str, **options: Any) -> Any:
    """Place a figure from `utility_core.figures`. Tests find it as `.st-key-<key>`."""
    return st.plotly_chart(figure, key=key, config=PLOT_CONFIG, **options)


def text_table(frame: pd.DataFrame, left: int = 1) -> None:
    """A small table of text. The columns after the first `left` hold numbers, aligned on the right."""
    helps = {measure.title: measure.help for measure in SCORES.values()}
    columns = {
        name: st.column_config.TextColumn(help=helps.get(name), alignment="left" if place < left else "right")
        for place, name in enumerate(frame.columns)
    }
    st.dataframe(
        frame,
        hide_index=True,
        column_config=columns,
        height="content" if len(frame) <= _UNSCROLLED_ROWS else "auto",
    )


def show(blocks: Iterable[Block], key: str = "chart") -> None:
    """Draw a result's blocks. Its charts are numbered after `key`."""
    for place, block in enumerate(blocks):
        match block:
            case TextTable(header, rows, left):
                text_table(pd.DataFrame(rows, columns=header), left)
            case Chart(figure):
                chart(figure, f"{key}-{place}")
            case Text("good" | "bad" | "unsure" | "neutral" as tone, line):
                answer(line, tone)
            case Text("h1" | "h2" | "h3", line):
                st.subheader(md(line), anchor=False)
            case Text("caution", line):
                show_warnings([line])
            case Text(style, line):
                (st.caption if style == "note" else st.markdown)(md(line))


def file_stem(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.lower()).strip("-.") or "release"


def download(label: str, content: Callable[[], bytes | Named], file_name: str, **options: Any) -> None:
    """A download whose content is made on the click, outside the script: it cannot read session state.

    Use it for what is on the screen as it stands; for a result, use `work.download_result`.
    """
    options = {"key": f"download-{label}-{file_name}", "icon": ":material/download:"} | options
    offer = Offer(content, file_name, options.pop("mime", "application/octet-stream"))
    st.link_button(label, address(options["key"], None if options.get("disabled") else offer), **options)
