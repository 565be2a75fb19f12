"""A table's text as numbers and dates again, wherever that loses nothing."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utility_core.tables.columns.headers import CODES, header_meaning
from utility_core.tables.columns.values import matches
from utility_core.tables.formats.missing_codes import without_numeric_codes
from utility_core.tables.formats.times import CLOCK, DURATION, parse_times, time_kind
from utility_core.tables.table import Table, cell_texts

_NUMBERS = (pa.int64(), pa.float64())


def typed_frame(table: Table) -> pd.DataFrame:
    """Numbers as numbers and blanks as NaN. Codes such as 02134, and columns with ranges, stay text."""
    columns = {}
    for name, cells in without_numeric_codes(table).as_written().items():
        variable, labels = table.variable(name), cells.cat.categories
        values = declared_values(labels, variable.stored_as)
        if values is None and not stays_text(table, name) and not variable.categorical:
            values = guessed_values(labels)
        values = text_values(labels) if values is None else values
        columns[name] = values.take(cells.cat.codes.to_numpy()).to_pandas(date_as_object=False)
    return pd.DataFrame(columns)


def stays_text(table: Table, name: str) -> bool:
    """Whether cells that look like numbers must not be stored as such: the codes 02134 and 250.10.

    So too the key 1e3, as programs give an exponent its sign.
    """
    if (stored_as := table.variable(name).stored_as) is not None:
        return stored_as == "string"
    lossy = r"-?0\d[\d.]*|\d+[eE]\d+" + r"|\d+\.\d*0" * (header_meaning(name) in CODES)
    return bool(matches(table.labels(name), lossy).any())


def text_values(labels: pd.Index) -> pa.Array:
    """The labels as text, with null for the empty one."""
    texts = pa.array(labels.tolist(), pa.string())
    return pc.if_else(pc.equal(texts, ""), None, texts)


def declared_values(labels: pd.Index, stored_as: str | None) -> pa.Array | None:
    """The labels in the type that their file stored, if they all still fit it."""
    kind = _arrow_type(stored_as or "string")
    if kind is None or pa.types.is_string(kind):
        return None
    if (timed := time_kind(stored_as)) in (CLOCK, DURATION):
        return _times(labels, timed, kind)
    values = _exactly(labels, kind)
    # A mean of whole numbers is still a number.
    return guessed_values(labels, (pa.float64(),)) if values is None and pa.types.is_integer(kind) else values


def _times(labels: pd.Index, timed: str, kind: pa.DataType) -> pa.Array | None:
    filled = np.asarray(labels != "")
    if (parsed := parse_times(labels[filled], timed)) is None:
        return None
    micros = np.zeros(len(labels), np.int64)
    micros[filled] = parsed
    values = pa.array(micros, pa.type_for_alias(timed), mask=~filled)
    with suppress(pa.ArrowInvalid):  # a mean may need a finer unit than the file's
        return values.cast(kind)
    return values


def guessed_values(labels: pd.Index, kinds: tuple[pa.DataType, ...] = _NUMBERS) -> pa.Array | None:
    return next((values for kind in kinds if (values := _exactly(labels, kind)) is not None), None)


def _exactly(labels: pd.Index, kind: pa.DataType) -> pa.Array | None:
    """The labels as values of that type, if they read back the same, give or take a decimal's last zeros."""
    texts = text_values(labels)
    with suppress(pa.ArrowException):
        values = texts.cast(kind)
        expected = texts.fill_null("")
        if pa.types.is_floating(kind):
            if not np.isfinite(values.drop_null().to_numpy()).all():
                return None
            expected = pc.replace_substring_regex(expected, r"^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$", r"\1\2")
            same = pc.equal(cell_texts(values).cast(pa.string()), expected)
            # Arrow writes very large and very small numbers with an exponent.
            short = pc.match_substring_regex(expected, r"^-?(0\.0*\d{1,15}|[1-9][\d.]{0,14}(e[-+]?\d+)?)$")
            return values if pc.all(pc.or_(same, short)).as_py() else None
        if cell_texts(values).cast(pa.string()).equals(expected):
            return values
    return None


def _arrow_type(name: str) -> pa.DataType | None:
    with suppress(ValueError):
        if found := re.fullmatch(r"timestamp\[(\w+), tz=(.+)\]", name):
            return pa.timestamp(found[1], found[2])
        if found := re.fullmatch(r"decimal128\((\d+), (\d+)\)", name):
            return pa.decimal128(int(found[1]), int(found[2]))
        return pa.type_for_alias(name)
    return None


def type_name(kind: pa.DataType) -> str:
    """The name under which `Variable.stored_as` holds a type."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return (
        "string"
        if pa.types.is_large_string(kind) or pa.types.is_null(kind)
        else str(kind).replace("[day]", "")
    )
