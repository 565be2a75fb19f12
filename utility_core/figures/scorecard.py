"""Methods side by side: their criteria, their growth, and their clusters."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from utility_core.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SERIES,
    SKY,
    YELLOW,
    escape,
    finish,
)
from utility_core.scorecards.card import Picture, Scorecard
from utility_core.scorecards.families import CRITERIA, FAMILIES
from utility_core.scorecards.tables import shown

# The first three are those of GIH, CR and CR2 on the Rule hiding page.
_COLOURS = (ORANGE, GREEN, PURPLE, SKY, RED, YELLOW, BLUE, GREY)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "star")


def _colour(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def criteria(card: Scorecard, limits: Mapping[str, float]) -> go.Figure:
    """One panel a criterion, in its own unit, with its limit as a dashed line."""
    measures = [card.measures[key] for key in CRITERIA]
    titles = [
        f"<b>{m.title}</b><br>{'higher' if m.higher_is_better else 'lower'} is better" for m in measures
    ]
    figure = make_subplots(rows=1, cols=5, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.02)
    figure.update_annotations(font_size=13)
    for column, measure in enumerate(measures, start=1):
        lengths = [max(0, method.measures[measure.key] or 0) for method in card.methods]
        names = [escape(method.title) for method in card.methods]
        texts = [escape(shown(method, measure)) for method in card.methods]
        limit = limits.get(measure.key, np.nan)
        figure.add_bar(
            x=lengths,
            y=names,
            text=texts,
            orientation="h",
            marker_color=[_colour(place) for place in range(len(names))],
            textposition="none",
            width=0.55,
            hovertemplate=f"%{{y}}: %{{text}}<extra>{measure.title}</extra>",
            showlegend=False,
            row=1,
            col=column,
        )
        top = 1 if measure.is_share else np.nanmax([*lengths, limit, measure.form == ".2f"]) or 1
        # The figures stand in a column of their own, where the limit's line cannot cross them.
        for name, text, length in zip(names, texts, lengths, strict=True):
            place = {"x": 1.04 * top if length else 0.04 * top, "y": name, "row": 1, "col": column}
            figure.add_annotation(text=text, xanchor="left", showarrow=False, font_size=13, **place)
        figure.update_xaxes(range=[-0.02 * top, 1.75 * top], showticklabels=False, showgrid=False, col=column)
        if not np.isnan(limit):
            line = {"color": GREY, "dash": "dash", "width": 2}
            figure.add_vline(limit, line=line, row=1, col=column)
    finish(figure, height=90 + 48 * len(card.methods), margin={"t": 60})
    return figure.update_yaxes(autorange="reversed")


def growth(card: Scorecard, of: str = "rows") -> go.Figure:
    """CPU time against size. On these axes, linear growth runs parallel to the dotted line."""
    figure = go.Figure()
    timed = [(place, e.title, e.growth[of]) for place, e in enumerate(card.methods) if e.growth.get(of)]
    for place, title, runs in timed:
        figure.add_scatter(
            x=[run.size for run in runs],
            y=[run.seconds for run in runs],
            name=escape(title),
            mode="lines+markers",
            marker={"color": _colour(place), "symbol": _SYMBOLS[place % len(_SYMBOLS)], "size": 9},
            hovertemplate="%{x:,}: %{y:.3g} s",
        )
    sizes = sorted({run.size for _, _, runs in timed for run in runs})
    if len(sizes) > 1:
        last = max(runs[-1].seconds for _, _, runs in timed)
        line = {"color": GREY, "dash": "dot"}
        ends = {"x": [sizes[0], sizes[-1]], "y": [last * sizes[0] / sizes[-1], last]}
        figure.add_scatter(**ends, name="Linear growth", mode="lines", line=line, hoverinfo="skip")
    figure.update_xaxes(type="log", tickvals=sizes, tickformat=",")
    figure.update_yaxes(type="log", dtick="D2", minorloglabels="complete", exponentformat="none")
    unit = FAMILIES[card.family].rows if of == "rows" else "sensitive rules"
    return finish(figure, x=unit.capitalize(), y="CPU seconds", height=340)


def clusters(picture: Picture) -> go.Figure:
    """The same rows in the original and in each release, coloured by the cluster that k-means gives them."""
    panels = picture.panels
    titles = [panel.title for panel in panels]
    figure = make_subplots(
        rows=1,
        cols=len(panels),
        shared_xaxes="all",
        shared_yaxes=True,
        subplot_titles=titles,
        horizontal_spacing=0.02,
    )
    reference = np.array(panels[0].cluster)
    for column, panel in enumerate(panels, start=1):
        x, y, labels = map(np.array, (panel.x, panel.y, panel.cluster))
        for moved, symbol, size in ((False, "circle", 5), (True, "x", 8)):
            rows = (labels != reference) == moved
            figure.add_scatter(
                x=x[rows],
                y=y[rows],
                mode="markers",
                marker={
                    "color": [SERIES[n % len(SERIES)] for n in labels[rows]],
                    "symbol": symbol,
                    "size": size,
                },
                opacity=0.9 if moved else 0.55,
                customdata=np.column_stack([labels[rows], reference[rows]]) + 1,
                hovertemplate="Cluster %{customdata[0]}; %{customdata[1]} in the original<extra></extra>",
                showlegend=False,
                row=1,
                col=column,
            )
    finish(figure, x=escape(picture.axes[0]), height=340)
    figure.update_xaxes(title_font_size=12, zeroline=False).update_yaxes(zeroline=False)
    return figure.update_yaxes(title_text=escape(picture.axes[1]), title_font_size=12, col=1)
