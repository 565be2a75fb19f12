"""A scorecard: what was measured for each method of one family."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.disclosure.findings import Checks
from utility_core.errors import quoted
from utility_core.measures import Group
from utility_core.rules.thresholds import StatedThresholds
from utility_core.rules.wording import counted
from utility_core.scorecards.families import FAMILIES
from utility_core.serialise import FLAT, HIDDEN, OPTIONAL, Undefined

Value = float | Undefined


@dataclass(frozen=True)
class Timing:
    size: int
    seconds: float


@dataclass(frozen=True)
class Secrecy:
    """How well one sensitive column is kept from a classifier."""

    privacy_level: float
    original_privacy_level: float
    hiding_failure: float | None
    sensitive_auc: float
    original_sensitive_auc: float


@dataclass(frozen=True)
class MeasuredMethod:
    method: str
    title: str
    setting: str
    error: str | None = None
    """Why the method could not run."""
    measures: Mapping[str, Value] = field(default_factory=dict)
    """By their keys in the registry."""
    growth: Mapping[str, tuple[Timing, ...]] = field(default_factory=dict)
    """By what grows: `rows`, and for patterns `rules`."""
    risk: Checks | None = None
    by_sensitive: Mapping[str, Secrecy] = field(default_factory=dict, metadata=OPTIONAL)
    warnings: tuple[str, ...] = field(default=(), metadata=HIDDEN)
    """The scorecard's own warnings hold these too."""


@dataclass(frozen=True)
class PatternSettings:
    rules: tuple[str, ...]
    thresholds: StatedThresholds = field(metadata=FLAT)
    finish_with_cr: bool
    decoys: float

    def __str__(self) -> str:
        decoys = "with" if self.decoys else "without"
        return f"{counted(len(self.rules), 'sensitive rule')} at {self.thresholds}, {decoys} decoy marks"


@dataclass(frozen=True)
class ClassifierSettings:
    quasi_identifiers: tuple[str, ...]
    sensitive: tuple[str, ...]
    target: str | None
    n_folds: int
    models: tuple[str, ...]
    constraints: tuple[str, ...]
    parameters: Mapping[str, Any] = field(metadata=FLAT)

    def __str__(self) -> str:
        task = f"{quoted(self.sensitive, 12)} predicted from {quoted(self.quasi_identifiers, 12)}"
        return f"{task} in {self.n_folds} folds" + f"; utility is for '{self.target}'" * bool(self.target)


@dataclass(frozen=True)
class ClusterSettings:
    quasi_identifiers: tuple[str, ...]
    clusters: int
    constraints: tuple[str, ...]
    parameters: Mapping[str, Any] = field(metadata=FLAT)

    def __str__(self) -> str:
        return f"{self.clusters} clusters in {quoted(self.quasi_identifiers, 12)}"


@dataclass(frozen=True)
class Panel:
    title: str
    x: list[float]
    y: list[float]
    cluster: list[int]


@dataclass(frozen=True)
class Picture:
    """A sample of the rows in one plane, in the original and then in each release."""

    axes: list[str]
    panels: list[Panel]


@dataclass(frozen=True)
class Scorecard:
    family: str
    data: str
    """The name of the table or baskets."""
    settings: PatternSettings | ClassifierSettings | ClusterSettings
    """Under the names of `scorecard`'s arguments."""
    rows: int
    methods: tuple[MeasuredMethod, ...]
    """Each has every measure of the family."""
    warnings: tuple[str, ...] = ()
    picture: Picture | None = field(default=None, metadata=HIDDEN)
    """It shows true rows."""

    def __post_init__(self) -> None:
        def completed(method: MeasuredMethod) -> MeasuredMethod:
            absent = Undefined(method.error or "It was not measured.")
            return replace(method, measures={key: method.measures.get(key, absent) for key in self.measures})

        object.__setattr__(self, "methods", tuple(map(completed, self.methods)))

    @property
    def measures(self) -> Group:
        return FAMILIES[self.family].measures

    @property
    def subject(self) -> str:
        """What was scored, and with which settings. It quotes no rule and no cell."""
        return f"'{self.data}' ({counted(self.rows, FAMILIES[self.family].rows[:-1])}): {self.settings}."


def weakest(*values: Value) -> Value:
    """The lowest of those shares that apply, kept between 0 and 1."""
    numbers = [value for value in values if not isinstance(value, Undefined)]
    return min(1.0, max(0.0, min(numbers))) if numbers else values[0]


def complement(value: Value) -> Value:
    return value if isinstance(value, Undefined) else 1 - value
