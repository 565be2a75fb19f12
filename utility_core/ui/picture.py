"""The top of a page: its main picture, and then its one sentence."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from utility_core.ui import form, state, work
from utility_core.ui.widgets import Tone, chart, md
from utility_core.workspace.request import Request

_QUICK_ROWS = 500_000
_QUICK_SECONDS = 15.0
_PANEL_HEIGHT = 352
"""That of Evaluate's panels, whose style magnifies them on a projector."""


def is_quick(kind: type[Request[Any]], tables: int = 1) -> bool:
    """Whether work on so many tables of the original's size may start by itself."""
    workspace = state.workspace()
    if (table := workspace.inputs.table) and table.rows * tables <= _QUICK_ROWS:
        return True
    return workspace.durations.get(kind.slot, float("inf")) <= _QUICK_SECONDS


def start(kind: type[Request[Any]], quick: Callable[[], bool], secret: str | None = None) -> None:
    """Start what the page lacks, if that is quick, and draw the page again with its progress."""
    if work.start_once(kind, quick, secret):
        if job := state.workspace().jobs.get(kind.slot):
            job.wait(0.3)
        st.rerun()


def button_if_needed(
    kind: type[Request[Any]], label: str, icon: str, *, again: bool = False, **options: Any
) -> None:
    """For work that is slow, has failed or was cancelled; with `again`, also for work that is current."""
    current = work.is_current(kind)
    if (again or not current) and not state.workspace().is_working_on(kind):
        work.run_button(kind, label, icon, type="secondary" if current else "primary", **options)


def picture(
    key: str, figure: Any, *, current: bool, waiting: str = "", live: bool = False, **options: Any
) -> Any:
    """A figure, faded unless it is `current`; with None, a frame of its size that says `waiting`.

    It fills the window, unless it is `live` under a slider: a chart that stretches blinks at every change.
    """
    height: Any = _PANEL_HEIGHT if live else "stretch"
    if live:
        place = st.container(key=f"panel-{key}")
    else:
        place = st.container(key=f"picture-{key}").container(key=f"canvas-{key}", height=380, border=False)
    with place:
        if figure is None:
            with st.container(key=f"waiting-{key}", height=height, vertical_alignment="center"):
                st.markdown("\n\n".join(map(md, waiting.splitlines())), text_alignment="center")
            return None
        event = chart(figure.update_layout(height=None), key, height=height, **options)
    if not current:
        st.html(f"<style>.st-key-{key} {{ opacity: 0.45; }}</style>")
    return event


def sentence(kind: type[Request[Any]], button: str, said: tuple[str, Tone] | None) -> None:
    """The page's one banner: why there is no result, or else what the result says."""
    workspace = state.workspace()
    cancelled = kind.slot in workspace.cancelled and not work.is_current(kind)
    with st.container():
        if form.problems() or kind.slot in workspace.failures or cancelled:
            work.show_ending(kind)
            if said and not work.is_current(kind):
                st.badge("What is shown is from earlier settings", icon=":material/history:", color="orange")
        elif said:
            work.lead(kind, button, *said)
