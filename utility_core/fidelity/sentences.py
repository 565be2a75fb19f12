"""A comparison in words and tables."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from utility_core.display import Block, Tone, table, text
from utility_core.errors import Message, quoted
from utility_core.measures import QUALITY
from utility_core.measures.measure import Interval
from utility_core.serialise import Undefined

if TYPE_CHECKING:
    from utility_core.fidelity.changes import Changes, ColumnChange
    from utility_core.fidelity.comparison import Comparison
    from utility_core.fidelity.estimates import EstimateChange
    from utility_core.fidelity.violations import Violations

SIGNED = ("coefficient", "mean_difference", "share_difference")
"""The kinds of estimate whose sign and significance matter."""
STATUS_TITLES = {
    "sign_flipped": "Sign flips",
    "significance_gained": "Becomes significant",
    "significance_lost": "No longer significant",
    "shifted": "Shifted",
    "unavailable": "Cannot be had",
    "less_precise": "Less precise",
    "holds": "Holds",
    "undefined": "Undefined",
}
"""The gravest first."""
PICKED = "These estimates were picked for you from the columns that changed most, so they are a hard test."
BOUNDS = {"lower": "a lower bound", "upper": "an upper bound"}
MOST_ASSOCIATIONS = 10
_MOST_SENTENCES = 4


def _number(estimate: EstimateChange, value: float) -> str:
    """To about a tenth of the original's interval."""
    share, original = estimate.kind in ("share", "share_difference"), estimate.original
    assert isinstance(original, Interval)
    scale = 100 if share else 1
    width = scale * (original.high - original.low)
    size = max(abs(original.low), abs(original.high))
    if not share and size and not 1e-9 < size < 1e15:
        return f"{value:z.4g}"
    places = min(max(1 - math.floor(math.log10(width)), 0), 12) if width > 1e-11 else 3
    unit = "" if not share else "%" if estimate.kind == "share" else " points"
    return f"{scale * value:z,.{places}f}{unit}"


def interval_text(estimate: EstimateChange, side: Interval | Undefined) -> str:
    if isinstance(side, Undefined):
        return "–"
    low, high = (_number(estimate, end).removesuffix(" points") for end in (side.low, side.high))
    return f"{_number(estimate, side.estimate)} ({low} to {high})"


def estimate_sentence(estimate: EstimateChange) -> str:
    name, status, before, after = estimate.name, estimate.status, estimate.original, estimate.release
    if isinstance(before, Undefined):
        return f"“{name}” is undefined even in the original: {before.reason}."
    if isinstance(after, Undefined):
        return f"The release can no longer give “{name}”: {after.reason}."
    move = f"{_number(estimate, before.estimate)} becomes {_number(estimate, after.estimate)}"
    if status == "less_precise":
        move = f"{interval_text(estimate, before)} becomes {interval_text(estimate, after)}"
    if estimate.bound:
        move += f", {BOUNDS[estimate.bound]}"
    if status != "sign_flipped" and before.estimate * after.estimate < 0:
        move += ", so its sign flips too" if status != "holds" else ", a flip of sign within its interval"
    said = {
        "sign_flipped": "flips its sign, and is significant both ways",
        "significance_gained": "is significant in the release, but not in the original",
        "significance_lost": "is no longer significant",
        "shifted": "shifts by more than its margin of error",
        "less_precise": "has an interval more than twice as wide",
        "holds": "holds",
    }[status]
    return f"“{name}” {said}: {move}."


def failing(estimates: Iterable[EstimateChange]) -> list[EstimateChange]:
    """Those that do not hold, the gravest first."""
    failed = (estimate for estimate in estimates if estimate.holds is False)
    return sorted(
        failed, key=lambda estimate: (list(STATUS_TITLES).index(estimate.status), estimate.overlap or 0)
    )


def headline(release: Comparison) -> tuple[Tone, str]:
    """It quotes no cell. It is good only if nothing is known that another analysis would suffer from."""
    judged = [estimate.status for estimate in release.estimates if estimate.holds is not None]
    held, unavailable = judged.count("holds"), judged.count("unavailable")
    vaguer = judged.count("less_precise")
    wrong = len(judged) - held - unavailable - vaguer
    if not judged:
        line = "No estimate could be compared."
    elif held == len(judged):
        line = "The estimate holds." if held == 1 else f"All {held:,} estimates hold."
    else:
        parts = [
            f"{count:,} {one if count == 1 else several}"
            for count, one, several in (
                (wrong, "gives another answer", "give another answer"),
                (unavailable, "can no longer be had", "can no longer be had"),
                (vaguer, "is much less precise", "are much less precise"),
                (held, "holds", "hold"),
            )
            if count
        ]
        listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
        line = f"Of {len(judged):,} estimate{'s' * (len(judged) > 1)}, {listed}."
    doubts = _doubts(release)
    if doubts:
        line += f" Other analyses may suffer: {'; '.join(doubts)}."
    return "bad" if wrong or unavailable else "unsure" if doubts or vaguer or not judged else "good", line


