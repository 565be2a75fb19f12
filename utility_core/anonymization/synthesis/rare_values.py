"""Write the cells that donor rows give, without handing on a value that only a few people have."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import (
    MOST_CODES,
    MOST_DECIMALS,
    precision,
    scales,
    value_cells,
)
from utility_core.tables.columns.column import Column, computed_column
from utility_core.tables.columns.labels import cells, value_text
from utility_core.tables.table import count_distinct, people_in_classes

FEWEST_PEOPLE = 5
"""A value that fewer people have is rare."""
_NEGLIGIBLE = 0.01
"""Up to this share of rows, rare labels give way to common ones. More would skew those, so they are blank."""
_SPARSE = 4
"""With this many possible values for each real one, a real one can be recognised."""
_REDRAWS = 50
_DAY = 86_400


@dataclass(frozen=True, eq=False)
class Drawn:
    """A column's synthetic cells. Every array has an entry for each row."""

    donors: np.ndarray
    values: np.ndarray
    """The donor's, or a new one, or NaN."""
    rank: np.ndarray
    """The `state_rank` that later trees see."""
    unfit: np.ndarray
    """The cells that must be drawn again."""

    def take(self, rows: np.ndarray) -> "Drawn":
        return Drawn(self.donors[rows], self.values[rows], self.rank[rows], self.unfit[rows])

    def put(self, rows: np.ndarray, new: "Drawn") -> None:
        self.donors[rows], self.values[rows] = new.donors, new.values
        self.rank[rows], self.unfit[rows] = new.rank, new.unfit


class _Stretches(NamedTuple):
    """A rare value is drawn again from `reach` people on either side of its `centre`, to 1 / `scale`."""

    position: np.ndarray
    centre: np.ndarray
    reach: float
    scale: float
    lowest: float
    highest: float
    telling: np.ndarray


