"""Privacy against utility: a curve for each method, and the Pareto frontier."""

from itertools import cycle

import plotly.graph_objects as go

from utility_core.anonymization.methods import METHODS
from utility_core.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, YELLOW, escape, finish
from utility_core.measures.measure import Measure
from utility_core.prediction.models import model_in_sentence
from utility_core.sweeps.candidates import LOADED, Candidates
from utility_core.sweeps.choice import choose
from utility_core.sweeps.points import Axes, Point, points_of

# The sizes differ so that a point still shows behind another.
_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW)
_SHAPES = (
    ("circle", 15),
    ("square", 10),
    ("triangle-up", 12),
    ("triangle-down", 13),
    ("hexagon", 12),
    ("star", 14),
    ("cross", 12),
)
_LOADED_SHAPES = ("diamond", "x", "pentagon", "hourglass", "bowtie", "diamond-wide")
_LONGEST_LABEL = 34


def trade_off(sweep: Candidates, axes: Axes) -> go.Figure:
    """`customdata` is a point's place among the sweep's releases."""
    points = points_of(sweep, axes)
    placed = [point for point in points if point.placed]
    places = {point.name: place for place, point in enumerate(points)}
    figure = go.Figure()
    frontier = sorted((point.privacy, point.utility) for point in placed if point.on_frontier)
    figure.add_scatter(
        name="Pareto frontier",
        x=[x for x, _ in frontier],
        y=[y for _, y in frontier],
        mode="lines",
        line={"color": GREY, "width": 7},
        opacity=0.35,
        hoverinfo="skip",
    )
    best = choose(sweep, axes).name
    for point in placed:
        if point.name == best:
            figure.add_scatter(
                name="Recommended",
                x=[point.privacy],
                y=[point.utility],
                mode="markers",
                marker={"symbol": "circle-open", "size": 30, "color": RED, "line_width": 3},
                hoverinfo="skip",
            )
    swept = [key for key in METHODS if any(point.candidate.making.method == key for point in points)]
    markers = dict(zip(swept, zip(cycle(_COLOURS), cycle(_SHAPES)), strict=False))
    loaded, shown = cycle(_LOADED_SHAPES), set[str]()
    for title, method, own in _series(placed):
        colour, (symbol, size) = markers.get(method) or (GREY, (next(loaded), 13))
        figure.add_scatter(
            name=escape(title),
            legendgroup=title,
            showlegend=title not in shown,
            x=[point.privacy for point in own],
            y=[point.utility for point in own],
            customdata=[[places[point.name]] for point in own],
            mode="markers" if method == LOADED else "lines+markers",
            line={"color": colour, "width": 1.5},
            cliponaxis=False,
            marker={
                "color": colour,
                "size": size,
                "symbol": [f"{symbol}-open" if point.reason else symbol for point in own],
            },
            hovertext=[_hover(point, axes) for point in own],
            hoverinfo="text",
        )
        shown.add(title)
    if axes.up is axes.needed:
        figure.add_hline(
            axes.tolerance,
            line={"color": GREY, "dash": "dot"},
            name=f"You ask for {100 * axes.tolerance:g}%",
            showlegend=True,
        )
    return _with_axes(figure, axes)


def _series(points: list[Point]) -> list[tuple[str, str, list[Point]]]:
    """Each curve's title, method and points: those that differ in nothing but the method's dial.

    Loaded releases and recipes are named in the legend, where no line can strike a name through.
    """
    curves: dict[tuple[str, str, str], list[tuple[float, Point]]] = {}
    few = sum(point.candidate.loaded for point in points) <= len(_LOADED_SHAPES)
    for point in points:
        key, settings = point.candidate.making.method, dict(point.candidate.making.settings)
        if point.candidate.making.recipe_digest:
            dial, curve = 0, (_short(point), LOADED, point.name)
        elif method := METHODS.get(key):
            dial = settings.pop(method.dial() or "", 0)
            curve = method.title + ", tuned on the target" * point.candidate.tuned, key, repr(settings)
        else:
            dial, curve = 0, (_short(point), key, point.name) if few else ("Loaded releases", key, "")
        curves.setdefault(curve, []).append((dial, point))
    return [
        (title, key, [point for _, point in sorted(own, key=lambda pair: pair[0])])
        for (title, key, _), own in curves.items()
    ]


def _short(point: Point) -> str:
    half = _LONGEST_LABEL // 2
    name = point.name if len(point.name) <= _LONGEST_LABEL else f"{point.name[:half]}…{point.name[-half:]}"
    return point.candidate.title.replace(point.name, name, 1)


def _with_axes(figure: go.Figure, axes: Axes) -> go.Figure:
    across, up = axes.across, axes.up
    model = f"<br>{escape(model_in_sentence(axes.model))}" if axes.model and up.group == "score" else ""
    finish(
        figure,
        x=f"{across.title} (safer to the right)",
        y=f"{up.title}{'' if up.higher_is_better else ' (less upwards)'}{model}",
        height=440 + 16 * sum(trace.showlegend is not False for trace in figure.data),
        showlegend=True,
        hovermode="closest",
        legend={"y": 1.07, "bgcolor": "rgba(0, 0, 0, 0)"},  # the best points reach over the plot's edge
    )
    figure.update_xaxes(tickformat=_ticks(across), autorange=True if across.higher_is_better else "reversed")
    figure.update_yaxes(tickformat=_ticks(up), autorange=True if up.higher_is_better else "reversed")
    places = {x for trace in figure.data for x in trace.x}
    if across.is_share and len(places) < 2:  # Plotly would show 100 points on either side of it
        ends = [0, min(max(2 * sum(places), 0.05), 1)]
        figure.update_xaxes(autorange=False, range=ends if across.higher_is_better else ends[::-1])
    if axes.across.key == "k":
        figure.update_xaxes(
            type="log", tickvals=[step * 10**power for power in range(7) for step in (1, 2, 5)]
        )
    return figure


def _ticks(axis: Measure) -> str:
    return ".2~%" if axis.is_share else ",~f"


def _hover(point: Point, axes: Axes) -> str:
    shown = (axes.across, point.privacy), (axes.up, point.utility)
    lines = [f"{axis.title}: {axis.show(value)}" for axis, value in shown]
    if point.reason:
        lines.append("It has a stop finding." if point.stops else f"Not ranked: {point.reason}.")
    return "<br>".join([f"<b>{escape(point.candidate.title)}</b>", *map(escape, lines)])
