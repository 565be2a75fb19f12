"""The Scorecard's results."""

import re
from pathlib import PurePath
from typing import Any, Literal

import pandas as pd
import streamlit as st

from utility_core.api.scorecard import ScorecardResult
from utility_core.display import frame_table, text
from utility_core.figures import scorecard as figures
from utility_core.scorecards import tables
from utility_core.scorecards.judging import Judgement, tone
from utility_core.serialise import Undefined, plain
from utility_core.ui import work
from utility_core.ui.risk.findings import show_findings
from utility_core.ui.widgets import chart, md, show, show_warnings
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


def lead(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    work.lead(kind, BUTTON, result.conclusion, tone(result.judgements, result.requirements))


def _verdict(judgement: Judgement, current: bool) -> None:
    (colour, icon), status = _BADGES[judgement.status], tables.STATUS[judgement.status]
    if judgement.status == "meets" and judgement.cautions:
        colour, icon, status = "orange", "warning", "meets, with caution"
    score = "" if isinstance(judgement.score, Undefined) else f" · score {judgement.score:.2f}"
    st.markdown(f"**{md(judgement.measured.title)}**{score}")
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
    checked = [method for method in result.card.methods if method.risk]
    if not checked:
        return
    with st.expander("Whom each release could give away", icon=":material/person_search:"):
        for tab, method in zip(st.tabs([md(method.title) for method in checked]), checked, strict=True):
            with tab:
                assert method.risk is not None
                if not method.risk.findings:
                    st.markdown("The checks found nothing. They give a floor, and no proof of safety.")
                show_findings(method.risk, f"scorecard-{method.method}")


def _sheet(result: ScorecardResult) -> pd.DataFrame:
    """The table, followed by all that a reader needs to tell what was scored."""
    lines = ["", f"Data: {result.card.subject}"]
    for name, value in plain(result.card.settings).items():
        shown = "; ".join(value) if isinstance(value, list) else value
        lines.append(f"{name}: {'none' if shown in (None, '') else shown}")
    return pd.concat([result.side_by_side(), pd.DataFrame({"Measure": [*lines, result.conclusion]})]).fillna(
        ""
    )


def _downloads(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    data = re.sub(r"\W+", "-", PurePath(result.card.data).name.partition(".")[0]).strip("-")
    name = f"scorecard-{result.family}-{data}"
    with st.container(horizontal=True):
        work.download_result(kind, "Table (CSV)", _sheet, f"{name}.csv")
        work.download_result(kind, "Exact figures (JSON)", lambda now: now.to_json().encode(), f"{name}.json")


def show_results(kind: type[ScoreFamily], result: ScorecardResult) -> None:
    card, table = result.card, result.table()
    _verdicts(result.judgements, work.is_current(kind))
    _panels(result.figure(), "scorecard-criteria")
    before = table.loc[table["measure"] == "original_privacy_level", "value"].dropna()
    beside = f" The original's privacy level is already {before.min():.1%}." if len(before) else ""
    st.caption(md(f"A dashed line is your limit.{beside} {card.subject}"))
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
    show(frame_table(result.side_by_side()) + text("note", *tables.inapplicable(card)))
    with st.expander("What the measures mean"):
        st.markdown("\n".join(f"- **{md(one.title)}.** {md(one.help)}" for one in card.measures.values()))
        st.markdown(
            "The **score** is the weighted mean of the five criteria, each put on a scale from 0 to 1. One "
            "that does not apply is left out, with its weight. A method that hides nothing scores 0."
        )
    if kinds := [of for of in ("rows", "rules") if any(method.growth.get(of) for method in card.methods)]:
        st.subheader("How the time grows", anchor=False)
        for column, of in zip(st.columns(len(kinds)), kinds, strict=True):
            with column:
                chart(figures.growth(card, of), f"scorecard-growth-{of}")
    _downloads(kind, result)
