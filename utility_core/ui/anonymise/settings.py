"""The Anonymise page's settings, which remake the release as they move wherever that is quick."""

from functools import partial
from typing import Any

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.tables.original import Original
from utility_core.ui import form, state, work
from utility_core.ui.anonymise.parameters import dial_slider, parameter_control
from utility_core.workspace.requests.anonymise import Anonymise

FORM = form.Form(Anonymise)
_LIVE_SECONDS = 15.0
"""It leaves room for a synthesiser, which is run again for each fold of its curve."""
_LIVE_CELLS = 300_000
"""Rows times quasi-identifiers up to which a method that has not yet been timed is taken to be quick."""


def sidebar(original: Original) -> str | None:
    """Gives the secret."""
    st.subheader("Settings", anchor=False)
    request, titles = FORM.request, {key: method.title for key, method in METHODS.items()}
    purpose = "\n\n".join(f"**{method.title}**. {method.about}" for method in METHODS.values())
    method = METHODS[
        form.choice("Method", request.method, titles, _switch, key=FORM.key("method"), help=purpose)
    ]
    st.caption(method.about)
    values, declared = request.arguments(original.roles.target), method.parameters()
    # One that needs a sensitive column stays while it is set, so that it can be unset.
    names = [
        name
        for name, own in declared.items()
        if name not in method.goal_parameters()
        and (original.roles.sensitive or not own.needs_sensitive or name in values)
    ]

    def show(name: str) -> None:
        value, apply = values.get(name, getattr(method, name)), partial(_set, name)
        parameter_control(declared[name], value, apply, FORM.key(f"{method.key}-{name}"), original)
        if name == method.dial() and declared[name].type in ("integer", "number"):
            dial_slider(declared[name], value, apply, FORM.key(f"{method.key}-slider"), original.table.rows)

    for name in names:
        if not declared[name].advanced:
            show(name)
    if not original.roles.sensitive and any(own.needs_sensitive for own in declared.values()):
        st.caption("For l-diversity or t-closeness, choose a sensitive column under **Columns**.")
    if goals := method.goals_for(original.roles.target):
        purpose = "The least loss keeps most detail overall, but may blur the very column that predicts best."
        goal = form.choice(
            "Levels",
            request.goal,
            {key: own.title for key, own in goals.items()},
            lambda key: _ask(goal=None if key == next(iter(goals)) else key),
            key=FORM.key("goal"),
            widget=st.radio,
            help=purpose,
        )
        for name in () if goals[goal].swept else goals[goal].values:
            show(name)
    advanced = [name for name in names if declared[name].advanced]
    if not (advanced or method.uses_secret):
        return None
    with st.expander("More settings", expanded=any(name in values for name in advanced)):
        for name in advanced:
            show(name)
        return form.secret_input(Anonymise.slot) if method.uses_secret else None


def _switch(key: str) -> None:
    """Keep the values of the parameters that mean the same to the other method, such as k."""
    request = FORM.request
    before, after = METHODS[request.method].parameters(), METHODS[key].parameters()
    own = METHODS[request.method].goal_parameters()
    shared = {
        n: value for n, value in request.parameters.items() if after.get(n) == before[n] and n not in own
    }
    _ask(method=key, goal=None, parameters=shared)


def _set(name: str, value: Any) -> None:
    _ask(parameters=FORM.request.parameters | {name: value})


def _ask(**changes: Any) -> None:
    FORM.ask(**changes)
    work.follow(Anonymise, _is_quick, st.session_state.get(f"{Anonymise.slot}-secret") or None)


def _is_quick() -> bool:
    now, request = state.workspace().state, FORM.request
    run = now.runs.get(Anonymise.slot)
    last, seconds = (run.request, run.result._context.get("seconds")) if run else (None, None)
    if seconds and isinstance(last, Anonymise) and (last.method, last.goal) == (request.method, request.goal):
        return seconds <= _LIVE_SECONDS
    table = now.inputs.table
    return table is not None and table.rows * len(now.inputs.roles.quasi_identifiers) <= _LIVE_CELLS
