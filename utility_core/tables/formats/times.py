"""Dates, periods, times of day and durations: as a table's cells, and as a statistics package's numbers.

Between the two they are microseconds, counted from 1970 for the kinds that are `DATED`.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.tables.columns.values import matches
from utility_core.tables.table import cell_texts

# The kinds, as `Variable.stored_as` names them.
DATE, TIMESTAMP, MONTH, QUARTER = "date32", "timestamp[us]", "month", "quarter"
CLOCK, DURATION = "time64[us]", "duration[us]"
DATED = (DATE, TIMESTAMP, MONTH, QUARTER)

SECOND = 1_000_000
DAY = 86_400 * SECOND
_LIMIT = 2.0**62
"""Some 146,000 years. More microseconds than this would overflow."""

_CELLS = {
    DATE: r"-?\d{4,5}-\d\d-\d\d",
    TIMESTAMP: r"-?\d{4,5}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,6}0*)?)?",
    MONTH: r"\d{4}-\d\d",
    QUARTER: r"\d{4}-Q[1-4]",
    CLOCK: r"-?\d{1,6}:[0-5]\d(:[0-5]\d(\.\d{1,6}0*)?)?",
    DURATION: r"-?\d{1,12}(\.\d+)?(e-\d+)?",
}


def time_kind(stored_as: str | None) -> str | None:
    """The kind of a stored type, in whatever unit. A timestamp with a zone has none."""
    family = re.sub(r"\d*\[\w+\]$", "", stored_as or "")
    kinds = {"timestamp": TIMESTAMP, "time": CLOCK, "duration": DURATION}
    return kinds.get(family, family if family in DATED else None)


def time_cells(micros: np.ndarray, kind: str) -> pa.Array:
    """2020-06-01, 2020-06-01 08:30:00, 2020-06, 2020-Q2, 08:30:00, or a duration's seconds."""
    if kind == DURATION:
        return cell_texts(pa.array(micros / SECOND)).cast(pa.string())
    stamps = micros.astype("M8[us]")
    if kind == QUARTER:
        months = stamps.astype("M8[M]").astype(np.int64).tolist()
        return pa.array([f"{1970 + month // 12:04d}-Q{month % 12 // 3 + 1}" for month in months], pa.string())
    texts = pd.Index(np.datetime_as_string(stamps, "M" if kind == MONTH else "us"), dtype="str")
    unsaid = r"^.*T|\.0+$" if kind == CLOCK else r"(T00:00:00)?\.0+$"
    return pa.array(texts.str.replace(unsaid, "", regex=True).str.replace("T", " ").tolist(), pa.string())


def clock_text(micros: int) -> str:
    """08:30:00, or 61:30:00."""
    seconds, part = divmod(abs(micros), SECOND)
    fraction = f".{part:06d}".rstrip("0").rstrip(".")
    return f"{'-' * (micros < 0)}{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}{fraction}"


def is_time(cells: pd.Index, kind: str) -> np.ndarray:
    """Which cells have the form of that kind."""
    return matches(cells, _CELLS[kind])


def parse_times(cells: pd.Index, kind: str) -> np.ndarray | None:
    """The inverse of `time_cells`. None unless every cell is of that kind."""
    if not is_time(cells, kind).all():
        return None
    texts = cells.tolist()
    if kind == DURATION:
        return np.round(np.array(texts, float) * SECOND).astype(np.int64)
    if kind == CLOCK:
        spans = pd.to_timedelta([text + ":00" * (text.count(":") == 1) for text in texts])
        return spans.as_unit("us").to_numpy().astype(np.int64)
    if kind == QUARTER:
        texts = [f"{text[:4]}-{3 * int(text[-1]) - 2:02d}" for text in texts]
    with suppress(ValueError):
        return np.array(texts, "M8[us]").astype(np.int64)
    return None


def lossless_kind(micros: np.ndarray, shown_as: str) -> str:
    """The kind that a format shows, unless that would hide a part of some value."""
    if shown_as == CLOCK:
        return CLOCK if ((micros >= 0) & (micros < DAY)).all() else DURATION
    if shown_as in (MONTH, QUARTER):
        stamps = micros.astype("M8[us]")
        if (stamps.astype("M8[M]" if shown_as == MONTH else "M8[3M]") == stamps).all():
            return shown_as
        shown_as = DATE
    return TIMESTAMP if shown_as == DATE and (micros % DAY).any() else shown_as


