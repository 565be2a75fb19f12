"""The Scorecard's results."""

import re
from pathlib import PurePath
from typing import Any, Literal

import streamlit as st

from utility_core.api.scorecard import ScorecardResult
from utility_core.figures import scorecard as figures
from utility_core.scorecards import tables
from utility_core.scorecards.judging import Judgement
from utility_core.ui import work
from utility_core.ui.risk.findings import show_findings
from utility_core.ui.widgets import Tone, chart, md, show_warnings
from utility_core.workspace.requests.scorecard import ScoreFamily

BUTTON = "Score the methods"
_IN_A_ROW = 4
_Colour = Literal["green", "orange", "red", "gray"]
_BADGES: dict[str, tuple[_Colour, str]] = {
    "meets": ("green", "check"),
    "fails": ("red", "close"),
    "stop": ("red", "block"),
    "unchecked": ("orange", "help"),
    "not_run": ("gray", "block"),
}


def _tone(result: ScorecardResult) -> Tone:
    """Green only if nothing speaks against any method that the sentence names."""
    statuses = {own.status for own in result._judgements}
    if "meets" not in statuses:
        return "unsure" if "unchecked" in statuses else "bad"
    if "stop" in statuses or any(own.cautions for own in result._judgements if own.status == "meets"):
        return "unsure"
    return "good" if result._priorities.limits else "neutral"


def lead(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    work.lead(kind, BUTTON, result.conclusion, _tone(result))


def _verdict(judgement: Judgement, current: bool) -> None:
    (colour, icon), status = _BADGES[judgement.status], tables.STATUS[judgement.status]
    if judgement.status == "meets" and judgement.cautions:
        colour, icon, status = "orange", "warning", "meets, with caution"
    score = "" if isinstance(judgement.score, str) else f" · score {judgement.score:.2f}"
    st.markdown(f"**{md(judgement.method.title)}**{score}")
    st.badge(status, icon=f":material/{icon}:", color=colour if current else "gray")
    for remark in judgement.reasons or judgement.cautions[:1]:
        st.caption(md(remark))


def _verdicts(judgements: list[Judgement], current: bool) -> None:
    width = min(len(judgements), _IN_A_ROW)
    for first in range(0, len(judgements), width):
        for column, judgement in zip(st.columns(width), judgements[first : first + width], strict=False):
            with column.container(border=True, height="stretch"):
                _verdict(judgement, current)


def _panels(figure: Any, key: str) -> None:
    """On a phone, a row of panels scrolls sideways, as their titles would otherwise overprint."""
    frame = f".st-key-frame-{key}"
    st.html(f"<style>{frame} {{ overflow-x: auto }} {frame} > div {{ min-width: 720px }}</style>")
    with st.container(key=f"frame-{key}"):
        chart(figure, key)


def _findings(result: ScorecardResult) -> None:
    checked = [own for own in result._card.methods if own.risk]
    if not checked:
        return
    with st.expander("Whom each release could give away", icon=":material/person_search:"):
        for tab, own in zip(st.tabs([md(own.title) for own in checked]), checked, strict=True):
            with tab:
                if own.risk and not own.risk["findings"]:
                    st.markdown("The checks found nothing. They give a floor, and no proof of safety.")
                show_findings(own.risk or {}, f"scorecard-{own.method}")


def _downloads(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    data = re.sub(r"\W+", "-", PurePath(result._card.data).name.partition(".")[0]).strip("-")
    name = f"scorecard-{result.family}-{data}"
    with st.container(horizontal=True):
        work.download_result(kind, "Table (CSV)", ScorecardResult._sheet, f"{name}.csv")
        work.download_result(kind, "Exact figures (JSON)", lambda own: own.to_json().encode(), f"{name}.json")


def show_results(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    card, table = result._card, result.table()
    _verdicts(result._judgements, work.is_current(kind))
    _panels(result.figure(), "scorecard-criteria")
    before = table.loc[table["measure"] == "original_privacy_level", "value"].dropna()
    beside = f" The original's privacy level is already {before.min():.1%}." if len(before) else ""
    st.caption(md(f"A dashed line is your limit.{beside} {tables.subject(card)}"))
    show_warnings(card.warnings)
    _findings(result)
    if card.picture:
        st.subheader("Do the clusters survive?", anchor=False)
        _panels(figures.clusters(card.picture), "scorecard-clusters")
        st.caption(
            "The same sample of rows in each panel, coloured by cluster. A cross has changed cluster. "
            "With more than two columns, each release is turned to face the same way as the original."
        )

    st.subheader("Every measure", anchor=False)
    st.dataframe(
        result._side_by_side(),
        hide_index=True,
        height="content",
        column_config={"Measure": {"pinned": True, "width": 200}, "Limit": {"width": 75}},
    )
    for note in tables.inapplicable(card, table):
        st.caption(md(note))
    with st.expander("What the measures mean"):
        st.markdown(
            "\n".join(f"- **{md(own.title)}.** {md(own.help)}" for own in card.family.measures.values())
        )
        st.markdown(
            "The **score** is the weighted mean of the five criteria, each put on a scale from 0 to 1. One "
            "that does not apply is left out, with its weight. A method that hides nothing scores 0."
        )
    if kinds := [of for of in ("rows", "rules") if any(own.growth.get(of) for own in card.methods)]:
        st.subheader("How the time grows", anchor=False)
        for column, of in zip(st.columns(len(kinds)), kinds, strict=True):
            with column:
                chart(figures.growth(card, of), f"scorecard-growth-{of}")
    _downloads(kind, result)
