"""Whether a column holds dates, and how it writes them."""

import datetime
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.errors import Message
from utility_core.tables.columns.dates import (
    EPOCH,
    FORMATS,
    ISO,
    DateStyle,
    date_spans,
    periods,
    utc_offsets,
)
from utility_core.tables.columns.headers import header_meaning, header_words
from utility_core.tables.columns.values import also_in, matches
from utility_core.tables.table import Table

_SAMPLE = 50
_ORDER_SAMPLE = 20_000
_NEARLY_ALL = 0.98
_FEWEST_PACKED = 5
"""Under a header that does not speak of dates, fewer different numbers could be dates by chance."""
_PLAUSIBLE = tuple((datetime.datetime(year, 1, 1) - EPOCH).days for year in (1850, 2101))
"""Digits that are dates only outside these years are taken for amounts or codes."""
_DATED = r"\b(month|period|yyyymm(dd)?)\b"
_BIRTH = r"\b(birth\w*|born|dob)\b"
_YEAR = 365.25
_ONE_DATE = r"\d+[-/.]\d+[-/.]\d+( [\d:]+)?"
_PACKED_DAY = r"[12]\d{7}(\.0)?"


def packed_pattern(name: str) -> str | None:
    """The digits that may be a date under this header."""
    meaning = header_meaning(name)
    if meaning in ("date", "birth_date") or re.search(f"{_DATED}|{_BIRTH}", header_words(name)):
        return r"[12]\d{5}(\d\d)?(\.0)?"
    return None if meaning else _PACKED_DAY


def packed_dates(name: str, labels: pd.Index, counts: np.ndarray) -> bool:
    """Whether labels that look like numbers are dates, as 20230623 is. 0 and 99999999 stand for none."""
    pattern = packed_pattern(name)
    if not pattern or (pattern == _PACKED_DAY and len(labels) < _FEWEST_PACKED):
        return False
    packed = matches(labels, pattern)
    if 2 * counts[packed].sum() <= counts.sum():
        return False
    dated = plausible(periods(labels[packed], DateStyle()).first)
    return bool(counts[packed][dated].sum() >= _NEARLY_ALL * counts[~matches(labels, r"(0+|9+)(\.0)?")].sum())


