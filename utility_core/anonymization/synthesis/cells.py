"""The original as `dp` may see it: each cell by itself, and what is declared of its column.

A `Column` is of no use here. Its type, style, marks and extremes are guessed from all the rows, and so are
parts of what a reader says of a file: labels or codes, the stored type, the unit of a time.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import decimal_steps
from utility_core.tables.codebook.codebook import category_places
from utility_core.tables.columns.codes import code_places
from utility_core.tables.columns.dates import DateStyle, plain_dates, serial_dates
from utility_core.tables.columns.values import (
    LARGEST,
    POINT,
    NumberStyle,
    accounting_numbers,
    matches,
    parse_span,
    plain_numbers,
)
from utility_core.tables.formats import times
from utility_core.tables.formats.statistical import PACKAGES
from utility_core.tables.original import Original
from utility_core.tables.reading import Kind, Variable
from utility_core.tables.table import Table

CLOCK = r"-?\d{2,6}:[0-5]\d:[0-5]\d(\.\d+)?"
_RESPELLINGS = (
    (r"^(-?\d+)\.0+$", r"\1"),
    (r"^-0$", "0"),
    (r"(:\d\d:\d\d)(?:\.0+|(\.\d*[1-9])0+)$", r"\1\2"),
    (r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1"),
)
"""Whether a value is written so can depend on the type of its column, which another row may have changed."""
_EXPONENT = r"-?\d(\.\d+)?e[-+]\d{1,2}"


@dataclass(frozen=True)
class Form:
    """How cells stand for numbers: as numbers, as dates in days, or as times on a clock in minutes."""

    style: NumberStyle | DateStyle | None = POINT
    """None is the clock's."""

    @property
    def kind(self) -> Kind:
        return "date" if isinstance(self.style, DateStyle) else "numeric" if self.style else "categorical"

    @property
    def steps(self) -> np.ndarray:
        """Those in which a value may be written, as steps to the unit, from the coarsest."""
        return decimal_steps() if self.kind == "numeric" else np.array([1.0, 86_400 if self.style else 60])

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value that can be written."""
        return {"date": (-719_162, 2_932_896), "numeric": (-LARGEST, LARGEST)}.get(self.kind, (-6e7, 6e7))

    def values(self, texts: pd.Index) -> np.ndarray:
        """NaN where a text has none. `90+` is 90, and a range its middle."""
        if isinstance(self.style, DateStyle):
            dates = plain_dates(texts, self.style)
            return np.clip(np.where(np.isnan(dates), serial_dates(texts), dates), *self.limits)
        if self.style is None:
            values, timed = np.full(len(texts), np.nan), matches(texts, CLOCK)
            values[timed] = [_seconds(text) / 60 for text in texts[timed].tolist()]
            return values
        values = np.fmax(plain_numbers(texts, self.style), accounting_numbers(texts, self.style))
        odd = np.flatnonzero(np.isnan(values) & matches(texts, r"(?s).*\d.*"))
        for place, text in zip(odd, texts[odd].tolist(), strict=True):
            if span := parse_span(text, self.style):
                values[place] = np.mean([end for end in span[:2] if abs(end) < LARGEST] or np.nan)
        return values + 0.0

    def text(self, value: float) -> str:
        value = min(max(value, self.limits[0]), self.limits[1])
        if isinstance(self.style, DateStyle):
            return self.style.text(value)
        return f"{value + 0.0:.15g}" if self.style else times.clock_text(round(value * 60) * times.SECOND)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. `texts`, `missing` and `counts` have an entry for each distinct cell."""

    name: str
    declared: Variable
    """By the user and by a public codebook, in codes. Of the file it has only what the header says."""
    codes: np.ndarray
    """For each row that is used, the place of its cell."""
    texts: pd.Index
    """Codes and not their labels, and any declared value as it was declared."""
    missing: np.ndarray
    """Whether it is a missing code."""

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    @property
    def has_public_values(self) -> bool:
        return bool(self.declared.categories) or (self.declared.minimum, self.declared.maximum) != (
            None,
            None,
        )

    def declaring(self, declared: Variable) -> "Cells":
        """Declared values may be given as codes or as their labels."""
        code_of = {label: code for code, label in declared.header_labels.items()}

        def coded(values: tuple[str, ...]) -> tuple[str, ...]:
            known = (
                value if value in declared.header_labels else code_of.get(value, value) for value in values
            )
            return tuple(dict.fromkeys(known))

        declared = replace(declared, categories=coded(declared.categories), missing=coded(declared.missing))
        texts, absent = self.texts.to_numpy(object), code_places(self.texts, declared.missing)
        listed = category_places(self.texts, declared) if declared.categories else absent * 0 - 1
        for places, values in ((listed, declared.categories), (absent, declared.missing)):
            texts = np.where(places >= 0, np.array([*values, ""], object)[places], texts)
        missing = self.missing | (absent >= 0)
        return replace(self, declared=declared, texts=pd.Index(texts, dtype="str"), missing=missing)


