"""SPSS, Stata and SAS files."""

import io
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns.values import matches
from utility_core.tables.formats.grid import assemble, no_rows
from utility_core.tables.formats.times import DATED, DURATION, Scale, lossless_kind, scale_of, time_cells
from utility_core.tables.formats.value_labels import code_text, decoded
from utility_core.tables.limits import MAX_ROWS, MAX_SHEET_CELLS, check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table, cell_texts, series_array

PACKAGES = {
    "SPSS": "read_sav",
    "SPSS portable": "read_por",
    "Stata": "read_dta",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}


def read_statistical(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    import pyreadstat

    def read(**more: Any) -> tuple[dict[str, Any], Any]:
        if reading.format != "SPSS portable":  # which carries its own table of characters
            more["encoding"] = options.encoding
        if reading.format in ("SPSS", "Stata", "SAS"):
            more["user_missing"] = True
        reader = getattr(pyreadstat, PACKAGES[reading.format])
        # The library's own conversion wraps durations at 24 hours, and knows few formats.
        return reader(io.BytesIO(content), output_format="dict", disable_datetime_conversion=True, **more)

    try:
        about = read(metadataonly=True)[1]
        width = max(about.number_columns or 0, 1)
        check_shape(name, about.number_rows or 0, width, MAX_SHEET_CELLS)
        # Some files do not say how many rows they have.
        most = None if about.number_rows else min(MAX_ROWS, MAX_SHEET_CELLS // width) + 1
        cells, about = read(row_limit=most or 0)
        check_shape(name, len(next(iter(cells.values()), ())), width, MAX_SHEET_CELLS)
        if not cells or not len(next(iter(cells.values()))):
            raise no_rows(name)
        header, package = list(cells), reading.format.split()[0]
        columns, variables = zip(
            *(_column(cells.pop(title), title, about, package) for title in header), strict=True
        )
    except InputError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise InputError(
                f"The text in the {reading.format} file '{name}' is not in the encoding that was expected. "
                "Give its encoding, such as cp1252.",
                "encoding",
            ) from error
        raise InputError(
            f"'{name}' is a damaged, cut-off or encrypted {reading.format} file. Save it again, or as CSV."
        ) from error
    warnings = list(reading.warnings)
    for title, column, variable in zip(header, columns, variables, strict=True):
        if variable.stored_as in DATED:
            warnings += _far_dates(name, title, column, variable)
    reading = replace(reading, warnings=tuple(warnings))
    return assemble(name, header, columns, reading, options, variables)


def _column(values: Any, title: str, about: Any, package: str) -> tuple[pa.DictionaryArray, Variable]:
    stored = about.readstat_variable_types[title]
    series = pd.Series(values, dtype=object)
    labels = dict(about.variable_value_labels.get(title, {}))
    ranges = (about.missing_ranges or {}).get(title, ())
    tags = {f".{tag}" for tag in (about.missing_user_values or {}).get(title, ())}
    stored_as = None
    if tags:  # Stata's and SAS's missing values .a to .z, among numbers
        codes, distinct = pd.factorize(series)
        texts = [f".{v}" if isinstance(v, str) else code_text(_typed([v], stored)[0]) for v in distinct]
        column = pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(texts, pa.string()))
        stored_as = "double"
    else:
        column = series_array(series.astype("str") if stored == "string" else _typed(values, stored))
    if stored != "string":
        labels = {f".{code}" if isinstance(code, str) else code: label for code, label in labels.items()}

    def is_missing(value: Any) -> bool:
        return value in tags or any(
            isinstance(value, str) == isinstance(span["lo"], str) and span["lo"] <= value <= span["hi"]
            for span in ranges
        )

    label, display = about.column_names_to_labels.get(title), about.original_variable_types.get(title)
    scale = None if stored == "string" else scale_of(package, display)
    variable = Variable(label=label or "", display=display, stored_as=stored_as)
    column, variable = decoded(column, variable, labels, is_missing, timed=bool(scale))
    if scale:
        return _as_times(column, variable, scale)
    return column, variable


def _as_times(
    column: pa.DictionaryArray, variable: Variable, scale: Scale
) -> tuple[pa.DictionaryArray, Variable]:
    """The numbers as the times that they stand for. Missing codes stay as they are."""
    cells = pd.Index(cell_texts(column.dictionary).to_pylist(), dtype="str")
    recorded = ~cells.isin(["", *variable.missing])
    numbers = np.full(len(cells), np.nan)
    numbers[recorded] = np.array(cells[recorded].tolist(), float)
    timed = scale.holds(numbers)
    micros = scale.micros(numbers[timed])
    kind = lossless_kind(micros, scale.kind)
    texts = cells.to_numpy(object, copy=True)
    texts[timed] = time_cells(micros, kind).to_pylist()
    same_numbers = kind == DURATION and scale == Scale(scale.kind)
    labels = {
        code: text for code, text in variable.value_labels.items() if same_numbers or code in variable.missing
    }
    return (
        pa.DictionaryArray.from_arrays(column.indices, pa.array(texts, pa.string())),
        replace(variable, stored_as=kind, value_labels=labels),
    )


def _far_dates(name: str, title: str, column: pa.DictionaryArray, variable: Variable) -> list[str]:
    cells = pd.Index(column.dictionary.to_pylist(), dtype="str")
    far = ~matches(cells, r"\d{4}-.*") | matches(cells, "0000-.*")
    far &= ~cells.isin(["", *variable.missing])
    rows = np.flatnonzero(np.isin(column.indices.fill_null(-1).to_numpy(), np.flatnonzero(far)))
    if not len(rows):
        return []
    shown = quoted([column[rows[0]].as_py()])
    warning = (
        f"'{title}' in '{name}' has {len(rows):,} date(s) outside the years 1 to 9999, such as {shown} in "
        f"row {rows[0] + 1:,}. They are kept, but not read as dates. Correct them, or declare them missing."
    )
    return [Message(warning, cells=shown)]


def _typed(values: Any, stored: str) -> pd.Series:
    """Whole numbers as such, and a four-byte 0.1 as 0.1 rather than 0.10000000149."""
    numbers = pd.Series(values, dtype="float64")
    known = numbers.dropna()
    if (known.abs() < 2**53).all() and not (known % 1).any():
        return numbers.astype("Int64")
    if stored != "float":
        return numbers
    # Large whole numbers keep all their digits, as they would with no fraction beside them.
    large, short = numbers.abs() > 2**24, numbers.astype("float32")
    return numbers.where(large, short.astype(str).astype(float)) if large.any() else short
