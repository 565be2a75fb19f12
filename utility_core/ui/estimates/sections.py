"""The parts of the Estimates page."""

import re

import streamlit as st

from utility_core.api.compare import ComparisonResult, association_blocks, change_blocks, estimate_blocks
from utility_core.display import text
from utility_core.fidelity.comparison import Comparison
from utility_core.fidelity.sentences import PICKED, release_table, resemblance_blocks, violation_blocks
from utility_core.fidelity.violations import Violations
from utility_core.figures.estimates import forest_figure, gravest, tally_figure
from utility_core.ui import picture, state, work
from utility_core.ui.form import Form, choice, remembered
from utility_core.ui.risk.findings import show_notes
from utility_core.ui.widgets import chart, md, show
from utility_core.workspace.requests.compare import CompareRequest

BUTTON = "Compare"
_ROWS = 9
"""Of the forest plot, which a laptop's first screen has room for."""


def show_first_screen(result: ComparisonResult | None, release: Comparison | None) -> None:
    working, current = state.workspace().is_working_on(CompareRequest), work.is_current(CompareRequest)
    waiting = "The estimates are being made." if working else f"Press {BUTTON} to make the estimates."
    estimates = release.estimates if release else ()
    drawn = gravest(estimates, _ROWS)
    left, right = st.columns([2, 1], gap="medium")
    with left:
        waiting = "There is no estimate to draw." if release else waiting
        picture.picture("forest", forest_figure(drawn) if drawn else None, current=current, waiting=waiting)
    with right:
        picture.picture("tally", tally_figure(estimates) if drawn else None, current=current)
    picture.sentence(CompareRequest, BUTTON, (release.sentence, release.tone) if release else None)
    if result and drawn:
        reading = "An estimate holds where its orange interval lies on the blue one."
        some = f" {'Only' if all(e.holds for e in drawn) else 'The worst'} {len(drawn)} are drawn." * (
            len(drawn) < sum(e.holds is not None for e in estimates)
        )
        st.caption(f"{reading}{some} {PICKED * result.analysis.suggested}")
    show_notes(result.warnings if result else ())


def _ask_for_details() -> None:
    Form(CompareRequest).ask(details=True)
    state.workspace().start(CompareRequest)


def _code_lines(violations: Violations) -> list[str]:
    """A constraint is written in the table's codes, so say what those that it names stand for."""
    original, named = state.workspace().original(), dict[str, dict[str, str]]()
    for constraint in violations.constraints:
        words = set(re.findall(r"-?\w+(?:\.\d+)?", constraint.text))
        for name in (name for name in constraint.columns if name in original.table.columns):
            labels = original.column(name).declared.value_labels
            named.setdefault(name, {}).update({code: labels[code] for code in labels if code in words})
    return [
        f"In '{name}', {', '.join(f'{code} is {label}' for code, label in labels.items())}."
        for name, labels in named.items()
        if labels
    ]


def show_details(result: ComparisonResult, release: Comparison) -> None:
    with st.expander("Every estimate", icon=":material/functions:"):
        show(estimate_blocks(release, charts=True), "compare-estimates")
        st.caption(md(" ".join(result.notes)))
    with st.expander("What changed", icon=":material/difference:"):
        show(change_blocks(release, charts=True), "compare-changes")
        if charted := {column.name: column.name for column in release.changes.columns if column.distribution}:
            held, remember = remembered("estimates/column", None)
            column = choice("Chart any column", held, charted, remember, key="estimates-column")
            chart(result.distribution_figure(column, release.name), "distribution")
    with st.expander("Associations between columns", icon=":material/link:"):
        show(association_blocks(release, charts=True), "compare-associations")
    with st.expander("Impossible rows and resemblance", icon=":material/rule:"):
        if release.violations:
            key = text("note", *_code_lines(release.violations))
            show(violation_blocks(release) + key + resemblance_blocks(release), "compare-details")
        elif state.workspace().state.request(CompareRequest).details:
            st.caption("They come with the next comparison.")
        else:
            st.caption(
                "Count the rows that could not be true, and score how like the original the release is."
            )
            st.button("Check the rows", on_click=_ask_for_details)
    if len(result.releases) > 1:
        with st.expander("All releases", icon=":material/table_rows:"):
            show(release_table(result.releases))
            st.caption(
                "Fidelity is how well all distributions and associations are kept. 100% is the original."
            )
    with st.container(horizontal=True):
        work.download_result(CompareRequest, "Estimates (CSV)", lambda r: r.table(), "estimates.csv")
        work.download_result(CompareRequest, "Columns (CSV)", lambda r: r.column_table(), "columns.csv")
        work.download_result(
            CompareRequest, "Everything (JSON)", lambda r: r.to_json().encode(), "compare.json"
        )
