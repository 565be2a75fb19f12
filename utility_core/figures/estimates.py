"""A release's estimates, distributions and associations beside the original's, from their JSON form."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from utility_core.fidelity.sentences import SIGNED, STATUS_TITLES, Document, failing, interval_text
from utility_core.figures.style import BLUE, GREY, ORANGE, escape, finish

MOST_ESTIMATES = 30
MOST_ASSOCIATIONS = 10
_REACH = 5
"""How many of the original's margins of error the forest plot shows on each side."""
_SIDES = {"original": ("Original", BLUE), "release": ("Release", ORANGE)}


def forest_figure(release: Document) -> go.Figure:
    """Each row is in its own original's margins of error, so that all units share one axis."""
    estimates = [own for own in release["estimates"] if own["original"]]
    worst = [*failing(release), *(own for own in estimates if own["holds"])][:MOST_ESTIMATES]
    estimates = [own for own in estimates if own in worst]
    figure = go.Figure()
    for (side, (title, colour)), offset in zip(_SIDES.items(), (-0.15, 0.15), strict=True):
        rows = [(row, own) for row, own in enumerate(estimates) if own[side]]
        middle, low, high = (
            np.array([_in_margins(own, own[side][end]) for _, own in rows])
            for end in ("estimate", "low", "high")
        )
        shape = "circle" if side == "original" else "diamond"
        beyond = {-_REACH: "triangle-left", _REACH: "triangle-right"}
        figure.add_scatter(
            x=middle,
            y=[row + offset for row, _ in rows],
            error_x={"array": high - middle, "arrayminus": middle - low, "width": 0, "thickness": 2.5},
            mode="markers",
            marker={"color": colour, "size": 10, "symbol": [beyond.get(x, shape) for x in middle]},
            text=[f"{escape(own['name'])}<br>{title}: {interval_text(own, side)}" for _, own in rows],
            hoverinfo="text",
            showlegend=False,
        )
        marker = {"color": colour, "size": 10, "symbol": shape}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=title)
    zeros = [(row, _in_margins(own, 0)) for row, own in enumerate(estimates) if own["kind"] in SIGNED]
    if zeros := [(row, x) for row, x in zeros if abs(x) < _REACH]:
        marker = {"symbol": "line-ns", "size": 18, "line": {"color": GREY, "width": 2}}
        rows_at, places = zip(*zeros, strict=True)
        figure.add_scatter(x=places, y=rows_at, mode="markers", marker=marker, name="Zero", hoverinfo="name")
    figure.add_vrect(-1, 1, fillcolor=BLUE, opacity=0.07, line_width=0, layer="below")
    finish(figure, x="Shift, in margins of error")
    figure.update_xaxes(range=[-_REACH - 0.4, _REACH + 0.4], tickvals=[-4, -2, 0, 2, 4], zeroline=False)
    labels = [
        _wrapped(own["name"]) + ("" if own["holds"] else f"<br><b>{STATUS_TITLES[own['status']]}</b>")
        for own in estimates
    ]
    lines = max((label.count("<br>") for label in labels), default=0) + 1
    return figure.update_yaxes(**_rows(labels)).update_layout(
        height=130 + (8 + 15 * max(lines, 2)) * len(labels)
    )


def _in_margins(estimate: Document, value: float) -> float:
    original = estimate["original"]
    margin = (original["high"] - original["low"]) / 2 or 1e-12
    return float(np.clip((value - original["estimate"]) / margin, -_REACH, _REACH))


def _wrapped(name: str, width: int = 42) -> str:
    short = name if len(name) <= 2 * width - 8 else f"{name[: width - 10]}…{name[-width:]}"
    return "<br>".join(map(escape, textwrap.wrap(short, width)))


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "tickfont": {"size": 12},
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def distribution_figure(column: Document) -> go.Figure:
    """The release's bars stand inside the original's."""
    shares, figure = column["distribution"], go.Figure()
    places, labels = list(range(len(shares["labels"]))), shares["labels"]
    for (side, (title, colour)), width, opacity in zip(_SIDES.items(), (0.9, 0.45), (0.45, 1), strict=True):
        figure.add_bar(
            x=places,
            y=shares[side],
            width=width,
            name=title,
            marker={"color": colour, "opacity": opacity},
            customdata=[escape(label) for label in labels],
            hovertemplate="%{customdata}: %{y:.1%} of rows",
        )
    finish(figure, height=300, barmode="overlay").update_yaxes(tickformat=".0%", title_text="Rows")
    short = (re.sub(" to (under|before) ", "–", label) for label in labels)
    ticks = [escape(label if len(label) <= 22 else f"{label[:21]}…") for label in short]
    return figure.update_xaxes(tickvals=places, ticktext=ticks, tickfont_size=12)


def association_figure(release: Document) -> go.Figure:
    pairs, figure = release["associations"][:MOST_ASSOCIATIONS], go.Figure()
    for side, (title, colour) in _SIDES.items():
        figure.add_bar(
            x=[pair[side] for pair in pairs],
            y=list(range(len(pairs))),
            orientation="h",
            name=title,
            marker_color=colour,
            hovertemplate="%{x:.2f}",
        )
    finish(figure, x="Strength (0 is none)", height=130 + 42 * len(pairs))
    labels = [f"{_wrapped(' and '.join(pair['columns']))}<br><b>{pair['change']}</b>" for pair in pairs]
    return figure.update_yaxes(**_rows(labels))
