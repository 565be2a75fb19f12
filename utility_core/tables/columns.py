"""A column's cells as values: the original's by their own look, a release's in the light of those."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Quoting, quoted
from utility_core.tables import dates
from utility_core.tables.table import Table
from utility_core.tables.values import (
    COMMA,
    LISTS,
    MISSING,
    POINT,
    NumberStyle,
    Span,
    matches,
    parse_span,
    plain_numbers,
    set_members,
    unwrap,
)

Kind = Literal["numeric", "date", "categorical"]
KINDS: tuple[Kind, ...] = ("numeric", "date", "categorical")

# Up to this share of stray cells are typing errors in a column of numbers; more make it one of labels.
_STRAY_SHARE = 0.02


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
        return bool(total) and (stray <= _STRAY_SHARE * total or (stray == 1 and total >= 10))

    column = None
    warnings: list[str] = []
    if kind in (None, "numeric"):
        style, values, doubt = _own_style(table, name, counts)
        if kind or fits(values):
            column = replace(
                _spans(name, "numeric", table, values, partial(parse_span, style=style)), style=style
            )
            warnings += doubt
        elif counts[~np.isnan(values)].sum() > total / 2:
            cells = quoted(labels[present & np.isnan(values)][:3])
            warning = (
                f"'{name}' in '{table.name}' is mostly numbers, but is read as categories because of cells "
                f"such as {cells}. To read it as numbers, set its type (--numeric)."
            )
            warnings.append(Quoting(warning, cells))
    if column is None and kind != "categorical":
        sample = labels[present][:: max(1, int(present.sum()) // 50)]
        dated = np.isfinite(dates.plain_dates(sample, True)) | np.isfinite(dates.plain_dates(sample, False))
        if kind or 2 * dated.sum() > len(sample):
            days_first, doubt = _date_order(table, name, None)
            values = dates.plain_dates(labels, days_first)
            if kind or fits(values):
                parse = partial(dates.parse_date_span, days_first=days_first)
                column, warnings = (
                    replace(_spans(name, "date", table, values, parse), days_first=days_first),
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
    warnings += _unread_warning(table, column)
    return replace(column, notes=tuple(notes), warnings=(*column.warnings, *warnings))


def released_column(table: Table, name: str, original: Column) -> Column:
    """The column `name` of a release, which stands for `original`."""
    if not original.ordered:
        return _released_categories(table, name, original)
    labels = table.labels(name)
    if labels.equals(original.labels) and table.options.decimal is None and table.options.date_order is None:
        return replace(original, name=name, codes=table.codes(name), warnings=())
    warnings: list[str] = []
    if original.kind == "date":
        days_first, warnings = _date_order(table, name, original)
        parse = partial(dates.parse_date_span, days_first=days_first)
        days = dates.plain_dates(labels, days_first)
        serial = plain_numbers(labels, POINT) - dates.SERIAL_1970
        inside = (serial >= original.distinct[0] - 366) & (serial <= original.distinct[-1] + 366)
        days = np.where(inside & (serial + dates.SERIAL_1970 > 3000), serial, days)
        column = _spans(name, "date", table, days, parse, original)
    else:
        column = _released_numbers(table, name, original)
        if len(column.unread) and original.distinct[0] > 3000 and original.distinct[-1] < 80_000:
            # The original may hold a spreadsheet's serial numbers for dates that the release writes out.
            serial = dates.plain_dates(labels, dates.day_first(labels) is not False) + dates.SERIAL_1970
            if not np.isnan(serial[column.unread]).any():
                column = _spans(name, "numeric", table, serial, parse_span, original)
    foreign = column.unread[~labels[column.unread].isin(original.labels)]
    stray = column.counts[foreign].sum()
    if stray > max(1, _STRAY_SHARE * column.counts[~column.missing].sum()) or (
        stray and column.missing.all()
    ):
        cells = quoted(labels[foreign][:3])
        note = Quoting(
            f"{stray:,} cells of '{name}' in '{table.name}', such as {cells}, are no {original.kind} value "
            "or range, so the column is categorical in this release.",
            cells,
        )
        # A column of masks or named bands is meant so. A few among numbers may be a fault.
        doubt = (note,) if stray < column.counts[~column.missing].sum() else ()
        return replace(
            _released_categories(table, name, original), unread=foreign, notes=(note,), warnings=doubt
        )
    notes = ["Commas are decimal marks."] if column.style == COMMA else []
    if other_scale(column, original):
        notes.append("The numbers are not on the original's scale. They are read as they are, as band codes.")
    warnings += _unread_warning(table, column)
    return replace(column, notes=tuple(notes), warnings=(*column.warnings, *warnings))


def _spans(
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
        warnings.append(Quoting(warning, cells))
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


def _unread_warning(table: Table, column: Column) -> list[str]:
    if not len(column.unread):
        return []
    cells = quoted(column.labels[column.unread][:3])
    warning = (
        f"{column.counts[column.unread].sum():,} cell(s) of '{column.name}' in '{table.name}' fit no form of "
        f"{column.kind} value and count as missing, such as {cells}. "
        "Correct them, or make the column categorical (--categorical)."
    )
    return [Quoting(warning, cells)]


def _date_order(table: Table, name: str, original: Column | None) -> tuple[bool, list[str]]:
    if table.options.date_order:
        return table.options.date_order == "dmy", []
    shown = dates.day_first(table.labels(name))
    if shown is not None:
        return shown, []
    days_first = original is None or original.days_first
    return days_first, [
        f"The dates of '{name}' in '{table.name}' could have the day or the month first. They are read with "
        f"the {'day' if days_first else 'month'} first; if that is wrong, set the date order (--date-order)."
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
    doubt = f"In '{name}' of '{table.name}', {cell}. If that is wrong, set the decimal mark (--decimal)."
    return style, values, [Quoting(doubt, cell)]


def _released_numbers(table: Table, name: str, original: Column) -> Column:
    """`20,24` is a set, a decimal or (as `20,240`) a grouped number: take what fits the original best."""
    labels = table.labels(name)
    if table.options.decimal == ",":
        styles = [COMMA]
    elif not matches(labels, ".*,.*").any():
        # Without commas, the points could still all be separating thousands.
        dotted = labels[matches(labels, r".*[0-9]\.[0-9].*")]
        grouped = len(dotted) and not matches(dotted, r".*\.(?:[0-9]{1,2}(?:\D.*)?|[0-9]{4}.*)").any()
        styles = [POINT, COMMA] if grouped and not table.made_from and not table.options.decimal else [POINT]
    elif table.options.decimal == ".":
        styles = [LISTS, POINT]
    else:
        styles = [COMMA, LISTS, POINT] if original.style == COMMA else [LISTS, POINT, COMMA]
    known = set(original.distinct.tolist()) if len(styles) > 1 else set()
    mean = np.average(original.value[~original.missing], weights=original.counts[~original.missing])
    spread = np.ptp(original.distinct) or 1.0

    def misfit(column: Column) -> tuple[int, int, float]:
        read = ~column.missing
        odd = [place for place, members in column.members.items() if not known.issuperset(members)]
        far = np.abs(column.value - mean) > 3 * spread
        shift = abs(np.average(column.value[read], weights=column.counts[read]) - mean) if read.any() else 0
        strange = column.counts[odd].sum() + column.counts[far].sum()
        # The original's own style, or sets of its values, are no accident. Others are told by their mean.
        expected = column.style == COMMA if original.style == COMMA else bool(column.members)
        distance = 0.0 if expected else round(shift / spread, 3)
        return int(column.counts[column.unread].sum()), int(strange), distance

    readings = (
        replace(
            _spans(name, "numeric", table, plain_numbers(labels, s), partial(parse_span, style=s), original),
            style=s,
        )
        for s in styles
    )
    return min(readings, key=misfit)


def other_scale(column: Column, original: Column) -> bool:
    single = (column.low == column.high)[~column.missing].all() and len(column.distinct) > 1
    if not single or len(column.distinct) > 100 or (column.distinct % 1).any():
        return False
    outside = (column.value < original.distinct[0]) | (column.value > original.distinct[-1])
    narrow = np.ptp(column.distinct) < np.ptp(original.distinct) / 10 and column.distinct[0] <= 2
    return bool(column.counts[outside].sum() > column.counts[~column.missing].sum() / 2 or narrow)


def _spelling(label: str) -> str:
    """What stays of a label when a tool changes its case or writes 7 as 7.0 or True as 1."""
    spelling = re.sub(r"^(-?)0*(\d+?)(?:[.,]0+)?$", r"\1\2", " ".join(label.casefold().split()))
    return {"true": "1", "false": "0"}.get(spelling, spelling)


def _released_categories(table: Table, name: str, original: Column) -> Column:
    labels = table.labels(name)
    places = original.labels.get_indexer(labels)
    known = np.where(places >= 0, original.value[places], np.nan)
    members = {int(place): (float(known[place]),) for place in np.flatnonzero(~np.isnan(known))}
    texts: list[str | None] = [
        None if np.isnan(k) else t for t, k in zip(labels.tolist(), known, strict=True)
    ]
    if len(foreign := np.flatnonzero(places < 0)):
        own = original.labels[~original.missing].tolist()
        exact = dict(zip(own, original.value[~original.missing].tolist(), strict=True))
        spelled: dict[str, str | None] = {}
        for label in own:
            spelled[_spelling(label)] = None if _spelling(label) in spelled else label

        def find(text: str) -> str | None:
            return text if text in exact else spelled.get(_spelling(text))

        for place, text in zip(foreign.tolist(), labels[foreign].tolist(), strict=True):
            whole = find(text) or find(unwrap(text)[0])
            if whole is None and _is_missing_token(unwrap(text)[0]):
                continue
            parts = [whole] if whole else sorted(find(part) or part for part in set_members(text))
            if all(part in exact for part in parts):
                members[place] = tuple(sorted(exact[part] for part in parts))
            texts[place] = text if len(parts) == 1 and place not in members else ",".join(parts)
    value, categories = pd.factorize(pd.Index(texts, dtype="str"), sort=True)
    value = np.where(value < 0, np.nan, value)
    return Column(name, "categorical", table.codes(name), labels, value, value, value, categories, members)


def _is_missing_token(text: str) -> bool:
    """Among labels, `Unknown` is a label that a hierarchy may well give."""
    return bool(re.fullmatch(MISSING, text)) and text.casefold() not in ("unknown", "missing")
