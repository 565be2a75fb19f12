"""A sweep as text, the same on the page, in the terminal and in the report."""

from utility_core.disclosure.verdict import safety
from utility_core.measures import QUALITY, RISK
from utility_core.sweeps.candidates import Candidates
from utility_core.sweeps.points import SHARED_AXIS, Axes, Point, placed_on, points_of
from utility_core.sweeps.table import merit, value_of


def summary_rows(sweep: Candidates, axes: Axes) -> list[dict[str, str]]:
    """A row of text for each release, the safest first."""
    others = (RISK[key] for key in ("k", "l", "disclosed_rows", "linked_share"))
    shown = [measure for measure in others if measure is not axes.across and placed_on(sweep, measure)]
    points = points_of(sweep, axes)
    lost = {point.name: ", ".join(point.candidate.quality.given_up) for point in points}
    rows = []
    for point in sorted(points, key=lambda p: (p.privacy is None, -merit(p.privacy or 0, axes.across))):
        row = {
            "Release": point.candidate.title,
            axes.across.title: axes.across.show(point.privacy),
            axes.needed.title: axes.needed.show(point.kept.estimate if point.kept else None),
            axes.up.title: axes.up.show(point.utility),
            "Findings": safety(point.candidate.risk).label,
            "Frontier": "yes" if point.on_frontier else "not ranked" if point.reason else "",
        }
        row |= {measure.title: measure.show(value_of(point.candidate, measure, None)) for measure in shown}
        row["Suppressed"] = QUALITY["suppressed_share"].show(point.candidate.quality.suppressed_share)
        rows.append(row | ({"Given up": lost[point.name]} if any(lost.values()) else {}))
    return rows


def remarks(sweep: Candidates, axes: Axes) -> list[str]:
    """What a reader of the chart must know: who is not ranked and why, and what the axes cover."""
    by_reason: dict[str, list[Point]] = {}
    for point in points_of(sweep, axes):
        reason = point.reason or (None if point.placed else "it has no value on the utility axis")
        if reason and not point.on_frontier:
            by_reason.setdefault(reason, []).append(point)
    lines = [
        f"Not ranked: {', '.join(repr(point.name) for point in points)}, as {reason}."
        for reason, points in by_reason.items()
    ]
    if axes.across.key == SHARED_AXIS:
        lines.append(
            "The privacy axis is one attack: an observer who knows a person's quasi-identifiers picks among "
            "the rows that fit best. Others may do better."
        )
    if len({one.making.method for one in sweep.releases}) > 1 and any(one.tuned for one in sweep.releases):
        lines.append(
            "Only the releases named 'for the target' were tuned to keep it predictable. That favours them "
            "on this task, and not on others."
        )
    return [*lines, *sweep.notes]
