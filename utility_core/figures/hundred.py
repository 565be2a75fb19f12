"""Risk as 100 figures, the icon array in which health risks are shown to patients."""

import textwrap
from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from utility_core.disclosure.hundred import Found, in_words, of_hundred, people_found
from utility_core.disclosure.result import Risk
from utility_core.figures.style import PURPLE, escape
from utility_core.serialise import Undefined

_COLUMNS, _ROWS, _ROW_HEIGHT = 20, 5, 1.75
_TURN = np.linspace(0, 2 * np.pi, 13)
_HEAD = np.column_stack([0.21 * np.cos(_TURN), 1.3 + 0.21 * np.sin(_TURN)])
_HALF = [(0.2, 1.04), (0.33, 0.98), (0.36, 0.86), (0.36, 0.5), (0.22, 0.5), (0.2, 0)]
_BODY = np.array([*_HALF, *((-x, y) for x, y in reversed(_HALF)), _HALF[0]])
# They differ in lightness too, and what is not known is an outline, so that no meaning rests on hue alone.
BY_QUASI_IDENTIFIERS, BY_ALL_COLUMNS, _FAINT = "#C8321E", "#F0A030", "rgba(138, 148, 153, 0.35)"
_LINE_LETTERS = 48


def hundred_people(tables: Mapping[str, Risk], height: int = 240) -> go.Figure:
    """A panel for each table, under its title. Each trace is named for what its figures stand for."""
    figure, gap = go.Figure(), 0.03 * (len(tables) > 1)
    for place, (title, risk) in enumerate(tables.items()):
        found, number = people_found(risk), str(place + 1) * bool(place)
        start, key = 0, []
        for end, label, colour, filled in _groups(found):
            if end > start:
                x, y = _outlines(range(start, end))
                figure.add_scatter(
                    x=x,
                    y=y,
                    xaxis=f"x{number}",
                    yaxis=f"y{number}",
                    name=label,
                    mode="lines",
                    fill="toself" if filled else "none",
                    fillcolor=colour,
                    line={"color": colour, "width": 0 if filled else 1.3},
                    hoverinfo="skip",
                )
            if colour != _FAINT:
                lines = "<br>".join(map(escape, textwrap.wrap(label, _LINE_LETTERS)))
                key.append(f'<span style="color:{colour}">{"■" if filled else "□"}</span> {lines}')
            start = max(start, end)
        left, right = place / len(tables) + gap * bool(place), (place + 1) / len(tables) - gap * (not place)
        hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
        across = {"domain": [left, right], "range": [-0.5, _COLUMNS - 0.5], "constraintoward": "left"}
        up = {"range": [-0.1, _ROWS * _ROW_HEIGHT], "scaleanchor": f"x{number}"}
        figure.update_layout(
            {
                f"xaxis{number}": hidden | across | {"anchor": f"y{number}"},
                f"yaxis{number}": hidden | up | {"anchor": f"x{number}"},
            }
        )
        at = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0, "xanchor": "left"}
        at |= {"align": "left", "showarrow": False}
        figure.add_annotation(
            text=_title(title, found, risk.kind == "undetermined"), y=1, yanchor="bottom", font_size=18, **at
        )
        figure.add_annotation(text="<br>".join(key), y=0, yanchor="top", yshift=-4, font_size=14, **at)
    return figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 32, "b": 64}, showlegend=False)


def _title(title: str, found: Found | Undefined, undetermined: bool) -> str:
    if isinstance(found, Undefined):
        return f"{escape(title)}: <b>not known</b>"
    count = in_words(found.by_all_columns) if found.by_all_columns else "none"
    if undetermined and (most := of_hundred(found.at_most)) > of_hundred(found.by_all_columns):
        count = f"{of_hundred(found.by_all_columns)} to {most}"
    return f"{escape(title)}: <b>{count} of 100</b> found"


def _groups(found: Found | Undefined) -> list[tuple[int, str, str, bool]]:
    """Each kind of figure: the count up to its last, its key, its colour, and whether it is filled."""
    if isinstance(found, Undefined):
        return [(100, textwrap.shorten(f"Anyone may be at risk: {found.reason}", 125), PURPLE, False)]
    named, by_all = found.by_quasi_identifiers, found.by_all_columns
    groups = []
    if found.named:
        groups.append(
            (of_hundred(found.named), f"{in_words(found.named)} named outright", BY_QUASI_IDENTIFIERS, True)
        )
    if named > found.named:
        groups.append(
            (of_hundred(named), f"{in_words(named)} by their quasi-identifiers", BY_QUASI_IDENTIFIERS, True)
        )
    if by_all > named and in_words(by_all) != in_words(named):
        label = f"{in_words(by_all)} if the other columns are known too"
        groups.append((of_hundred(by_all), label, BY_ALL_COLUMNS, True))
    if (most := of_hundred(found.at_most)) > of_hundred(by_all):
        groups.append((most, f"up to {most} cannot be ruled out", PURPLE, False))
    return [*groups, (100, "not found", _FAINT, True)]


def _outlines(people: range) -> tuple[np.ndarray, np.ndarray]:
    """They fill up column by column, so that those who are found read as a bar."""
    gap = np.full((1, 2), np.nan)
    person = np.vstack([_HEAD, gap, _BODY, gap])
    places = np.array([(one // _ROWS, (_ROWS - 1 - one % _ROWS) * _ROW_HEIGHT) for one in people])
    x, y = (places[:, None] + person).reshape(-1, 2).astype(np.float32).T
    return x, y
