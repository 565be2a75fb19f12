"""The registry of measures. A new one is a file here and a line below."""

from collections.abc import Iterator, Mapping
from typing import Any

from utility_core.measures import criteria, quality, risk, scores
from utility_core.measures.measure import Measure
from utility_core.tables.release import Release

MEASURES: list[Measure] = [
    *scores.MEASURES,
    *risk.MEASURES,
    *quality.MEASURES,
    *criteria.MEASURES,
]


class Group(Mapping[str, Measure]):
    """The registered measures of some groups by key; with `axes`, those along which a sweep can be read."""

    def __init__(self, *groups: str, axes: bool = False) -> None:
        self._groups, self._axes = groups, axes

    def _members(self) -> dict[str, Measure]:
        return {
            own.key: own for own in MEASURES if own.group in self._groups and (own.axis or not self._axes)
        }

    def __getitem__(self, key: str) -> Measure:
        return self._members()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members())

    def __len__(self) -> int:
        return len(self._members())

    def computed(self, release: Release) -> dict[str, Any]:
        """The JSON keys of the measures that bring their own computation."""
        document: dict[str, Any] = {}
        for key, measure in self.items():
            if measure.compute:
                value = measure.compute(release)
                document |= {key: None, f"{key}_reason": value} if isinstance(value, str) else {key: value}
        return document


SCORES, RISK, QUALITY = Group("score"), Group("risk"), Group("quality")
