"""Disclosure risk. Suppressed rows are counted apart, and left out of every other figure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from utility_core.disclosure.diversity import SensitiveCounts
from utility_core.disclosure.identifiers import carried_ids, id_warning
from utility_core.disclosure.linkage import measure_linkage
from utility_core.disclosure.wildcards import matching_rows
from utility_core.errors import InputError
from utility_core.output import plain
from utility_core.tables.cells import cell_codes, is_replaced, sensitive_codes
from utility_core.tables.columns import Column
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

RISK_THRESHOLD = 0.2
_OF_CLASSES = ("k", "highest_risk", "average_risk", "share_at_risk")
_OF_SENSITIVE = ("l", "entropy_l", "t", "disclosed_rows")


@dataclass(frozen=True, kw_only=True)
class Risk:
    rows: int
    """All rows, with those that are suppressed or were dropped."""
    suppressed_rows: int
    released_rows: int
    equivalence_classes: int = 0
    k: int | None = None
    l: int | None = None  # noqa: E741
    entropy_l: float | None = None
    t: float | None = None
    highest_risk: float | None = None
    average_risk: float | None = None
    unique_rows: int = 0
    rows_at_risk: int = 0
    """The rows whose risk, 1 / the size of their class, is above `risk_threshold`."""
    share_at_risk: float | None = None
    risk_threshold: float = RISK_THRESHOLD
    sensitive: str | None = None
    t_distance: str | None = None
    """"equal" between categories, or "ordered" for numbers and dates."""
    disclosed_rows: int | None = None
    """The people in classes where everyone has the same sensitive value."""
    class_sizes: tuple[tuple[int, int], ...] = ()
    """Each size, with the number of rows whose class has it."""
    missing_matches_any: bool = False
    distorted: bool = False
    """Noise or rotation: k says nothing, and `linked_share` is the figure to read."""
    linked_share: float | None = None
    linkage: Mapping[str, Any] | None = None
    id_columns: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each undefined figure is so."""

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {}
        for name in (entry.name for entry in fields(self) if entry.name != "reasons"):
            document[name] = getattr(self, name)
            if document[name] is None and name in self.reasons:
                document[f"{name}_reason"] = self.reasons[name]
        return plain(document)


def measure_risk(
    subject: Release | Original,
    *,
    missing_matches_any: bool = False,
    threshold: float = RISK_THRESHOLD,
    distorted: bool | None = None,
) -> Risk:
    """The risk of a release, or of a table as it stands, under the original's roles.

    `distorted` says whether the release was made by noise or rotation; by default its cells tell.
    """
    if not 0 < threshold < 1:
        raise InputError(
            f"The risk threshold cannot be {threshold:g}. Give a share between 0 and 1, such as 0.2."
        )
    original = subject if isinstance(subject, Original) else subject.original
    cells = [cell_codes(subject.column(name)) for name in original.quasi_identifiers]
    shown = np.logical_or.reduce([codes > 0 for codes in cells])
    rows, released = max(subject.table.rows, original.table.rows), int(shown.sum())
    ids = carried_ids(subject)
    risk = Risk(
        rows=rows,
        suppressed_rows=rows - released,
        released_rows=released,
        risk_threshold=threshold,
        sensitive=original.roles.first_sensitive,
        missing_matches_any=missing_matches_any,
        id_columns=tuple(ids),
        warnings=(id_warning(ids),) if ids else (),
    )
    if not released:
        return _undefined(risk, (*_OF_CLASSES, *_OF_SENSITIVE, "linked_share"), "every row is suppressed")

    cells = [codes[shown] for codes in cells]
    group, example = group_rows(cells)
    sizes = np.bincount(group)
    patterns = np.column_stack([codes[example] for codes in cells])
    risk = _with_classes(risk, sizes, matching_rows(patterns, sizes) if missing_matches_any else sizes)

    name = original.roles.first_sensitive
    if name is None:
        risk = _undefined(risk, _OF_SENSITIVE, "no sensitive column is chosen")
    elif isinstance(subject, Release) and not subject.has(name):
        risk = _undefined(risk, _OF_SENSITIVE, f"the release has no column '{name}'")
    else:
        risk = _with_sensitive(risk, group, subject.column(name), shown)
    return _with_linkage(risk, subject, distorted)


def _undefined(risk: Risk, names: tuple[str, ...], reason: str) -> Risk:
    return replace(risk, reasons={**risk.reasons, **dict.fromkeys(names, reason)})


def _with_classes(risk: Risk, sizes: np.ndarray, alike: np.ndarray) -> Risk:
    """`alike` is, for each class, the number of rows that its members could be taken for."""
    at_risk = int(sizes[1 / alike > risk.risk_threshold].sum())
    distinct, place = np.unique(alike, return_inverse=True)
    return replace(
        risk,
        equivalence_classes=len(sizes),
        k=int(alike.min()),
        highest_risk=1 / int(alike.min()),
        average_risk=float((sizes / alike).sum()) / risk.released_rows,
        unique_rows=int((alike == 1).sum()),
        rows_at_risk=at_risk,
        share_at_risk=at_risk / risk.released_rows,
        class_sizes=tuple(
            zip(distinct.tolist(), np.bincount(place, sizes).astype(int).tolist(), strict=True)
        ),
    )


def _with_sensitive(risk: Risk, group: np.ndarray, column: Column, shown: np.ndarray) -> Risk:
    values = sensitive_codes(column)[shown]
    spread, missing = SensitiveCounts.of(group, values), len(column.distinct)
    distinct = spread.distinct()
    warnings = risk.warnings
    if blanks := int((values == missing).sum()):
        warnings += (
            f"'{column.name}' is missing in {blanks:,} row(s). For l and t, that is a value of its own.",
        )
    return replace(
        risk,
        l=int(distinct.min()),
        entropy_l=float(spread.entropy_l().min()),
        t=float(spread.distance(column.ordered).max()),
        t_distance="ordered" if column.ordered else "equal",
        disclosed_rows=int(spread.count[(distinct[spread.group] == 1) & (spread.value != missing)].sum()),
        warnings=warnings,
    )


def _with_linkage(risk: Risk, subject: Release | Original, distorted: bool | None) -> Risk:
    names: list[str] = []
    if isinstance(subject, Release) and (distorted or (distorted is None and risk.k == 1)):
        for name in subject.original.quasi_identifiers:
            column, own = subject.column(name), subject.original.column(name)
            # Band codes replace values too, but with far fewer.
            varied = distorted or 2 * len(column.distinct) > len(own.distinct)
            if column.ordered and varied and is_replaced(subject, name):
                names.append(name)
    if not names or not isinstance(subject, Release):
        risk = replace(risk, distorted=bool(distorted))
        return _undefined(
            risk, ("linked_share",), "it is measured only for numbers distorted from an original"
        )
    risk = replace(risk, distorted=True)
    if (linkage := measure_linkage(subject, names, subject.original.quasi_identifiers)) is None:
        return _undefined(risk, ("linked_share",), "the rows' true partners in the original are not known")
    details = {name: value for name, value in vars(linkage).items() if name != "share"}
    return replace(risk, linked_share=linkage.share, linkage=details)
