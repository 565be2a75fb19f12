"""A table's findings with their remedies, for any page."""

from dataclasses import fields

import streamlit as st

from utility_core.disclosure import wording
from utility_core.disclosure.findings import Remedy
from utility_core.ui import state
from utility_core.ui.widgets import Tone, md


def risk_tone(risk: wording.Document) -> Tone:
    """Green only where every check ran and found nothing."""
    if risk["status"] == "no_finding":
        return "neutral" if risk["not_checked"] else "good"
    return "bad" if risk["status"] == "stop" else "unsure"


def show_findings(risk: wording.Document, key: str) -> None:
    """A red box for each stop, an amber line for each caution, and what was not checked."""
    for place, finding in enumerate(risk["findings"]):
        stop = finding["severity"] == "stop"
        with st.container(horizontal=True, vertical_alignment="center", key=f"{key}-finding-{place}"):
            with st.container(width="stretch"):
                box, icon = (st.error, "block") if stop else (st.warning, "warning")
                box(
                    f"**{'Stop' if stop else 'Caution'}.** {md(finding['sentence'])}",
                    icon=f":material/{icon}:",
                )
            _remedy_button(Remedy.from_json(finding["remedy"]), f"{key}-remedy-{place}")
    if sentence := wording.not_checked_sentence(risk):
        st.caption(md(sentence))


def _remedy_button(remedy: Remedy, key: str) -> None:
    workspace = state.workspace()
    table, roles = workspace.inputs.table, workspace.inputs.roles
    purpose = "Opens Anonymise, to make a new release. This file does not change."
    if remedy.role:
        purpose = f"Changes the columns' roles. {purpose}"
    if not st.button(md(remedy.label), key=key, help=purpose, width=260, wrap=True):
        return
    # A result from earlier settings may name columns that have gone, or have another role by now.
    if table and all(name in table.columns and name != roles.target for name in remedy.columns):
        mended = remedy.apply(roles)
        if mended != roles:
            workspace.set_roles(**{own.name: getattr(mended, own.name) for own in fields(mended)})
            workspace.notices = [f"The roles have changed ({remedy.label}). Make a release with them."]
    st.switch_page("pages/anonymise.py")
