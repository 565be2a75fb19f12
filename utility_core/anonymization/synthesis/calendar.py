"""A date that closely follows another, as a discharge does an admission, is drawn as the days between."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.anonymization.synthesis.rare_values import FEWEST_PEOPLE, Drawn, Source
from utility_core.tables.columns.column import computed_column
from utility_core.tables.table import count_distinct

_CLOSE = 0.25
"""The days between two dates must vary by less than this share of the later one's variance."""


@dataclass(frozen=True, eq=False)
class Gap:
    source: Source
    anchor: str
    days: Source

    def after(self, anchors: np.ndarray, cells: Drawn, random: np.random.Generator) -> Drawn:
        """`cells`, moved to lie as many days after `anchors` as their donors' did. The time of day stays."""
        days = self.days.draw(cells.donors, random).values
        moved = self.source.computed(cells, np.floor(anchors) + days + cells.values % 1)
        # A gap that is too rare to hand on, or a date that is, needs another donor.
        rare = np.isnan(days) & ~self.days.column.missing[self.days.column.codes[cells.donors]]
        moved.unfit[(rare & ~np.isnan(anchors)) | self.source.is_telling(moved.values)] = True
        return moved

    def ranks(self, drawn: Mapping[str, Drawn]) -> np.ndarray:
        """The `state_rank` of each synthetic row's days, from which later trees learn too."""
        days = drawn[self.source.column.name].values // 1 - drawn[self.anchor].values // 1
        real = self.days.column.distinct
        return np.where(np.isnan(days), len(real), np.searchsorted(real[:-1], days))


def closest_gap(source: Source, earlier: Sequence[Source], people: np.ndarray) -> Gap | None:
    def is_day(one: Source) -> bool:
        return one.column.kind == "date" and not one.column.date_style.months

    if not is_day(source) or source.blanked:
        return None
    dates, best, least = np.floor(source.column.row_values()), None, _CLOSE
    for other in filter(is_day, earlier):
        days = dates - np.floor(other.column.row_values())
        known = ~np.isnan(days)
        close = known.any() and days[known].var() < least * dates[known].var()
        if close and count_distinct(people[known]) >= 2 * FEWEST_PEOPLE:
            best, least = (other.column.name, days), days[known].var() / dates[known].var()
    # No column's name holds a line break.
    name = f"{source.column.name}\ndays"
    return best and Gap(source, best[0], Source(computed_column(name, "numeric", best[1]), people))
