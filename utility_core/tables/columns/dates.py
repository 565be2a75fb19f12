"""Dates and spans of dates, as days since 1970."""

import datetime
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utility_core.tables.columns.values import POINT, Span, plain_numbers, unwrap

SERIAL_1970 = 25_569
"""A spreadsheet's number for 1 January 1970."""
EPOCH = datetime.datetime(1970, 1, 1)
ISO = "%Y-%m-%d"

_DAY = 86_400
_MARKS, _NAMES, _YEARS = "-/.", ("%b", "%B"), ("%Y", "%y")
_NAMED_DAYS = ("%d {m} {y}", "%d-{m}-{y}", "%d/{m}/{y}", "%d{m}{y}", "%d {m}, {y}")
FORMATS: dict[str, int] = {
    **{f"%Y{mark}%m{mark}%d": 0 for mark in (*_MARKS, "")},
    **{f"%d{mark}%m{mark}{year}": 0 for mark in _MARKS for year in _YEARS},
    **{form.format(m=month, y=year): 0 for form in _NAMED_DAYS for month in _NAMES for year in _YEARS},
    **{f"{month} %d{comma} %Y": 0 for month in _NAMES for comma in (",", "")},
    **{f"%Y{mark}%m": 1 for mark in (*_MARKS, "")},
    **{f"{month}{mark}%Y": 1 for month in ("%m", *_NAMES) for mark in (*_MARKS, " ")},
    "%b-%y": 1,
    **dict.fromkeys(("%Y-Q%q", "%Y Q%q", "%YQ%q", "Q%q-%Y", "Q%q %Y", "Q%q/%Y"), 3),
    **{"%Y": 12, "%Ys": 120, "%Yc": 1200},
}
"""Each `strptime` format, with the months that it spans: 0 for a day. `%q` is a quarter."""
_TIMES = ("%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p")
_RESPELLINGS = (
    (r"^(?:[*xX]+[-/.])+|(?:[-/.][*xX]+)+$", ""),  # a masked day or month
    (r"^(\d{3})[*xX]$", r"\10s"),
    (r"^(\d\d)(?:\*\*|xx|XX)$", r"\100c"),
    (r"^(\d{6}|\d{8})\.0$", r"\1"),
    (r"(\d)(?:st|nd|rd|th)\b", r"\1"),
    (r"(?i)\b(sep)t\b", r"\1"),
    (r"([A-Za-z])\. |(\d)\. ([A-Za-z])", r"\1\2 \3"),
    (r"(\d[-/.]) ", r"\1"),
)
_ANY_RESPELLING = "|".join(f"({pattern})" for pattern, _ in _RESPELLINGS)
_ZONE = r"(?i) ?(?:Z|UTC|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)$"
_BETWEEN = re.compile(r"\s*(?:[-‐‑‒–—―~,;/]|\.\.|\bto\b)\s*")
_OPEN_ENDED = re.compile(r"([<≤>≥])(=?)\s*(.+)")
_LONGEST = 100


