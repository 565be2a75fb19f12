"""The recipe: steps for any columns, each with what it costs and buys, and the file that repeats them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from utility_core.api.anonymize import AnonymizationResult
from utility_core.errors import InputError, quoted
from utility_core.recipes.recipe import read_recipe
from utility_core.recipes.step import Step
from utility_core.recipes.steps import STEPS, make_step
from utility_core.tables.original import Original
from utility_core.ui import form, picture, state, work
from utility_core.ui.anonymise import settings
from utility_core.ui.anonymise.dial import measure_around
from utility_core.ui.anonymise.parameters import parameter_control
from utility_core.ui.widgets import md, reported
from utility_core.workspace import recipes
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.step_costs import MeasureStepCosts

_ABOUT = (
    "Band, round, pool, swap or pseudonymise any column before the method runs. A saved recipe does the same "
    "to next year's file."
)


def recipe_box(original: Original, secret: str | None) -> None:
    """Closed until it is asked for, or has a step."""
    workspace = state.workspace()
    steps = [make_step(one) for one in settings.FORM.request.steps]
    box = st.expander(
        "Recipe: treat any column, and repeat it next year", bool(steps), icon=":material/list_alt:"
    )
    with box:
        made = workspace.state.current(Anonymise)
        costs = _costs(secret, len(steps)) if steps else []
        if not steps:
            st.caption(_ABOUT)
        for place, step in enumerate(steps):
            with st.container(border=True, key=f"step-{place}", gap="xsmall"):
                _step(steps, place, original)
                done = [
                    str(one) for one in (made.making.treatments if made else ()) if one.number == place + 1
                ]
                _outcome(" ".join(done) or step.about, costs[place])
        if steps and settings.FORM.request.has_method:
            with st.container(border=True, key="step-method", gap="xsmall"):
                st.markdown("**Then the method**")
                _outcome("It is set in the sidebar, where you can also choose none.", costs[-1])
        if steps and made and not (work.is_current(MeasureStepCosts) or _is_measuring()):
            work.run_button(MeasureStepCosts, "Measure each step", "straighten", type="secondary")
        _add(original)
        _files(made)


def _is_measuring() -> bool:
    return any(map(state.workspace().is_working_on, (Anonymise, MeasureStepCosts)))


def _costs(secret: str | None, count: int) -> list[str]:
    """A line for each step and the method."""
    measure_around(MeasureStepCosts, partial(picture.is_quick, MeasureStepCosts, count + 1), secret)
    workspace = state.workspace()
    if work.is_current(Anonymise) and (measured := workspace.state.current(MeasureStepCosts)):
        return measured.sentences
    waiting = (
        "Measuring what it costs and buys…" if _is_measuring() else "Its cost and gain are not measured."
    )
    return [workspace.failures.get(MeasureStepCosts.slot) or waiting] * (count + 1)


def _outcome(done: str, cost: str) -> None:
    st.caption(md(done))
    st.markdown(f":material/balance: {md(cost)}")


def _use(steps: Sequence[Step]) -> None:
    settings.ask(steps=tuple(step.settings for step in steps))


def _step(steps: Sequence[Step], place: int, original: Original) -> None:
    step, before, after = steps[place], steps[:place], steps[place + 1 :]

    def change(name: str, value: Any) -> None:
        _use([*before, make_step(step.settings | {name: value}), *after])

    def move(label: str, icon: str, result: Sequence[Step], **options: Any) -> None:
        key = f"step-{place}-{icon}"
        st.button(label, key, None, _use, (result,), icon=f":material/{icon}:", type="tertiary", **options)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{place + 1}\\. {step.title}**", width="stretch")
        move("Earlier", "arrow_upward", [*before[:-1], step, *before[-1:], *after], disabled=not before)
        move("Remove", "delete", [*before, *after])
    key, parameters = f"step-{place}-{step.key}", step.parameters()

    def show(name: str) -> None:
        value, apply = getattr(step, name), partial(change, name)
        with st.container(width=190):
            parameter_control(
                parameters[name], value, apply, f"{key}-{name}", original, original.table.columns
            )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {name: name for name in (*original.table.columns, *step.columns)}
        form.choices("Columns", step.columns, names, partial(change, "columns"), key=key, width=280)
        for name in (name for name, parameter in parameters.items() if not parameter.advanced):
            show(name)
        if advanced := [name for name, parameter in parameters.items() if parameter.advanced]:
            with st.popover("More", key=f"{key}-more"):
                for name in advanced:
                    show(name)


def _add(original: Original) -> None:
    def pick(name: str, label: str, titles: dict[str, str], purpose: str | None = None) -> str:
        held, remember = form.remembered(f"anonymise/{name}", "")
        return form.choice(label, held, titles, remember, key=f"add-{name}", width=280, help=purpose)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = original.column(
            pick("column", "Column to treat", {name: name for name in original.table.columns})
        )
        # Dropping suits every column, and is seldom what is meant.
        suited = sorted(
            (kind for kind in STEPS.values() if kind.suits(column)), key=lambda k: k.key == "drop"
        )
        purpose = "\n\n".join(f"**{kind.title}**. {kind.about}" for kind in suited)
        kind = STEPS[pick("step", "What to do", {kind.key: kind.title for kind in suited}, purpose)]
        st.button(
            "Add the step", icon=":material/add:", on_click=_then_make(recipes.add_step), args=(kind, column)
        )


def _then_make(change: Callable[..., None]) -> Callable[..., None]:
    def apply(*arguments: Any) -> None:
        change(state.workspace(), *arguments)
        settings.ask()

    return apply


def _files(made: AnonymizationResult | None) -> None:
    def content(result: AnonymizationResult) -> bytes:
        if result.recipe is None:
            raise InputError("This release was stored without its recipe. Make it again.")
        return result.recipe.to_bytes()

    with st.container(horizontal=True, vertical_alignment="center"):
        purpose = "With the roles, and every band, label and level that the data chose. It holds no secret."
        work.download_result(
            Anonymise, "Save the recipe", content, "recipe.json", mime="application/json", help=purpose
        )
        with st.popover("Open a saved recipe", icon=":material/folder_open:"):
            files = form.uploads(
                "Recipe file", "recipe", help="It replaces the steps, the method and the roles."
            )
    for note in made.recipe_notes if made else ():
        st.caption(md(note))
    for name, file in files:
        with reported():
            warnings = recipes.use_recipe(state.workspace(), read_recipe(file, name))
            settings.ask()
            state.workspace().notices = [
                f"{quoted([name])} has replaced the steps and the method.",
                *warnings,
            ]
            st.rerun()
