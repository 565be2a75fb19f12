"""For each family of the Scorecard: say what it will run on, or offer what is lacking and end the page."""

import streamlit as st

from utility_core.rules.example import EXAMPLE_SECRETS
from utility_core.scorecards.card import PatternSettings
from utility_core.scorecards.clusters import numeric_columns
from utility_core.ui import form, state
from utility_core.ui.data.roles import show_roles
from utility_core.ui.rule_hiding.loading import load_example
from utility_core.ui.widgets import answer, md
from utility_core.workspace.requests.scorecard import (
    ScoreClassifier,
    ScoreClusters,
    ScoreFamily,
    ScorePatterns,
)


def _patterns() -> None:
    now = state.workspace().state
    source, asked = now.inputs.baskets, now.request(ScorePatterns)
    if source is None or not (asked.rules or ScorePatterns.slot in now.runs):
        answer("This family needs baskets and the rules to hide in them.")
        with st.container(horizontal=True, vertical_alignment="center"):
            if source is None:
                example = {"rules": EXAMPLE_SECRETS}
                st.button("Use the example baskets", type="primary", on_click=load_example, kwargs=example)
            st.page_link("pages/rule_hiding.py", label="Choose the rules", icon=":material/visibility_off:")
        st.stop()
    settings = PatternSettings(asked.rules, asked.thresholds().stated, asked.finish_with_cr, asked.decoys)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(md(f"{source.name}: {settings}."))
        st.page_link("pages/rule_hiding.py", label="Change these", icon=":material/edit:")


def _classifier() -> None:
    original = state.need_original()
    if not original.roles.sensitive:
        answer("Under Columns, mark as sensitive each column that no classifier should be able to predict.")
    show_roles()
    if not (original.roles.sensitive or ScoreClassifier.slot in state.workspace().state.runs):
        st.stop()


def _clusters() -> None:
    original, controls = state.need_original(), form.Form(ScoreClusters)
    numeric = numeric_columns(original)
    if len(numeric) < 2:
        answer(f"This family needs two numeric columns, and '{original.table.name}' has {len(numeric)}.")
        show_roles()
        st.stop()
    form.choices(
        "Columns to distort",
        controls.request.columns_in(original),
        {name: name for name in numeric},
        lambda columns: controls.ask(columns=columns),
        key=controls.key("columns"),
        help="The numbers that are distorted, and on which k-means finds its clusters.",
    )


def need_inputs(kind: type[ScoreFamily]) -> None:
    {ScorePatterns: _patterns, ScoreClassifier: _classifier, ScoreClusters: _clusters}[kind]()
