"""The lists from which estimates are chosen."""

from typing import Any

import streamlit as st

from utility_core.fidelity.analysis import unfit
from utility_core.tables.original import Original
from utility_core.ui.form import Form


def choose_estimates(form: Form[Any], original: Original) -> None:
    """For a request with the fields `mean`, `share`, `by`, `regress` and `on`."""

    def fit_for(parameter: str) -> dict[Any, str]:
        names = original.table.columns
        return {name: name for name in names if not unfit(original.column(name), parameter)}

    means, shares, groups = st.columns(3)
    with means:
        form.pick_many("Means of", "mean", fit_for("mean"), help="Columns of numbers.")
    with shares:
        purpose = "The share of each value. Many different numbers are put into about four bands."
        form.pick_many("Shares of", "share", fit_for("share"), help=purpose)
    with groups:
        purpose = "Also gives the means and shares in each group, and its difference from the first group."
        form.pick(
            "By group", "by", {None: "No groups"} | fit_for("by"), help=purpose, placeholder="No groups"
        )
    outcome, predictors = st.columns([1, 2])
    with outcome:
        purpose = "Linear for a number, and logistic for a column of two values."
        form.pick(
            "Regression of",
            "regress",
            {None: "No regression"} | fit_for("regress"),
            help=purpose,
            placeholder="No regression",
        )
    with predictors:
        form.pick_many("On the predictors", "on", fit_for("on"), help="A category is set against the first.")
