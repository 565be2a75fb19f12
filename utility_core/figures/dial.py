"""A setting beside its two neighbours: what each keeps, and how many people it leaves to be found."""

import plotly.graph_objects as go

from utility_core.disclosure.wording import percent
from utility_core.figures.hundred import BY_ALL_COLUMNS, BY_QUASI_IDENTIFIERS
from utility_core.figures.style import BLUE, escape
from utility_core.sweeps.dial import NOW, DialStep, DialSteps

_Bar = tuple[float, str]


def dial_figure(measured: DialSteps) -> go.Figure:
    """A row of bars for each measure. Every bar starts at 0, so that a small step looks small."""
    steps = measured.steps
    named, known = ([_found(step, by) for step in steps] for by in ("by_quasi_identifiers", "by_all_columns"))
    outright = any(step.found and step.found.named for step in steps)
    first = "the identifiers in the file" if outright else "their quasi-identifiers"
    rows = [
        (measured.utility, BLUE, [_kept(step, measured) for step in steps]),
        (f"People found by {first}", BY_QUASI_IDENTIFIERS, named),
        ("…and if the other columns are known too", BY_ALL_COLUMNS, known),
    ]
    figure, places = go.Figure(), list(range(len(steps)))
    for row, (title, colour, bars) in enumerate(rows):
        number, top = str(row + 1) * bool(row), 1 - row / len(rows)
        figure.add_bar(
            name=title,
            x=places,
            y=[height for height, _ in bars],
            text=[
                f"<b>{text}</b>" if s.side == NOW else text for s, (_, text) in zip(steps, bars, strict=True)
            ],
            yaxis=f"y{number}",
            width=0.6,
            marker={"color": colour, "opacity": [1 if step.side == NOW else 0.45 for step in steps]},
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hoverinfo="skip",
        )
        tallest = max(1.0 if row == 0 else 0.001, *(height for height, _ in bars))
        axis = {"domain": [max(top - 0.33, 0), top - 0.1], "range": [0, 1.4 * tallest]}
        figure.update_layout({f"yaxis{number}": axis | {"visible": False, "fixedrange": True}})
        at = {
            "xref": "paper",
            "yref": "paper",
            "x": 0,
            "y": top - 0.1,
            "xanchor": "left",
            "yanchor": "bottom",
        }
        figure.add_annotation(text=f"<b>{escape(title)}</b>", showarrow=False, align="left", **at)
    ticks = [f"{step.side.capitalize()}{_stopped(step)}<br><b>{escape(step.setting)}</b>" for step in steps]
    figure.update_xaxes(
        tickvals=places, ticktext=ticks, tickangle=0, tickfont_size=14, side="top", anchor="free", position=1
    )
    figure.update_xaxes(range=[-0.5, len(steps) - 0.5], fixedrange=True)
    margin = {"l": 0, "r": 0, "t": 44, "b": 4}
    return figure.update_layout(height=380, margin=margin, showlegend=False, font_size=14)


def _stopped(step: DialStep) -> str:
    return " (stop)" if step.point and step.point.stops else ""


def _kept(step: DialStep, measured: DialSteps) -> _Bar:
    if step.point is None:
        return 0, "cannot be made"
    if measured.candidates.nothing_to_lose:
        return 0, "nothing to lose"
    if not (kept := step.point.kept):
        return 0, "not known"
    status = f", {step.point.status}" * bool(measured.candidates.model)
    return max(kept.estimate, 0), f"{kept.estimate:z.1%}{status}"


def _found(step: DialStep, by: str) -> _Bar:
    if not (found := step.found):
        return 0, "not known" if step.point else "–"
    share = getattr(found, by)
    return share, percent(share) if share or not found.at_most else f"up to {percent(found.at_most)}"
