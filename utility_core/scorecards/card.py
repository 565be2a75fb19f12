"""A scorecard: what was measured for each method of one family."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from utility_core.measures.measure import Value
from utility_core.scorecards.families import FAMILIES, Family

NOT_MEASURED = "It was not measured."
Timings = list[dict[str, float]]
"""The runs that were timed: size and seconds."""


@dataclass(frozen=True)
class MeasuredMethod:
    method: str
    title: str
    setting: str
    values: Mapping[str, Value] = field(default_factory=dict)
    growth: Mapping[str, Timings] = field(default_factory=dict)
    """Under `rows`, and for patterns `rules`."""
    error: str | None = None
    """Why the method could not run."""
    risk: Mapping[str, Any] | None = None
    """For a release of a table: `status`, `findings` and `not_checked`, as in `risk --json`."""
    by_sensitive: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    """The scorecard's own warnings hold these too."""

    def value(self, key: str) -> Value:
        return self.error or self.values.get(key, NOT_MEASURED)


@dataclass(frozen=True)
class Scorecard:
    family: Family
    rows: int
    methods: tuple[MeasuredMethod, ...]
    warnings: tuple[str, ...] = ()
    data: str = ""
    """The name of the table or baskets."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """All that the methods were run and measured with, under the names of `scorecard`'s arguments."""
    picture: Mapping[str, Any] | None = None
    """For clusters, a sample of the rows in each release. It shows true rows, so `to_json` leaves it out."""

    def to_json(self) -> dict[str, Any]:
        """Studies hold this, and `scorecard --json` adds the verdicts to it."""
        methods = []
        for own in self.methods:
            measures: dict[str, Any] = {}
            for key in self.family.measures:
                value = own.value(key)
                measures |= (
                    {key: None, f"{key}_reason": value} if isinstance(value, str) else {key: float(value)}
                )
            names = {"method": own.method, "title": own.title, "setting": own.setting, "error": own.error}
            methods.append(
                {**names, "measures": measures, "growth": own.growth, "risk": own.risk}
                | ({"by_sensitive": own.by_sensitive} if own.by_sensitive else {})
            )
        about = {"family": self.family.key, "data": self.data, "settings": self.settings, "rows": self.rows}
        return {**about, "methods": methods, "warnings": list(self.warnings)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], picture: Mapping[str, Any] | None = None) -> "Scorecard":
        family, methods = FAMILIES[stored["family"]], []
        for own in stored["methods"]:
            measures = own["measures"]
            values = {
                key: measures[f"{key}_reason"] if measures[key] is None else float(measures[key])
                for key in family.measures
                if key in measures
            }
            names = own["method"], own["title"], own["setting"]
            more = own["growth"], own["error"], own.get("risk"), own.get("by_sensitive", {})
            methods.append(MeasuredMethod(*names, values, *more))
        about = tuple(stored["warnings"]), stored["data"], stored["settings"]
        return cls(family, int(stored["rows"]), tuple(methods), *about, picture)


def weakest(*values: Value) -> Value:
    """The lowest of those shares that apply, kept between 0 and 1."""
    numbers = [value for value in values if not isinstance(value, str)]
    return min(1.0, max(0.0, min(numbers))) if numbers else values[0]


def complement(value: Value) -> Value:
    return value if isinstance(value, str) else 1 - value
