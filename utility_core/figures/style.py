"""The look that every figure shares. Colours are Okabe and Ito's, readable on light and dark grounds."""

import html
from typing import Any

import plotly.graph_objects as go

GREY, BLUE, ORANGE, GREEN = "#8A9499", "#2B8CCB", "#E07B00", "#009E73"
RED, PURPLE, SKY, YELLOW = "#D55E00", "#CC79A7", "#56B4E9", "#B8A600"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, YELLOW, GREY)

CONDITION_LINES: dict[str, dict[str, Any]] = {
    "baseline": {"color": GREY, "dash": "dot"},
    "input": {"color": BLUE, "dash": "solid"},
    "output": {"color": ORANGE, "dash": "dash"},
    "holdout_input": {"color": SKY, "dash": "longdash"},
    "real": {"color": GREEN, "dash": "dashdot"},
    # Broad and pale, so that a curve which has not moved can be seen to lie on its pinned self.
    "pinned_input": {"color": "rgba(43, 140, 203, 0.3)", "dash": "solid", "width": 8},
    "pinned_output": {"color": "rgba(224, 123, 0, 0.35)", "dash": "solid", "width": 8},
    "pinned_real": {"color": "rgba(0, 158, 115, 0.3)", "dash": "solid", "width": 8},
}

PLOT_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "responsive": True,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
}


def escape(text: object) -> str:
    """Users' text for a label or hover text, which Plotly reads as HTML and as a template."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def finish(figure: go.Figure, *, x: str = "", y: str = "", height: int = 400, **layout: Any) -> go.Figure:
    """Give a figure the common margins and legend, and its axis titles."""
    figure.update_layout(
        height=height,
        margin={"l": 10, "r": 36, "t": 40, "b": 10},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        modebar={"orientation": "v"},  # in the right margin, clear of the legend
        font={"size": 14},
        colorway=SERIES,
    )
    figure.update_xaxes(title_text=x or None, automargin=True)
    figure.update_yaxes(title_text=y or None, automargin=True)
    return figure.update_layout(**layout)


def in_panel(figure: go.Figure, *, legend_inside: bool = False) -> go.Figure:
    """For a place of fixed height. A ROC plot's legend goes into the corner that its curves leave empty."""
    figure.update_layout(height=352, margin={"l": 0, "r": 28, "t": 4, "b": 0}, legend_font_size=13)
    if legend_inside:
        corner = {"x": 1, "xanchor": "right", "y": 0.03, "yanchor": "bottom"}
        figure.update_layout(legend={"orientation": "v", "bgcolor": "rgba(0, 0, 0, 0)", **corner})
    return figure
