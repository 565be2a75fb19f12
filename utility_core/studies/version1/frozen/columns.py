"""An original's column as values."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen import dates
from utility_core.studies.version1.frozen.numbers import (
    COMMA,
    MISSING,
    POINT,
    NumberStyle,
    Span,
    matches,
    parse_span,
    plain_numbers,
    unwrap,
)
from utility_core.studies.version1.frozen.table import Table

Kind = Literal["numeric", "date", "categorical"]
STRAY_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Column:
    """Every array but `codes` has one entry for each distinct cell."""

    name: str
    kind: Kind
    codes: np.ndarray
    """For each row, the place of its cell in `labels`."""
    labels: pd.Index
    value: np.ndarray
    """What the models see: a number, days since 1970, or a place in `categories`. NaN is missing."""
    low: np.ndarray
    high: np.ndarray
    """The ends of a range or set of numbers, infinite where open; otherwise `value`."""
    categories: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))
    """For a categorical column, its sorted labels, each set spelled one way."""
    members: Mapping[int, tuple[float, ...]] = field(default_factory=dict)
    """For a release's cell that names values of the original (one category, or a set): their `value`s."""
    unread: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """The places of the labels that fit no form."""
    style: NumberStyle = POINT
    days_first: bool = True

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.value)

    @cached_property
    def distinct(self) -> np.ndarray:
        """The sorted values."""
        return np.unique(self.value[~self.missing])

    @cached_property
    def rank(self) -> np.ndarray:
        """Each label's place in `distinct`; missing comes last, at `len(distinct)`."""
        return np.searchsorted(self.distinct, self.value).astype(np.int32)

    @property
    def ordered(self) -> bool:
        return self.kind != "categorical"

    def row_values(self) -> np.ndarray:
        return self.value[self.codes]

    def single_values(self) -> np.ndarray:
        """For a release's column: the one value of the original's kind that each label names, or NaN."""
        if self.ordered:
            return np.where(self.low == self.high, self.value, np.nan)
        named = (self.members.get(place, ()) for place in range(len(self.labels)))
        return np.array([members[0] if len(members) == 1 else np.nan for members in named])

    def spans(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each label that is not missing, the start and stop of the sorted `values` that it holds."""
        wide = self.low < self.high
        open_low = wide & matches(self.labels, r"(?s)([(\]]|>[^=]).*")
        open_high = wide & matches(self.labels, r"(?s).*[)\[]|<[^=].*")
        start = np.searchsorted(values, np.where(open_low, np.nextafter(self.low, np.inf), self.low))
        high = np.where(open_high, np.nextafter(self.high, -np.inf), self.high)
        return start, np.maximum(start, np.searchsorted(values, high, "right"))


def guess_kind(table: Table, name: str, absent: np.ndarray | None = None) -> Kind:
    """`absent` marks the labels that are missing codes, which only format 2 had."""
    labels = table.labels(name)
    counts = np.bincount(table.codes(name), minlength=len(labels))
    present = ~matches(labels, MISSING) & (True if absent is None else ~absent)
    total = counts[present].sum()

    def fits(values: np.ndarray) -> bool:
        stray = counts[present & np.isnan(values)].sum()
        return bool(total) and (stray <= STRAY_SHARE * total or (stray == 1 and total >= 10))

    if fits(plain_numbers(labels, _own_style(table, name))):
        return "numeric"
    sample = labels[present][:: max(1, int(present.sum()) // 50)]
    dated = np.isfinite(dates.plain_dates(sample, True)) | np.isfinite(dates.plain_dates(sample, False))
    if 2 * dated.sum() > len(sample) and fits(dates.plain_dates(labels, date_order(table, name, True))):
        return "date"
    return "categorical"


def original_column(table: Table, name: str, kind: Kind | None = None) -> Column:
    labels, kind = table.labels(name), kind or guess_kind(table, name)
    if kind == "numeric":
        style = _own_style(table, name)
        column = with_spans(name, kind, table, plain_numbers(labels, style), partial(parse_span, style=style))
        return replace(column, style=style)
    if kind == "date":
        days_first = date_order(table, name, True)
        days = dates.plain_dates(labels, days_first)
        if np.isnan(days).all():
            days = dates.serial_dates(labels)
        column = with_spans(name, kind, table, days, partial(dates.parse_date_span, days_first=days_first))
        return replace(column, days_first=days_first)
    recorded = labels != ""
    value = np.where(recorded, np.cumsum(recorded) - 1, np.nan)
    return Column(name, kind, table.codes(name), labels, value, value, value, labels[recorded])


def date_order(table: Table, name: str, otherwise: bool) -> bool:
    """Whether the day comes first."""
    if table.date_order:
        return table.date_order == "dmy"
    shown = dates.day_first(table.labels(name))
    return otherwise if shown is None else shown


def _own_style(table: Table, name: str) -> NumberStyle:
    labels = table.labels(name)
    if table.decimal:
        return NumberStyle(table.decimal)
    if not matches(labels, r".*[0-9],[0-9].*|[^.]*[1-9][0-9]*\.[0-9]{3}(?:\D.*)?").any():
        return POINT
    counts = np.bincount(table.codes(name), minlength=len(labels))
    point, comma = plain_numbers(labels, POINT), plain_numbers(labels, COMMA)
    lead = counts[~np.isnan(point)].sum() - counts[~np.isnan(comma)].sum()
    differ = (point != comma) & ~np.isnan(point)
    if lead or not differ.any():
        return POINT if lead >= 0 else COMMA
    commas, points = (
        any(
            matches(table.labels(other)[:2000], rf"-?[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})").any()
            for other in table.columns[:200]
        )
        for mark in (",", r"\.")
    )
    use_comma = commas if commas != points else table.separator == ";" and "," in labels[differ][0]
    return COMMA if use_comma else POINT


def with_spans(
    name: str,
    kind: Kind,
    table: Table,
    plain: np.ndarray,
    parse: Callable[[str], Span | None],
    original: Column | None = None,
) -> Column:
    """Add ranges and sets to the cells that were read as single values."""
    labels = table.labels(name)
    value, low, high = plain.copy(), plain.copy(), plain.copy()
    others = np.flatnonzero(np.isnan(plain) & ~matches(labels, MISSING))
    texts = dict(zip(others.tolist(), labels[others].tolist(), strict=True))
    spans = {place: span for place, text in texts.items() if (span := parse(text))}
    for place, span in spans.items():
        low[place], high[place] = span.low, span.high
    ends = np.concatenate([low, high] if original is None else [original.low, original.high])
    ends = ends[np.isfinite(ends)]
    smallest, largest = (ends.min(), ends.max()) if len(ends) else (np.nan, np.nan)
    for place, span in spans.items():
        value[place] = span.value(smallest, largest)
    unread = [p for p, text in texts.items() if p not in spans and not re.fullmatch(MISSING, unwrap(text)[0])]
    return Column(
        name,
        kind,
        table.codes(name),
        labels,
        value,
        low,
        high,
        members={place: span.members for place, span in spans.items() if span.members},
        unread=np.array(unread, np.int64),
    )
