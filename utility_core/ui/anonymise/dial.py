"""What a step of the dial costs and buys, which is measured once the release itself is made."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from utility_core.figures.dial import dial_figure
from utility_core.ui import picture, state, work
from utility_core.ui.widgets import md
from utility_core.workspace.requests.anonymise import Anonymise, AroundRelease
from utility_core.workspace.requests.dial import MeasureDial

_QUICK_SECONDS = 30.0


def has_dial() -> bool:
    """Whether the method has one that the sidebar shows as a slider."""
    method = state.workspace().state.request(Anonymise).kind
    return (dial := method.dial()) is not None and method.parameters()[dial].type in ("integer", "number")


def measure_around(kind: type[AroundRelease[Any]], quick: Callable[[], bool], secret: str | None) -> None:
    """Start the work once the release itself is made, which comes first."""
    workspace = state.workspace()
    if made := workspace.state.current(Anonymise):
        asked = kind(around=workspace.state.request(Anonymise), digest=made.release.source.digest)
        if asked != workspace.state.request(kind):
            workspace.ask(kind, around=asked.around, digest=asked.digest)
        picture.start(kind, quick, secret)
    else:
        workspace.cancel(kind, quietly=True)


def show_dial(secret: str | None) -> None:
    workspace = state.workspace()
    measure_around(MeasureDial, _is_quick, secret)
    made = workspace.state.current(Anonymise)
    steps = workspace.state.result(MeasureDial)
    current = work.is_current(Anonymise) and work.is_current(MeasureDial)
    waiting = "What a step of the dial costs and buys will be shown here."
    figure, alt = steps and dial_figure(steps), steps and f"Bars for three settings. {steps.sentence}"
    picture.picture("steps", figure, current=current, waiting=waiting, live=True, alt=alt)
    with st.container(key="under-steps"):
        if steps and current:
            st.markdown(md(steps.sentence))
        elif workspace.is_working_on(MeasureDial) or workspace.is_working_on(Anonymise):
            st.caption("Trying one step milder and one step stronger…")
        elif failure := made and workspace.failures.get(MeasureDial.slot):
            st.caption(md(failure))
        elif made:
            work.run_button(MeasureDial, "Try a step each way", "swap_horiz", secret=secret, type="secondary")


def _is_quick() -> bool:
    workspace = state.workspace()
    took = workspace.durations.get(MeasureDial.slot, 0.0)
    in_time = took <= _QUICK_SECONDS or MeasureDial.slot in workspace.first_runs
    return in_time and picture.is_quick(MeasureDial, tables=10) and workspace.config.engine == "fast"
