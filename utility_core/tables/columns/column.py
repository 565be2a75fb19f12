"""A column's cells as values, and how those of an original are told by their look."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns import dates
from utility_core.tables.columns.codes import as_states, code_places, is_among, rated_in_stars, why_categories
from utility_core.tables.columns.date_style import looks_dated, own_date_style, packed_dates
from utility_core.tables.columns.headers import header_meaning
from utility_core.tables.columns.marks import INFINITE, are_many_numbers, find_marks
from utility_core.tables.columns.number_style import own_style
from utility_core.tables.columns.values import (
    COMMA,
    MISSING,
    POINT,
    NumberStyle,
    Span,
    accounting_numbers,
    are_bounds,
    matches,
    parse_span,
    plain_numbers,
    unwrap,
)
from utility_core.tables.reading import Kind as Kind
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table

KINDS: tuple[Kind, ...] = ("numeric", "date", "categorical")

# Up to this share of stray cells are typing errors in a column of numbers; more make it one of labels.
STRAY_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Column:
    """Every array but `codes` has one entry for each distinct cell.

    A cell with no value is `missing`. It is then either `coded`, with a `state` such as "not applicable" that
    everyone can see, or `blank`: empty, or suppressed.
    """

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
    date_style: dates.DateStyle = field(default_factory=dates.DateStyle)
    missing_codes: tuple[str, ...] = ()
    """The states: the cells, declared or guessed, that say why there is no value. A release's start with its
    original's."""
    marks: tuple[str, ...] = ()
    """The words found among numbers. They are missing codes, or categories if the numbers are few."""
    star_values: tuple[str, ...] = ()
    """The labels made of stars that are ratings, and hide nothing."""
    other_spellings: Mapping[str, str] = field(default_factory=dict)
    """From a cell to its code or value label."""
    declared: Variable = field(default_factory=Variable)
    """What is declared of the original's column: its labels, and the order of its categories."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.value)

    @cached_property
    def state(self) -> np.ndarray:
        """Each label's place in `missing_codes`, or -1."""
        state = np.full(len(self.labels), -1, np.int32)
        if self.missing_codes:
            state[self.missing] = code_places(self.labels[self.missing], self.missing_codes)
        return state

    @cached_property
    def coded(self) -> np.ndarray:
        return self.state >= 0

    @cached_property
    def blank(self) -> np.ndarray:
        return self.missing & ~self.coded

    @cached_property
    def distinct(self) -> np.ndarray:
        """The sorted values."""
        return np.unique(self.value[~self.missing])

    @cached_property
    def rank(self) -> np.ndarray:
        """Each label's place in `distinct`; missing comes last, at `len(distinct)`."""
        return np.searchsorted(self.distinct, self.value).astype(np.int32)

    @cached_property
    def state_rank(self) -> np.ndarray:
        """As `rank`, with a place for each state after the blanks'."""
        return self.rank + self.state + 1

    @property
    def state_ranks(self) -> int:
        """How many places `state_rank` has."""
        return len(self.distinct) + 1 + len(self.missing_codes)

    def state_labels(self) -> list[str]:
        """Each state as the column spells it: -9 may be written -9.0."""
        spelled = dict(zip(self.state[self.coded].tolist(), self.labels[self.coded], strict=True))
        return [spelled.get(state, code) for state, code in enumerate(self.missing_codes)]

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

    def excluded_ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Which labels are ranges that exclude their low end, as `>20` does, and which their high end."""
        wide, labels = self.low < self.high, self.labels
        return wide & matches(labels, r"(?s)([(\]]|>[^=]).*"), wide & matches(labels, r"(?s).*[)\[]|<[^=].*")

    def spans(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each label that is not missing, the start and stop of the sorted `values` that it holds."""
        open_low, open_high = self.excluded_ends()
        start = np.searchsorted(values, np.where(open_low, np.nextafter(self.low, np.inf), self.low))
        high = np.where(open_high, np.nextafter(self.high, -np.inf), self.high)
        return start, np.maximum(start, np.searchsorted(values, high, "right"))

    def show(self, value: float) -> str:
        """A value as a person would write it. A code is given by its label."""
        if np.isnan(value):
            return "missing"
        if self.kind == "categorical":
            return self.declared.shown(str(self.categories[int(value)]))
        if self.date_style.months:
            return self.date_style.text(value, century=True)
        return dates.date_text(value) if self.kind == "date" else f"{value:.10g}"


def computed_column(name: str, kind: Kind, values: np.ndarray) -> Column:
    """From each row's number, or NaN. Its labels only tell its cells apart."""
    distinct, codes = np.unique(values, return_inverse=True)
    labels = pd.Index(np.where(np.isnan(distinct), "", distinct.astype(str)), dtype="str")
    return Column(name, kind, codes, labels, distinct, distinct, distinct)


_last_read: WeakKeyDictionary[Table, dict[str, tuple[Variable, Column]]] = WeakKeyDictionary()


def original_column(table: Table, name: str, variable: Variable | None = None) -> Column:
    """A column of an original. `variable` is all that is declared of it; by default, what the table holds."""
    variable, known = variable or table.variable(name), _last_read.setdefault(table, {})
    if (last := known.get(name)) is None or last[0] != variable:
        known[name] = last = variable, _as_declared(table, name, variable)
    return last[1]


