"""Scores across models, conditions and releases."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from utility_core.evaluation.comparison import ReleaseResult
from utility_core.figures.style import CONDITION_LINES, GREY, PURPLE, RED, SKY, YELLOW, escape, finish
from utility_core.glossary import CONDITIONS
from utility_core.measures import SCORES
from utility_core.measures.measure import Interval
from utility_core.prediction.models import models_for
from utility_core.prediction.scores import Scores

# Not the conditions' colours, which mean one thing everywhere.
_MODEL_COLOURS = (PURPLE, YELLOW, SKY, RED, "#8C6D31", "#17A2A0")
_MODEL_SYMBOLS = ("square", "diamond", "circle", "triangle-up", "x", "star")
_MOST_LABELLED_CLASSES = 8


def row_labels(names: Sequence[str]) -> dict[str, Any]:
    """A y axis whose rows 0, 1, 2... run downwards under these names."""
    short = [name if len(name) <= 42 else f"{name[:22]}…{name[-18:]}" for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [escape(name) for name in short],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def model_marker(model: str, release: ReleaseResult) -> dict[str, str]:
    """A model's colour and symbol, whichever others ran."""
    look = [*models_for(release.setup.scoring.task) | release.classifiers].index(model) % len(_MODEL_COLOURS)
    return {"color": _MODEL_COLOURS[look], "symbol": _MODEL_SYMBOLS[look]}


def _whiskers(intervals: Sequence[Interval], rows: Sequence[float], form: str, **options: Any) -> go.Scatter:
    return go.Scatter(
        x=[own.estimate for own in intervals],
        y=list(rows),
        error_x={
            "array": [own.high - own.estimate for own in intervals],
            "arrayminus": [own.estimate - own.low for own in intervals],
        },
        customdata=[[own.low, own.high] for own in intervals],
        hovertemplate=f"%{{x:{form}}} (%{{customdata[0]:{form}}} to %{{customdata[1]:{form}}})",
        mode="markers",
        **options,
    )


def kept_figure(releases: Sequence[ReleaseResult], tolerance: float) -> go.Figure:
    """The share of each model's gain that each release keeps; for an unpaired one, on real rows."""
    figure, models, scoring = go.Figure(), releases[0].classifiers, releases[0].setup.scoring
    for place, model in enumerate(models):
        kept = {i: own for i, r in enumerate(releases) if (own := r.classifiers[model].headline_gain_kept)}
        figure.add_trace(
            _whiskers(
                list(kept.values()),
                [row + 0.2 * (place - (len(models) - 1) / 2) for row in kept],
                ".1%",
                name=escape(models[model].model.title),
                marker=model_marker(model, releases[0]) | {"size": 11},
            )
        )
    figure.add_vline(tolerance, line={"color": GREY, "dash": "dash"})
    dashed = f"Dashed: the {100 * tolerance:g}% that you ask for"
    title = f"{scoring.kept.title}, with its 95% interval<br><sup>{dashed}</sup>"
    finish(figure, x=title, height=140 + 62 * len(releases), showlegend=True)
    figure.update_xaxes(tickformat=".0%", showgrid=True)
    return figure.update_yaxes(**row_labels([release.title for release in releases]))


def difference_figure(release: ReleaseResult) -> go.Figure:
    """Output minus input for each model and metric."""
    metrics = release.setup.scoring.metrics
    titles = [
        f"{SCORES[m].title}<br><sup>{'left' if SCORES[m].higher_is_better else 'right'} is worse</sup>"
        for m in metrics
    ]
    figure = make_subplots(cols=len(titles), shared_yaxes=True, subplot_titles=titles)
    marker = {"color": CONDITION_LINES["output"]["color"], "size": 10}
    for place, metric in enumerate(metrics, start=1):
        intervals = [result.differences[metric] for result in release.classifiers.values()]
        figure.add_trace(
            _whiskers(intervals, range(len(intervals)), "+.4~r", name="", marker=marker), 1, place
        )
        figure.add_vline(0, line={"color": GREY, "width": 1.5}, row=1, col=place)
    finish(figure, height=120 + 45 * len(release.classifiers), showlegend=False).update_layout(margin_t=56)
    figure.update_annotations(font_size=14).update_xaxes(rangemode="tozero", nticks=5)
    return figure.update_yaxes(**row_labels([result.model.title for result in release.classifiers.values()]))


def confusion_figure(conditions: Mapping[str, Scores], shown: Mapping[str, str] | None = None) -> go.Figure:
    """Shaded by the share of each true class, so that a rare class shows as well as a common one."""
    titles = [CONDITIONS[condition] for condition in conditions]
    figure = make_subplots(cols=len(conditions), shared_yaxes=True, subplot_titles=titles)
    names = [(shown or {}).get(name, name) for name in next(iter(conditions.values())).confusion.index]
    for place, (condition, scores) in enumerate(conditions.items(), start=1):
        counts, colour = scores.confusion.to_numpy(), CONDITION_LINES[condition]["color"]
        red, green, blue = (int(colour[start : start + 2], 16) for start in (1, 3, 5))
        heatmap = go.Heatmap(
            z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
            text=[[f"{count:,}" for count in row] for row in counts],
            customdata=[[f"{escape(true)} predicted as {escape(name)}" for name in names] for true in names],
            texttemplate="%{text}" if len(names) <= _MOST_LABELLED_CLASSES else None,
            textfont={"color": "#1C2B30"},
            hovertemplate="%{customdata}: %{text} (%{z:.1%})<extra></extra>",
            colorscale=["#F4F4F2", f"rgb({(red + 255) // 2},{(green + 255) // 2},{(blue + 255) // 2})"],
            zmin=0,
            zmax=1,
            showscale=False,
            xgap=2,
            ygap=2,
        )
        figure.add_trace(heatmap, 1, place)
    finish(figure, x="Predicted", height=min(600, 220 + 30 * len(names))).update_annotations(font_size=14)
    labels = row_labels(names)
    figure.update_xaxes(**labels | {"range": labels["range"][::-1]}).update_yaxes(**labels)
    return figure.update_layout(yaxis_title="True class")
