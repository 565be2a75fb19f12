"""A column's cells as values, and how those of an original are told by their look."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables import dates
from utility_core.tables.codes import is_among, rated_in_stars, why_categories
from utility_core.tables.headers import header_meaning
from utility_core.tables.number_style import own_style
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
    missing_codes: tuple[str, ...] = ()
    """The cells that the file or the user declares to mean "not recorded"."""
    star_values: tuple[str, ...] = ()
    """The labels made of stars that are ratings, and hide nothing."""
    other_spellings: Mapping[str, str] = field(default_factory=dict)
    """From a cell to its code or value label."""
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


def original_column(table: Table, name: str, kind: Kind | None = None, missing: Sequence[str] = ()) -> Column:
    """A column of an original. `kind` overrules the guess; `missing` adds to the file's missing codes."""
    variable, labels = table.variable(name), table.labels(name)
    codes = (*variable.missing, *missing, *(variable.value_labels.get(code, code) for code in missing))
    absent = is_among(labels, codes)
    reason = None
    if kind is None and (reason := why_categories(table, name, absent)) is not None:
        kind = "categorical"
        if not variable.categorical:  # among numbers, NA is no code
            absent |= matches(labels, MISSING) & ~labels.str.startswith("*")
            codes = (*codes, *labels[absent & (labels != "")])
    column = _read(table, name, kind, absent)
    return replace(
        column,
        missing_codes=tuple(dict.fromkeys(codes)),
        star_values=rated_in_stars(table, name),
        other_spellings=variable.other_spellings,
        notes=(*filter(None, [reason]), *column.notes),
    )


def _read(table: Table, name: str, kind: Kind | None, absent: np.ndarray) -> Column:
    """`absent` marks the labels that are missing codes."""
    labels, codes = table.labels(name), table.codes(name)
    counts = np.bincount(codes, minlength=len(labels))
    present = ~matches(labels, MISSING) & ~absent
    total = counts[present].sum()

    def fits(values: np.ndarray) -> bool:
        stray = counts[present & np.isnan(values)].sum()
        return bool(total) and (stray <= STRAY_SHARE * total or (stray == 1 and total >= 10))

    column = None
    warnings: list[str] = []
    if kind in (None, "numeric"):
        style, values, doubt = own_style(table, name, counts)
        if (variable := table.variable(name)).categorical:
            values = plain_numbers(
                labels.map(lambda cell, of=variable.other_spellings: of.get(cell, cell)), POINT
            )
        if kind or fits(values):
            parse_number = partial(parse_span, style=style)
            column = replace(with_spans(name, "numeric", table, values, parse_number, absent), style=style)
            warnings += doubt
        elif counts[present & ~np.isnan(values)].sum() > total / 2:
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
            values = table_dates(table, name, days_first)
            if kind and np.isnan(values[present]).all():
                values = dates.serial_dates(labels)
            if kind or fits(values):
                parse = partial(dates.parse_date_span, days_first=days_first)
                column, warnings = (
                    replace(with_spans(name, "date", table, values, parse, absent), days_first=days_first),
                    doubt,
                )
    if column is None:
        recorded = (labels != "") & ~absent
        value = np.where(recorded, np.cumsum(recorded) - 1, np.nan)
        return Column(
            name,
            "categorical",
            codes,
            labels,
            value,
            value,
            value,
            labels[recorded],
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
    if kind is None and column.kind == "numeric" and header_meaning(name) in ("date", "birth_date"):
        recorded = labels[~column.missing]
        if np.isfinite(np.fmax(dates.serial_dates(recorded), dates.plain_dates(recorded[:1], True))).all():
            warning = (
                f"'{name}' in '{table.name}' is read as numbers, but may hold dates. If so, set its type."
            )
            warnings.append(Message(warning, "date"))
    warnings += unread_warning(table, column)
    return replace(column, notes=tuple(notes), warnings=(*column.warnings, *warnings))


def with_spans(
    name: str,
    kind: Kind,
    table: Table,
    plain: np.ndarray,
    parse: Callable[[str], Span | None],
    absent: np.ndarray,
    original: Column | None = None,
) -> Column:
    """Add ranges and sets to the cells that were read as single values. Those in `absent` are missing."""
    labels, plain = table.labels(name), np.where(absent, np.nan, plain)
    value, low, high = plain.copy(), plain.copy(), plain.copy()
    others = np.flatnonzero(np.isnan(plain) & ~matches(labels, MISSING) & ~absent)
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


def table_dates(table: Table, name: str, days_first: bool) -> np.ndarray:
    """Each label as a single date. Midnight in Berlin belongs to the day that is written, not to UTC's."""
    labels = table.labels(name)
    if table.reading.rules > 1:
        labels = labels.str.replace(r"(:\d\d(?:\.\d+)?)[-+]\d\d:?\d\d$", r"\1", regex=True)
    return dates.plain_dates(labels, days_first)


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
