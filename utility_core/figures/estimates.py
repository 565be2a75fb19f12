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
    labels, placed = _under_headings(estimates)
    figure = go.Figure()
    for (side, (title, colour)), offset in zip(_SIDES.items(), (-0.17, 0.17), strict=True):
        rows = [(row, own) for row, own in placed if own[side]]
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
    zeros = [(row, _in_margins(own, 0)) for row, own in placed if own["release"] and own["kind"] in SIGNED]
    if zeros := [(row, x) for row, x in zeros if abs(x) < _REACH]:
        marker = {"symbol": "line-ns", "size": 18, "line": {"color": GREY, "width": 2}}
        rows_at, places = zip(*zeros, strict=True)
        figure.add_scatter(x=places, y=rows_at, mode="markers", marker=marker, name="Zero", hoverinfo="name")
    figure.add_vrect(-1, 1, fillcolor=BLUE, opacity=0.07, line_width=0, layer="below")
    failed = [(row, own) for row, own in placed if not own["holds"]]
    rightward = [
        bool(own["release"]) and _in_margins(own, own["release"]["estimate"]) > 0 for _, own in failed
    ]
    figure.add_scatter(
        # The word stands on the side that the release's interval leaves free.
        x=[-_REACH if right else _REACH for right in rightward],
        y=[row + 0.2 for row, _ in failed],
        text=[f"<b>{STATUS_TITLES[own['status']]}</b>" for _, own in failed],
        textposition=["middle right" if right else "middle left" for right in rightward],
        textfont_size=12,
        mode="text",
        hoverinfo="skip",
        showlegend=False,
    )
    finish(figure, x="Shift, in margins of error", height=130 + 36 * len(labels))
    figure.update_xaxes(range=[-_REACH - 0.4, _REACH + 0.4], tickvals=[-4, -2, 0, 2, 4], zeroline=False)
    return figure.update_yaxes(**_rows(labels))


def _under_headings(estimates: Sequence[Document]) -> tuple[list[str], list[tuple[int, Document]]]:
    """The rows' labels, and each estimate's row. Names that begin alike share a heading."""
    labels: list[str] = []
    placed, last = [], ""
    for estimate in estimates:
        heading, _, name = estimate["name"].partition(": ")
        if name and heading != last:
            labels.append(f"<b>{_wrapped(heading)}</b>")
        placed.append((len(labels), estimate))
        labels.append(_wrapped(name or heading))
        last = heading
    return labels, placed


def _in_margins(estimate: Document, value: float) -> float:
    original = estimate["original"]
    margin = (original["high"] - original["low"]) / 2 or 1e-12
    return float(np.clip((value - original["estimate"]) / margin, -_REACH, _REACH))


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
    finish(figure, height=320, barmode="overlay").update_yaxes(tickformat=".0%", title_text="Rows")
    short = (re.sub(" to (under|before) ", "–", label) for label in labels)
    ticks = [escape(label if len(label) <= 22 else f"{label[:21]}…") for label in short]
    return figure.update_xaxes(
        tickvals=places, ticktext=ticks, tickfont_size=12, tickangle=-40, ticklabeloverflow="allow"
    )


def association_figure(release: Document) -> go.Figure:
    pairs, figure = release["associations"][:MOST_ASSOCIATIONS], go.Figure()
    for side, (title, colour) in _SIDES.items():
        figure.add_bar(
            x=[pair[side] for pair in pairs],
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
    labels = [f"{_wrapped(' and '.join(pair['columns']))}<br><b>{pair['change']}</b>" for pair in pairs]
    return figure.update_yaxes(**_rows(labels))
