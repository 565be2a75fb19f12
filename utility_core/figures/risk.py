"""How many people hide in how large a crowd."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from utility_core.figures.style import CONDITION_LINES, finish

_STARTS = (1, 2, 5, 10, 25, 100, 1000)
_BANDS = ("1 (unique)", "2–4", "5–9", "10–24", "25–99", "100–999", "1,000+", "Suppressed")


def class_sizes(risk: Mapping[str, Any], original: Mapping[str, Any] | None = None) -> go.Figure:
    """The share of rows in classes of each size, from the JSON form of one or two risks."""
    figure = go.Figure()
    series = (
        [("Original", "input", original), ("Release", "output", risk)]
        if original
        else [("Rows", "input", risk)]
    )
    for name, condition, own in series:
        rows = [0] * len(_STARTS) + [own["suppressed_rows"]]
        for size, count in own["class_sizes"]:
            rows[bisect_right(_STARTS, size) - 1] += count
        figure.add_bar(
            name=name,
            x=_BANDS,
            y=[count / own["rows"] for count in rows],
            customdata=rows,
            text=[f"{count:,}" if count else "" for count in rows],
            textposition="outside",
            cliponaxis=False,
            marker={
                "color": CONDITION_LINES[condition]["color"],
                "pattern": {"shape": "/" if condition == "output" else "", "fillmode": "overlay"},
            },
            hovertemplate="%{x}: %{customdata:,} rows (%{y:.1%})",
        )
    figure = finish(figure, x="Rows that look alike", y="Share of rows", height=340)
    return figure.update_xaxes(type="category").update_yaxes(tickformat=".0%")
