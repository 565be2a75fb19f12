"""The values in a sheet's column, as cells and the type that they share."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.tables.formats import times
from utility_core.tables.reading import Variable

_ISO_DURATION = re.compile(r"-?PT\d{1,6}H\d\dM\d\d(\.\d+)?S")
_MICROSECOND = datetime.timedelta(microseconds=1)
_DAY_ZERO = datetime.datetime(1899, 12, 31)


class Padded(str):
    """A number, as its format shows it."""


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell)


def sheet_column(cells: Sequence[Any], display: str | None, *, ods: bool) -> tuple[pa.Array, Variable]:
    types = set(map(type, cells))
    # True equals 1, so only a column without truth values can be read by its distinct cells.
    distinct = list(cells if bool in types else dict.fromkeys(cells))
    texts = [cell_text(cell) for cell in distinct]
    timed = {}
    if types & {datetime.time, datetime.timedelta} or (ods and str in types):
        spans = (_time_span(cell, ods) for cell in distinct)
        timed = {place: span // _MICROSECOND for place, span in enumerate(spans) if span is not None}
    stored_as: str | None
    if timed:
        micros = np.array(list(timed.values()), np.int64)
        stored_as = times.lossless_kind(
            micros, times.DURATION if datetime.timedelta in types else times.CLOCK
        )
        written = times.time_cells(micros, stored_as).to_pylist()
        others = pd.Index([text for place, text in enumerate(texts) if place not in timed], dtype="str")
        if times.is_time(others, times.DURATION).any():  # a plain number among them is no count of seconds
            stored_as, written = None, map(times.clock_text, timed.values())
        for place, text in zip(timed, written, strict=True):
            texts[place] = text
    else:
        stored_as = _stored_as(types, distinct)
    if bool not in types:
        texts = list(map(dict(zip(distinct, texts, strict=True)).__getitem__, cells))
    numbers = types - {str} <= {int, float}
    keeps_format = stored_as != "string" and (stored_as is not None or numbers)
    return pa.array(texts, pa.string()), Variable(
        stored_as=stored_as, display=display if keeps_format else None
    )


def _time_span(cell: object, ods: bool) -> datetime.timedelta | None:
    if isinstance(cell, datetime.timedelta):
        return cell
    if isinstance(cell, datetime.time):
        return datetime.datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO
    if isinstance(cell, datetime.date) and (cell.year, cell.month) in ((1900, 1), (1900, 2)):
        # Over 24 hours, under the format of a time of day.
        return pd.Timestamp(cell).to_pydatetime() - _DAY_ZERO
    if ods and isinstance(cell, str) and _ISO_DURATION.fullmatch(cell):  # the library reads only times of day
        return pd.Timedelta(cell).to_pytimedelta()
    return None


def _stored_as(types: set[type], distinct: list[Any]) -> str | None:
    if not (typed := types - {str}):
        return "string"
    if typed <= {datetime.date, datetime.datetime}:
        timed = any(type(cell) is datetime.datetime and cell.time() != datetime.time() for cell in distinct)
        return times.TIMESTAMP if timed else times.DATE
    if any(cell for cell in distinct if isinstance(cell, str)):
        return None
    if typed <= {int, float}:
        return (
            "int64"
            if all(cell == "" or (cell % 1 == 0 and abs(cell) < 2**53) for cell in distinct)
            else "double"
        )
    return "bool" if typed == {bool} else None