def _doubts(release: Comparison) -> list[str]:
    changes = release.changes
    columns = [c for c in changes.columns if not c.identifier]
    perturbed = [c.name for c in columns if c.change == "perturbed"]
    moved = [c.name for c in columns if c.change != "perturbed" and c.distance >= 0.1]
    moved = [name for name in moved if name not in changes.given_up]
    refilled = [c.name for c in columns if c.missing_shares]
    pairs = len(release.associations)
    doubts = [
        (changes.given_up, f"it gives up {quoted(changes.given_up, 3)}"),
        (not changes.paired, "its rows are synthetic or cannot be traced"),
        (perturbed and changes.paired, f"it holds other values in {quoted(perturbed, 3)}"),
        (refilled, f"it changes the share of blanks in {quoted(refilled, 3)}"),
        (moved, f"it blurs {quoted(moved, 3)}"),
        (changes.dropped_share >= 0.1, f"it drops {changes.dropped_share:.0%} of the rows"),
        (pairs, f"{pairs:,} association{'s' * (pairs > 1)} between columns changed"),
    ]
    return [doubt for applies, doubt in doubts if applies]


def estimate_sentences(estimates: Sequence[EstimateChange]) -> list[str]:
    """The gravest failures, and every reason for which estimates cannot be had. The table has the rest."""
    moved = [estimate.sentence for estimate in failing(estimates) if estimate.release]
    lost: dict[Undefined, list[EstimateChange]] = {}
    for estimate in estimates:
        if isinstance(estimate.release, Undefined):
            lost.setdefault(estimate.release, []).append(estimate)
    return moved[:_MOST_SENTENCES] + [
        first.sentence + f" So it is with {len(more):,} more." * bool(more) for first, *more in lost.values()
    ]


def changes_sentence(changes: Changes, outside: Collection[str] = ()) -> str:
    """One line on what changed beside the columns `outside`."""
    others = [c for c in changes.columns if c.name not in outside and not c.identifier]
    changed = [c for c in others if c.change != "unchanged"]
    other = "other " * bool(outside)
    if not others:
        line = "The table has no other column to analyse."
    elif changes.paired and not changed:
        line = f"No {other}column changed."
    elif changes.paired:
        line = f"{len(changed):,} {other}column{'s' * (len(changed) > 1)} changed: {_by_change(changed)}."
    else:
        line = f"Its rows are unpaired, so a shuffled or invented value in any {other}column cannot be seen."
        clear = [c for c in changed if c.change != "perturbed" or c.distance >= 0.1]
        line += f" The distributions show {_by_change(clear)}." if clear else ""
    for name, (before, after) in [(c.name, c.missing_shares) for c in others if c.missing_shares][
        :_MOST_SENTENCES
    ]:
        line += f" '{name}' is blank in {after:.1%} of the rows, against {before:.1%} in the original."
    if share := changes.dropped_share:
        line += f" {share:.1%} of the rows were dropped." if share >= 0.001 else " A few rows were dropped."
    return line


def _by_change(columns: Iterable[ColumnChange]) -> str:
    grouped: dict[str, list[str]] = {}
    for column in columns:
        grouped.setdefault(column.change, []).append(column.name)
    return "; ".join(f"{quoted(names, most=4)} {change}" for change, names in grouped.items())


def estimate_table(estimates: Iterable[EstimateChange]) -> list[Block]:
    rows = []
    for e in estimates:
        sides = interval_text(e, e.original), interval_text(e, e.release)
        overlap = "–" if isinstance(e.overlap, Undefined) else f"{e.overlap:.2f}"
        status = STATUS_TITLES[e.status] + (f" ({BOUNDS[e.bound]})" if e.bound else "")
        rows.append([e.name, status, *sides, overlap])
    note = "Where the intervals' overlap is under 0.5, the estimate has shifted." if rows else None
    header = ["Estimate", "Result", "Original (95%)", "Release (95%)", "Overlap"]
    return table(header, rows, left=2) + text("note", note)


def change_table(changes: Changes) -> list[Block]:
    rows = (
        [c.name + " (identifier)" * c.identifier, c.change, c.detail, f"{c.distance:.3f}"]
        for c in changes.columns
    )
    note = "Distance is 0 for the same distribution, even if shuffled, and 1 for nothing in common."
    return table(["Column", "Change", "What was done", "Distance"], rows, left=3) + text("note", note)


