"""Small pieces that every page uses."""

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from utility_core.errors import READ_OPTIONS, TYPE_FLAGS, InputError, worded
from utility_core.evaluation.headline import VERDICT_TONES as VERDICT_TONES
from utility_core.evaluation.headline import Tone as Tone
from utility_core.figures.style import PLOT_CONFIG
from utility_core.tables.roles import ROLE_ARGUMENTS
from utility_core.ui.downloads import DOWNLOADS

_CONTROLS = {
    **dict.fromkeys((*ROLE_ARGUMENTS, *TYPE_FLAGS, "identifiers"), "see Columns, on the Data page"),
    **dict.fromkeys(READ_OPTIONS, "see Read it differently, on the Data page"),
    "holdout": "see Holdout, on the Data page",
    "hierarchies": "see Hierarchies, on the Anonymise page",
}
"""Where to mend a parameter. Other messages name their control, which is on the page that shows them."""
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites these after Markdown's escapes are gone: links, emoji and icon codes, arrows and dashes.
_REWRITTEN = re.compile(r"(:(?=[\w/+-])|@(?=\w)|(?<=www)(?=\.)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S)))")


def md(text: object) -> str:
    """Users' text, or a message that holds some, for anything that renders Markdown.

    A message is worded for a page: with its control, and with shares in percent.
    """
    text = text.message if isinstance(text, InputError) else text
    text = worded(text, _CONTROLS.get, percent=True) if isinstance(text, str) else text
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


def file_stem(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.lower()).strip("-.") or "release"


def download(label: str, content: Callable[[], bytes], file_name: str, **options: Any) -> None:
    """A download whose content is made on the click, outside the script: it cannot read session state.

    Use it for what is on the screen as it stands; for a result, use `work.download_result`.
    """
    # Streamlit knows a large file by its name, type, length and a few samples, and would hand out an earlier
    # one that differs only elsewhere. The key keeps the button the same while its type changes.
    mime = f"{options.pop('mime', 'application/octet-stream')}; id={secrets.token_hex(16)}"
    options = {"key": f"download-{label}-{file_name}", "icon": ":material/download:"} | options
    st.download_button(
        label, lambda: DOWNLOADS.kept(content()), file_name, mime, on_click="ignore", **options
    )
