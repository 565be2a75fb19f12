"""Hierarchies from a column's own values: bands, calendar periods, masked codes and pooled categories."""

import math
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.tables.codebook.codebook import in_declared_order
from utility_core.tables.columns.cells import hidden_labels
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.headers import CODES, header_meaning
from utility_core.tables.columns.labels import SUPPRESSED, cells, range_text, set_text, value_text
from utility_core.tables.hierarchies.hierarchy import Hierarchy

PERIODS = (1, 3, 12, 60, 120, 240)
"""In months."""
_MOST_BANDS = 24
_TAIL = 0.01
_RARE_SHARES = (0.005, 0.02, 0.1, 0.25)
_MOST_NAMED = 6
_MOST_MASKS = 6

Levels = Iterator[pd.Categorical]
_built: WeakKeyDictionary[Column, Hierarchy] = WeakKeyDictionary()


def styles_for(column: Column) -> list[str]:
    """The ways in which a hierarchy can be built for `column`, the default first."""
    if column.ordered:
        return ["periods"] if column.kind == "date" else ["bands", "mask", "pool"]
    if column.declared.ordered and column.declared.categories:
        return ["neighbours", "pool", "mask"]
    labels = column.labels[~hidden_labels(column)]
    coded = _are_codes(labels)
    counts = column.counts[~hidden_labels(column)]
    usual = len(labels) > 2 and (coded.mean() >= 0.9 or counts[coded].sum() >= 0.9 * counts.sum())
    named = header_meaning(column.name) in CODES and coded.sum() >= max(2, len(labels) / 2)
    return ["mask", "pool"] if usual or named else ["pool", "mask"]


def _are_codes(labels: pd.Index) -> np.ndarray:
    """Upper-case letters and digits, as in postcodes and diagnosis codes; `10th` and `20-29` are no codes."""
    coded = labels.str.fullmatch(r"[A-Z0-9][A-Z0-9 ./-]{1,11}") & labels.str.contains(r"\d")
    return coded & ~labels.str.fullmatch(r"\d{1,3} ?- ?\d{1,2}")


def automatic_hierarchy(column: Column) -> Hierarchy:
    """In the default style. It is built once, as a sweep, a dial and a scorecard ask for it many times."""
    if column not in _built:
        _built[column] = build_hierarchy(column)
    return _built[column]


def build_hierarchy(column: Column, style: str | None = None) -> Hierarchy:
    """Its top level is `*`. Missing cells are not listed: they stay missing below the top."""
    listed = np.flatnonzero(~hidden_labels(column) & ~column.missing)
    if not len(listed):
        raise InputError(f"'{column.name}' has no values. Take it out of the quasi-identifiers.")
    if column.ordered:
        listed = listed[np.argsort(column.value[listed], kind="stable")]
    elif column.declared.ordered:
        listed = listed[in_declared_order(column.labels[listed], column.declared)]
    levels = [pd.Categorical.from_codes(np.arange(len(listed)), column.labels[listed])]
    for level in STYLES[style or styles_for(column)[0]][1](column, listed):
        if 1 < len(level.categories) < len(levels[-1].categories):
            levels.append(level)
    levels.append(cells(np.zeros(len(listed), np.int8), [SUPPRESSED]))
    return Hierarchy(f"the automatic hierarchy of {column.name}", tuple(levels))


def _bands(column: Column, listed: np.ndarray) -> Levels:
    """Round widths that double. The outer 1% at each end joins the last band, lest outliers set the scale."""
    values, below = column.value[listed], np.cumsum(column.counts[listed])
    low, high = values[np.searchsorted(below, [_TAIL * below[-1], (1 - _TAIL) * below[-1]])]
    if low == high:
        low, high = values[0], values[-1]
    if low == high:
        return
    whole = not (values % 1).any()
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_BANDS))
    width = next(step * power for step in (1, 2, 5, 10) if (high - low) / (step * power) <= _MOST_BANDS)
    width = max(width, 1.0) if whole else width
    # Rounding first keeps 0.3 / 0.1 out of the band below.
    cell, ends = np.floor(np.round(values / width, 9)), np.floor(np.round(np.array([low, high]) / width, 9))
    for factor in (1, 2, 4, 8, 16):
        bands, band = np.unique(np.clip(cell, *ends) // factor, return_inverse=True)
        starts, stops = bands * factor, (bands + 1) * factor
        starts[0], stops[-1] = min(starts[0], cell[0]), max(stops[-1], cell[-1] + 1)
        yield cells(
            band,
            (
                range_text(column, start, stop - 1)
                if whole
                else f"[{value_text(column, start)}, {value_text(column, stop)})"
                for start, stop in zip(starts * width, stops * width, strict=True)
            ),
        )
        if len(bands) <= 2:
            return


def _periods(column: Column, listed: np.ndarray) -> Levels:
    days = np.floor(column.value[listed]).astype(np.int64)
    distinct, day = np.unique(days, return_inverse=True)
    yield cells(day, (value_text(column, value) for value in distinct.tolist()))
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + 1970 * 12
    for length in PERIODS:
        periods, period = np.unique(months // length, return_inverse=True)
        edges = np.clip(np.stack([periods, periods + 1]) * length, 12, 10_000 * 12) - 1970 * 12
        starts, stops = edges.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64).tolist()
        yield cells(period, (range_text(column, a, b - 1) for a, b in zip(starts, stops, strict=True)))


def _masks(column: Column, listed: np.ndarray) -> Levels:
    """Among codes, a remark such as `Withheld` stays as it is, and does not set the masks' length."""
    labels = column.labels[listed].str.replace(r"^(\d{5})(-\d{4}|\.0)$", r"\1", regex=True)  # ZIP+4
    yield pd.Categorical(labels)
    remark = ~(labels.str.contains(r"\d") & (labels.str.len() <= 12))
    if 2 * remark.sum() > len(labels):
        remark[:] = False
    longest = int(labels[~remark].str.len().max())
    for kept in range(min(longest - 1, _MOST_MASKS), 0, -1):
        yield pd.Categorical(labels.where(remark, labels.str[:kept].str.pad(longest, "right", "*")))


def _pools(column: Column, listed: np.ndarray) -> Levels:
    """Nothing says which categories are akin, so the rare ones are pooled, ever more of them."""
    labels, counts = column.labels[listed], column.counts[listed]
    for share in _RARE_SHARES:
        rare = counts < share * counts.sum()
        if rare.sum() > 1:
            pool = set_text(labels[rare]) if rare.sum() <= _MOST_NAMED else f"Other ({rare.sum()} values)"
            yield pd.Categorical(labels.where(~rare, pool))


def _neighbours(column: Column, listed: np.ndarray) -> Levels:
    """Ordered categories in runs of 2, 4, 8..."""
    labels, width = column.labels[listed], 2
    while width < len(labels):
        runs = (set_text(labels[start : start + width]) for start in range(0, len(labels), width))
        yield cells(np.arange(len(labels)) // width, runs)
        width *= 2


STYLES: dict[str, tuple[str, Callable[[Column, np.ndarray], Levels]]] = {
    "bands": ("Ever wider bands", _bands),
    "periods": ("Months, quarters, years and decades", _periods),
    "neighbours": ("Join neighbouring categories", _neighbours),
    "mask": ("Mask characters from the right", _masks),
    "pool": ("Pool the rare values", _pools),
}
