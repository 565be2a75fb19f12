"""SPSS, Stata and SAS files."""

import datetime
import io
from typing import Any

import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError
from utility_core.tables.codebook import code_text, decoded
from utility_core.tables.grid import assemble, no_rows
from utility_core.tables.limits import MAX_ROWS, MAX_SHEET_CELLS, check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table, series_array

PACKAGES = {"SPSS": "read_sav", "Stata": "read_dta", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}


def read_statistical(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    import pyreadstat

    def read(**more: Any) -> tuple[dict[str, Any], Any]:
        if reading.format != "SAS transport":
            more["user_missing"] = True
        reader = getattr(pyreadstat, PACKAGES[reading.format])
        return reader(io.BytesIO(content), output_format="dict", encoding=options.encoding, **more)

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
        header = list(cells)
        columns, variables = zip(*(_column(cells.pop(title), title, about) for title in header), strict=True)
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
    return assemble(name, header, columns, reading, options, variables)


def _column(values: Any, title: str, about: Any) -> tuple[pa.DictionaryArray, Variable]:
    stored = about.readstat_variable_types[title]
    series = pd.Series(values, dtype=object)
    labels = dict(about.variable_value_labels.get(title, {}))
    ranges = (about.missing_ranges or {}).get(title, ())
    tags = {f".{tag}" for tag in (about.missing_user_values or {}).get(title, ())}
    first = next((value for value in values if value is not None and value == value), None)
    stored_as = None
    if tags:  # Stata's and SAS's missing values .a to .z, among numbers
        codes, distinct = pd.factorize(series)
        texts = [f".{v}" if isinstance(v, str) else code_text(_typed([v], stored)[0]) for v in distinct]
        column = pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), pa.array(texts, pa.string()))
        stored_as = "double"
    elif isinstance(first, datetime.date | datetime.time):
        column = pa.array(series, from_pandas=True).dictionary_encode()
    else:
        column = series_array(series.astype("str") if stored == "string" else _typed(values, stored))
    if stored != "string":
        labels = {f".{code}" if isinstance(code, str) else code: label for code, label in labels.items()}

    def is_missing(value: Any) -> bool:
        return value in tags or any(
            isinstance(value, str) == isinstance(span["lo"], str) and span["lo"] <= value <= span["hi"]
            for span in ranges
            if not isinstance(value, datetime.date | datetime.time)
        )

    label, display = about.column_names_to_labels.get(title), about.original_variable_types.get(title)
    return decoded(
        column, Variable(label=label or "", display=display, stored_as=stored_as), labels, is_missing
    )


def _typed(values: Any, stored: str) -> pd.Series:
    """Whole numbers as such, and a four-byte 0.1 as 0.1 rather than 0.10000000149."""
    if any(isinstance(value, datetime.date | datetime.time) for value in values[:1]):
        return pd.Series(values, dtype=object)
    numbers = pd.Series(values, dtype="float64")
    known = numbers.dropna()
    if (known.abs() < 2**53).all() and not (known % 1).any():
        return numbers.astype("Int64")
    return numbers.astype("float32") if stored == "float" else numbers
