"""Dates and spans of dates, as days since 1970."""

import calendar
import datetime
import math
import re

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen.numbers import POINT, Span, matches, plain_numbers, unwrap

SERIAL_1970 = 25_569
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {name[:size]: month for month, name in enumerate(_NAMES, 1) for size in (3, 4, len(name))}
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"
_TIME = re.compile(r"(?i),?[T ]\s*(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?(?:Z| UTC)?$")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_BETWEEN = re.compile(r"\s*(?:[-‐‑‒–—―~,;/]|\.\.|\bto\b)\s*")


def day_first(labels: pd.Index) -> bool | None:
    """What the cells show of the order of day and month; None if either order fits them all."""
    found = [m for label in labels[:20_000] for m in _YEAR_LAST.finditer(label) if _stands_alone(m)]
    days_first, months_first = sum(int(m[1]) > 12 for m in found), sum(int(m[3]) > 12 for m in found)
    if days_first or months_first:
        return days_first >= months_first
    return True if all(m[2] == "." or m[1] == m[3] for m in found) else None


def _stands_alone(found: re.Match[str]) -> bool:
    """False for the tail of a date that starts with its year."""
    return not re.search(r"\d$|\d{4}[-/.]$", found.string[: found.start()][-5:]) and not re.search(
        r"\d{4}-\d\d?-\d\d?-\d{4}", found.string
    )


def plain_dates(labels: pd.Index, days_first: bool) -> np.ndarray:
    """The labels that are single dates, with NaN for the rest."""
    values = np.full(len(labels), np.nan)
    iso = matches(labels, _ISO)
    if iso.any():
        stamps = pd.to_datetime(labels[iso], format="ISO8601", errors="coerce", utc=True).as_unit("s")
        values[iso] = np.where(stamps.isna(), np.nan, stamps.asi8 / 86_400)
    for place, label in zip(np.flatnonzero(~iso), labels[~iso].tolist(), strict=True):
        period = _period(label, days_first)
        if period and period[0] == period[1]:
            values[place] = period[0]
    return values


def serial_dates(labels: pd.Index) -> np.ndarray:
    """The labels that are a spreadsheet's numbers for days from 1908 to 2119, with NaN for the rest."""
    numbers = plain_numbers(labels, POINT)
    return np.where((numbers > 3000) & (numbers < 80_000), numbers - SERIAL_1970, np.nan)


def parse_date_span(text: str, days_first: bool) -> Span | None:
    """The meaning of a cell in a column of dates: a day, month, quarter, year or decade, or a range."""
    if len(text) > 100:
        return None
    inner, _ = unwrap(text)
    if period := _period(inner, days_first):
        return Span(*period, "number" if period[0] == period[1] else "range")
    if (found := re.fullmatch(r"([<≤>≥])(=?)\s*(.+)", inner)) and (period := _period(found[3], days_first)):
        below, inclusive = found[1] in "<≤", found[1] in "≤≥" or bool(found[2])
        end = period[below == inclusive]
        return Span(-math.inf, end, "range") if below else Span(end, math.inf, "range")
    for cut in _BETWEEN.finditer(inner):
        first, last = _period(inner[: cut.start()], days_first), _period(inner[cut.end() :], days_first)
        if first and last:
            if first[0] > last[1]:
                return Span(last[0], first[1], "inverted")
            return Span(first[0], last[0] if text[-1] in "[)" else last[1], "range")
    return None


def _period(text: str, days_first: bool) -> tuple[float, float] | None:
    """The first and last day of a day, month, quarter, year or decade."""
    fraction = 0.0
    if time := _TIME.search(text):
        hour = int(time[1]) % 12 + 12 * (time[4].lower() == "pm") if time[4] else int(time[1])
        fraction = (hour * 3600 + int(time[2]) * 60 + int(float(time[3] or 0))) / 86_400
        text = text[: time.start()]
    try:
        if parts := _day(text, days_first):
            day = _days(*parts) + fraction
            return day, day
        if months := _months(text):
            (year, month), (last_year, last_month) = months
            last_day = calendar.monthrange(last_year, last_month)[1]
            return _days(year, month, 1), _days(last_year, last_month, last_day)
    except (ValueError, KeyError):
        pass
    return None


def _days(year: int, month: int, day: int) -> float:
    return float(datetime.date(year, month, day).toordinal() - _EPOCH)


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 30 else 1900)


def _day(text: str, days_first: bool) -> tuple[int, int, int] | None:
    if found := re.fullmatch(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)", text):
        return int(found[1]), int(found[3]), int(found[4])
    if found := _YEAR_LAST.fullmatch(text):
        day, month = (found[1], found[3]) if days_first else (found[3], found[1])
        return _year(found[4]), int(month), int(day)
    if found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th|\.)?[- ]?([A-Za-z]{3,9})\.?,?[- ]?(\d{4}|\d\d)", text):
        return _year(found[3]), _MONTHS[found[2].lower()], int(found[1])
    if found := re.fullmatch(r"([A-Za-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})", text):
        return int(found[3]), _MONTHS[found[1].lower()], int(found[2])
    if found := re.fullmatch(r"([12]\d{3})(\d\d)(\d\d)", text):
        return int(found[1]), int(found[2]), int(found[3])
    return None


def _months(text: str) -> tuple[tuple[int, int], tuple[int, int]] | None:
    text = re.sub(r"^(?:[*xX]+[-/.])+|(?:[-/.][*xX]+)+$", "", text)  # a masked day or month
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)", text):
        year, first, last = int(found[1]), int(found[2]), int(found[2])
    elif found := re.fullmatch(r"(\d\d?|[A-Za-z]{3,9})[-/. ](\d{4})", text):
        month = int(found[1]) if found[1].isdigit() else _MONTHS[found[1].lower()]
        year, first, last = int(found[2]), month, month
    elif found := re.fullmatch(r"(\d{4})[- ]?Q([1-4])|Q([1-4])[- /](\d{4})", text):
        quarter = int(found[2] or found[3])
        year, first, last = int(found[1] or found[4]), 3 * quarter - 2, 3 * quarter
    elif re.fullmatch(r"\d{4}", text):
        year, first, last = int(text), 1, 12
    elif found := re.fullmatch(r"(\d{3})(?:0s|[*xX])|(\d\d)(?:\*\*|xx|XX)", text):
        years = 10 if found[1] else 100
        year = int(found[1] or found[2]) * years
        return (year, 1), (year + years - 1, 12)
    else:
        return None
    return (year, first), (year, last)
