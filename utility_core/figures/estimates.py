"""A release's estimates, distributions and associations beside the original's."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import plotly.graph_objects as go

from utility_core.fidelity.associations import Association
from utility_core.fidelity.distributions import Distribution
from utility_core.fidelity.estimates import EstimateChange
from utility_core.fidelity.sentences import MOST_ASSOCIATIONS, SIGNED, STATUS_TITLES, failing, interval_text
from utility_core.figures.style import BLUE, GREEN, GREY, ORANGE, RED, YELLOW, escape, finish
from utility_core.measures.measure import Interval

MOST_ESTIMATES = 30
FOREST_CAPTION = (
    "Each line is a 95% interval. Where the orange one lies on the blue one, the release gives the "
    f"original's answer; an arrow is off the scale. At most the worst {MOST_ESTIMATES} are drawn."
)
_REACH = 5
"""How many of the original's margins of error the forest plot shows on each side."""


def gravest(estimates: Sequence[EstimateChange], rows: int) -> list[EstimateChange]:
    """As many of the worst as fit in so many rows of a forest plot, with their headings."""
    worst = _worst_first(estimates)[:rows]
    while len(_under_headings([e for e in estimates if e in worst])[0]) > rows:
        worst.pop()
    return [e for e in estimates if e in worst]


def _worst_first(estimates: Sequence[EstimateChange]) -> list[EstimateChange]:
    return [*failing(estimates), *(e for e in estimates if e.holds)]


def tally_figure(estimates: Sequence[EstimateChange]) -> go.Figure:
    """How many estimates have each result, from those that hold to the gravest."""
    counts = Counter[str](estimate.status for estimate in estimates if estimate.holds is not None)
    shown = [status for status in reversed(STATUS_TITLES) if counts[status] or status == "holds"]
    colours = {"holds": GREEN, "less_precise": YELLOW, "unavailable": GREY}
    figure = go.Figure()
    figure.add_bar(
        x=[counts[status] for status in shown],
        y=[STATUS_TITLES[status] for status in shown],
        orientation="h",
        width=min(0.6, 0.15 * len(shown)),
        marker_color=[colours.get(status, RED) for status in shown],
        texttemplate="<b>%{x:,}</b>",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    finish(figure, x=f"Estimates, of {counts.total():,}")
    figure.update_xaxes(range=[0, max(counts.total(), 1)], showticklabels=False, fixedrange=True)
    return figure.update_yaxes(autorange="reversed", tickfont_size=14, fixedrange=True)


def forest_figure(estimates: Sequence[EstimateChange]) -> go.Figure:
    """Each row is in its original's margins of error, so that all units share one axis."""
    worst = _worst_first(estimates)[:MOST_ESTIMATES]
    labels, placed = _under_headings([e for e in estimates if e in worst])
    figure = go.Figure()
    for title, colour, shape, offset, rows in (
        ("Original", BLUE, "circle", -0.17, [(row, e, e.original) for row, e in placed if e.original]),
        ("Release", ORANGE, "diamond", 0.17, [(row, e, e.release) for row, e in placed if e.release]),
    ):
        ends = [[_in_margins(e, end) for end in astuple(side)] for _, e, side in rows]
        middle, low, high = np.reshape(ends, (-1, 3)).T.copy()
        beyond = {-_REACH: "triangle-left", _REACH: "triangle-right"}
        figure.add_scatter(
            x=middle,
            y=[row + offset for row, *_ in rows],
            error_x={"array": high - middle, "arrayminus": middle - low, "width": 0, "thickness": 2.5},
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": [beyond.get(x, shape) for x in middle]},
            text=[f"{escape(e.name)}<br>{title}: {interval_text(e, side)}" for _, e, side in rows],
            hoverinfo="text",
            showlegend=False,
        )
        marker = {"color": colour, "size": 10, "symbol": shape}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=title)
    zeros = [(row, _in_margins(e, 0)) for row, e in placed if e.release and e.kind in SIGNED]
    if zeros := [(row, x) for row, x in zeros if abs(x) < _REACH]:
        marker = {"symbol": "line-ns", "size": 18, "line": {"color": GREY, "width": 2}}
        rows_at, places = zip(*zeros, strict=True)
        figure.add_scatter(x=places, y=rows_at, mode="markers", marker=marker, name="Zero", hoverinfo="name")
    figure.add_vrect(-1, 1, fillcolor=BLUE, opacity=0.07, line_width=0, layer="below")
    failed = [(row, e) for row, e in placed if not e.holds]
    rightward = [e.release and _in_margins(e, e.release.estimate) > 0 for _, e in failed]
    figure.add_scatter(
        # The word stands on the side that the release's interval leaves free.
        x=[-_REACH if right else _REACH for right in rightward],
        y=[row + 0.2 for row, _ in failed],
        text=[f"<b>{STATUS_TITLES[e.status]}</b>" for _, e in failed],
        textposition=["middle right" if right else "middle left" for right in rightward],
        textfont_size=12,
        mode="text",
        hoverinfo="skip",
        showlegend=False,
    )
    finish(figure, x="Shift, in margins of error", height=130 + 36 * len(labels))
    figure.update_xaxes(range=[-_REACH - 0.4, _REACH + 0.4], tickvals=[-4, -2, 0, 2, 4], zeroline=False)
    return figure.update_yaxes(**_rows(labels))


