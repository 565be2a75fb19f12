"""One class's curves in every condition."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from utility_core.evaluation.comparison import ReleaseResult
from utility_core.figures.scores import model_marker
from utility_core.figures.style import CONDITION_LINES, GREY, finish
from utility_core.glossary import CONDITIONS
from utility_core.prediction.models import MODELS
from utility_core.prediction.scores import Scores

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def _finish(figure: go.Figure, x: str, y: str) -> go.Figure:
    return finish(figure, x=x, y=y, height=440, showlegend=True).update_xaxes(**_SHARE).update_yaxes(**_SHARE)


def _roc_figure(curves: Mapping[str, tuple[Scores, Mapping[str, Any]]], label: str) -> go.Figure:
    """`curves` has the scores and the line under each name."""
    figure = go.Figure()
    for name, (scores, line) in curves.items():
        own = scores.per_class[label]
        figure.add_scatter(
            x=own.roc["fpr"],
            y=own.roc["tpr"],
            customdata=own.roc["threshold"],
            mode="lines",
            name=f"{name}, AUC {own.auc:.3f}",
            line={**line, "width": 2.5},
            hovertemplate="Threshold %{customdata:.3f}<br>finds %{y:.1%} of members<br>"
            f"with %{{x:.1%}} false alarms<extra>{name}</extra>",
        )
    return _finish(figure, "False alarms (1 − specificity)", "Members found (sensitivity)")


def roc_figure(conditions: Mapping[str, Scores], label: str) -> go.Figure:
    return _roc_figure(
        {CONDITIONS[c]: (scores, CONDITION_LINES[c]) for c, scores in conditions.items()}, label
    )


def models_roc_figure(release: ReleaseResult, label: str) -> go.Figure:
    """Every model in its own colour: solid on the original, and dashed as the release is judged."""
    curves = {CONDITIONS["baseline"]: (release._protocol.baseline.scores, CONDITION_LINES["baseline"])}
    for model, result in release.classifiers.items():
        colour, (before, after) = model_marker(model, "classification")["color"], result._judged
        condition = "output" if after is result.output else "real rows"
        curves[f"{MODELS[model].title}, input"] = before, {"color": colour, "dash": "solid"}
        curves[f"{MODELS[model].title}, {condition}"] = after, {"color": colour, "dash": "dash"}
    return _roc_figure(curves, label).update_layout(height=500)


def precision_recall_figure(conditions: Mapping[str, Scores], label: str) -> go.Figure:
    figure = go.Figure()
    for condition, scores in conditions.items():
        curve = scores.per_class[label].precision_recall
        figure.add_scatter(
            x=curve["recall"],
            y=curve["precision"],
            customdata=curve["threshold"],
            mode="lines",
            name=CONDITIONS[condition],
            line=CONDITION_LINES[condition] | {"width": 2.5},
            hovertemplate="Threshold %{customdata:.3f}<br>finds %{x:.1%} of members<br>"
            "and %{y:.1%} of those flagged are members",
        )
    return _finish(figure, "Members found (recall)", "Flagged who are members (precision)")


def calibration_figure(conditions: Mapping[str, Scores], label: str, fewest: int = 0) -> go.Figure:
    """Points that stand for fewer than `fewest` people are left out."""
    figure = go.Figure()
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": GREY, "width": 1})
    for condition, scores in conditions.items():
        bins = scores.per_class[label].calibration
        bins = bins[bins["rows"] >= fewest]
        figure.add_scatter(
            x=bins["predicted"],
            y=bins["observed"],
            customdata=bins["rows"],
            mode="lines+markers",
            name=CONDITIONS[condition],
            line=CONDITION_LINES[condition] | {"width": 2.5},
            hovertemplate="%{customdata:,} people were given about %{x:.1%}<br>and %{y:.1%} are members",
        )
    return _finish(figure, "Probability given", "Share who are members")
