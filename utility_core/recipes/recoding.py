"""One level of a hierarchy, as a rule that also places the values that next year's file brings."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import ConfigDict, Field, with_config

from utility_core.errors import InputError, quoted
from utility_core.recipes.bands import Bands
from utility_core.tables.columns.cells import hidden_labels
from utility_core.tables.columns.codes import code_places, is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED
from utility_core.tables.columns.released import released_column
from utility_core.tables.hierarchies.automatic import PERIODS
from utility_core.tables.hierarchies.hierarchy import MOST_LEVELS, Hierarchy
from utility_core.tables.table import Table

_Length = Annotated[int, Field(ge=1, le=100)]
_ZIP = 5
"""The first automatic level of postcodes cuts ZIP+4 to this length."""
_POOL = r"Other \(\d+ values\)"


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Recoding:
    """A value gets the label of the first of these that covers it. No value is listed that need not be."""

    level: Annotated[int, Field(ge=1, le=MOST_LEVELS)]
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Labels, each with its values."""
    keep: tuple[str, ...] = ()
    """The values that are their own label."""
    ranges: tuple[str, ...] = ()
    """Labels that say which numbers or dates they hold."""
    months: Annotated[int, Field(ge=0, le=12_000)] | None = None
    """The length of the calendar periods that dates are put in; 0 for days."""
    mask: tuple[_Length, _Length] | None = None
    """How many characters stay, and the length to which stars fill them up."""
    other: str = SUPPRESSED
    """For every other value."""

    @classmethod
    def of(cls, hierarchy: Hierarchy, level: int, column: Column, *, automatic: bool) -> "Recoding":
        """A hierarchy that was given also says where the values belong that this table lacks."""
        values, labels = (pd.Index(np.asarray(hierarchy.levels[n]), dtype="str") for n in (0, level))
        if (labels == SUPPRESSED).all():
            return cls(level=level)
        if column.ordered:
            ranges = cls(level=level, ranges=tuple(labels.unique()))
            places = hierarchy.places(column)
            for months in (0, *PERIODS) if column.kind == "date" else ():
                periods = cls(level=level, months=months)
                if (periods._in_periods(column)[places >= 0] == labels[places[places >= 0]]).all():
                    return periods
            if (ranges._in_ranges(column)[places >= 0] == labels[places[places >= 0]]).all():
                return ranges
        left, mask, other = np.ones(len(values), bool), None, SUPPRESSED
        if (starred := labels[labels.str.fullmatch(r"[^*]{1,50}\*{1,50}")]).size:
            mask = max(len(label.rstrip("*")) for label in starred), int(starred.str.len().max())
            left = np.asarray(_masked(values, mask) != labels)
        elif automatic and (cut := (values != labels) & (values.str[:_ZIP] == labels)).any():
            mask, left = (_ZIP, _ZIP), np.asarray(~cut & (values.str.len() != _ZIP))
        elif automatic and (pools := labels[labels.str.fullmatch(_POOL)]).size:
            other, left = pools[0], np.asarray(labels != pools[0])
        elif automatic and (values == labels).any():
            other = "Other"
        same = left & (values == labels)
        groups = pd.Series(values[left & ~same]).groupby(labels[left & ~same], sort=False)
        listed = {str(label): tuple(members) for label, members in groups}
        return cls(level=level, groups=listed, keep=tuple(values[same]), mask=mask, other=other)

    def hierarchy(self, column: Column) -> tuple[Hierarchy, list[str]]:
        """With these labels at every level up to its own; and a note on the values that are new to it."""
        listed = ~hidden_labels(column) & ~column.missing
        values = column.labels
        labels = self._in_ranges(column) if self.ranges else np.full(len(values), "", object)
        if self.months is not None:
            labels = self._in_periods(column)
        if self.mask:
            labels = np.array(_masked(values, self.mask), object)
        kept = is_among(values, self.keep)
        labels[kept] = values[kept]
        members = [(value, label) for label, group in self.groups.items() for value in group]
        places = code_places(values, [value for value, _ in members])
        labels[places >= 0] = [members[place][1] for place in places[places >= 0]]
        notes, new = [], listed & (labels == "")
        if self.ranges and new.any():
            labels[new] = self._between(column, column.value[new])
            notes.append(
                f"{column.counts[new].sum():,} row(s) of '{column.name}' lie outside the recipe's bands, and "
                f"are in new ones: {quoted(dict.fromkeys(labels[new]))}."
            )
        elif new.any():
            labels[new] = self.other
            if (self.groups or self.keep) and self.other in (SUPPRESSED, "Other"):
                notes.append(
                    f"{column.counts[new].sum():,} row(s) of '{column.name}' have a value that the recipe "
                    f"does not know, and show '{self.other}'."
                )
        levels = [values[listed], *[labels[listed]] * self.level, [SUPPRESSED] * int(listed.sum())]
        return Hierarchy(
            f"the recipe's hierarchy of {column.name}", tuple(map(pd.Categorical, levels))
        ), notes

    def _read(self, column: Column) -> Column:
        table = Table.from_frame(pd.DataFrame({column.name: self.ranges}), "the recipe")
        return released_column(table.read_like(column.date_style.days_first), column.name, column)

    def _in_ranges(self, column: Column) -> np.ndarray:
        """For each of the column's labels, the range that holds it, or ""."""
        if not column.ordered:
            raise InputError(
                f"The recipe has bands for '{column.name}', which holds categories here. Set its type.",
                "column_types",
            )
        by_rank, ranges = np.full(len(column.distinct) + 1, "", object), self._read(column)
        if ranges.ordered:
            values = np.floor(column.distinct) if self._are_whole(ranges) else column.distinct
            start, stop = ranges.spans(values)
            for place in np.flatnonzero(~ranges.missing):
                by_rank[start[place] : stop[place]] = ranges.labels[place]
        return by_rank[column.rank]

    @staticmethod
    def _are_whole(ranges: Column) -> bool:
        """`[20, 24]` beside `[25, 29]` is where 24.5 belongs, as is a day's afternoon with that day."""
        ends = np.concatenate([ranges.low, ranges.high])
        return not ranges.excluded_ends()[0].any() and not (ends[np.isfinite(ends)] % 1).any()

    def _between(self, column: Column, values: np.ndarray) -> list[str]:
        """For values that no range holds: bands of the ranges' usual width, which overlap none of them."""
        ranges = self._read(column)
        if not ranges.ordered or ranges.missing.all():
            raise InputError(
                f"The recipe's bands do not fit '{column.name}'. Save the recipe again.", "recipe"
            )
        order = np.argsort(ranges.low)[: np.count_nonzero(~ranges.missing)]
        whole = self._are_whole(ranges) and not ranges.excluded_ends()[1].any()
        lows, stops = ranges.low[order], ranges.high[order] + whole
        gap = np.searchsorted(lows, values, "right")
        start, stop = np.r_[-np.inf, stops][gap], np.r_[lows, np.inf][gap]
        widths = np.sort((stops - lows)[np.isfinite(stops - lows) & (stops > lows)])
        bands = Bands(column, widths[(len(widths) - 1) // 2] if len(widths) else 1, whole=whole)
        if column.kind == "numeric" and len(widths):
            first, after = bands.ends(values)
            start, stop = np.maximum(start, first), np.minimum(stop, after)
        return bands.labels(start, stop)

    def _in_periods(self, column: Column) -> np.ndarray:
        """For each of the column's labels, its day or its run of months."""
        if column.kind != "date":
            raise InputError(
                f"The recipe has periods for '{column.name}', which holds no dates here. Set its type.",
                "column_types",
            )
        days, bands = np.floor(column.value[~column.missing]), Bands(column, self.months or 1)
        labels = np.full(len(column.labels), "", object)
        labels[~column.missing] = bands.labels(*(bands.ends(days) if self.months else (days, days + 1)))
        return labels


def _masked(values: pd.Index, mask: tuple[int, int]) -> pd.Index:
    return values.str[: mask[0]].str.pad(mask[1], "right", "*")
