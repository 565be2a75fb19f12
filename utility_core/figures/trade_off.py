"""Privacy against utility, with the Pareto frontier."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from utility_core.anonymization.methods import METHODS
from utility_core.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, escape, finish
from utility_core.measures.measure import Measure
from utility_core.prediction.models import MODELS
from utility_core.sweeps.choice import PRIVACY_AXES, SCORE_AXES, UTILITY_AXES, Point, View, choose, points_of

_KINDS = {key: method.title for key, method in METHODS.items()} | {"loaded": "Loaded releases"}
# The sizes differ so that a point still shows behind another.
_MARKERS = (
    (BLUE, "circle", 17),
    (ORANGE, "square", 10),
    (GREEN, "triangle-up", 12),
    (SKY, "triangle-down", 14),
    (YELLOW, "hexagon", 12),
    (PURPLE, "diamond", 13),
)
_LONGEST_LABEL = 32


def trade_off(document: Mapping[str, Any]) -> go.Figure:
    """A sweep's document, in the view that it holds. `customdata` is a point's place among the releases."""
    view = View(**document["view"])
    across, up = PRIVACY_AXES[view.privacy], UTILITY_AXES[view.utility]
    placed = [(place, point) for place, point in enumerate(points_of(document, view)) if point.placed]
    figure = go.Figure()
    frontier = sorted((point.privacy, point.utility) for _, point in placed if point.on_frontier)
    figure.add_scatter(
        name="Pareto frontier",
        x=[x for x, _ in frontier],
        y=[y for _, y in frontier],
        mode="lines",
        line={"color": GREY, "width": 2},
        hoverinfo="skip",
    )
    if (best := choose(document, view).point) and best.placed:
        figure.add_scatter(
            name="Recommended",
            x=[best.privacy],
            y=[best.utility],
            mode="markers",
            marker={"symbol": "circle-open", "size": 30, "color": RED, "line_width": 3},
            hoverinfo="skip",
        )
    for (kind, title), (colour, symbol, size) in zip(_KINDS.items(), _MARKERS, strict=True):
        own = [(place, point) for place, point in placed if point.release["method"] == kind]
        if own:
            figure.add_scatter(
                name=title,
                x=[point.privacy for _, point in own],
                y=[point.utility for _, point in own],
                customdata=[[place] for place, _ in own],
                mode="markers+text" if kind == "loaded" else "markers",
                text=[escape(_short(point)) for _, point in own],
                textposition="bottom center",
                textfont={"size": 12},
                cliponaxis=False,
                marker={
                    "color": colour,
                    "size": size,
                    "symbol": [f"{symbol}-open" if point.barred else symbol for _, point in own],
                },
                hovertext=[_hover(point, across, up) for _, point in own],
                hoverinfo="text",
            )
    if view.utility == "gain_kept":
        figure.add_hline(
            view.tolerance,
            line={"color": GREY, "dash": "dot"},
            annotation_text=f"You ask for {100 * view.tolerance:g}%",
            annotation_position="top right",
        )
    model = f", {MODELS[view.model_in(document)].in_sentence}" if view.utility in SCORE_AXES else ""
    finish(
        figure,
        x=f"{across.title} (safer to the right)",
        y=f"{up.title}{model} (better upwards)",
        height=480,
        showlegend=True,
        hovermode="closest",
    )
    figure.update_xaxes(tickformat=_ticks(across), autorange=True if across.higher_is_better else "reversed")
    figure.update_yaxes(tickformat=_ticks(up), autorange=True if up.higher_is_better else "reversed")
    if view.privacy == "k":
        figure.update_xaxes(
            type="log", tickvals=[step * 10**power for power in range(7) for step in (1, 2, 5)]
        )
    return figure


def _ticks(axis: Measure) -> str:
    return ".2~%" if axis.form.endswith("%") else ",~f"


def _short(point: Point) -> str:
    name = point.name if len(point.name) <= _LONGEST_LABEL else f"{point.name[: _LONGEST_LABEL - 1]}…"
    return point.title.replace(point.name, name, 1)


def _hover(point: Point, across: Measure, up: Measure) -> str:
    lines = [f"{across.title}: {across.show(point.privacy)}", f"{up.title}: {up.show(point.utility)}"]
    if point.release["risk"]["id_columns"]:
        lines.append("It still carries an id.")
    if point.barred:
        lines.append(f"Not ranked: {point.barred}.")
    return "<br>".join([f"<b>{escape(point.title)}</b>", *map(escape, lines)])
