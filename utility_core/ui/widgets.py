"""Small pieces that every page uses."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import pandas as pd
import streamlit as st

from utility_core.errors import InputError
from utility_core.figures.style import PLOT_CONFIG
from utility_core.output import csv_bytes
from utility_core.progress import Progress

Tone = Literal["good", "bad", "unsure", "neutral"]
VERDICT_TONES: dict[str, Tone] = {
    "kept": "good",
    "lost": "bad",
    "cannot tell": "unsure",
    "nothing to lose": "neutral",
}

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites these after Markdown's escapes are gone: links, emoji and icon codes, arrows and dashes.
_REWRITTEN = re.compile(r"(:(?=[\w/+-])|@(?=\w)|(?<=www)(?=\.)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S)))")


def md(text: object) -> str:
    """Users' text, or a message that holds some, for anything that renders Markdown."""
    parted = _REWRITTEN.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", parted)


def heading(title: str, question: str) -> None:
    """A page's title and the question that it answers."""
    st.title(title, anchor=False)
    st.caption(question)


def answer(sentence: str, tone: Tone = "neutral") -> None:
    """The plain sentence that a page leads with. It is escaped here."""
    box, icon = {
        "good": (st.success, "check_circle"),
        "bad": (st.error, "trending_down"),
        "unsure": (st.warning, "help"),
        "neutral": (st.info, "lightbulb"),
    }[tone]
    box(f"**{md(sentence)}**", icon=f":material/{icon}:")


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        st.warning(md(warning), icon=":material/warning:")


def show_stale(button: str) -> None:
    st.warning(
        f"These results are from earlier settings or data. Press **{button}** to bring them up to date.",
        icon=":material/history:",
    )


@contextmanager
def reported() -> Iterator[None]:
    """Show bad input as a message here, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        st.error(md(error), icon=":material/error:")


@contextmanager
def working() -> Iterator[Progress]:
    """A progress bar with a Cancel button.

    Any click makes Streamlit stop the script at its next call, which is the next report of progress.
    """
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, "Starting")
        st.button("Cancel", icon=":material/stop_circle:")

    def show(share: float, doing: str) -> None:
        bar.progress(min(max(share, 0.0), 1.0), md(doing))

    try:
        yield show
    finally:
        place.empty()


def chart(figure: Any, key: str, **options: Any) -> Any:
    """Place a figure from `utility_core.figures`. Tests find it as `.st-key-<key>`."""
    return st.plotly_chart(figure, key=key, config=PLOT_CONFIG, **options)


def download(label: str, content: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """A download whose content is made on the click, outside the script: it cannot read session state."""
    st.download_button(label, content, file_name, icon=":material/download:", on_click="ignore", **options)


def download_csv(
    label: str, frame: pd.DataFrame | Callable[[], pd.DataFrame], file_name: str, **options: Any
) -> None:
    download(
        label, lambda: csv_bytes(frame() if callable(frame) else frame), file_name, mime="text/csv", **options
    )
