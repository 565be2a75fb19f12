"""What the equivalence classes say: k, the risks that follow from it, l and t."""

from dataclasses import replace
from typing import Any

import numpy as np

from utility_core.disclosure.diversity import Sensitive, people_in_classes
from utility_core.disclosure.ownership import Ownership
from utility_core.disclosure.result import Risk
from utility_core.disclosure.whole_rows import repeated_findings
from utility_core.disclosure.wildcards import matching_rows
from utility_core.tables.table import group_rows

_OF_CLASSES = ("k", "k_in_rows", "k_in_people", "highest_risk", "average_risk", "share_at_risk")
_OF_SENSITIVE = ("l", "entropy_l", "t", "disclosed_rows")


def with_classes(risk: Risk, own: Ownership, required_k: int | None) -> Risk:
    if not risk.released_rows:
        return risk.undefined("every row is suppressed", *_OF_CLASSES, *_OF_SENSITIVE)
    rows = np.flatnonzero(own.shown)
    group, example = group_rows([own.classes[rows]])
    sizes = np.bincount(group)
    people = None if own.people is None else own.people[rows]
    in_rows, in_people = sizes, sizes if people is None else people_in_classes(group, people)
    if risk.missing_matches_any:
        patterns = np.column_stack([own.codes(name)[rows[example]] for name in risk.quasi_identifiers])
        in_rows = matching_rows(patterns, sizes)
        in_people = in_rows if people is None else matching_rows(patterns, in_people)
    by_person = own.original.roles.person is not None
    alike = in_people if by_person else in_rows
    at_risk = int(sizes[1 / alike > risk.risk_threshold].sum())
    distinct, place = np.unique(alike, return_inverse=True)
    risk = replace(
        risk,
        equivalence_classes=len(sizes),
        k=int(alike.min()),
        k_in_rows=int(in_rows.min()),
        highest_risk=1 / int(alike.min()),
        average_risk=float((sizes / alike).sum()) / risk.released_rows,
        unique_rows=int(sizes[alike == 1].sum()),
        rows_at_risk=at_risk,
        share_at_risk=at_risk / risk.released_rows,
        class_sizes=tuple(
            zip(distinct.tolist(), np.bincount(place, sizes).astype(int).tolist(), strict=True)
        ),
    )
    unknown = "nothing shows that several rows are one person's"
    risk = risk.with_figure("k_in_people", unknown if people is None else int(in_people.min()))
    risk = risk.with_outcomes(repeated_findings(own, in_rows, in_people, required_k))
    return _with_sensitive(risk, own, group, rows, people if by_person else None)


def _with_sensitive(
    risk: Risk, own: Ownership, group: np.ndarray, rows: np.ndarray, people: np.ndarray | None
) -> Risk:
    by_sensitive: dict[str, dict[str, Any]] = {}
    warnings, disclosed = risk.warnings, np.zeros(len(rows), bool)
    reason = "no sensitive column is chosen"
    for name in own.original.roles.sensitive:
        column = Sensitive.of(own.subject.column(name), own.original.hierarchies.get(name))
        recorded = column.values[rows] != column.blank
        if not recorded.any():
            there = name in own.subject.table.frame.columns
            reason = f"'{name}' has no recorded value" if there else f"the release has no column '{name}'"
            by_sensitive[name] = dict.fromkeys(_OF_SENSITIVE) | {
                f"{key}_reason": reason for key in _OF_SENSITIVE
            }
            continue
        counts = column.counts(group, rows, people=people)
        distinct = counts.distinct()
        given_away = recorded & (distinct[group] == 1)
        disclosed |= given_away
        by_sensitive[name] = {
            "l": int(distinct[distinct > 0].min()),
            "entropy_l": float(counts.entropy_l()[distinct > 0].min()),
            "t": float(column.distance(counts).max()),
            "t_distance": column.t_distance,
            "t_against": "the recorded values of the released rows",
            "disclosed_rows": int(given_away.sum()),
            "disclosed_people": int(given_away.sum())
            if people is None
            else len(np.unique(people[given_away])),
            "blank_rows": int((~recorded).sum()),
        }
        if not recorded.all():
            warnings += (
                f"'{name}' is not recorded in {(~recorded).sum():,} row(s), which add nothing to l or t.",
            )
        if name in own.original.hierarchies and column.ancestors is None:
            warnings += (
                f"The hierarchy of '{name}' lacks some of the release's values, so t does not use it.",
            )
    risk = replace(risk, by_sensitive=by_sensitive, warnings=warnings)
    measured = [figures for figures in by_sensitive.values() if figures["l"] is not None]
    if not measured:
        return risk.undefined(reason, *_OF_SENSITIVE)
    farthest = max(measured, key=lambda figures: figures["t"])
    return replace(
        risk,
        l=min(figures["l"] for figures in measured),
        entropy_l=min(figures["entropy_l"] for figures in measured),
        t=farthest["t"],
        t_distance=farthest["t_distance"],
        disclosed_rows=int(disclosed.sum()),
    )
