"""The Rule hiding page's answer and results."""

from collections.abc import Callable
from operator import attrgetter

import pandas as pd
import streamlit as st

from utility_core.api.hide import HidingResult
from utility_core.display import text
from utility_core.figures.rules import MOST_RULES_DRAWN, rule_intervals
from utility_core.rules import wording
from utility_core.rules.choices import ALGORITHMS, FULL_NAMES
from utility_core.ui import state, work
from utility_core.ui.rule_hiding.picking import SHOWN
from utility_core.ui.widgets import answer, chart, file_stem, md, show, show_error, show_warnings
from utility_core.workspace.requests.rules import Hide, HidingComparison, Mine

MINE, HIDE = "Mine rules", "Hide rules"
_LISTS = {
    "lost_rules": ("Lost rules", "Other rules that a recipient can no longer be sure of."),
    "ghost_rules": ("Ghost rules", "Rules that did not hold, and that a recipient can no longer rule out."),
    "marks": ("Cells marked ?", "In the order marked. Keep this list to yourself: it undoes the hiding."),
}


def lead() -> None:
    """The answer, as far as the visitor has got."""
    now = state.workspace().state
    if hidden := now.result(Hide):
        work.lead(Hide, HIDE, hidden.conclusion, hidden.tone)
    elif mined := now.result(Mine):
        advice = "Tick those that must stay secret." if len(mined.rules) else "Lower the thresholds."
        work.lead(Mine, MINE, f"Mining finds {mined.conclusion} {advice}")
    else:
        answer("The baskets are loaded. Mine them to see which rules a recipient would find.")


def _download(
    algorithm: str, label: str, content: Callable[[HidingResult], bytes | pd.DataFrame], name: str
) -> None:
    work.download_result(Hide, label, lambda now: content(now.results[algorithm]), name, key=name)


def _release(algorithm: str, result: HidingResult) -> None:
    label = f"Baskets sanitised by {algorithm.upper()}"
    name = f"baskets-{algorithm}.{'csv' if result.source.separator in ',;' else 'txt'}"
    if result.refusal is None:
        _download(algorithm, label, HidingResult.to_bytes, name)
        return
    with st.popover(label, icon=":material/block:"):
        show_error(result.refusal)
        _download(algorithm, "Download them anyway", lambda now: now.to_bytes(force=True), name)


def _details(algorithm: str, result: HidingResult) -> None:
    st.caption(md(f"{algorithm.upper()} is {FULL_NAMES[algorithm]}. {ALGORITHMS[algorithm]}"))
    show(wording.detail(result.summary))
    _release(algorithm, result)
    for attribute, (title, meaning) in _LISTS.items():
        frame = getattr(result, attribute)
        with st.expander(f"{title} ({len(frame):,})"):
            show(text("note", meaning) + wording.listing("Rule", frame, SHOWN))
            if len(frame):
                name = f"{algorithm}-{file_stem(title)}.csv"
                _download(algorithm, "Download the list", attrgetter(attribute), name)


def show_hidden(comparison: HidingComparison, shown_warnings: tuple[str, ...]) -> None:
    summaries, results = comparison.summaries, comparison.results
    st.subheader("Before and after", anchor=False)
    if not work.is_current(Hide):
        st.caption(f"From earlier settings: {md(summaries[0].thresholds)}.")
    for refusal in dict.fromkeys(comparison.refused.values()):
        show_error(refusal)
    warnings = (warning for result in results.values() for warning in result.warnings)
    show_warnings(warning for warning in dict.fromkeys(warnings) if warning not in shown_warnings)
    chart(rule_intervals(summaries), "rule-intervals")
    st.caption(
        "A bar spans what a recipient can still believe. For confidence, the thin line is the simple bound "
        "that decides *hidden*, and the thick bar the tight range over every way to fill the unknown cells."
        + f" The first {MOST_RULES_DRAWN} rules are drawn."
        * (len(summaries[0].rules) > MOST_RULES_DRAWN)
    )
    show(wording.cost_table(summaries))
    for tab, (algorithm, result) in zip(st.tabs(list(map(str.upper, results))), results.items(), strict=True):
        with tab:
            _details(algorithm, result)
