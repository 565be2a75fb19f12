"""Mined rules, and sensitive rules' intervals against the thresholds."""

import textwrap
from collections.abc import Collection
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from utility_core.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, escape, finish
from utility_core.rules.choices import ALGORITHMS
from utility_core.rules.wording import Summaries, interval

_MOST_POINTS = 2000
MOST_RULES_DRAWN = 6
ALGORITHM_COLOURS = dict(zip(ALGORITHMS, cycle((ORANGE, GREEN, PURPLE))))


def mined_rules(rules: pd.DataFrame, sensitive: Collection[str]) -> go.Figure:
    """The first rules, and all the sensitive ones, by their lowest support and confidence."""
    rules = rules[rules["rule"].isin(list(sensitive)) | (np.arange(len(rules)) < _MOST_POINTS)]
    picked, visible = rules["rule"].isin(list(sensitive)), rules["state"] == "visible"
    groups = (
        ("Visible", visible & ~picked, {"color": BLUE, "size": 8, "opacity": 0.7}),
        ("Uncertain", ~visible & ~picked, {"color": GREY, "size": 8, "symbol": "circle-open"}),
        ("Sensitive", picked, {"color": RED, "size": 14, "symbol": "diamond"}),
    )
    figure = go.Figure()
    for name, chosen, marker in groups:
        if chosen.any():
            figure.add_scatter(
                x=rules["minsup"][chosen],
                y=rules["minconf"][chosen],
                text=[escape(rule) for rule in rules["rule"][chosen]],
                name=name,
                mode="markers",
                marker=marker,
                hovertemplate="%{text}<br>support %{x:.2%}, confidence %{y:.2%}<extra></extra>",
            )
    # A lone point would otherwise get an axis that runs past 0% and 100%.
    widest, lowest = (rules["minsup"].max(), rules["minconf"].min()) if len(rules) else (1, 0)
    figure.update_xaxes(tickformat="~%", range=[0, max(0.01, 1.1 * widest)])
    figure.update_yaxes(tickformat="~%", range=[max(-0.02, lowest - 0.05), 1.03])
    return finish(figure, x="Support", y="Confidence", height=320, showlegend=True)


def _bar(figure: go.Figure, column: int, place: float, ends: list[float], colour: str, width: int) -> None:
    figure.add_scatter(
        x=ends,
        y=[place, place],
        mode="lines+markers",
        line={"color": colour, "width": width},
        marker={"symbol": "line-ns", "size": 13, "line": {"color": colour, "width": 3}},
        hovertemplate=f"{interval(*ends)}<extra></extra>",
        showlegend=False,
        row=1,
        col=column,
    )


def rule_intervals(summaries: Summaries) -> go.Figure:
    """The first few sensitive rules, before and after each algorithm."""
    limits = summaries[0].thresholds
    support, confidence, margin = limits.min_support, limits.min_confidence, limits.safety_margin
    figure = make_subplots(rows=1, cols=2, shared_yaxes=True, horizontal_spacing=0.05)
    labels: list[str] = []
    for number, first in enumerate(summaries[0].rules[:MOST_RULES_DRAWN]):
        name = textwrap.shorten(first.rule, 110, placeholder="…")
        figure.add_annotation(
            text=f"<b>{escape(name)}</b>", x=0, xref="paper", y=len(labels), showarrow=False, xanchor="left"
        )
        labels.append("")
        lines = [("Before", first.before, BLUE)]
        for summary in summaries:
            change, algorithm = summary.rules[number], summary.algorithm
            lines.append(
                (f"{algorithm.upper()}: {change.status}", change.after, ALGORITHM_COLOURS[algorithm])
            )
        for label, rule, colour in lines:
            _bar(figure, 1, len(labels), [rule.minsup, rule.maxsup], colour, 9)
            _bar(figure, 2, len(labels), [rule.minconf, rule.maxconf], colour, 2)
            _bar(figure, 2, len(labels), [rule.tight_minconf, rule.tight_maxconf], colour, 9)
            labels.append(label)
        # The lines stop at each rule's name, which they would strike through.
        span = {"y0": len(labels) - len(lines) - 0.5, "y1": len(labels) - 0.5, "row": 1}
        for column, threshold in ((1, support), (2, confidence)):
            legend = {"showlegend": number == 0 and column == 2, "col": column, **span}
            line = {"color": GREY, "dash": "dash", "width": 2}
            figure.add_shape(type="line", x0=threshold, x1=threshold, line=line, name="Threshold", **legend)
            figure.add_shape(
                type="rect",
                x0=0,
                x1=max(threshold - margin, 0),
                fillcolor="rgba(138, 148, 153, 0.22)",
                line_width=0,
                layer="below",
                name="Hidden if a bar reaches in here",
                **legend,
            )
    finish(figure, height=110 + 32 * len(labels), showlegend=True)
    drawn = [change.after for summary in summaries for change in summary.rules[:MOST_RULES_DRAWN]]
    for column, title, spans, threshold in (
        (1, "Support", [(rule.minsup, rule.maxsup) for rule in drawn], support),
        (2, "Confidence", [(rule.minconf, rule.maxconf) for rule in drawn], confidence),
    ):
        low, high = min(threshold - margin, np.min(spans)), max(threshold, np.max(spans))
        room = max(high - low, high / 100)
        ends = [max(0, low - 0.4 * room), high + 0.05 * room]
        figure.update_xaxes(tickformat="~%", range=ends, title_text=title, col=column)
    return figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        range=[len(labels) - 0.4, -0.6],
        showgrid=False,
        zeroline=False,
    )