@dataclass(frozen=True)
class DateStyle:
    """How a column writes its dates."""

    form: str = ISO
    """New dates are written in it. Cells may be in any of `FORMATS`."""
    declared: bool = False
    """Whether a codebook gave the form, which is then tried first."""
    days_first: bool = True
    latest: datetime.datetime = datetime.datetime(2029, 12, 31, 23, 59, 59)
    """A year of two digits lies in the hundred years up to this. The default is that of spreadsheets."""

    @cached_property
    def months(self) -> int:
        """1 for a column of months, 3 for one of quarters, and otherwise 0."""
        if re.search("%[djxc]", self.form):
            return 0
        return 3 if "%q" in self.form else int(bool(re.search("%[mbB]", self.form)))

    def snapped(self, days: np.ndarray) -> np.ndarray:
        """In a column of months or quarters, the one day that stands for each: the 15th, in its middle."""
        if not self.months:
            return days
        return _first_day(_month(days) // self.months * self.months + self.months // 2) + 14

    def text(self, days: float, *, century: bool = False) -> str:
        """A year keeps its century if that is asked for, or if it would be read back wrongly without."""
        moment = EPOCH + datetime.timedelta(seconds=round(days * _DAY))
        form = ISO if "%z" in self.form else self.form
        if form == ISO:  # several times quicker than strftime
            return str(moment).removesuffix(" 00:00:00")
        if century or not (self.latest.year - 100 < moment.year and moment <= self.latest):
            form = form.replace("%y", "%Y")
        if not self.months and not re.search("%[HIXc]", form) and moment.time() != datetime.time():
            form += " %H:%M:%S"
        # Not every system pads a year below 1000.
        form = form.replace("%Y", f"{moment.year:04}").replace("%q", str((moment.month + 2) // 3))
        return moment.strftime(form)


class Periods(NamedTuple):
    """For each text: its first and last day, or NaN, and the format that it is in, or ""."""

    first: np.ndarray
    last: np.ndarray
    form: np.ndarray

    def single(self, style: DateStyle) -> np.ndarray:
        """Those that are one date of that style, with NaN for the rest."""
        first, last = style.snapped(self.first), style.snapped(self.last)
        return np.where(first == last, first, np.nan)


def date_text(days: float) -> str:
    return (EPOCH + datetime.timedelta(days=days)).date().isoformat()


def plain_dates(labels: pd.Index, style: DateStyle) -> np.ndarray:
    """The labels that are single dates, with NaN for the rest. A time stays as written, in whatever zone."""
    return periods(labels, style).single(style)


def serial_dates(labels: pd.Index) -> np.ndarray:
    """The labels that are a spreadsheet's numbers for days from 1908 to 2119, with NaN for the rest."""
    numbers = plain_numbers(labels, POINT)
    return np.where((numbers > 3000) & (numbers < 80_000), numbers - SERIAL_1970, np.nan)


def utc_offsets(labels: pd.Index) -> np.ndarray:
    """How far each time says that it is ahead of UTC, in seconds, or NaN."""
    found = pc.extract_regex(_texts(labels), r":\d\d(?:\.\d+)?(?: ?[aApP][mM])?" + _ZONE)
    hours, minutes = (_array(pc.utf8_lpad(found.field(part), 2, "0").cast("int64")) for part in (1, 2))
    seconds = np.where(_array(pc.equal(found.field(0), "-")), -60, 60) * (60 * hours + minutes)
    return np.where(_array(found.is_valid()), seconds, np.nan)


def date_spans(labels: pd.Index, style: DateStyle) -> dict[str, Span]:
    """What each label means, if anything: a day, month, quarter, year or decade, or a range of these."""
    cells = {text: unwrap(text)[0] for text in labels.tolist() if len(text) <= _LONGEST}
    cuts = {
        inner: [(inner[: cut.start()], inner[cut.end() :]) for cut in _BETWEEN.finditer(inner)]
        for inner in cells.values()
    }
    bounds = {inner: found for inner in cuts if (found := _OPEN_ENDED.fullmatch(inner))}
    ends = (end for pairs in cuts.values() for pair in pairs for end in pair)
    pieces = list({*cuts, *ends, *(found[3] for found in bounds.values())})
    first, last, _ = periods(pd.Index(pieces, dtype="str"), style)
    known = {pieces[at]: (float(first[at]), float(last[at])) for at in np.flatnonzero(~np.isnan(first))}

    def span(text: str, inner: str) -> Span | None:
        if period := known.get(inner):
            return Span(*period, "number" if period[0] == period[1] else "range")
        if (found := bounds.get(inner)) and (period := known.get(found[3])):
            below, inclusive = found[1] in "<≤", found[1] in "≤≥" or bool(found[2])
            end = period[below == inclusive]
            return Span(-math.inf, end, "range") if below else Span(end, math.inf, "range")
        for start, stop in ((known[a], known[b]) for a, b in cuts[inner] if a in known and b in known):
            if start[0] > stop[1]:
                return Span(stop[0], start[1], "inverted")
            return Span(start[0], stop[0] if text[-1] in "[)" else stop[1], "range")
        return None

    return {text: meant for text, inner in cells.items() if (meant := span(text, inner))}


def periods(labels: pd.Index, style: DateStyle) -> Periods:
    """Many labels share a day or a time of day, so each of those is parsed once."""
    parts = pc.extract_regex(_texts(labels), r"(?s)^(?P<day>.*?)(?:,?[T ]\s*(?P<time>\d\d?:\d\d.*))?$")
    days, times = (pc.dictionary_encode(parts.field(part)) for part in (0, 1))
    first, last, form = (part[_array(days.indices)] for part in _days(days.dictionary, style))
    seconds = _seconds(times.dictionary)[_array(times.indices)]
    first, last = (
        np.where(first == last, (end * _DAY + seconds) / _DAY, end + 0 * seconds) for end in (first, last)
    )
    if style.declared:
        exact = formatted_dates(labels, style)
        first, last = (np.where(np.isnan(exact), end, exact) for end in (first, last))
    return Periods(first, last, np.where(np.isnan(first), "", form))


def formatted_dates(labels: pd.Index, style: DateStyle) -> np.ndarray:
    """The labels that are in exactly the style's form. Raises ValueError if that is no format."""
    texts = _texts(labels)
    if style.form.endswith("%z"):
        texts = pc.replace_substring_regex(texts, r"(Z|[-+]\d\d:?\d\d)$", "+0000")
    # pandas takes "now" and "today" for dates in any format.
    texts = pc.replace_substring_regex(texts, r"^\D*$", "")
    return _parse(texts, style.form, style.latest) / _DAY


def _days(texts: pa.Array, style: DateStyle) -> Periods:
    if pc.any(pc.match_substring_regex(texts, _ANY_RESPELLING)).as_py():
        for pattern, respelt in _RESPELLINGS:
            texts = pc.replace_substring_regex(texts, pattern, respelt)
    first, months, forms = np.full(len(texts), np.nan), np.zeros(len(texts)), np.full(len(texts), "", object)
    shapes = _shapes(texts)
    for shape in _formats_by_shape().keys() & pc.unique(shapes).to_pylist():
        waiting = np.flatnonzero(_array(pc.equal(shapes, shape)))
        for listed in _formats_by_shape()[shape]:
            form = listed if style.days_first else re.sub(r"^%d(.)%m", r"%m\1%d", listed)
            first[waiting] = _parse(texts.take(waiting), form, style.latest) / _DAY
            months[waiting], forms[waiting] = FORMATS[listed], form
            if not len(waiting := waiting[np.isnan(first[waiting])]):
                break
    return Periods(first, np.where(months > 0, _first_day(_month(first) + months) - 1, first), forms)


def _seconds(times: pa.Array) -> np.ndarray:
    """Since midnight; 0 for the empty text, and NaN for one that is no time."""
    seconds = np.where(_array(pc.equal(times, "")), 0, np.nan)
    times = pc.replace_substring_regex(pc.replace_substring_regex(times, _ZONE, ""), r"\.\d+| ", "")
    for form in _TIMES:
        if len(waiting := np.flatnonzero(np.isnan(seconds))):
            stamps = pc.strptime(times.take(waiting), form, "s", error_is_null=True)
            seconds[waiting] = _array(stamps.cast("int64")) % _DAY
    return seconds


def _parse(texts: pa.Array, form: str, latest: datetime.datetime) -> np.ndarray:
    """Seconds since 1970, or NaN. Arrow's quicker parser would take 30 February for a date."""
    if "%q" in form:
        for quarter in (4, 3, 2, 1):
            texts = pc.replace_substring(texts, f"Q{quarter}", f"#{3 * quarter - 2}")
    stamps = pd.to_datetime(_array(texts), format=form.replace("Q%q", "#%m"), errors="coerce", utc=True)
    stamps = stamps.tz_localize(None).as_unit("s")
    if "%y" in form:
        stamps = stamps.where(stamps <= latest, stamps - pd.DateOffset(years=100)).as_unit("s")
    return np.where(stamps.isna() | (stamps.year < 1), np.nan, stamps.asi8)


def _shapes(texts: pa.Array) -> pa.Array:
    """`3 May 1980` and `21 June 2001` have one shape, so that each text is tried in a few formats only."""
    for pattern, sign in ((r"[A-Za-z]+", "a"), (r"^(\d{5}|\d{7})$", "odd"), (r"\d{4}", "Y"), (r"\d\d?", "9")):
        texts = pc.replace_substring_regex(texts, pattern, sign)
    return texts


@cache
def _formats_by_shape() -> dict[str, list[str]]:
    examples = [EPOCH.strftime(form.replace("%q", "1")) for form in FORMATS]
    found = defaultdict(list)
    for shape, form in zip(_shapes(pa.array(examples)).to_pylist(), FORMATS, strict=True):
        found[shape].append(form)
    return dict(found)


def _month(days: np.ndarray) -> np.ndarray:
    """Months since January 1970."""
    months = np.floor(np.nan_to_num(days)).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return np.where(np.isnan(days), np.nan, months)


def _first_day(months: np.ndarray) -> np.ndarray:
    days = np.nan_to_num(months).astype(np.int64).astype("M8[M]").astype("M8[D]").astype(np.int64)
    return np.where(np.isnan(months), np.nan, days)


def _texts(labels: pd.Index) -> pa.Array:
    texts = pa.array(labels, pa.large_string())
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def _array(values: Any) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)
