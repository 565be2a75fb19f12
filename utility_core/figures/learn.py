"""The Learn page's pictures."""

import numpy as np
import plotly.graph_objects as go

from utility_core.figures.style import BLUE, GREY, ORANGE, PURPLE, RED, finish
from utility_core.learn import CHANCES, ILL, PEOPLE, Blurred, at_threshold, noisy_count


def _add_people(figure: go.Figure, x: np.ndarray, y: np.ndarray, ill: np.ndarray) -> None:
    for chosen, name, colour, symbol in (
        (~ill, "No diabetes", BLUE, "circle"),
        (ill, "Diabetes", RED, "diamond"),
    ):
        marker = {"color": colour, "symbol": symbol, "size": 16}
        figure.add_scatter(
            x=x[chosen], y=y[chosen], mode="markers", name=name, marker=marker, hoverinfo="name"
        )


def classes_figure(release: Blurred, given_away: np.ndarray | None = None) -> go.Figure:
    figure = go.Figure()
    for _, members in PEOPLE.groupby(release.table["class"].groupby(level=0).first()):
        x0, x1, y0, y1 = members.age.min(), members.age.max(), members.weight.min(), members.weight.max()
        figure.add_shape(
            type="rect",
            x0=x0 - 1.2,
            x1=x1 + 1.2,
            y0=y0 - 1.8,
            y1=y1 + 1.8,
            line={"color": ORANGE},
            fillcolor="rgba(224,123,0,0.12)",
            layer="below",
        )
    _add_people(figure, PEOPLE["age"].to_numpy(), PEOPLE["weight"].to_numpy(), ILL)
    if given_away is not None:
        ring = {"symbol": "circle-open", "size": 30, "color": PURPLE, "line": {"width": 3}}
        x, y = PEOPLE.loc[given_away, ["age", "weight"]].to_numpy().T
        figure.add_scatter(x=x, y=y, mode="markers", name="Given away", marker=ring, hoverinfo="name")
    return finish(figure, x="Age", y="Weight (kg)", height=460)


def noisy_count_figure(epsilon: float) -> go.Figure:
    figure, published, ill = go.Figure(), np.arange(-5, 15), int(ILL.sum())
    for count, name, colour in ((ill - 1, "Without Ann", BLUE), (ill, "With Ann", ORANGE)):
        figure.add_bar(
            x=published,
            y=noisy_count(count, epsilon, published),
            name=f"{name}: truly {count}",
            marker_color=colour,
            hovertemplate="%{y:.1%}",
        )
    finish(figure, x="The count that is published", y="Its chance", height=380, hovermode="x")
    return figure.update_yaxes(tickformat=".0%").update_xaxes(tick0=0, dtick=2)


def threshold_figure(threshold: float) -> go.Figure:
    figure = go.Figure()
    _add_people(figure, CHANCES, ILL.astype(int), ILL)
    figure.add_vrect(threshold, 1.02, fillcolor=ORANGE, opacity=0.15, line_width=0, annotation_text="Flagged")
    finish(figure, x="The model's probability of diabetes", height=380)
    return figure.update_xaxes(range=[0, 1.02], tickformat=".0%").update_yaxes(
        range=[-0.7, 1.7], visible=False
    )


def moving_roc_figure(threshold: float) -> go.Figure:
    figure = go.Figure()
    every = [at_threshold(cut).per_class["yes"] for cut in (2, *np.sort(CHANCES)[::-1])]
    now = at_threshold(threshold).per_class["yes"]
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", name="Guessing", line={"color": GREY, "dash": "dot"})
    for points, style in (
        (every, {"mode": "lines", "name": f"ROC curve, AUC {now.auc:.2f}", "line": {"color": BLUE}}),
        ([now], {"mode": "markers", "name": "This threshold", "marker": {"color": ORANGE, "size": 18}}),
    ):
        figure.add_scatter(
            x=[1 - point.specificity for point in points], y=[point.sensitivity for point in points], **style
        )
    finish(figure, x="False alarms (1 − specificity)", y="Members found (sensitivity)", height=380)
    share = {"range": [-0.05, 1.05], "tickformat": ".0%"}
    return figure.update_xaxes(**share).update_yaxes(**share)


def crowd_figure(ill: int) -> go.Figure:
    figure, place = go.Figure(), np.arange(len(PEOPLE))
    _add_people(figure, place, np.zeros(len(place)), place < ill)
    return finish(figure, height=130).update_xaxes(visible=False).update_yaxes(visible=False)
