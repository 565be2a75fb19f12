"""The Rule hiding page's answer and results."""

from collections.abc import Callable
from operator import attrgetter

import pandas as pd
import streamlit as st

from utility_core.api.hide import HidingResult
from utility_core.figures.rules import MOST_RULES_DRAWN, rule_intervals
from utility_core.rules import wording
from utility_core.rules.hiding import ALGORITHMS, FULL_NAMES
from utility_core.ui import state, work
from utility_core.ui.rule_hiding.picking import SHOWN, share_table
from utility_core.ui.widgets import Tone, answer, chart, file_stem, md, show_error, show_warnings
from utility_core.workspace.requests.rules import Hide, HidingComparison, Mine

MINE, HIDE = "Mine rules", "Hide rules"
_LISTS = {
    "lost_rules": ("Lost rules", "Other rules that a recipient can no longer be sure of."),
    "ghost_rules": ("Ghost rules", "Rules that did not hold, and that a recipient can no longer rule out."),
    "marks": ("Cells marked ?", "In the order marked. Keep this list to yourself: it undoes the hiding."),
}


def _tone(comparison: HidingComparison) -> Tone:
    """Never green: hiding is no formal guarantee."""
    done = [result.hidden for result in comparison.results.values()]
    if not any(done):
        return "bad"
    return (
        "neutral"
        if all(done) and not (wording.caveat(comparison.summaries) or comparison.refused)
        else "unsure"
    )


def lead() -> None:
    """The answer, as far as the visitor has got."""
    now = state.workspace().state
    if hidden := now.result(Hide):
        work.lead(Hide, HIDE, hidden.conclusion, _tone(hidden))
    elif mined := now.result(Mine):
        advice = "Tick those that must stay secret." if len(mined.rules) else "Lower the thresholds."
        work.lead(Mine, MINE, f"Mining finds {mined.conclusion} {advice}")
    else:
        answer("The baskets are loaded. Mine them to see which rules a recipient would find.")


def _download(
    algorithm: str, label: str, content: Callable[[HidingResult], bytes | pd.DataFrame], name: str
) -> None:
    work.download_result(Hide, label, lambda own: content(own.results[algorithm]), name, key=name)


def _undoing(summary: wording.Summary) -> None:
    st.markdown("**Can it be undone?**")
    show_warnings([summary["reconstruction"]])
    if marks := summary["marked_cells"]:
        rows = (
            {
                "A recipient fills every ? with": str(filling["value"]),
                "Marked cells restored": f"{marks - filling['wrong_cells']:,} of {marks:,}",
                "Sensitive rules found again": f"{filling['rules_found']} of {len(summary['rules'])}",
            }
            for filling in summary["fillings"]
        )
        st.dataframe(pd.DataFrame(rows), hide_index=True)


def _details(algorithm: str, result: HidingResult) -> None:
    st.caption(md(f"{algorithm.upper()} is {FULL_NAMES[algorithm]}. {ALGORITHMS[algorithm]}"))
    st.dataframe(pd.DataFrame(wording.interval_rows(result._summary)), hide_index=True)
    _undoing(result._summary)
    name = f"baskets-{algorithm}.{'csv' if result._source.separator in ',;' else 'txt'}"
    _download(algorithm, f"Baskets sanitised by {algorithm.upper()}", HidingResult._bytes, name)
    for attribute, (title, meaning) in _LISTS.items():
        frame = getattr(result, attribute)
        with st.expander(f"{title} ({len(frame):,})"):
            st.caption(meaning + (f" The first {SHOWN:,} are shown." if len(frame) > SHOWN else ""))
            if frame.empty:
                continue
            if "rule" in frame:
                share_table(frame)
            else:
                st.dataframe(frame.head(SHOWN).rename(columns=str.capitalize), hide_index=True)
            name = f"{algorithm}-{file_stem(title)}.csv"
            _download(algorithm, "Download the list", attrgetter(attribute), name)


def show_hidden(comparison: HidingComparison, shown_warnings: tuple[str, ...]) -> None:
    summaries, results = comparison.summaries, comparison.results
    st.subheader("Before and after", anchor=False)
    if not work.is_current(Hide):
        st.caption(f"From earlier settings: {md(wording.thresholds_phrase(summaries[0]['thresholds']))}.")
    for refusal in dict.fromkeys(comparison.refused.values()):
        show_error(refusal)
    warnings = (warning for result in results.values() for warning in result.warnings)
    show_warnings(warning for warning in dict.fromkeys(warnings) if warning not in shown_warnings)
    chart(rule_intervals(summaries), "rule-intervals")
    st.caption(
        "A bar spans what a recipient can still believe. For confidence, the thin line is the simple bound "
        "that decides *hidden*, and the thick bar the tight range over every way to fill the unknown cells."
        + f" The first {MOST_RULES_DRAWN} rules are drawn."
        * (len(summaries[0]["rules"]) > MOST_RULES_DRAWN)
    )
    st.dataframe(pd.DataFrame(wording.cost_rows(summaries)), hide_index=True)
    for tab, (algorithm, result) in zip(st.tabs(list(map(str.upper, results))), results.items(), strict=True):
        with tab:
            _details(algorithm, result)
