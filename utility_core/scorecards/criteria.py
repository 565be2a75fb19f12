"""The families of methods, and the criteria that they share."""

from dataclasses import dataclass

from utility_core.measures import Group
from utility_core.measures.measure import Measure

CRITERIA = ("privacy_level", "hiding_failure", "data_quality", "efficiency", "scalability")
"""The measures that every family has; the others are the detail behind them."""


@dataclass(frozen=True)
class Family:
    title: str
    group: Group
    rows: str = "rows"

    @property
    def measures(self) -> tuple[Measure, ...]:
        return tuple(self.group.values())

    def measure(self, key: str) -> Measure:
        return self.group[key]


FAMILIES = {
    "patterns": Family("Hide patterns", Group("patterns"), rows="baskets"),
    "classifier": Family("Stop a classifier", Group("classifier")),
    "clusters": Family("Distort numbers, keep clusters", Group("clusters")),
}
