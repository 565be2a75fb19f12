"""Bands that cover every value, whatever the data holds.

While a recipe runs, a banded column holds each band's middle. Later steps and the method thus see plain
numbers or dates, and what they make of those is turned into whole bands at the end.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED, cells, range_text, value_text

_LAST_MONTH = (9999 - 1970) * 12 + 11
_FIRST_MONTH = (1 - 1970) * 12


@dataclass(frozen=True, eq=False)
class Bands:
    """Each band holds its start and not its stop. For dates, `width` is in months."""

    column: Column
    width: float = 1
    edges: tuple[float, ...] = ()
    """In place of `width`. The bands beyond the first and the last are open."""
    bottom: float = -math.inf
    top: float = math.inf
    whole: bool = True
    """Whether a label names its last whole number, as `[20, 24]` does, and not its stop."""

    def ends(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The start and stop of each value's band, infinite where it is open."""
        if self.column.kind == "date":
            months = np.floor(values).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
            first = (months + 1970 * 12) // int(self.width) * int(self.width) - 1970 * 12
            both = np.clip([first, first + int(self.width)], _FIRST_MONTH, _LAST_MONTH + 1)
            start, stop = both.astype("M8[M]").astype("M8[D]").astype(np.int64).astype(float)
            return start, stop
        if self.edges:
            edges = np.array([-math.inf, *self.edges, math.inf])
            place = np.searchsorted(self.edges, values, "right")
            return edges[place], edges[place + 1]
        origin = self.bottom if math.isfinite(self.bottom) else 0.0
        # Rounding first keeps 0.3 / 0.1 out of the band below.
        place = np.floor(np.round((values - origin) / self.width, 9))
        start, stop = (np.round(origin + (place + side) * self.width, 12) for side in (0, 1))
        below, above = values < self.bottom, values >= self.top
        start = np.select([below, above], [-math.inf, self.top], start)
        return start, np.select([below, above], [self.bottom, math.inf], np.minimum(stop, self.top))

    def middles(self, values: np.ndarray) -> np.ndarray:
        """A value within each one's band. An open band is taken to be as wide as the others."""
        start, stop = self.ends(values)
        usual = float(np.median(np.diff(self.edges))) if len(self.edges) > 1 else self.width
        start = np.where(np.isinf(start), stop - usual, start)
        middle = start / 2 + np.where(np.isinf(stop), start + usual, stop) / 2
        return self.column.date_style.snapped(np.floor(middle)) if self.whole else middle

    def labels(self, starts: np.ndarray, stops: np.ndarray) -> list[str]:
        spans = list(zip(starts.tolist(), stops.tolist(), strict=True))
        names = {span: self._label(*span) for span in set(spans)}
        return [names[span] for span in spans]

    def _label(self, start: float, stop: float) -> str:
        if math.isinf(start):
            return SUPPRESSED if math.isinf(stop) else f"<{value_text(self.column, stop)}"
        if math.isinf(stop):
            return f">={value_text(self.column, start)}"
        if self.whole:
            return range_text(self.column, start, stop - 1)
        return f"[{value_text(self.column, start)}, {value_text(self.column, stop)})"

    def labelled(self, released: Column, middles: np.ndarray) -> pd.Categorical:
        """Each value as its band, and each range or set as the bands whose sorted `middles` it holds."""
        shown = ~released.missing
        if not released.ordered or not shown.any():
            return pd.Categorical.from_codes(released.codes, released.labels)
        low, high = released.low[shown], released.high[shown]
        first, after = (end[shown] for end in released.spans(middles))
        inside = (low < high) & (first < after)
        low = np.where(inside, middles.take(first, mode="clip"), released.value[shown])
        high = np.where(inside, middles.take(after - 1, mode="clip"), released.value[shown])
        # A range reaches as far as the bands that lie wholly within it, whether or not anyone is in them.
        low, high = (
            self._widened(low, released.low[shown], inside, up=False),
            self._widened(high, released.high[shown], inside, up=True),
        )
        labels = np.array(released.labels, object)
        labels[shown] = self.labels(self.ends(low)[0], self.ends(high)[1])
        return cells(released.codes, labels)

    def _widened(self, held: np.ndarray, end: np.ndarray, inside: np.ndarray, *, up: bool) -> np.ndarray:
        end = np.where(inside & np.isfinite(end), end, held)
        start, stop = self.ends(end)
        wholly = (stop - 1 <= end) & self.whole if up else start >= end
        return np.where(wholly, end, held)
