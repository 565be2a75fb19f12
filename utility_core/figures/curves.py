"""One class's curves in every condition."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from utility_core.evaluation.comparison import ReleaseResult
from utility_core.figures.scores import model_marker
from utility_core.figures.style import CONDITION_LINES, GREY, escape, finish
from utility_core.glossary import CONDITIONS
from utility_core.prediction.scores import Scores
from utility_core.prediction.thresholds import OperatingPoint

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}
_RIM = {"color": "white", "width": 1.5}
Points = Mapping[str, OperatingPoint] | None
"""By condition."""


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
            line={"width": 2.5, **line},
            hovertemplate="Threshold %{customdata:.3f}<br>finds %{y:.1%} of members<br>"
            f"with %{{x:.1%}} false alarms<extra>{name}</extra>",
        )
    return _finish(figure, "False alarms (1 − specificity)", "Members found (sensitivity)")


def _mark(figure: go.Figure, points: Points, x: str, y: str) -> None:
    for condition, point in (points or {}).items():
        size = 14 if condition in ("input", "output") else 9  # real rows often lie on the output
        figure.add_scatter(
            x=[getattr(point, x)],
            y=[getattr(point, y)],
            mode="markers",
            marker={"color": CONDITION_LINES[condition]["color"], "size": size, "line": _RIM},
            showlegend=False,
            hovertemplate=f"Precision {point.precision:.1%}, recall {point.recall:.1%}"
            f"<extra>{CONDITIONS[condition]}</extra>",
        )


def roc_figure(conditions: Mapping[str, Scores], label: str, points: Points = None) -> go.Figure:
    curves = {CONDITIONS[name]: (scores, CONDITION_LINES[name]) for name, scores in conditions.items()}
    figure = _roc_figure(curves, label)
    _mark(figure, points, "false_positive_rate", "recall")
    return figure


def models_roc_figure(release: ReleaseResult, label: str) -> go.Figure:
    """Every model in its own colour: solid on the original, and dashed as the release is judged."""
    curves = {CONDITIONS["baseline"]: (release.setup.baseline.scores, CONDITION_LINES["baseline"])}
    for model, result in release.classifiers.items():
        colour, (before, after) = model_marker(model, release)["color"], result.judged
        condition = "output" if after is result.output else "real rows"
        curves[f"{escape(result.model.title)}, input"] = before, {"color": colour, "dash": "solid"}
        curves[f"{escape(result.model.title)}, {condition}"] = after, {"color": colour, "dash": "dash"}
    return _roc_figure(curves, label).update_layout(height=500)


def precision_recall_figure(conditions: Mapping[str, Scores], label: str, points: Points = None) -> go.Figure:
    figure = go.Figure()
    for condition, scores in conditions.items():
        curve = scores.per_class[label].precision_recall
        figure.add_scatter(
            x=curve["recall"],
            y=curve["precision"],
            customdata=curve["threshold"],
            mode="lines",
            name=CONDITIONS[condition],
            line={"width": 2.5} | CONDITION_LINES[condition],
            hovertemplate="Threshold %{customdata:.3f}<br>finds %{x:.1%} of members<br>"
            "and %{y:.1%} of those flagged are members",
        )
    _mark(figure, points, "recall", "precision")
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
            line={"width": 2.5} | CONDITION_LINES[condition],
            hovertemplate="%{customdata:,} people were given about %{x:.1%}<br>and %{y:.1%} are members",
        )
    return _finish(figure, "Probability given", "Share who are members")