def association_blocks(release: Comparison) -> list[Block]:
    if not (pairs := release.associations):
        return text("p", "No association between two columns changed clearly.")
    counts = ", ".join(f"{count:,} {change}" for change, count in Counter(p.change for p in pairs).items())
    one, other = pairs[0].columns
    rows = (
        [" and ".join(p.columns), p.change, f"{p.original:.2f}", f"{p.release:.2f}"]
        for p in pairs[:MOST_ASSOCIATIONS]
    )
    return [
        *text(
            "p", f"Associations between two columns: {counts}. The worst is that of '{one}' with '{other}'."
        ),
        *table(["Columns", "Association", "Original", "Release"], rows, left=2),
        *text("note", "A strength reads like a correlation. A shuffled column loses its associations."),
    ]


def impossible_sentence(violations: Violations | None, rows: int) -> str | None:
    """None if there is no such row. It quotes no cell."""
    if not violations or not (count := violations.impossible_rows):
        return None
    worst = max(violations.constraints, key=lambda constraint: constraint.violations)
    breaks = "breaks" if count == 1 else "break"
    line = (
        f"{count:,} of its {rows:,} rows {breaks} a constraint, most often one on {quoted(worst.columns, 3)}."
    )
    return line + " So do rows of the original." * bool(worst.original_violations)


def violation_blocks(release: Comparison, *, publishable: bool = False) -> list[Block]:
    """The most broken first."""
    if not (violations := release.violations):
        return []
    if not violations.constraints:
        return text(
            "p",
            Message(
                "No constraint was found in the original, so none was checked. Declare any that you know.",
                "constraints",
            ),
        )
    listed = sorted(violations.constraints, key=lambda constraint: -constraint.violations)
    rows = (
        [
            f"One on {quoted(c.columns)} (not shown)" if publishable and c.quotes_rare_value else c.text,
            c.source,
            f"{c.original_violations:,}",
            f"{c.violations:,}",
        ]
        for c in listed
    )
    note = (
        "A row counts only if it certainly breaks one. A found constraint holds in every row of the original."
    )
    return [
        *text(
            "p", impossible_sentence(violations, release.rows) or "No row breaks any of these constraints."
        ),
        *table(["Constraint", "Source", "Original's rows", "Release's rows"], rows, left=2),
        *text("note", note),
    ]


def resemblance_blocks(release: Comparison) -> list[Block]:
    if not (found := release.resemblance):
        return []
    score, share, auc = found.marginal_score, found.equivalent_sample_share, found.propensity_auc
    if isinstance(score, Undefined) or isinstance(share, Undefined):
        lines = ["There is no marginal score: it needs two columns in both tables."]
    else:
        size = (
            f"{share:.0%}"
            if 0.01 <= share <= 0.99 or share == 1
            else "under 1%"
            if share < 0.01
            else "over 99%"
        )
        lines = [
            f"Its marginal score is {score:,.0f} of 1,000: its tables of two columns are as near to the "
            f"original's as those of a random sample of {size} of the rows."
        ]
    if isinstance(auc, Undefined):
        lines.append(f"There is no propensity AUC: {auc.reason}.")
    else:
        lines.append(
            f"A classifier tells its rows from the original's with an AUC of {auc:.2f}, where 0.5 is not "
            "at all and 1 is always."
            + " Under 0.5, it follows the original more closely than a new sample would."
            * (auc < 0.495)
        )
    rows = ([" and ".join(p.columns), f"{p.distance:.1%}", f"{p.points:.2f}"] for p in found.costly_pairs)
    columns = sum(not column.identifier for column in release.changes.columns)
    some = f"Only {len(found.scored_columns):,} of the {columns:,} columns are scored. " * (
        len(found.scored_columns) < columns
    )
    return [
        *text("p", *lines),
        *table(["Pairs that cost most", "Rows in the wrong cell", "Points lost"], rows),
        *text("note", f"{some}These say nothing of privacy: a copy of the original scores best."),
    ]


def release_table(releases: Iterable[Comparison]) -> list[Block]:
    rows = []
    for release in releases:
        holds = [estimate.holds for estimate in release.estimates if estimate.holds is not None]
        fidelity, given_up = QUALITY["fidelity"].show(release.fidelity), ", ".join(release.changes.given_up)
        rows.append([release.name, f"{sum(holds):,} of {len(holds):,}", fidelity, given_up or "none"])
    return table(["Release", "Estimates that hold", "Fidelity", "Columns given up"], rows)
