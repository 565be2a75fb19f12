"""The risk of one table. docs/methods/risk.md defines each figure."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.disclosure.findings import Checks, Finding, NotChecked, Outcomes, gravest_first
from utility_core.measures import RISK
from utility_core.measures.measure import Interval
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.provenance.exact import ExactCopies
from utility_core.serialise import FLAT, Undefined
from utility_core.tables.reading import ReleaseKind

OF_SENSITIVE = ("l", "entropy_l", "t", "disclosed_rows")
UNMEASURED = Undefined("it was not measured")


@dataclass(frozen=True, kw_only=True)
class Diversity:
    """How one sensitive column varies within the equivalence classes."""

    l: int | Undefined = UNMEASURED  # noqa: E741
    entropy_l: float | Undefined = UNMEASURED
    t: float | Undefined = UNMEASURED
    t_distance: str | None = None
    """"equal" between categories, "ordered" for numbers and dates, or "hierarchical"."""
    t_against: str = "the recorded values of the released rows"
    disclosed_rows: int | Undefined = UNMEASURED
    """The rows with a sensitive value in classes that have no other."""
    disclosed_people: int | None = None
    blank_rows: int | None = None


@dataclass(frozen=True, kw_only=True)
class Linkage:
    """What an observer who knows a few rows of distorted numbers can link."""

    share: float
    """The expected share of rows whose nearest original row is the true one; a tie is broken by lot."""
    undistorted_share: float
    """The same for the original itself. It is below 1 where rows are alike."""
    known_rows: int
    rows_tried: int
    columns: tuple[str, ...]
    alone_share: float
    """As `share`, but only for rows whose original is like no other."""


@dataclass(frozen=True)
class PopulationRisk:
    expected_reidentifications: float
    highest_individual_risk: float
    expected_reidentifications_households: float | Undefined


@dataclass(frozen=True)
class Membership:
    """The attack that is chosen for few false alarms: an average hides the few whom it finds."""

    true_positive_rate: float
    false_positive_rate: float
    members_scored: int
    others_scored: int
    basis: str


@dataclass(frozen=True, kw_only=True)
class Risk(Checks):
    """Suppressed rows are counted apart, and join no class."""

    kind: ReleaseKind = "generalised"
    quasi_identifiers: tuple[str, ...] = ()
    other_columns: tuple[str, ...] = ()
    """The file's columns that k does not cover."""
    rows: int
    """All rows, with those that are suppressed or were dropped."""
    suppressed_rows: int
    released_rows: int
    equivalence_classes: int = 0
    k: int | Undefined = UNMEASURED
    """In people if a person key is named; otherwise in rows."""
    k_in_rows: int | Undefined = UNMEASURED
    k_in_people: int | Undefined = UNMEASURED
    """Where a key or repeats show which rows are one person's."""
    k_linked: int | Undefined = UNMEASURED
    """The fewest people who share one set of rows, where a key in the file links them."""
    l: int | Undefined = UNMEASURED  # noqa: E741
    entropy_l: float | Undefined = UNMEASURED
    t: float | Undefined = UNMEASURED
    t_distance: str | None = None
    disclosed_rows: int | Undefined = UNMEASURED
    """These five are of the worst of the sensitive columns."""
    by_sensitive: Mapping[str, Diversity] = field(default_factory=dict)
    highest_risk: float | Undefined = UNMEASURED
    average_risk: float | Undefined = UNMEASURED
    unique_rows: int = 0
    rows_at_risk: int = 0
    """The rows whose risk, 1 / the size of their class, is above `risk_threshold`."""
    share_at_risk: float | Undefined = UNMEASURED
    risk_threshold: float = RISK_THRESHOLD
    class_sizes: tuple[tuple[int, int], ...] = ()
    """Each size, with the number of rows whose class has it."""
    missing_matches_any: bool = False
    linked_share: float | Undefined = UNMEASURED
    linkage: Linkage | None = None
    warnings: tuple[str, ...] = ()
    people: int | None = None
    """In the original."""
    own_row_share: Interval | Undefined = UNMEASURED
    people_searched: int | None = None
    """How many rows were sampled, where their people had to be searched for."""
    exact_copies: ExactCopies | Undefined = UNMEASURED
    reidentified_share: float | Undefined = UNMEASURED
    reidentified_margin: float = 0.0
    reidentified_share_all_columns: float | Undefined = UNMEASURED
    singled_out_share: float | Undefined = UNMEASURED
    original_reidentified_share: float | None = None
    original_reidentified_share_all_columns: float | None = None
    original_singled_out_share: float | None = None
    population: PopulationRisk | Undefined = UNMEASURED
    membership_advantage: Interval | Undefined = UNMEASURED
    membership: Membership | None = None
    inference: Mapping[str, Interval | None] | Undefined = UNMEASURED
    inference_reasons: Mapping[str, str] = field(default_factory=dict)
    more: Mapping[str, float | Undefined] = field(default_factory=dict, metadata=FLAT)
    """The registered measures that bring their own computation."""

    @property
    def identifiers(self) -> tuple[str, ...]:
        """The columns that name people outright."""
        return tuple(name for found in self.findings if found.code == "identifier" for name in found.columns)

    def figure(self, key: str) -> float | Interval | Undefined:
        """A registered measure's value."""
        return getattr(self, key, self.more.get(key, UNMEASURED))

    def shown(self, key: str) -> float | None:
        """A measure's value, or None if it is undefined, could be anything, or describes another kind."""
        value = self.figure(key)
        if isinstance(value, Undefined) or self.kind not in RISK[key].kinds:
            return None
        if isinstance(value, Interval):
            return None if (value.low, value.high) == (0, 1) else value.estimate
        return value

    def undefined(self, why: Undefined, *names: str) -> "Risk":
        changes: dict[str, Any] = dict.fromkeys(names, why)
        return replace(self, **changes)

    def with_outcomes(self, outcomes: Outcomes) -> "Risk":
        found = gravest_first([*self.findings, *(one for one in outcomes if isinstance(one, Finding))])
        skipped = (*self.not_checked, *(one for one in outcomes if isinstance(one, NotChecked)))
        return replace(self, findings=found, not_checked=skipped)
