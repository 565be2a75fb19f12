"""Who can be found in a table, by which columns, and how large a crowd people hide in."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from utility_core.disclosure.exposure import ExposingColumn
from utility_core.disclosure.result import Risk
from utility_core.disclosure.summary import answers
from utility_core.figures.style import CONDITION_LINES, GREY, PURPLE, escape, finish
from utility_core.measures import RISK

_SHARE = RISK["own_row_share"].show
_MOST_COLUMNS = 12
_STARTS = (1, 2, 5, 10, 25, 100, 1000)
_BANDS = ("1 (unique)", "2–4", "5–9", "10–24", "25–99", "100–999", "1,000+", "Suppressed")


def class_sizes(risk: Risk, original: Risk | None = None) -> go.Figure:
    """The share of rows in classes of each size."""
    figure = go.Figure()
    series = (
        [("Original", "input", original), ("Release", "output", risk)]
        if original
        else [("Rows", "input", risk)]
    )
    for name, condition, shown in series:
        rows = [0] * len(_STARTS) + [shown.suppressed_rows]
        for size, count in shown.class_sizes:
            rows[bisect_right(_STARTS, size) - 1] += count
        figure.add_bar(
            name=name,
            x=_BANDS,
            y=[count / shown.rows for count in rows],
            customdata=rows,
            text=[f"{count:,}" if count else "" for count in rows],
            textposition="outside",
            cliponaxis=False,
            marker=_marker(condition),
            hovertemplate="%{x}: %{customdata:,} rows (%{y:.1%})",
        )
    figure = finish(figure, x="Rows that look alike", y="Share of rows", height=340)
    return figure.update_xaxes(type="category").update_yaxes(tickformat=".0%")


def answers_figure(risk: Risk, original: Risk | None) -> go.Figure:
    """The shares of people who are singled out, found or disclosed, beside the original's."""
    shares = [answer for answer in answers(risk, original) if answer.of_people]
    labels = [escape(answer.figure) for answer in shares]
    figure = go.Figure()
    if compared := original is not None:
        figure.add_bar(name="Original", y=labels, **_bars([answer.original for answer in shares], "input"))
    bars = _bars([answer.release for answer in shares], "output" if compared else "input")
    for place, answer in enumerate(shares):
        if answer.low is not None:
            bars["text"][place] += f" ({_SHARE(answer.low)} to {_SHARE(answer.high)})"
    figure.add_bar(name="Release", y=labels, showlegend=compared, **bars)
    height = 120 + len(shares) * (52 if compared else 36)
    figure = finish(figure, x="Share of people", height=height)
    figure.update_xaxes(tickformat=".0%", range=[0, 1.3], tickvals=[0, 0.25, 0.5, 0.75, 1])
    return figure.update_yaxes(type="category", autorange="reversed")


def exposing_columns(columns: Sequence[ExposingColumn]) -> go.Figure:
    """How many more people each column lets an observer find."""
    columns = columns[:_MOST_COLUMNS]
    figure = go.Figure()
    for name, named, colour in (("Quasi-identifier", True, GREY), ("Other column", False, PURPLE)):
        group = [column for column in columns if column.quasi_identifier == named]
        bars = _bars([column.adds for column in group], "input" if named else "output")
        bars["marker"]["color"] = colour
        figure.add_bar(name=name, y=[escape(column.name) for column in group], **bars)
    figure = finish(figure, x="More people found", height=120 + 30 * len(columns), barmode="overlay")
    figure.update_xaxes(
        tickformat=".1~%", range=[0, 1.18 * max([0.001, *(column.adds for column in columns)])]
    )
    order = [escape(column.name) for column in columns]
    return figure.update_yaxes(type="category", categoryarray=order, autorange="reversed")


def _bars(shares: list[Any], condition: str) -> dict[str, Any]:
    return {
        "x": shares,
        "orientation": "h",
        "text": ["" if share is None else _SHARE(share) for share in shares],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": _marker(condition),
        "hovertemplate": "%{y}: %{x:.2%}",
    }


def _marker(condition: str) -> dict[str, Any]:
    pattern = {"shape": "/" if condition == "output" else "", "fillmode": "overlay"}
    return {"color": CONDITION_LINES[condition]["color"], "pattern": pattern}
