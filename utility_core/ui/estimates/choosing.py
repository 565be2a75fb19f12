"""The lists from which estimates are chosen."""

from typing import Any

import streamlit as st

from utility_core.fidelity.analysis import unfit
from utility_core.fidelity.derived import with_derived
from utility_core.options import ESTIMATES
from utility_core.tables.original import Original
from utility_core.ui.form import Form, control


def choose_estimates(form: Form[Any], original: Original) -> None:
    """For a request with the fields `mean`, `share`, `by`, `regress` and `on`; and perhaps for the rest."""
    further = hasattr(form.request, "derive")
    given = original
    if further:
        original = with_derived(given, form.request.analysis.within(given).derive)

    def choose(name: str, nothing: str = "") -> None:
        option, names = ESTIMATES[name], original.table.columns
        fit: dict[Any, str] = {column: column for column in names if not unfit(original.column(column), name)}
        if option.repeats:
            form.pick_many(option.label, name, fit, help=option.sentence)
        else:
            form.pick(option.label, name, {None: nothing} | fit, help=option.sentence, placeholder=nothing)

    means, shares, groups = st.columns(3)
    with means:
        choose("mean")
    with shares:
        choose("share")
    with groups:
        choose("by", "No groups")
    outcome, predictors = st.columns([1, 2])
    with outcome:
        choose("regress", "No regression")
    with predictors:
        choose("on")
    if not further:
        return

    def derive(text: str) -> None:
        definitions = tuple(filter(None, map(str.strip, text.splitlines())))
        with_derived(given, definitions)
        form.ask(derive=definitions)

    strata, clusters, derived = st.columns(3)
    with strata:
        choose("strata", "No strata")
    with clusters:
        choose("cluster", "No clusters")
    with derived:
        option, text = ESTIMATES["derive"], "\n".join(form.request.derive)
        hints = {"help": f"{option.sentence} One a line.", "placeholder": "stay = discharged - admitted"}
        control(
            st.text_area, option.label, text, derive, key=form.key("derive"), titles=None, height=68, **hints
        )
