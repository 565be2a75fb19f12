"""The Trade-off page's settings: what to sweep, and what every release must meet."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from utility_core.anonymization.methods import METHODS, compared_methods
from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.sweeps.grid import Grid, read_values
from utility_core.tables.original import Original
from utility_core.ui import form, state
from utility_core.ui.anonymise.parameters import parameter_control, when_empty
from utility_core.ui.estimates.choosing import choose_estimates
from utility_core.workspace.requests.sweep import Sweep

FORM = form.Form(Sweep)
_SLOW_ROWS = 500_000


def sidebar(original: Original) -> str | None:
    """Gives the secret."""
    st.subheader("Settings", anchor=False)
    titles = {key: method.title for key, method in METHODS.items()}
    chosen = FORM.pick_many("Methods", "methods", titles, help="The ways to make releases.")
    methods, request = [METHODS[key] for key in chosen], FORM.request
    taken = {
        name: parameter
        for name, parameter in Grid(methods=chosen).taken().items()
        if original.roles.sensitive or not parameter.needs_sensitive or name in request.parameters
    }
    for name, parameter in taken.items():
        if parameter.grid is not None:
            _values(name, parameter, original.table.rows)
    if not original.roles.sensitive:
        st.caption("To require l or t, choose a sensitive column under **Columns**.")
    able = (method.goals_for(original.roles.target).items() for method in methods)
    if goals := {key: goal.title for own in able for key, goal in own if goal.swept}:
        default = tuple(goals)[:1]
        form.choices(
            "Levels",
            request.goals or default,
            goals | {key: "Needs a target" for key in request.goals if key not in goals},
            lambda picked: FORM.ask(goals=() if picked == default else picked),
            key=FORM.key("goals"),
            help="How the levels of the hierarchies are chosen. Pick two to compare them.",
        )
    single = {name: parameter for name, parameter in taken.items() if parameter.grid is None}
    with st.expander("More settings", expanded=any(name in request.parameters for name in single)):
        for name, parameter in single.items():
            default = next(
                getattr(method, name) for method in METHODS.values() if name in method.parameters()
            )
            apply = partial(_set, name, default=default)
            parameter_control(
                parameter, request.parameters.get(name, default), apply, FORM.key(name), original
            )
        secret = form.secret_input(Sweep.slot) if any(method.uses_secret for method in methods) else None
    if original.roles.target:
        st.caption("The models and folds are those of the Evaluate page.")
    return secret


def _set(name: str, value: Any, default: Any) -> None:
    FORM.ask(parameters=FORM.request.parameters | {name: None if value == default else value})


def _values(name: str, parameter: Parameter, rows: int) -> None:
    usual, percent = tuple(parameter.usual(rows)), parameter.type == "share"
    values = FORM.request.parameters.get(name, usual)
    form.control(
        st.text_input,
        f"Values of {parameter.title}" if len(parameter.title) == 1 else parameter.title + " (%)" * percent,
        ", ".join(f"{100 * value if percent else value:.10g}" for value in values),
        lambda text: _set(name, read_values(text, name, parameter) or usual, usual),
        key=FORM.key(name),
        help=f"{parameter.help} Part values with commas."
        + ("" if usual else " Every release, loaded ones too, must meet the mildest."),
        placeholder="" if usual else when_empty(parameter),
    )


def estimates_box(original: Original) -> None:
    count = len(FORM.request.estimates.within(original).columns)
    with st.expander("Estimates that must hold", expanded=bool(count), icon=":material/rule:"):
        st.caption("A release is ranked only if it gives the same answer as the original to each of these.")
        choose_estimates(FORM, original)


def is_first_on_the_example() -> bool:
    """A sweep waits for its button, but for the usual one of a built-in example, which takes seconds."""
    now = state.workspace().state
    return now.credit is not None and Sweep.slot not in now.runs and FORM.request == Sweep()


def plan_sentence(original: Original) -> str:
    """What a sweep with these settings would make, and whether that is slow."""
    request = FORM.request
    with suppress(InputError):  # the run itself says what is wrong
        grid = Grid(methods=request.methods, goals=request.goals, parameters=request.parameters)
        count = len(grid.settings(original))
        slow = " That may take minutes: fewer values, models or folds are quicker."
        slow *= count * original.table.rows >= _SLOW_ROWS
        return f"The sweep makes {count} release{'s' * (count != 1)}, to rank with any that are loaded.{slow}"
    return ""


def compare_button(secret: str | None, *, disabled: bool) -> None:
    methods = compared_methods()
    purpose = f"Sweep {', '.join(METHODS[key].title.lower() for key in methods)}. It takes some minutes."
    disabled = (
        disabled
        or bool(form.problems())
        or (FORM.request.methods == methods and state.workspace().is_working_on(Sweep))
    )
    if st.button(
        "Compare all the families", icon=":material/stacked_line_chart:", help=purpose, disabled=disabled
    ):
        FORM.ask(methods=methods, privacy=None, point=None)
        state.workspace().start(Sweep, secret)
        st.rerun()
