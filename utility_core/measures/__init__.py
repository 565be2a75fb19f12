"""The registry of measures. A new one is a file here and a line below."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from utility_core.measures import criteria, quality, risk, scores
from utility_core.measures.measure import Measure
from utility_core.serialise import Undefined

if TYPE_CHECKING:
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
            measure.key: measure
            for measure in MEASURES
            if measure.group in self._groups and (measure.axis or not self._axes)
        }

    def __getitem__(self, key: str) -> Measure:
        return self._members()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members())

    def __len__(self) -> int:
        return len(self._members())

    def computed(self, release: "Release") -> dict[str, float | Undefined]:
        """The values of the measures that bring their own computation."""
        return {key: measure.compute(release) for key, measure in self.items() if measure.compute}


SCORES, RISK, QUALITY = Group("score"), Group("risk"), Group("quality")
PRIVACY_AXES = Group("risk", axes=True)
UTILITY_AXES = Group("score", "quality", axes=True)