def is_row_label(original: Original, name: str) -> bool:
    """A reader makes this column only if the rows' labels have a gap, which one person can leave."""
    labelled = name == "index" and original.source.reading.format in ("data frame", "Parquet", "R")
    declared = name in original.roles.kinds or name in original.declared.public.variables
    return labelled and not declared and not original.roles.of(name)


def read_cells(original: Original, name: str, rows: np.ndarray) -> Cells:
    table, roles = original.source, original.roles
    in_file, labels = table.variable(name), table.labels(name)
    given = original.declared.public.variable(name).overruled(
        roles.kinds.get(name), roles.missing.get(name, ())
    )
    scale = _header_scale(table, name)
    declared = replace(
        given,
        label=given.label or in_file.label,
        header_labels=in_file.header_labels,
        decimal=table.options.decimal or given.decimal,
        display=in_file.display if scale else None,
    )
    missing, code_of = labels.isin(in_file.missing), in_file.other_spellings if in_file.categorical else {}
    texts = (
        pd.Index([code_of.get(label, label) for label in labels.tolist()], dtype="str") if code_of else labels
    )
    texts = _in_one_unit(texts, missing, table, name)
    if not (table.reading.format == "text" and declared.kind == "categorical"):
        texts = _respelled(texts)
    return Cells(name, declared, table.codes(name)[rows], texts, missing).declaring(declared)


def _header_scale(table: Table, name: str) -> times.Scale | None:
    if table.reading.format not in PACKAGES:
        return None
    return times.scale_of(table.reading.format.split()[0], table.variable(name).display)


def shown_as(table: Table, name: str) -> str | None:
    """The kind of time that the file's header gives a column."""
    if table.reading.format == "Parquet":
        return times.time_kind(table.variable(name).stored_as)
    return scale.kind if (scale := _header_scale(table, name)) else None


def _in_one_unit(texts: pd.Index, missing: np.ndarray, table: Table, name: str) -> pd.Index:
    """Undo `lossless_kind`, by which one value turns all months into days, or a clock into seconds."""
    stored, shown = times.time_kind(table.variable(name).stored_as), shown_as(table, name)
    to_clock = stored == times.DURATION and shown != times.DURATION
    if not stored or stored == shown or not (to_clock or shown in (times.MONTH, times.QUARTER)):
        return texts
    timed, written = times.is_time(texts, stored) & ~missing, texts.to_numpy(object, copy=True)
    if (micros := times.parse_times(texts[timed], stored)) is not None:
        written[timed] = (
            [*map(times.clock_text, micros.tolist())]
            if to_clock
            else times.time_cells(micros, str(shown)).to_pylist()
        )
    return pd.Index(written, dtype="str")


def _respelled(texts: pd.Index) -> pd.Index:
    if (odd := matches(texts, _EXPONENT)).any():
        written = texts.to_numpy(object, copy=True)
        written[odd] = [np.format_float_positional(float(text), trim="-") for text in written[odd]]
        texts = pd.Index(written, dtype="str")
    for pattern, respelt in _RESPELLINGS:
        texts = texts.str.replace(pattern, respelt, regex=True)
    return texts


def _seconds(clock: str) -> float:
    hours, minutes, seconds = map(float, re.split(":", clock.lstrip("-")))
    return (3600 * hours + 60 * minutes + seconds) * (-1 if clock.startswith("-") else 1)
