"""The releases side by side. A cell chooses its release, and leads to its page."""

from typing import Any

import streamlit as st

from utility_core.assessment import Assessment
from utility_core.display import Cell
from utility_core.errors import InputError
from utility_core.evaluation.overview import Answers, overview
from utility_core.evaluation.results import Evaluation
from utility_core.tables.table import Table
from utility_core.ui import state
from utility_core.ui.widgets import md
from utility_core.workspace.request import Request
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate

_PAGES = (None, None, "estimates", "risk")
_STICKY = "position: sticky; inset-block: 0; z-index: 1; background: Canvas;"
_MARKS = {
    "good": ":green[:material/check_circle:]",
    "neutral": ":blue[:material/info:]",
    "unsure": ":orange[:material/error:]",
    "bad": ":red[:material/cancel:]",
}
"""Each has a shape of its own, for those who cannot tell the colours apart."""


def show_overview() -> None:
    workspace, chosen = state.workspace(), state.chosen_release()
    sketch, releases = workspace.provisional(Evaluate), workspace.inputs.releases
    evaluation = workspace.state.result(Evaluate)
    fresh = workspace.state.status(Evaluate) == "current"
    if sketch and sketch.whole:
        evaluation, fresh = sketch.evaluation, True
    table = overview([_answers(release, evaluation, fresh) for release in releases])
    with st.container(key="overview", gap=None):
        with st.container(key="overview-head", horizontal=True):
            for title in table.header:
                st.caption(md(title))
        for place, (release, row) in enumerate(zip(releases, table.rows, strict=True)):
            with st.container(key=f"overview-row-{place}", horizontal=True):
                on = release.name == chosen
                mark = f":primary[:material/radio_button_{'checked' if on else 'unchecked'}:]"
                labels = [f"{mark} {'**' * on}{md(row[0])}{'**' * on}", *map(_label, row[1:])]
                for column, (label, page) in enumerate(zip(labels, _PAGES, strict=True)):
                    key = f"overview-{column}-{place}"
                    pressed = st.button(label, key=key, type="tertiary", on_click=_choose, args=(place,))
                    if pressed and page:
                        st.switch_page(f"pages/{page}.py")
    place = [release.name for release in releases].index(chosen or "")
    earlier = "" if fresh or not evaluation else '[class*="st-key-overview-1-"] { opacity: 0.45; }'
    # Among more releases than fit, the chosen one stays in sight.
    held = f".st-key-overview > :nth-child({place + 2}) {{ {_STICKY} }}"
    st.html(f"<style>.st-key-overview-row-{place} {{ background: var(--chosen); }} {held} {earlier}</style>")


def _choose(place: int) -> None:
    """By its place, as Streamlit would keep a name after "Forget my data"."""
    workspace = state.workspace()
    for release in workspace.inputs.releases[place : place + 1]:
        workspace.ask(Evaluate, release=release.name)


def _label(cell: str) -> str:
    return f"{_MARKS[cell.tone]} {md(cell)}" if isinstance(cell, Cell) else f":gray[{md(cell)}]"


def _answers(table: Table, evaluation: Evaluation | None, fresh: bool) -> Answers:
    workspace, name = state.workspace(), table.name
    result = next((one for one in evaluation.releases if one.name == name), None) if evaluation else None
    compared = workspace.state.current(CompareRequest)
    try:
        assessment = result.assessment if result and fresh else Assessment(workspace.release(table))
    except InputError:
        return Answers(name, *["Does not fit the original"] * 3)
    return Answers(
        result.title if result else name,
        result.usefulness() if result else _lacking("Not evaluated", Evaluate),
        compared.release(name) if compared else _lacking("Not compared", Evaluate, CompareRequest),
        assessment.known_risk() or _lacking("Not checked", Evaluate),
    )


def _lacking(otherwise: str, *kinds: type[Request[Any]]) -> str:
    return "Working…" if any(map(state.workspace().is_working_on, kinds)) else otherwise
