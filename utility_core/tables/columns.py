"""A column's cells as values, and how those of an original are told by their look."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables import dates
from utility_core.tables.table import Table
from utility_core.tables.values import (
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

Kind = Literal["numeric", "date", "categorical"]
KINDS: tuple[Kind, ...] = ("numeric", "date", "categorical")

# Up to this share of stray cells are typing errors in a column of numbers; more make it one of labels.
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
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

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

    def show(self, value: float) -> str:
        """A value as a person would write it."""
        if np.isnan(value):
            return "missing"
        if self.kind == "categorical":
            return str(self.categories[int(value)])
        return dates.date_text(value) if self.kind == "date" else f"{value:.10g}"


def original_column(table: Table, name: str, kind: Kind | None = None) -> Column:
    """A column of an original. `kind` overrules the guess."""
    labels, codes = table.labels(name), table.codes(name)
    counts = np.bincount(codes, minlength=len(labels))
    present = ~matches(labels, MISSING)
    total = counts[present].sum()

    def fits(values: np.ndarray) -> bool:
        stray = counts[present & np.isnan(values)].sum()
        return bool(total) and (stray <= STRAY_SHARE * total or (stray == 1 and total >= 10))

    column = None
    warnings: list[str] = []
    if kind in (None, "numeric"):
        style, values, doubt = _own_style(table, name, counts)
        if kind or fits(values):
            column = replace(
                with_spans(name, "numeric", table, values, partial(parse_span, style=style)), style=style
            )
            warnings += doubt
        elif counts[~np.isnan(values)].sum() > total / 2:
            cells = quoted(labels[present & np.isnan(values)][:3])
            warning = (
                f"'{name}' in '{table.name}' is mostly numbers, but is read as categories because of cells "
                f"such as {cells}. To read it as numbers, set its type."
            )
            warnings.append(Message(warning, "numeric", cells=cells))
    if column is None and kind != "categorical":
        sample = labels[present][:: max(1, int(present.sum()) // 50)]
        dated = np.isfinite(dates.plain_dates(sample, True)) | np.isfinite(dates.plain_dates(sample, False))
        if kind or 2 * dated.sum() > len(sample):
            days_first, doubt = date_order(table, name, None)
            values = dates.plain_dates(labels, days_first)
            if kind or fits(values):
                parse = partial(dates.parse_date_span, days_first=days_first)
                column, warnings = (
                    replace(with_spans(name, "date", table, values, parse), days_first=days_first),
                    doubt,
                )
    if column is None:
        value = np.where(labels == "", np.nan, np.arange(len(labels)) - (labels[0] == ""))
        return Column(
            name,
            "categorical",
            codes,
            labels,
            value,
            value,
            value,
            labels[labels != ""],
            warnings=tuple(warnings),
        )
    if column.missing.all():
        raise InputError(
            f"'{name}' in '{table.name}' cannot be read as {kind}: it holds {quoted(labels[:3])}. "
            "Leave its type to be guessed."
        )
    notes = ["Commas are decimal marks."] if column.style == COMMA else []
    if column.kind == "numeric" and matches(labels, r"0[0-9]+").any():
        notes.append("Some cells start with 0. If these are codes, make the column categorical.")
    warnings += unread_warning(table, column)
    return replace(column, notes=tuple(notes), warnings=(*column.warnings, *warnings))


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
    warnings: list[str] = []
    if inverted := [texts[place] for place, span in spans.items() if span.form == "inverted"]:
        cells = quoted(inverted[:3])
        warning = (
            f"'{name}' in '{table.name}' has inverted ranges, such as {cells}. "
            "Each is read as its midpoint: check the hierarchy that made them."
        )
        warnings.append(Message(warning, cells=cells))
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
        warnings=tuple(warnings),
    )


def unread_warning(table: Table, column: Column) -> list[str]:
    if not len(column.unread):
        return []
    cells = quoted(column.labels[column.unread][:3])
    warning = (
        f"{column.counts[column.unread].sum():,} cell(s) of '{column.name}' in '{table.name}' fit no form of "
        f"{column.kind} value and count as missing, such as {cells}. "
        "Correct them, or make the column categorical."
    )
    return [Message(warning, "categorical", cells=cells)]


def date_order(table: Table, name: str, original: Column | None) -> tuple[bool, list[str]]:
    if table.options.date_order:
        return table.options.date_order == "dmy", []
    shown = dates.day_first(table.labels(name))
    if shown is not None:
        return shown, []
    days_first = original is None or original.days_first
    return days_first, [
        Message(
            f"The dates of '{name}' in '{table.name}' could have the day or the month first. They are read "
            f"with the {'day' if days_first else 'month'} first; if that is wrong, set the date "
            "order.",
            "date_order",
        )
    ]


def _own_style(table: Table, name: str, counts: np.ndarray) -> tuple[NumberStyle, np.ndarray, list[str]]:
    """How an original's column writes numbers, its numbers, and a warning if that is open to doubt."""
    labels = table.labels(name)
    if table.options.decimal:
        style = NumberStyle(table.options.decimal)
        return style, plain_numbers(labels, style), []
    point = plain_numbers(labels, POINT)
    if not matches(labels, r".*[0-9],[0-9].*|[^.]*[1-9][0-9]*\.[0-9]{3}(?:\D.*)?").any():
        return POINT, point, []
    comma = plain_numbers(labels, COMMA)
    lead = counts[~np.isnan(point)].sum() - counts[~np.isnan(comma)].sum()
    differ = (point != comma) & ~np.isnan(point)
    if lead or not differ.any():
        return (POINT, point, []) if lead >= 0 else (COMMA, comma, [])
    # Every mark has three digits after it, as in 1,234. The other columns may show what the file does.
    example = str(labels[differ][0])
    commas, points = (
        any(
            matches(table.labels(other)[:2000], rf"-?[0-9]+{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})").any()
            for other in table.columns[:200]
        )
        for mark in (",", r"\.")
    )
    continental = table.reading.separator == ";"
    use_comma = commas if commas != points else continental and "," in example
    style, values = (COMMA, comma) if use_comma else (POINT, point)
    if commas != points or ("," not in example and not continental):
        return style, values, []
    cell = f"'{example}' is read as {values[differ][0]:g}"
    doubt = f"In '{name}' of '{table.name}', {cell}. If that is wrong, set the decimal mark."
    return style, values, [Message(doubt, "decimal", cells=cell)]
