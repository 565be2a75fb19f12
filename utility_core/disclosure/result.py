"""The risk of one table, and its JSON form."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from typing import Any

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes, Status, gravest_first, status_of
from utility_core.measures.measure import Interval
from utility_core.output import plain
from utility_core.tables.table import ReleaseKind

RISK_THRESHOLD = 0.2


@dataclass(frozen=True, kw_only=True)
class Risk:
    """docs/risk.md defines each figure. Suppressed rows are counted apart, and join no class."""

    kind: ReleaseKind = "generalised"
    findings: tuple[Finding, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    quasi_identifiers: tuple[str, ...] = ()
    other_columns: tuple[str, ...] = ()
    """The file's columns that k does not cover."""
    rows: int
    """All rows, with those that are suppressed or were dropped."""
    suppressed_rows: int
    released_rows: int
    equivalence_classes: int = 0
    k: int | None = None
    """In people if a person key is named; otherwise in rows."""
    k_in_rows: int | None = None
    k_in_people: int | None = None
    """Where a key or repeats show which rows are one person's."""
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
    """"equal" between categories, "ordered" for numbers and dates, or "hierarchical"."""
    disclosed_rows: int | None = None
    """The rows with a sensitive value in classes that have no other."""
    by_sensitive: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    class_sizes: tuple[tuple[int, int], ...] = ()
    """Each size, with the number of rows whose class has it."""
    missing_matches_any: bool = False
    distorted: bool = False
    """Noise or rotation: k says nothing, and `linked_share` is the figure to read."""
    linked_share: float | None = None
    linkage: Mapping[str, Any] | None = None
    id_columns: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    people: int | None = None
    """In the original."""
    own_row_share: Interval | None = None
    people_searched: int | None = None
    """How many people were sampled, where own rows had to be searched for."""
    reidentified_share: float | None = None
    reidentified_margin: float = 0.0
    reidentified_share_all_columns: float | None = None
    singled_out_share: float | None = None
    original_reidentified_share: float | None = None
    original_reidentified_share_all_columns: float | None = None
    original_singled_out_share: float | None = None
    population: Mapping[str, Any] | None = None
    more: Mapping[str, Any] = field(default_factory=dict)
    """Further JSON keys: those of measures that bring their own computation, and of the heavier attacks."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each undefined figure is so."""

    @property
    def status(self) -> Status:
        return status_of(finding.severity for finding in self.findings)

    def undefined(self, reason: str, *names: str) -> "Risk":
        return replace(self, reasons={**self.reasons, **dict.fromkeys(names, reason)})

    def with_figure(self, name: str, value: Any) -> "Risk":
        """`value` is the figure, or the reason why there is none."""
        return self.undefined(value, name) if isinstance(value, str) else replace(self, **{name: value})

    def with_outcomes(self, outcomes: Outcomes) -> "Risk":
        found = gravest_first([*self.findings, *(own for own in outcomes if isinstance(own, Finding))])
        skipped = (*self.not_checked, *(own for own in outcomes if isinstance(own, NotChecked)))
        return replace(self, findings=found, not_checked=skipped)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = {"status": self.status}
        for name in (entry.name for entry in fields(self) if entry.name not in ("more", "reasons")):
            document[name] = getattr(self, name)
            if document[name] is None and name in self.reasons:
                document[f"{name}_reason"] = self.reasons[name]
        return plain(_unpacked(document | dict(self.more)))


def _unpacked(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, Mapping):
        return {key: _unpacked(item) for key, item in value.items()}
    return [_unpacked(item) for item in value] if isinstance(value, list | tuple) else value
