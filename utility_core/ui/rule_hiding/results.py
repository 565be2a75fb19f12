"""The Rule hiding page's results."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from utility_core.figures.rules import rule_intervals
from utility_core.rules import wording
from utility_core.rules.baskets import Marks
from utility_core.rules.hiding import ALGORITHMS
from utility_core.rules.read import Reading
from utility_core.rules.wording import Summary, counted, interval
from utility_core.rules.write import basket_bytes
from utility_core.ui import rules_state, widgets
from utility_core.ui.rules_inputs import SHOWN, share_table

PLOTTED = 6


def lead() -> None:
    """The answer, as far as the visitor has got."""
    page = rules_state.page()
    if "hidden" in page:
        summaries = page["hidden"]["summaries"]
        done = [wording.hid_all(summary) for summary in summaries]
        doubt = any(rule["holds_in_every_filling"] for summary in summaries for rule in summary["rules"])
        tone: widgets.Tone = "neutral" if all(done) and not doubt else "unsure" if any(done) else "bad"
        undone = any(map(wording.undone_by_one_value, summaries))
        caveat = " But filling every ? with one value undoes it: consider decoy marks." if undone else ""
        widgets.answer(wording.comparison(summaries) + caveat, tone)
        chosen = [summary["algorithm"] for summary in summaries]
        if (page["hidden"]["inputs"], chosen) != (rules_state.hiding_inputs(), rules_state.algorithms()):
            widgets.show_stale("Hide rules")
    elif "mined" in page:
        mined = page["mined"]
        unsure = mined["possible_rules"] - mined["rules"]
        widgets.answer(
            f"Mining finds {counted(mined['rules'], 'rule')} in "
            f"{counted(mined['itemsets'], 'frequent itemset')}"
            + (f", and the unknown cells leave {unsure:,} more uncertain. " if unsure else ". ")
            + ("Tick those that must stay secret." if mined["possible_rules"] else "Lower the thresholds.")
        )
    else:
        widgets.answer("The baskets are loaded. Mine them to see which rules a recipient would find.")


def _costs(summaries: list[Summary]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Algorithm": s["algorithm"].upper(),
            "Rules hidden": f"{sum(rule['hidden'] for rule in s['rules'])} of {len(s['rules'])}",
            "Cells marked ?": f"{s['marked_cells']:,}"
            + (f" ({counted(s['decoy_cells'], 'decoy')})" if s["decoy_cells"] else ""),
            "Other rules lost": f"{s['lost_rule_count']:,} of {s['innocent_rule_count']:,}",
            "Ghost rules": f"{s['ghost_rule_count']:,} of {s['possible_rule_count']:,} possible",
        }
        for s in summaries
    )


def _rule_rows(summary: Summary) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Sensitive rule": rule["rule"] if when == "before" else "",
            "Status": when,
            "Support": interval(numbers["minsup"], numbers["maxsup"]),
            "Confidence": interval(numbers["minconf"], numbers["maxconf"]),
            "Tight confidence": interval(numbers["tight_minconf"], numbers["tight_maxconf"]),
        }
        for rule in summary["rules"]
        for when, numbers in (("before", rule["before"]), (wording.status(rule), rule))
    )


def _undoing(summary: Summary) -> None:
    st.markdown("**Can it be undone?**")
    widgets.show_warnings([summary["reconstruction"]])
    if summary["marked_cells"]:
        rows = (
            {
                "A recipient fills every ? with": str(filling["value"]),
                "Marked cells restored": f"{summary['marked_cells'] - filling['wrong_cells']:,} of "
                f"{summary['marked_cells']:,}",
                "Sensitive rules found again": f"{filling['rules_found']} of {len(summary['rules'])}",
            }
            for filling in summary["fillings"]
        )
        st.dataframe(pd.DataFrame(rows), hide_index=True)


def _details(summary: Summary, reading: Reading) -> None:
    algorithm = summary["algorithm"]
    marks, lost, ghosts = (rules_state.table(f"hidden/{algorithm}/{n}") for n in ("marks", "lost", "ghosts"))

    def release() -> bytes:
        items = marks["item"].map(reading.baskets.place).to_numpy(np.int64)
        return basket_bytes(
            reading.baskets.marked(Marks(marks["basket"].to_numpy() - 1, items)), reading.separator
        )

    st.caption(widgets.md(ALGORITHMS[algorithm]))
    st.dataframe(_rule_rows(summary), hide_index=True)
    name = f"baskets-{algorithm}.{'csv' if reading.separator in ',;' else 'txt'}"
    widgets.download(f"Baskets sanitised by {algorithm.upper()}", release, name, mime="text/plain")
    _undoing(summary)
    for title, meaning, frame in (
        ("Lost rules", "Other rules that a recipient can no longer be sure of.", lost),
        ("Ghost rules", "Rules that did not hold, and that a recipient can no longer rule out.", ghosts),
        ("Cells marked ?", "In the order marked. Keep this list to yourself: it undoes the hiding.", marks),
    ):
        with st.expander(f"{title} ({len(frame):,})", expanded=frame is lost and len(frame) > 0):
            st.caption(meaning + (f" The first {SHOWN:,} are shown." if len(frame) > SHOWN else ""))
            if frame is marks:
                st.dataframe(marks.head(SHOWN).rename(columns=str.capitalize), hide_index=True)
            elif len(frame):
                share_table(frame)
            file_name = f"{algorithm}-{title.lower().strip(' ?').replace(' ', '-')}.csv"
            widgets.download_csv("Download the list", frame, file_name, key=file_name, disabled=frame.empty)


def results(hidden: dict[str, Any], reading: Reading) -> None:
    summaries, inputs = hidden["summaries"], hidden["inputs"]
    st.subheader("Before and after", anchor=False)
    warnings = (warning for summary in summaries for warning in summary["warnings"])
    widgets.show_warnings(dict.fromkeys([*warnings, *wording.layout_warnings(reading.layout)]))
    shares = [inputs[name] / 100 for name in ("support", "confidence", "margin")]
    widgets.chart(rule_intervals(summaries, shares[0], shares[1], shares[2], PLOTTED), "rule-intervals")
    st.caption(
        "A bar spans what a recipient can still believe. For confidence, the thin line is the simple bound "
        "that decides *hidden*, and the thick bar the tight range over every way to fill the unknown cells."
        + (f" The first {PLOTTED} rules are drawn." if len(summaries[0]["rules"]) > PLOTTED else "")
    )
    st.dataframe(_costs(summaries), hide_index=True)
    for tab, summary in zip(st.tabs([s["algorithm"].upper() for s in summaries]), summaries, strict=True):
        with tab:
            _details(summary, reading)
