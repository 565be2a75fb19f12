"""Any supported file, upload or data frame to a table."""

import json
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError
from utility_core.tables.delimited import read_delimited
from utility_core.tables.grid import assemble
from utility_core.tables.limits import check_bytes, check_shape
from utility_core.tables.source import is_workbook, unpack
from utility_core.tables.table import Reading, ReadOptions, Table
from utility_core.tables.workbook import read_workbook

Source: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame | Table


def read_table(source: Source, *, name: str | None = None, options: ReadOptions | None = None) -> Table:
    options = options or ReadOptions()
    if isinstance(source, Table):
        return source if name in (None, source.name) else replace(source, name=str(name))
    if isinstance(source, pd.DataFrame):
        return replace(Table.from_frame(source, name or "table"), options=options)
    if not isinstance(source, str | os.PathLike | bytes):
        raise InputError(f"A {type(source).__name__} is no table. Give a pandas data frame or a file's path.")
    if options.header_row is not None and options.header_row < 0:
        raise InputError(f"The header row cannot be {options.header_row}. Count from 1, or give 0 for none.")
    file = unpack(source, name, options.member)
    reading = Reading(packing=file.packing, member=file.member, members=file.members)
    if file.content.startswith(b"PAR1\x15"):
        return _read_parquet(file.name, file.content, reading, options)
    if is_workbook(file.content):
        return read_workbook(file.name, file.content, reading, options)
    return read_delimited(file.name, file.content, reading, options)


def read_releases(sources: Sequence[Source], options: Sequence[ReadOptions] = ()) -> list[Table]:
    """Several tables under names that differ: a file's own, its path if two share one, or a number."""
    names = [Path(source).name if isinstance(source, str | os.PathLike) else None for source in sources]
    tables: list[Table] = []
    for place, (source, name) in enumerate(zip(sources, names, strict=True)):
        if name is None:
            name = f"release {place + 1}"
        elif names.count(name) > 1:
            name = str(source)
        name = free_name(name, [table.name for table in tables])
        tables.append(read_table(source, name=name, options=options[place] if options else None))
    return tables


def free_name(name: str, taken: Collection[str]) -> str:
    candidates = (name, *(f"{name} ({copy})" for copy in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _read_parquet(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(pa.BufferReader(content))
        check_shape(name, about.num_rows, about.num_columns)
        check_bytes(name, sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        flat = [column.path for column in about.schema if column.path == column.name]
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=flat)
        stored = file.read()
        if any(
            pa.types.is_nested(kind) or isinstance(kind, pa.ExtensionType) for kind in stored.schema.types
        ):
            stored = _flatten(stored)
        columns = stored.columns if stored.num_rows else []
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"'{name}' is a damaged Parquet file, or holds no text. Write it again.") from error
    header = ["index" if title == "__index_level_0__" else title for title in stored.column_names]
    return assemble(name, header[: len(columns)], columns, replace(reading, format="Parquet"), options)


def _flatten(stored: pa.Table) -> pa.Table:
    """Lists and pandas' intervals as the text that a CSV file would have."""

    def text(cell: object) -> str | None:
        if isinstance(cell, dict) and set(cell) == {"left", "right"}:
            return f"({cell['left']}, {cell['right']}]"
        return None if cell is None else json.dumps(cell, default=str, ensure_ascii=False)

    for place, column in enumerate(stored.columns):
        if pa.types.is_nested(getattr(column.type, "storage_type", column.type)):
            cells = pa.array([text(cell) for cell in column.to_pylist()], pa.string())
            stored = stored.set_column(place, stored.column_names[place], cells)
    return stored