class Source:
    """A column of the original, as a source of synthetic cells."""

    def __init__(self, column: Column, people: np.ndarray) -> None:
        self.column = column
        self.rank = column.rank[column.codes]
        """Shape (n_rows,). Each row's place in `column.distinct`; missing comes last."""
        self.state_rank = column.state_rank[column.codes]
        self._people = people
        self._holders = people_in_classes(self.rank, people, len(column.distinct) + 1)[:-1]
        self._is_rare = np.append(self._holders < FEWEST_PEOPLE, False)
        rare, present = self._is_rare[self.rank], self.rank < len(column.distinct)
        self.rare_rows = int(rare.sum())
        coded = len(column.distinct) <= MOST_CODES and 2 * self.rare_rows < present.sum()
        enough = count_distinct(people[present]) >= 2 * FEWEST_PEOPLE if self.rare_rows else False
        self.smoothed = column.ordered and enough and not coded
        self.blanked = not self.smoothed and self.rare_rows > _NEGLIGIBLE * len(rare)
        self.donors = np.flatnonzero(~rare | self.smoothed | self.blanked)
        """The rows that may give their cell."""

    def draw(self, donors: np.ndarray, random: np.random.Generator) -> Drawn:
        """The donors' cells, with a new value or a blank in place of a rare one."""
        values, rare = self.column.value[self.column.codes[donors]], self._is_rare[self.rank[donors]]
        values[rare] = self._smooth(donors[rare], random) if self.smoothed else np.nan
        return Drawn(donors.astype(np.int32), values, self.state_rank[donors], np.zeros(len(donors), bool))

    def computed(self, drawn: Drawn, values: np.ndarray) -> Drawn:
        """With `values` in place of the drawn ones, where both are there."""
        column, known = self.column, np.isfinite(values) & ~np.isnan(drawn.values)
        if not known.any():
            return drawn
        scale = scales(column)[precision(scales(column), column.distinct).max()]
        values = np.where(known, column.date_style.snapped(np.round(values * scale) / scale), drawn.values)
        nearest = np.searchsorted(column.distinct[:-1] / 2 + column.distinct[1:] / 2, values)
        unfit = (values < column.distinct[0]) | (values > column.distinct[-1])
        if column.kind == "date" and not column.date_style.months:
            unfit |= ~np.isin(values // 1 % 7, column.distinct // 1 % 7)
        return Drawn(
            drawn.donors, values, np.where(known, nearest, drawn.rank).astype(np.int32), unfit & known
        )

    def is_telling(self, values: np.ndarray) -> np.ndarray:
        """Whether each is a rare real value that stands far enough from others to be recognised."""
        return np.isin(
            values, self._stretches.telling if self.smoothed else self.column.distinct[self._is_rare[:-1]]
        )

    def _is_new(self, drawn: Drawn) -> np.ndarray:
        real = self.column.value[self.column.codes[drawn.donors]]
        return (drawn.values != real) & ~np.isnan(real)

    def identities(self, drawn: Drawn) -> np.ndarray:
        """Each cell's `state_rank`, or a place after all of those if no real row has its value."""
        column, new = self.column, np.flatnonzero(self._is_new(drawn))
        identities, place = drawn.rank.copy(), np.searchsorted(column.distinct, drawn.values[new])
        real = np.append(column.distinct, np.inf)[place] == drawn.values[new]
        identities[new] = np.where(real | np.isnan(drawn.values[new]), place, column.state_ranks)
        return identities

    def read_back(self, drawn: Drawn) -> Column:
        """The cells as a column, without the cost of writing them."""
        column, codes = self.column, self.column.codes[drawn.donors].astype(np.int64)
        new = self._is_new(drawn)
        codes[new], values = len(column.labels) + np.arange(new.sum()), drawn.values[new]
        labels = column.labels.append(pd.Index(["0", ""], dtype="str")[np.isnan(values).astype(int)])
        value, low, high = (np.r_[own, values] for own in (column.value, column.low, column.high))
        return replace(column, codes=codes, labels=labels, value=value, low=low, high=high)

    def levels(self, most: int) -> np.ndarray:
        """For each `state_rank`, its band of about equal count, or its place among the commonest labels."""
        values = len(self.column.distinct)
        counts = np.bincount(self.state_rank, minlength=self.column.state_ranks)
        if not self.column.ordered:
            return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), most)
        level, held = np.arange(len(counts)), counts[:values]
        if values > most:
            level[:values] = (np.cumsum(held) - held / 2) * most // held.sum()
        return np.unique(level, return_inverse=True)[1]

    def cells(self, drawn: Drawn) -> pd.Categorical:
        column, codes, new = self.column, self.column.codes[drawn.donors], self._is_new(drawn)
        if self.smoothed:
            # Missing cells keep their spelling, as it may say why, and so do bounds such as `<5`.
            new |= ~((column.missing | (column.low < column.high)) & self._is_usual)[codes]
        written = value_cells(column, np.where(new, drawn.values, np.nan))
        places = np.where(new, written.codes, len(written.categories) + codes.astype(np.int64))
        labels = [
            *written.categories.tolist(),
            *(column.labels.tolist() if self.smoothed else self._spellings()),
        ]
        return cells(places, labels).remove_unused_categories()

    @cached_property
    def _is_usual(self) -> np.ndarray:
        """For each label, whether enough people have that very spelling."""
        return people_in_classes(self.column.codes, self._people, len(self.column.labels)) >= FEWEST_PEOPLE

    def _spellings(self) -> list[str]:
        """The labels, with a rare spelling of a common value replaced by the usual one."""
        column, labels = self.column, np.array(self.column.labels, object)
        usual = dict(zip(column.state_rank[self._is_usual].tolist(), labels[self._is_usual], strict=True))
        for place in np.flatnonzero(~self._is_usual & ~self._is_rare[column.rank]):
            plain = "" if column.missing[place] else value_text(column, column.value[place])
            labels[place] = usual.get(column.state_rank[place], plain) if plain or column.coded[place] else ""
        return labels.tolist()

    @cached_property
    def _stretches(self) -> _Stretches:
        column, values = self.column, self.column.distinct
        # A value's position counts the people below it. A spike counts as a few, lest it hide its neighbours.
        width = np.minimum(self._holders, FEWEST_PEOPLE)
        position = np.cumsum(width) - width / 2
        # The outermost people set no limit, so that an outlier's size does not show.
        outer = min(FEWEST_PEOPLE, width.sum() / 3)
        first = position[np.searchsorted(np.cumsum(width), outer)]
        last = position[::-1][np.searchsorted(np.cumsum(width[::-1]), outer)]
        reach = min(FEWEST_PEOPLE, (last - first) / 2)
        centre = np.clip(position, first + reach, last - reach)
        scale = scales(column)[int(np.quantile(precision(scales(column), values), 0.9, method="lower"))]
        if scale >= 10**MOST_DECIMALS:  # numbers that lie close together need more
            scale = max(scale, 10 ** (6 - np.floor(np.log10(np.ptp(values)))))
        if months := column.date_style.months:
            scale = 12 / 365.25 / months
        low, high = (np.interp(centre + side, position, values) for side in (-reach, reach))
        telling = values[self._is_rare[:-1] & ((high - low) * scale > _SPARSE * 2 * reach)]
        return _Stretches(position, centre, reach, scale, low[0], high[-1], telling)

    def _smooth(self, donors: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each rare value, a new one from the stretch that its nearest few people span."""
        column, near, rank = self.column, self._stretches, self.rank[donors]
        drawn, pending = np.empty(len(rank)), np.arange(len(rank))
        for attempt in range(_REDRAWS):
            at = near.centre[rank[pending]] + random.uniform(-near.reach, near.reach, len(pending))
            between = np.interp(at, near.position, column.distinct)
            if column.kind != "date":
                drawn[pending] = np.round(between * near.scale) / near.scale
            elif column.date_style.months:
                drawn[pending] = column.date_style.snapped(between)
            else:
                between += random.uniform(-7, 7, len(pending)) * (attempt > 0)
                drawn[pending] = self._in_the_week(between, donors[pending], random)
            pending = pending[np.isin(drawn[pending], near.telling)]
            if not len(pending):
                break
        drawn[pending] += 1 / near.scale
        return drawn

    def _in_the_week(self, near: np.ndarray, donors: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Dates about `near`, on the donors' weekdays, and at about their times of day."""
        real = self.column.distinct[self.rank[donors]]
        first, last, day = self._stretches.lowest // 1, self._stretches.highest // 1, real // 1
        weeks = np.clip(np.round((near - real) / 7), np.ceil((first - day) / 7), (last - day) // 7)
        day = np.clip(day + 7 * weeks, first, last)
        if self._clock is None:
            return day
        clock, step = self._clock
        ticks = clock.draw(donors, random).values
        # Times that are too rare to hand on, and too few to smooth, give way to the commonest.
        ticks[np.isnan(ticks)] = clock.column.value[(clock.column.counts * ~clock.column.missing).argmax()]
        return (day * _DAY + ticks * step) / _DAY

    @cached_property
    def _clock(self) -> "tuple[Source, int] | None":
        """A date's times of day, counted in the steps in which they are written; and a step's seconds."""
        if not (step := int(np.gcd.reduce(_seconds(self.column.distinct).astype(np.int64)))):
            return None
        ticks = computed_column("time", "numeric", _seconds(self.column.row_values()) / step)
        return Source(ticks, self._people), step


def _seconds(days: np.ndarray) -> np.ndarray:
    """Since midnight."""
    return np.round(days * _DAY) % _DAY
