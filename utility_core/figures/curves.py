"""One class's curves in every condition."""

from collections.abc import Mapping

import plotly.graph_objects as go

from utility_core.figures.style import CONDITION_LINES, GREY, finish
from utility_core.glossary import CONDITIONS
from utility_core.prediction.metrics import Scores

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%"}


def _finish(figure: go.Figure, x: str, y: str) -> go.Figure:
    return finish(figure, x=x, y=y, height=440, showlegend=True).update_xaxes(**_SHARE).update_yaxes(**_SHARE)


def roc_figure(conditions: Mapping[str, Scores], label: str) -> go.Figure:
    figure = go.Figure()
    for condition, scores in conditions.items():
        own = scores.per_class[label]
        figure.add_scatter(
            x=own.roc["fpr"],
            y=own.roc["tpr"],
            customdata=own.roc["threshold"],
            mode="lines",
            name=f"{CONDITIONS[condition]}, AUC {own.auc:.3f}",
            line=CONDITION_LINES[condition] | {"width": 2.5},
            hovertemplate="Threshold %{customdata:.3f}<br>finds %{y:.1%} of members<br>"
            f"with %{{x:.1%}} false alarms<extra>{CONDITIONS[condition]}</extra>",
        )
    return _finish(figure, "False alarms (1 − specificity)", "Members found (sensitivity)")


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
