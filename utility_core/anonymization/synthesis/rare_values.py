"""Write the cells that donor rows give, without handing on a value that only a few people have."""

from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import (
    MOST_CODES,
    MOST_DECIMALS,
    precision,
    scales,
    value_cells,
)
from utility_core.tables.columns import Column
from utility_core.tables.labels import cells, value_text
from utility_core.tables.table import group_rows

FEWEST_PEOPLE = 5
"""A value that fewer people have is rare."""
_NEGLIGIBLE = 0.01
"""Up to this share of rows, rare labels give way to common ones. More would skew those, so they are blank."""
_SPARSE = 4
"""With this many possible values for each real one, a real one can be recognised."""
_REDRAWS = 50


class Source:
    """A column of the original, as a source of synthetic cells."""

    def __init__(self, column: Column, people: np.ndarray) -> None:
        self.column = column
        self.rank = column.rank[column.codes]
        """Shape (n_rows,). Each row's place in `column.distinct`; missing comes last."""
        self._people = people
        self._holders = self._count_people(self.rank, len(column.distinct) + 1)[:-1]
        self._is_rare = np.append(self._holders < FEWEST_PEOPLE, False)
        rare, present = self._is_rare[self.rank], self.rank < len(column.distinct)
        self.rare_rows = int(rare.sum())
        coded = len(column.distinct) <= MOST_CODES and 2 * self.rare_rows < present.sum()
        enough = len(np.unique(people[present])) >= 2 * FEWEST_PEOPLE if self.rare_rows else False
        self.smoothed = column.ordered and enough and not coded
        self.blanked = not self.smoothed and self.rare_rows > _NEGLIGIBLE * len(rare)
        self.donors = np.flatnonzero(~rare | self.smoothed | self.blanked)
        """The rows that may give their cell."""

    def _count_people(self, codes: np.ndarray, size: int) -> np.ndarray:
        return np.bincount(codes[group_rows([codes, self._people])[1]], minlength=size)

    def cells(self, donors: np.ndarray, random: np.random.Generator) -> pd.Categorical:
        column, rank = self.column, self.rank[donors]
        codes, rare = column.codes[donors].astype(np.int64), self._is_rare[rank]
        if not self.smoothed:
            return cells(np.where(rare, -1, codes), [*self._spellings(), ""])
        values = column.value[codes]
        values[rare] = self._smooth(rank[rare], random)
        written = value_cells(column, values)
        # Blanks keep their spelling, as it may say why the value is missing.
        blanks = np.flatnonzero(column.missing & self._is_usual)
        own = np.isin(codes, blanks)
        places = np.where(own, len(written.categories) + np.searchsorted(blanks, codes), written.codes)
        return cells(places, [*written.categories, *column.labels[blanks]])

    @cached_property
    def _is_usual(self) -> np.ndarray:
        """For each label, whether enough people have that very spelling."""
        return self._count_people(self.column.codes, len(self.column.labels)) >= FEWEST_PEOPLE

    def _spellings(self) -> list[str]:
        """The labels, with a rare spelling of a common value replaced by the usual one."""
        column, labels = self.column, np.array(self.column.labels, object)
        usual = dict(zip(column.rank[self._is_usual].tolist(), labels[self._is_usual], strict=True))
        for place in np.flatnonzero(~self._is_usual & ~self._is_rare[column.rank]):
            plain = "" if column.missing[place] else value_text(column, column.value[place])
            labels[place] = usual.get(column.rank[place], plain) if plain else ""
        return labels.tolist()

    def _smooth(self, rank: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each rare value, a new one from the stretch that its nearest few people span."""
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
        scale = scales(column)[int(np.quantile(precision(column, values), 0.9, method="lower"))]
        if scale == 10**MOST_DECIMALS:  # tiny numbers need more
            scale = max(scale, 10 ** (6 - np.floor(np.log10(np.ptp(values)))))
        low, high = (np.interp(centre + side, position, values) for side in (-reach, reach))
        telling = values[self._is_rare[:-1] & ((high - low) * scale > _SPARSE * 2 * reach)]

        drawn, pending = np.empty(len(rank)), np.arange(len(rank))
        for _ in range(_REDRAWS):
            at = centre[rank[pending]] + random.uniform(-reach, reach, len(pending))
            drawn[pending] = np.round(np.interp(at, position, values) * scale) / scale
            pending = pending[np.isin(drawn[pending], telling)]
            if not len(pending):
                break
        drawn[pending] += 1 / scale
        return drawn
