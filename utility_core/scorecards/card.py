"""A scorecard: what was measured for each method of one family."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from utility_core.measures.measure import Value
from utility_core.scorecards.criteria import FAMILIES


@dataclass(frozen=True)
class Entry:
    method: str
    title: str
    setting: str
    values: Mapping[str, Value] = field(default_factory=dict)
    growth: Mapping[str, list[dict[str, float]]] = field(default_factory=dict)
    """Under `rows` (and `rules`), the runs that were timed: size and seconds."""
    error: str | None = None
    """Why the method could not run."""

    def value(self, key: str) -> Value:
        return self.error or self.values[key]


@dataclass(frozen=True)
class Scorecard:
    family: str
    rows: int
    entries: tuple[Entry, ...]
    warnings: tuple[str, ...] = ()
    picture: Mapping[str, Any] | None = None
    """For clusters, a sample of the rows in each release. It shows true rows, so `to_dict` leaves it out."""

    def to_dict(self) -> dict[str, Any]:
        """In JSON's types. Saved studies hold this, and `scorecard --json` adds the verdicts to it."""
        methods = []
        for entry in self.entries:
            measures: dict[str, Any] = {}
            for key in (measure.key for measure in FAMILIES[self.family].measures):
                value = entry.value(key)
                measures |= (
                    {key: None, f"{key}_reason": value} if isinstance(value, str) else {key: float(value)}
                )
            names = {"method": entry.method, "title": entry.title, "setting": entry.setting}
            methods.append(
                {**names, "error": entry.error, "measures": measures, "growth": dict(entry.growth)}
            )
        return {"family": self.family, "rows": self.rows, "methods": methods, "warnings": list(self.warnings)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Scorecard":
        entries = []
        for method in stored["methods"]:
            measures = method["measures"]
            values = {
                key: measures.get(f"{key}_reason", measures.get(key, "It was not measured."))
                for key in (measure.key for measure in FAMILIES[stored["family"]].measures)
            }
            names = method["method"], method["title"], method["setting"]
            entries.append(Entry(*names, values, method["growth"], method["error"]))
        return cls(stored["family"], stored["rows"], tuple(entries), tuple(stored["warnings"]))


def weakest(*values: Value) -> Value:
    """The lowest of those shares that apply, kept between 0 and 1."""
    numbers = [value for value in values if not isinstance(value, str)]
    return min(1.0, max(0.0, min(numbers))) if numbers else values[0]


def complement(value: Value) -> Value:
    return value if isinstance(value, str) else 1 - value