def _under_headings(
    estimates: Sequence[EstimateChange],
) -> tuple[list[str], list[tuple[int, EstimateChange]]]:
    """The rows' labels, and each estimate's row. Names that begin alike share a heading."""
    labels: list[str] = []
    placed, last = [], ""
    for estimate in estimates:
        heading, _, name = estimate.name.partition(": ")
        if name and heading != last:
            labels.append(f"<b>{_wrapped(heading)}</b>")
        placed.append((len(labels), estimate))
        labels.append(_wrapped(name or heading))
        last = heading
    return labels, placed


def _in_margins(estimate: EstimateChange, value: float) -> float:
    original = estimate.original
    assert isinstance(original, Interval)
    margin = (original.high - original.low) / 2 or 1e-12
    return float(np.clip((value - original.estimate) / margin, -_REACH, _REACH))


def _wrapped(name: str, width: int = 34) -> str:
    """Two lines at most. The middle of a long name is left out, as its end tells it from the others."""
    lines = textwrap.wrap(name, width)
    if len(lines) > 2:
        lines = [lines[0], f"…{name[len(lines[0]) :][1 - width :]}"]
    return "<br>".join(map(escape, lines))


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "tickfont": {"size": 13},
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def distribution_figure(shares: Distribution) -> go.Figure:
    """The release's bars stand inside the original's."""
    figure, places, labels = go.Figure(), list(range(len(shares.labels))), shares.labels
    sides = ("Original", BLUE, 0.9, 0.45, shares.original), ("Release", ORANGE, 0.45, 1, shares.release)
    for title, colour, width, opacity, heights in sides:
        figure.add_bar(
            x=places,
            y=heights,
            width=width,
            name=title,
            marker={"color": colour, "opacity": opacity},
            customdata=[escape(label) for label in labels],
            hovertemplate="%{customdata}: %{y:.1%} of rows",
        )
    finish(figure, height=320, barmode="overlay").update_yaxes(tickformat=".0%", title_text="Rows")
    short = (re.sub(" to (under|before) ", "–", label) for label in labels)
    ticks = [escape(label if len(label) <= 22 else f"{label[:21]}…") for label in short]
    return figure.update_xaxes(
        tickvals=places, ticktext=ticks, tickfont_size=12, tickangle=-40, ticklabeloverflow="allow"
    )


def association_figure(pairs: Sequence[Association]) -> go.Figure:
    pairs, figure = pairs[:MOST_ASSOCIATIONS], go.Figure()
    before, after = [pair.original for pair in pairs], [pair.release for pair in pairs]
    for title, colour, strengths in (("Original", BLUE, before), ("Release", ORANGE, after)):
        figure.add_bar(
            x=strengths,
            y=list(range(len(pairs))),
            orientation="h",
            name=title,
            marker_color=colour,
            texttemplate="%{x:.2f}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    finish(figure, x="Strength (0 is none)", height=130 + 50 * len(pairs))
    labels = [f"{_wrapped(' and '.join(pair.columns))}<br><b>{pair.change}</b>" for pair in pairs]
    return figure.update_yaxes(**_rows(labels))
