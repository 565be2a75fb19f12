"""Parquet files."""

import json
import uuid
from typing import Any

import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError
from utility_core.tables.formats.grid import assemble, no_rows
from utility_core.tables.formats.times import CLOCK, DURATION, time_cells, time_kind
from utility_core.tables.formats.typed import type_name
from utility_core.tables.limits import check_bytes, check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table


def read_parquet(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(content))
        check_shape(name, about.num_rows, about.num_columns)
        check_bytes(name, sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        if not about.num_rows:
            raise no_rows(name)
        texts = [c.path for c in about.schema if c.path == c.name and c.logical_type.type == "STRING"]
        stored = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read()
        columns = [_plain(column, field) for column, field in zip(stored.columns, stored.schema, strict=True)]
        header = ["index" if title == "__index_level_0__" else title for title in stored.column_names]
        if index := _named_range(stored):
            header, columns = [index[0], *header], [index[1], *columns]
        variables = [Variable(stored_as=type_name(column.type)) for column in columns]
        columns = [_times(column) for column in columns]
        return assemble(name, header, columns, reading, options, variables)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"'{name}' is a damaged Parquet file, or was cut off. Write it again.") from error


def _named_range(stored: pa.Table) -> tuple[str, pa.Array] | None:
    """pandas keeps an index of evenly spaced numbers in the metadata alone."""
    for index in (stored.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["kind"] == "range":
            numbers = range(index["start"], index["stop"], index["step"])
            telling = index["name"] is not None or numbers != range(len(numbers))
            if telling and len(numbers) == stored.num_rows and index["name"] not in stored.column_names:
                return "index" if index["name"] is None else str(index["name"]), pa.array(numbers)
    return None


def _plain(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray | pa.Array:
    """A column of a type that has no text of its own, as the text that a CSV file would have."""
    extension, details = _extension(field)
    kind = getattr(column.type, "storage_type", column.type)
    if kind != column.type:
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], kind)
    inner = kind.value_type if pa.types.is_dictionary(kind) else kind
    binary = (
        pa.types.is_binary(inner) or pa.types.is_large_binary(inner) or pa.types.is_fixed_size_binary(inner)
    )
    if not (binary or pa.types.is_nested(inner) or extension == "pandas.period"):
        return column

    def text(cell: Any) -> str:
        if extension == "pandas.period":
            return str(pd.Period(ordinal=cell, freq=details["freq"]))
        if extension == "arrow.uuid":
            return str(uuid.UUID(bytes=cell))
        if isinstance(cell, bytes):
            decoded = cell.decode(errors="replace")
            return decoded if decoded.isprintable() and "\ufffd" not in decoded else cell.hex()
        if isinstance(cell, dict) and set(cell) == {"left", "right"}:
            closed = details.get("closed", "right")
            opening, closing = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
            return f"{opening}{cell['left']}, {cell['right']}{closing}"
        return json.dumps(cell, default=str, ensure_ascii=False) if pa.types.is_nested(inner) else str(cell)

    return pa.array([None if cell is None else text(cell) for cell in column.to_pylist()], pa.string())


def _times(column: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    """Durations and times of day, in the cells that they have from any other format."""
    if (kind := time_kind(type_name(column.type))) not in (CLOCK, DURATION):
        return column
    micros = column.cast(pa.type_for_alias(kind), safe=False).cast(pa.int64())
    encoded = (micros.combine_chunks() if isinstance(micros, pa.ChunkedArray) else micros).dictionary_encode()
    return pa.DictionaryArray.from_arrays(encoded.indices, time_cells(encoded.dictionary.to_numpy(), kind))


def _extension(field: pa.Field) -> tuple[str | None, dict[str, Any]]:
    """The name and details of a column's extension type, whether or not pandas has registered it yet."""
    if isinstance(field.type, pa.BaseExtensionType):
        name = field.type.extension_name
        details = field.type.__arrow_ext_serialize__() if name.startswith("pandas.") else b""
    else:
        metadata = field.metadata or {}
        name = metadata.get(b"ARROW:extension:name", b"").decode()
        details = metadata.get(b"ARROW:extension:metadata", b"") if name.startswith("pandas.") else b""
    return name or None, json.loads(details or b"{}")
