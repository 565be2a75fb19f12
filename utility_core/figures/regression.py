"""A regression's predictions and errors in every condition. No mark stands for fewer than 10 people."""

from collections.abc import Mapping

import plotly.graph_objects as go

from utility_core.figures.style import CONDITION_LINES, GREY, escape, finish
from utility_core.glossary import CONDITIONS
from utility_core.prediction.scores import Scores

_FEWEST = 10


def prediction_figure(conditions: Mapping[str, Scores], target: str) -> go.Figure:
    """The true values' mean and deviation in each band of the prediction."""
    figure = go.Figure()
    ends: list[float] = []
    for condition, scores in conditions.items():
        # Real rows that equal the output's would only hide them.
        if condition == "baseline" or (condition == "real" and scores.r2 == conditions["output"].r2):
            continue
        bands = scores.calibration[scores.calibration["people"] >= _FEWEST]
        line, ends = CONDITION_LINES[condition], [*ends, *bands["predicted"]]
        figure.add_scatter(
            x=bands["predicted"],
            y=bands["observed"],
            error_y={"array": bands["deviation"], "thickness": 1, "width": 0},
            customdata=bands[["people", "deviation"]],
            mode="lines+markers",
            name=f"{CONDITIONS[condition]}, R² {scores.r2:z.3f}",
            line={"width": 2.5} | line,
            hovertemplate="%{customdata[0]:,} people, predicted about %{x:,.4~r},<br>have %{y:,.4~r} ± "
            f"%{{customdata[1]:,.3~r}}<extra>{CONDITIONS[condition]}</extra>",
        )
    if ends:
        low, high = min(ends), max(ends)
        figure.add_shape(type="line", x0=low, y0=low, x1=high, y1=high, line={"color": GREY, "width": 1})
    return finish(
        figure, x=f"Predicted {escape(target)}", y=f"True {escape(target)}", height=440, showlegend=True
    )


def residual_figure(conditions: Mapping[str, Scores], target: str) -> go.Figure:
    figure = go.Figure()
    for condition, scores in conditions.items():
        bins = scores.residuals
        figure.add_scatter(
            x=bins["residual"],
            y=bins["share"].where(bins["people"] >= _FEWEST),
            mode="lines",
            name=f"{CONDITIONS[condition]}, RMSE {scores.rmse:,.4g}",
            line={"width": 2.5, "shape": "hvh"} | CONDITION_LINES[condition],
            hovertemplate=f"%{{y:.1%}} are off by about %{{x:+,.3~r}}<extra>{CONDITIONS[condition]}</extra>",
        )
    finish(figure, x=f"True minus predicted {escape(target)}", y="Share of rows", height=440, showlegend=True)
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")
