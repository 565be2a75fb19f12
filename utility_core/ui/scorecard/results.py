"""The Scorecard's results."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from utility_core.figures import scorecard as figures
from utility_core.output import json_text
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.criteria import FAMILIES
from utility_core.scorecards.judging import Requirements, Verdict, conclusion, judged
from utility_core.scorecards.tables import STATUS, inapplicable, side_by_side
from utility_core.ui import widgets

_BADGES = {"meets": ("green", "check"), "fails": ("red", "close"), "unchecked": ("orange", "help")}


def lead(verdicts: list[Verdict], requirements: Requirements) -> None:
    statuses = {verdict.status for verdict in verdicts}
    tone: widgets.Tone = "good" if "meets" in statuses else "unsure" if "unchecked" in statuses else "bad"
    widgets.answer(conclusion(verdicts, requirements), tone if requirements.limits else "neutral")


def _verdicts(verdicts: list[Verdict]) -> None:
    for column, verdict in zip(st.columns(len(verdicts), border=True), verdicts, strict=True):
        colour, icon = _BADGES.get(verdict.status, ("gray", "block"))
        score = "" if isinstance(verdict.score, str) else f" · score {verdict.score:.2f}"
        column.markdown(
            f"**{widgets.md(verdict.entry.title)}**{score}  \n"
            f":{colour}-badge[:material/{icon}: {STATUS[verdict.status]}]"
        )
        for reason in verdict.reasons:
            column.caption(widgets.md(reason))


def results(
    card: Scorecard, verdicts: list[Verdict], requirements: Requirements, picture: Mapping[str, Any] | None
) -> None:
    _verdicts(verdicts)
    widgets.chart(figures.criteria(card, requirements.limits), "scorecard-criteria")
    before = next(
        (entry.values.get("original_privacy_level") for entry in card.entries if not entry.error), None
    )
    beside = "" if before is None else f" The original's privacy level is already {before:.1%}."
    st.caption(f"A dashed line is your limit.{beside}")
    widgets.show_warnings(card.warnings)
    if picture:
        st.subheader("Do the clusters survive?", anchor=False)
        widgets.chart(figures.clusters(picture), "scorecard-clusters")
        st.caption(
            "The same sample of rows in each panel, coloured by cluster. A cross has changed cluster. "
            "With more than two columns, each release is turned to face the same way as the original."
        )

    st.subheader("Every measure", anchor=False)
    table = side_by_side(card, verdicts, requirements)
    st.dataframe(table, hide_index=True, height="content")
    for note in inapplicable(card):
        st.caption(widgets.md(note))
    with st.expander("What the measures mean"):
        st.markdown(
            "\n".join(f"- **{m.title}.** {widgets.md(m.help)}" for m in FAMILIES[card.family].measures)
        )
        st.markdown(
            "The **score** is the weighted mean of the five criteria, each put on a scale from 0 to 1. One "
            "that does not apply is left out, with its weight."
        )

    if any(entry.growth for entry in card.entries):
        st.subheader("How the time grows", anchor=False)
        kinds = [of for of in ("rows", "rules") if any(entry.growth.get(of) for entry in card.entries)]
        for column, of in zip(st.columns(len(kinds)), kinds, strict=True):
            with column:
                widgets.chart(figures.growth(card, of), f"scorecard-growth-{of}")
    with st.container(horizontal=True):
        widgets.download_csv("Table (CSV)", table, f"scorecard-{card.family}.csv")
        document = json_text(judged(card, requirements)).encode()
        widgets.download("Exact figures (JSON)", lambda: document, f"scorecard-{card.family}.json")
