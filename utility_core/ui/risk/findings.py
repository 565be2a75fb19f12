"""A table's findings: written out with their remedies, or as a count that leads to them."""

from collections.abc import Iterable
from dataclasses import fields

import streamlit as st

from utility_core.disclosure import wording
from utility_core.disclosure.findings import Checks, Remedy
from utility_core.disclosure.verdict import safety
from utility_core.errors import InputError
from utility_core.recipes.steps import STEPS
from utility_core.tables.columns.column import Column
from utility_core.tables.roles import Roles
from utility_core.ui import state
from utility_core.ui.widgets import md, warning_lines
from utility_core.workspace.recipes import add_step
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.risk import MeasureRisk

_BADGES = {"stop": ":red-badge[:material/block: Stop]", "caution": ":orange-badge[:material/warning: Check]"}


def show_findings(risk: Checks, key: str) -> None:
    """A line for each, and what was not checked. A remedy is a button only where a click can apply it."""
    for place, finding in enumerate(risk.findings):
        remedy, mended = finding.remedy, _mended(finding.remedy)
        steps = _steps(remedy)
        advice = "" if mended or steps else f" *{md(remedy.label)}\\.*"
        with st.container(horizontal=True, vertical_alignment="center", key=f"{key}-finding-{place}"):
            st.markdown(f"{_BADGES[finding.severity]} {md(finding.sentence)}{advice}", width="stretch")
            purpose = "Changes the columns' roles, and makes a new release on Anonymise."
            if mended and st.button(md(remedy.label), key=f"{key}-remedy-{place}", help=purpose, wrap=True):
                workspace = state.workspace()
                workspace.set_roles(**{entry.name: getattr(mended, entry.name) for entry in fields(mended)})
                workspace.notices = [f"The roles have changed: {remedy.label}."]
                st.switch_page("pages/anonymise.py")
            purpose = "Adds a step to the recipe, and makes a new release on Anonymise."
            if steps and st.button(md(remedy.label), key=f"{key}-step-{place}", help=purpose, wrap=True):
                for column in steps:
                    add_step(state.workspace(), STEPS[remedy.step], column)
                state.workspace().notices = [f"The recipe has a new step: {remedy.label}."]
                st.switch_page("pages/anonymise.py")
    if sentence := wording.not_checked_sentence(risk):
        st.caption(md(sentence))


def count_findings(risk: Checks, release: str, key: str) -> None:
    """For a loaded release: the count, which opens Risk on it. A stop is written out all the same."""
    show_findings(Checks(findings=risk.stops), key)
    if st.button(
        md(safety(risk).brief), key=f"{key}-count", type="tertiary", icon=":material/person_search:"
    ):
        state.workspace().ask(MeasureRisk, table=release)
        st.switch_page("pages/risk.py")


def show_notes(warnings: Iterable[str]) -> None:
    """As `warning_lines`, without that about identifiers, which has its finding."""
    warning_lines([text for text in warnings if getattr(text, "parameters", ()) != ("identifiers",)])


def _steps(remedy: Remedy) -> list[Column]:
    """The columns for which the recipe lacks the remedy's step."""
    workspace = state.workspace()
    if not remedy.step or workspace.inputs.table is None:
        return []
    steps = workspace.state.request(Anonymise).steps
    done = {name for step in steps if step["step"] in (remedy.step, "drop") for name in step["columns"]}
    names = [name for name in remedy.columns if name in workspace.inputs.table.columns and name not in done]
    try:
        columns = map(workspace.reader.original(workspace.inputs).column, names)
        return list(filter(STEPS[remedy.step].suits, columns))
    except InputError:
        return []


def _mended(remedy: Remedy) -> Roles | None:
    """The roles with the remedy applied, if that changes them."""
    table, roles = state.workspace().inputs.table, state.workspace().inputs.roles
    # A result from earlier settings may name columns that have gone, or have another role by now.
    if table is None or any(name not in table.columns or name == roles.target for name in remedy.columns):
        return None
    return mended if (mended := remedy.apply(roles)) != roles else None
