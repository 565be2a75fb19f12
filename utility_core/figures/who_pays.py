"""Who and what bears the loss."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from utility_core.evaluation.who_pays import GroupLosses
from utility_core.figures.scores import row_labels
from utility_core.figures.style import GREY, PURPLE, RED, SKY, finish

MOST_BARS = 15
_PALE = "rgba(138, 148, 153, 0.35)"


def group_figure(losses: GroupLosses, most: int = MOST_BARS) -> go.Figure:
    """The table's first groups. Small ones are hatched, and a gap that could be chance is grey."""
    table = losses.table.head(most)
    titles = ["Suppressed" + "<br><sup>wholly or in part</sup>" * losses.by_cell] * bool(losses.suppressed)
    titles.append(f"Rise in error<br><sup>{losses.error.title}</sup>")
    last = len(titles)
    figure = make_subplots(cols=last, shared_yaxes=True, subplot_titles=titles, horizontal_spacing=0.05)
    common = {"y": list(range(len(table))), "orientation": "h", "customdata": table["people"], "name": ""}
    hatch = {"shape": ["/" if small else "" for small in table["small"]], "fillmode": "overlay"}
    if losses.suppressed:
        figure.add_bar(
            x=table["suppressed"],
            marker={"color": [RED if gap else _PALE for gap in table["more_suppressed"]], "pattern": hatch},
            hovertemplate="%{x:.1%} of %{customdata:,} people",
            row=1,
            col=1,
            **common,
        )
        figure.add_scatter(
            # A short bar's figure stands past the dashed line, which would strike it through.
            x=table["suppressed"].clip(lower=losses.suppressed),
            y=common["y"],
            text=[f" {share:.1%}" for share in table["suppressed"]],
            mode="text",
            textposition="middle right",
            cliponaxis=False,
            hoverinfo="skip",
            row=1,
            col=1,
        )
        figure.update_xaxes(tickformat=".0%", range=[0, max(0.05, 1.25 * table["suppressed"].max())], col=1)
    figure.add_bar(
        x=table["error_change"],
        error_x={"array": table["error_high"] - table["error_change"], "color": GREY},
        marker={"color": [PURPLE if gap else _PALE for gap in table["more_error"]], "pattern": hatch},
        hovertemplate="%{x:+.3~r} for %{customdata:,} people",
        row=1,
        col=last,
        **common,
    )
    for place, overall in enumerate((losses.suppressed, losses.error_change)[-last:], start=1):
        figure.add_vline(overall, line={"color": GREY, "dash": "dash"}, layer="below", row=1, col=place)
    finish(figure, height=116 + 34 * len(table), showlegend=False).update_layout(
        margin_t=56
    ).update_annotations(font_size=14)
    names = [name + " (small)" * small for name, small in zip(table["group"], table["small"], strict=True)]
    return figure.update_yaxes(**row_labels(names))


def column_figure(table: pd.DataFrame, metric: str = "AUC") -> go.Figure:
    figure, table = go.Figure(), table.head(MOST_BARS)
    for key, name, colour in (
        ("causes", "Lost if this alone is changed", RED),
        ("returns", "Regained if this alone is left intact", SKY),
    ):
        figure.add_bar(
            x=table[key],
            y=list(range(len(table))),
            error_x={"array": table[f"{key}_high"] - table[key], "color": GREY},
            orientation="h",
            name=name,
            marker_color=colour,
            hovertemplate="%{x:.4f}",
        )
    finish(figure, x=f"{metric}, with its 95% interval", height=130 + 48 * len(table))
    return figure.update_yaxes(**row_labels(table["column"].tolist()))