def _as_declared(table: Table, name: str, variable: Variable) -> Column:
    labels, kind, codes = table.labels(name), variable.kind, variable.missing
    absent = is_among(labels, codes)
    reason, coded = None, variable.coded
    if kind is None and (reason := why_categories(table, name, absent)) is not None:
        kind, coded = "categorical", not variable.categorical
    if coded:  # among numbers, NA is no code
        absent |= matches(labels, MISSING) & ~labels.str.startswith("*")
    try:
        guess_marks = variable.schema_type is None and not variable.categorical  # a value label is no mark
        column = _read(table, name, kind, absent, guess_marks=guess_marks)
    except InputError:
        if variable.schema_type is None:
            raise
        # A codebook may describe a column that is empty here. Any text in it is a contradiction.
        column = _read(table, name, "categorical", absent)
        column = replace(column, unread=np.flatnonzero(~column.missing & ~matches(labels, MISSING)))
    return replace(
        column,
        missing_codes=as_states((*codes, *(column.marks if column.ordered else ()))),
        star_values=rated_in_stars(table, name),
        other_spellings=variable.other_spellings,
        declared=variable,
        notes=(*filter(None, [reason]), *column.notes),
    )


def _read(
    table: Table, name: str, kind: Kind | None, absent: np.ndarray, *, guess_marks: bool = False
) -> Column:
    """`absent` marks the labels that are missing codes. A codebook lists them all, so none is guessed."""
    labels, codes = table.labels(name), table.codes(name)
    counts = np.bincount(codes, minlength=len(labels))
    present = ~matches(labels, MISSING) & ~absent
    filled = counts[present].sum()
    infinite, words = present & matches(labels, INFINITE), np.zeros(len(labels), bool)
    present &= ~infinite
    words[present] = guess_marks and find_marks(labels[present], counts[present])
    present &= ~words
    total, marked = counts[present].sum(), infinite | words

    def fits(read: np.ndarray) -> bool:
        stray = counts[present & ~read].sum()
        return bool(total) and (stray <= STRAY_SHARE * total or (stray == 1 and total >= 10))

    column, marks = None, tuple(labels[marked]) if kind in ("numeric", "date") else ()
    warnings: list[str] = []
    packed = kind is None and packed_dates(name, labels[present], counts[present])
    if kind in (None, "numeric") and not packed:
        style, values, doubt = own_style(table, name, counts)
        if (variable := table.variable(name)).categorical:
            values = plain_numbers(
                labels.map(lambda cell, of=variable.other_spellings: of.get(cell, cell)), POINT
            )
        odd = present & np.isnan(values)
        values[odd] = accounting_numbers(labels[odd], style)
        numbers = present & ~np.isnan(values)
        many = are_many_numbers(len(np.unique(values[numbers])), counts[numbers].sum())
        odd[odd] = numbers[odd] | (many and are_bounds(labels[odd], style))
        if fits(numbers | odd):
            marks = tuple(labels[marked])
        if kind or (fits(numbers | odd) and (many or not words.any())):
            parse_number = partial(parse_span, style=style)
            column = replace(
                with_spans(name, "numeric", table, values, parse_number, absent | marked), style=style
            )
            warnings += [*doubt, *_odd_warning(table, column, odd)]
        elif not marks and counts[numbers].sum() > filled / 2:
            cells = quoted(labels[(present | words) & ~numbers][:3])
            warning = (
                f"'{name}' in '{table.name}' is mostly numbers, but is read as categories because of cells "
                f"such as {cells}. To read it as numbers, set its type."
            )
            warnings.append(Message(warning, "numeric", cells=cells))
    if column is None and kind != "categorical" and (kind or packed or looks_dated(labels[present])):
        date_style, values, doubt = own_date_style(table, name, counts * present)
        if kind and np.isnan(values[present]).all():
            values = dates.serial_dates(labels)
        if kind or packed or fits(~np.isnan(values)):
            absent, marks = absent | marked, tuple(labels[marked])
            column, warnings = with_date_spans(name, table, values, date_style, absent), doubt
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
            marks=marks,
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
        if np.isfinite(dates.serial_dates(recorded)).all():
            warning = (
                f"'{name}' in '{table.name}' is read as numbers, but may hold dates. If so, set its type."
            )
            warnings.append(Message(warning, "date"))
    warnings += unread_warning(table, column)
    return replace(column, marks=marks, notes=tuple(notes), warnings=(*column.warnings, *warnings))


def _odd_warning(table: Table, column: Column, odd: np.ndarray) -> list[str]:
    """Names the bounds and bracketed numbers that `odd` marks."""
    if not odd.any():
        return []
    common = np.flatnonzero(odd)[np.argsort(-column.counts[odd], kind="stable")[:3]]
    cells = ", ".join(f"'{column.labels[place]}' as {column.show(column.value[place])}" for place in common)
    warning = (
        f"'{column.name}' in '{table.name}' is read as numbers, though {column.counts[odd].sum():,} cell(s) "
        f"are not plain ones: {cells}. If that is wrong, correct them or make the column categorical."
    )
    return [Message(warning, "categorical", cells=cells)]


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


def with_date_spans(
    name: str,
    table: Table,
    days: np.ndarray,
    style: dates.DateStyle,
    absent: np.ndarray,
    original: Column | None = None,
) -> Column:
    spans = dates.date_spans(table.labels(name)[np.isnan(days)], style)
    return replace(with_spans(name, "date", table, days, spans.get, absent, original), date_style=style)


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
