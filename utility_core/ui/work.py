"""Starting a job from a page, and showing and downloading its result only for what it is."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from utility_core.errors import InputError
from utility_core.output import csv_bytes
from utility_core.ui import form, state
from utility_core.ui.widgets import Tone, answer, download, md, show_error
from utility_core.workspace.request import Request, Result
from utility_core.workspace.state import State

T = TypeVar("T")
_QUICK_SECONDS = 0.3
_FIRST_SECONDS = 1.5


def run_button(
    kind: type[Request[Any]], label: str, icon: str, *, secret: str | None = None, **options: Any
) -> None:
    """The button that starts the request's job. Its progress and Cancel are on every page."""
    workspace = state.workspace()
    disabled = options.pop("disabled", False) or bool(form.problems()) or workspace.is_working_on(kind)
    options = {"type": "primary", "key": f"run-{kind.slot}"} | options
    if st.button(label, icon=f":material/{icon}:", disabled=disabled, **options):
        workspace.start(kind, secret).wait(_QUICK_SECONDS)
        st.rerun()


def follow(kind: type[Request[Any]], quick: Callable[[], bool], secret: str | None = None) -> None:
    """Bring a result up to date with no button, if that is `quick`.

    Call it when a control changes, and never on a redraw: that would start again what was cancelled.
    """
    if job := state.workspace().follow(kind, quick, secret):
        job.wait_for_anything(_FIRST_SECONDS)  # so that one redraw shows the setting and its effect


def start_once(kind: type[Request[Any]], quick: Callable[[], bool], secret: str | None = None) -> bool:
    """Start what a page lacks, if that is `quick`. Returns whether it did.

    It is safe on a redraw: what has failed or was cancelled is not started again until its inputs change.
    """
    workspace, memo = state.workspace(), f"tried {kind.slot}"
    if workspace.state.status(kind) == "current":
        workspace.scratch.pop(memo, None)
        return False
    request = workspace.state.request(kind)
    asked = request, request.reads(workspace.inputs).digest
    if workspace.is_working_on(kind):
        workspace.scratch[memo] = asked
    if workspace.scratch.get(memo) == asked or form.problems() or not quick():
        return False
    workspace.scratch[memo] = asked
    workspace.start(kind, secret)
    return True


def show_ending(kind: type[Request[Any]]) -> bool:
    """Why the last job gave no whole result, or why none can start. Returns whether it said anything."""
    workspace, problems = state.workspace(), form.problems()
    with st.container():
        if problems:
            show_error("A setting cannot be used. The red note under it says why.")
        if failure := workspace.failures.get(kind.slot):
            show_error(failure)
        elif kind.slot in workspace.cancelled:
            st.info(f"{kind.title} was cancelled.", icon=":material/stop_circle:")
    return bool(problems or failure or kind.slot in workspace.cancelled)


def is_current(kind: type[Request[Any]]) -> bool:
    """Whether the result answers all that the screen's controls now ask."""
    return state.workspace().state.status(kind) == "current" and not form.problems()


def lead(kind: type[Request[Any]], button: str, sentence: str, tone: Tone = "neutral") -> None:
    """The sentence that a result leads with. An outdated one says so, and is never green."""
    with st.container(key=f"lead-{kind.slot}", gap=None):
        if is_current(kind):
            answer(sentence, tone)
        elif state.workspace().is_working_on(kind):
            answer(sentence)
            faded = f'.st-key-lead-{kind.slot} .stAlert, [class*="st-key-earlier-"]'
            st.html(f"<style>{faded} {{ opacity: 0.45; }}</style>")
            with st.container(key=f"updating-{kind.slot}"):
                st.badge("Updating: this is from earlier settings", icon=":material/history:", color="orange")
        else:
            st.warning(
                f"These results are from earlier settings or data. Press **{button}** to bring them up "
                f"to date.  \nEarlier: {md(sentence)}",
                icon=":material/history:",
            )


def at_click(kind: type[Request[Result]], content: Callable[[Result], T]) -> Callable[[], T]:
    """A download's content, from the result as it is at the click. It raises if that is then outdated."""
    workspace = state.workspace()

    def make() -> T:
        if (result := workspace.state.current(kind)) is None:
            raise InputError("The settings have changed since this result. Bring it up to date first.")
        return content(result)

    return make


def download_state(label: str, content: Callable[[State], bytes], file_name: str, **options: Any) -> None:
    """A download made from the workspace as it is at the click."""
    workspace = state.workspace()
    download(label, lambda: content(workspace.state), file_name, **options)


def download_result(
    kind: type[Request[Result]],
    label: str,
    content: Callable[[Result], bytes | pd.DataFrame],
    file_name: str,
    **options: Any,
) -> None:
    """A download of a result, which is off while that is outdated. A data frame is written as CSV."""

    def as_bytes(result: Result) -> bytes:
        made = content(result)
        return made if isinstance(made, bytes) else csv_bytes(made)

    if not is_current(kind):
        options |= {
            "disabled": True,
            "help": "The result is from earlier settings. Bring it up to date first.",
        }
    download(label, at_click(kind, as_bytes), file_name, **options)
