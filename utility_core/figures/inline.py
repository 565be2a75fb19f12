"""Figures as HTML that needs no network."""

from functools import cache
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup
from plotly import io
from plotly.offline import get_plotlyjs

from utility_core.figures.style import PLOT_CONFIG

# A fixed width, as a chart does not redraw itself for paper.
_WIDTH = 700


def library() -> Markup:
    return Markup(f"<script>{get_plotlyjs()}</script>")


def inline(figure: go.Figure, height: int | None = None) -> Markup:
    """Plotly's JSON escapes `<`, so users' text cannot end the script that holds it."""
    figure.update_layout(width=_WIDTH, height=height or figure.layout.height, font_size=11)
    figure.update_annotations(font_size=12)
    config = PLOT_CONFIG | {"displayModeBar": False, "responsive": False}
    drawn = figure.to_dict()
    drawn["layout"]["template"] = _template()  # on the figure, Plotly would validate all of it each time
    return Markup(io.to_html(drawn, config, full_html=False, include_plotlyjs=False, validate=False))


@cache
def _template() -> dict[str, Any]:
    return io.templates["plotly_white"].to_plotly_json()
