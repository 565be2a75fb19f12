"""The Anonymise page's settings, which remake the release as they move wherever that is quick."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.recipes.make import NoMethod
from utility_core.recipes.steps import STEPS
from utility_core.tables.original import Original
from utility_core.ui import form, state, work
from utility_core.ui.anonymise.parameters import dial_slider, parameter_control
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.dial import MeasureDial
from utility_core.workspace.requests.step_costs import MeasureStepCosts

FORM = form.Form(Anonymise)
_LIVE_SECONDS = 15.0
"""After a release whose first curve took longer, a changed setting waits for the button."""
_LIVE_CELLS = 300_000
"""Rows times quasi-identifiers up to which a method that has not yet been timed is taken to be quick."""


def sidebar(original: Original) -> str | None:
    """Gives the secret."""
    st.subheader("Settings", anchor=False)
    request, titles = FORM.request, {key: method.title for key, method in METHODS.items()}
    purpose = "\n\n".join(f"**{method.title}**. {method.about}" for method in METHODS.values())
    titles |= {NoMethod.key: NoMethod.title} if request.steps else {}
    form.choice("Method", request.method, titles, _switch, key=FORM.key("method"), help=purpose)
    method = request.kind
    st.caption(method.about)
    values, declared = request.arguments(original.roles.target), method.parameters()
    # One that needs a sensitive column stays while it is set, so that it can be unset.
    names = [
        name
        for name, parameter in declared.items()
        if name not in method.goal_parameters()
        and (original.roles.sensitive or not parameter.needs_sensitive or name in values)
    ]

    def show(name: str) -> None:
        value, apply = values.get(name, getattr(method, name)), partial(_set, name)
        parameter_control(declared[name], value, apply, FORM.key(f"{method.key}-{name}"), original)
        if name == method.dial() and declared[name].type in ("integer", "number"):
            dial_slider(declared[name], value, apply, FORM.key(f"{method.key}-slider"), original.table.rows)

    for name in names:
        if not declared[name].advanced:
            show(name)
    if not original.roles.sensitive and any(parameter.needs_sensitive for parameter in declared.values()):
        st.caption("For l-diversity or t-closeness, choose a sensitive column under **Columns**.")
    if goals := method.goals_for(original.roles.target):
        purpose = "The least loss keeps most detail overall, but may blur the very column that predicts best."
        goal = form.choice(
            "Levels",
            request.goal,
            {key: able.title for key, able in goals.items()},
            lambda key: ask(goal=None if key == next(iter(goals)) else key),
            key=FORM.key("goal"),
            widget=st.radio,
            help=purpose,
        )
        for name in () if goals[goal].swept else goals[goal].values:
            show(name)
    advanced = [name for name in names if declared[name].advanced]
    keyed = any(STEPS[step["step"]].keyed or STEPS[step["step"]].draws for step in request.steps)
    secret = _secret() if keyed else None
    if advanced or (method.uses_secret and not keyed):
        with st.expander("More settings", expanded=any(name in values for name in advanced)):
            for name in advanced:
                show(name)
            secret = _secret() if method.uses_secret and not keyed else secret
    return secret


def _secret() -> str | None:
    """A release that was made under another secret must not pass for one under this."""
    return form.secret_input(Anonymise.slot, lambda: state.workspace().remake(Anonymise, _typed_secret()))


def _typed_secret() -> str | None:
    return st.session_state.get(f"{Anonymise.slot}-secret") or None


def _switch(key: str) -> None:
    """Keep the values of the parameters that mean the same to the other method, such as k."""
    request = FORM.request
    before, after = request.kind.parameters(), METHODS.get(key, NoMethod).parameters()
    of_goals = request.kind.goal_parameters()
    shared = {
        n: value for n, value in request.parameters.items() if after.get(n) == before[n] and n not in of_goals
    }
    ask(method=key, goal=None, parameters=shared)


def _set(name: str, value: Any) -> None:
    ask(parameters=FORM.request.parameters | {name: value})


def ask(**changes: Any) -> None:
    """Change the request, and make its release if that is quick."""
    before = FORM.request
    after = replace(before, **changes)
    # A saved recipe's bands are those of its own levels.
    levels = [(one.method, one.goal, one.parameters.get("levels")) for one in (before, after)]
    FORM.ask(**changes | ({} if levels[0] == levels[1] else {"recodings": {}}))
    if state.workspace().state.status(Anonymise) != "current":
        for kind in (MeasureDial, MeasureStepCosts):  # they would hold the new release up
            state.workspace().cancel(kind, quietly=True)
    work.follow(Anonymise, is_quick, _typed_secret())


def is_quick() -> bool:
    now, request = state.workspace().state, FORM.request
    run = now.runs.get(Anonymise.slot)
    last, seconds = run and run.request, state.workspace().waits.get(Anonymise.slot)
    same = isinstance(last, Anonymise) and (last.method, last.goal) == (request.method, request.goal)
    # A first release also measures the original and may compile, neither of which is done again.
    if seconds and same and (seconds <= _LIVE_SECONDS or Anonymise.slot not in state.workspace().first_runs):
        return seconds <= _LIVE_SECONDS
    table = now.inputs.table
    return table is not None and table.rows * len(now.inputs.roles.quasi_identifiers) <= _LIVE_CELLS
