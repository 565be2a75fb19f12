"""Figures as HTML that needs no network."""

import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from utility_core.figures.style import PLOT_CONFIG

# A fixed width, as a chart does not redraw itself for paper.
_WIDTH = 700


def library() -> Markup:
    return Markup(f"<script>{get_plotlyjs()}</script>")


def inline(figure: go.Figure, height: int | None = None) -> Markup:
    """Plotly's JSON escapes `<`, so users' text cannot end the script that holds it."""
    figure.update_layout(
        template="plotly_white", width=_WIDTH, height=height or figure.layout.height, font_size=11
    )
    figure.update_annotations(font_size=12)
    config = PLOT_CONFIG | {"displayModeBar": False, "responsive": False}
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=config))