def looks_dated(labels: pd.Index) -> bool:
    """Whether most of a sample of the labels are days, months or quarters."""
    sample = labels[:: max(1, len(labels) // _SAMPLE)]
    if not matches(sample, r"(?s).*\d.*").any():
        return False
    dated = np.zeros(len(sample), bool)
    for days_first in (True, False):
        first, last, _ = periods(sample, DateStyle(days_first=days_first))
        dated |= (first == last) | (plausible(first) & (last - first < _YEAR / 2))
    years = sample.str.extract(r"^\d\d(\d\d)[-/](\d\d)$").astype(float)
    school_years = (years[0] + 1 == years[1]).all()  # 2010-11 and 2011-12
    return bool(2 * dated.sum() > len(sample) and not school_years)


def declared_date_style(name: str, form: str | None, order: str | None) -> DateStyle:
    """What is known before any cell is seen, from the header, a codebook's format and the user's order."""
    style = DateStyle(days_first=order != "mdy")
    if _of_births(name):
        style = replace(style, latest=datetime.datetime.combine(datetime.date.today(), datetime.time.max))
    if form and not order:
        style = replace(style, form=form, declared=True, days_first=not re.search("%m.*%d", form))
    return style


def _of_births(name: str) -> bool:
    return header_meaning(name) == "birth_date" or bool(re.search(_BIRTH, header_words(name)))


def own_date_style(table: Table, name: str, counts: np.ndarray) -> tuple[DateStyle, np.ndarray, list[str]]:
    """How an original's column writes dates, its single dates, and warnings of what is open to doubt."""
    labels = table.labels(name)
    style = declared_date_style(name, table.variable(name).date_format, table.options.date_order)
    style, doubts = with_date_order(table, name, style)
    found = periods(labels, style)
    if not style.declared:
        style = replace(style, form=_usual_form(found.form, counts))
    days = found.single(style)
    if _of_births(name) and "%y" in style.form:
        ages = ((style.latest - EPOCH).days - days) / _YEAR
        if (ages > 90).any() and (ages < 10).any():
            doubts.append(
                f"'{name}' in '{table.name}' has years of two digits, and people of over 90. Anyone over 100 "
                "is read as a small child. If there are such people, write the years in full."
            )
    return style, days, doubts


def _usual_form(forms: np.ndarray, counts: np.ndarray) -> str:
    """One of months or quarters only if nearly all cells are so, as the column's days are then dropped."""
    rows = pd.Series(counts).groupby(forms).sum()
    rows = rows[[bool(form) and FORMATS.get(form, 0) < 12 for form in rows.index]]
    daily = rows[[not FORMATS.get(form) for form in rows.index]]
    rows = daily if daily.sum() > (1 - _NEARLY_ALL) * rows.sum() else rows
    return rows.idxmax() if len(rows) else ISO


def with_date_order(table: Table, name: str, style: DateStyle) -> tuple[DateStyle, list[str]]:
    """The style with the order of day and month that this table has, and a warning if nothing shows it."""
    if table.options.date_order:
        return replace(style, days_first=table.options.date_order == "dmy", declared=False), []
    if style.declared:
        return style, []
    if (shown := day_first(table.labels(name))) is not None:
        return replace(style, days_first=shown), []
    doubt = (
        f"The dates of '{name}' in '{table.name}' could have the day or the month first. They are read with "
        f"the {'day' if style.days_first else 'month'} first; if that is wrong, set the date order."
    )
    return style, [Message(doubt, "date_order")]


def day_first(labels: pd.Index) -> bool | None:
    """What the cells show of the order of day and month; None if either order fits them all."""
    labels = labels[:: 1 + len(labels) // _ORDER_SAMPLE]
    labels = labels[matches(labels, r"\W*\d\d?[-/.] ?\d\d?[-/.] ?\d\d.*")]
    if not len(labels):
        return True

    def read(style: DateStyle) -> np.ndarray:
        ends = np.column_stack(periods(labels, style)[:2])
        wide = np.flatnonzero(np.isnan(ends[:, 0]) & ~matches(labels, _ONE_DATE))
        spans = date_spans(labels[wide], style)
        for place, text in zip(wide, labels[wide].tolist(), strict=True):
            ends[place] = spans[text][:2] if text in spans else np.nan
        return ends

    days, months = read(DateStyle()), read(DateStyle(days_first=False))
    if (np.isnan(days) != np.isnan(months)).any():
        return bool(np.isnan(days).sum() <= np.isnan(months).sum())
    settled = (days == months).all(axis=1) | np.isnan(days[:, 0]) | matches(labels, r"\W*\d+\..*")
    return True if settled.all() else None


def in_local_time(labels: pd.Index, days: np.ndarray, known: pd.Index, known_days: np.ndarray) -> np.ndarray:
    """A release's times, each moved to the zone of the original's nearest instant, where both name zones.

    They stay as written if more of them are then the original's, as when a tool only relabelled the zone.
    """
    offsets = utc_offsets(labels)
    if np.isnan(offsets).all():
        return days
    local = utc_offsets(known)
    instants = np.round(known_days * 86_400) - local
    order = np.argsort(instants)[: np.count_nonzero(~np.isnan(instants))]
    if not len(order):
        return days
    seconds = np.round(days * 86_400) - offsets
    nearest = order[np.searchsorted((instants[order][1:] + instants[order][:-1]) / 2, seconds)]
    moved = np.where(np.isnan(offsets) | also_in(labels, known), days, (seconds + local[nearest]) / 86_400)
    return moved if np.isin(moved, known_days).sum() >= np.isin(days, known_days).sum() else days


def plausible(days: np.ndarray) -> np.ndarray:
    return (days >= _PLAUSIBLE[0]) & (days < _PLAUSIBLE[1])