@dataclass(frozen=True)
class Scale:
    """What the numbers under one of a package's formats count."""

    kind: str
    step: int = SECOND
    """In microseconds."""
    origin: str = "1960-01-01"
    periods: int = 0
    """If the steps are periods of the calendar, their number in a year."""

    @property
    def _offset(self) -> int:
        return int(np.datetime64(self.origin, "us").astype(np.int64)) if self.kind in DATED else 0

    def holds(self, numbers: np.ndarray) -> np.ndarray:
        return np.abs(numbers) < _LIMIT / (366 * DAY / self.periods if self.periods else self.step)

    def micros(self, numbers: np.ndarray) -> np.ndarray:
        if self.periods:
            years, period = np.divmod(np.floor(numbers).astype(np.int64), self.periods)
            # Stata starts the first of its 52 weeks on every 1 January.
            unit = "m8[W]" if self.periods == 52 else f"m8[{12 // self.periods}M]"
            start = np.datetime64(self.origin, "Y") + years
            start = start.astype("M8[D]") if self.periods == 52 else start
            return (start + period.astype(unit)).astype("M8[us]").astype(np.int64)
        whole, part = np.divmod(numbers, 1)
        # Digits below the number's own precision are noise: SPSS's seconds since 1582 lack the last one.
        grain = 10 ** np.ceil(np.log10(np.maximum(np.spacing(np.abs(numbers)) * self.step, 1)))
        rest = np.round(part * self.step / grain) * grain
        return whole.astype(np.int64) * self.step + rest.astype(np.int64) + self._offset

    def numbers(self, micros: np.ndarray) -> np.ndarray | None:
        """None if the steps are periods, and some time does not start one."""
        if not self.periods:
            whole, part = np.divmod(micros - self._offset, self.step)
            return whole + part / self.step
        stamps = micros.astype("M8[us]")
        years = stamps.astype("M8[Y]")
        if self.periods == 52:
            period = (stamps - years).astype(np.int64) // (7 * DAY)
        else:
            period = stamps.astype("M8[M]").astype(np.int64) % 12 // (12 // self.periods)
        numbers = (years - np.datetime64(self.origin, "Y")).astype(float) * self.periods + period
        return numbers if np.array_equal(self.micros(numbers), micros) else None


_GREGORIAN = "1582-10-14"
_SCALES = {
    "SPSS": {
        r"[AEJS]?DATE|WKYR": Scale(DATE, origin=_GREGORIAN),
        r"DATETIME|YMDHMS": Scale(TIMESTAMP, origin=_GREGORIAN),
        r"MOYR": Scale(MONTH, origin=_GREGORIAN),
        r"QYR": Scale(QUARTER, origin=_GREGORIAN),
        r"TIME": Scale(CLOCK),
        r"[DM]TIME": Scale(DURATION),
    },
    "Stata": {
        r"%-?t?d.*": Scale(DATE, DAY),
        r"%-?t[cC]([Hh]{1,2}|MM|mm|SS|ss|\.s+|[AaPp]\.?[Mm]\.?|[:_.])+": Scale(CLOCK, 1000),
        r"%-?t[cC].*": Scale(TIMESTAMP, 1000),
        r"%-?tw.*": Scale(DATE, periods=52),
        r"%-?tm.*": Scale(MONTH, periods=12),
        r"%-?tq.*": Scale(QUARTER, periods=4),
        r"%-?th.*": Scale(DATE, periods=2),
    },
    "SAS": {
        r"DATETIME|(DATE|MDY)AMPM|(B|E|IS)8601D[NTXZ]|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM[A-Z]*|EURDFDT": (
            Scale(TIMESTAMP)
        ),
        r"(MMYY|YYMM)[CDNPS]?|MONYY|YYMON|NLDATEYM[LMS]?|EURDFMY": Scale(MONTH, DAY),
        r"YYQR?[CDNPS]?|NLDATEYQ[LMS]?": Scale(QUARTER, DAY),
        r"DATE|(DDMMYY|MMDDYY|YYMMDD)[BCDNPS]?|(WEEK|WORD)DAT[EX]|(B|E|IS)8601DA|NLDATE[A-Z]*|JULIAN|JULDAY"
        r"|YEAR|QTRR?|MONTH|MONNAME|WEEK[UVW]|WEEKDAY|DOWNAME|DAY|EURDF(DD|DE|WDX|WKX)": Scale(DATE, DAY),
        r"TIME|HHMM|TOD|TIMEAMPM|(B|E|IS)8601T[MZ]|NLTIM(E|AP)": Scale(CLOCK),
        r"HOUR|MMSS": Scale(DURATION),
    },
}


def scale_of(package: str, display: str | None) -> Scale | None:
    """The scale of a format of "SPSS", "Stata" or "SAS", such as `ADATE10` or `%tm`, if it shows times."""
    for names, scale in _SCALES[package].items():
        if re.fullmatch(rf"(?:{names})\d*\.?\d*", display or ""):
            return scale
    return None
