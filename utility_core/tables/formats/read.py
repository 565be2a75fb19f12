"""Any supported file, upload or data frame to a table."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from utility_core.errors import InputError
from utility_core.tables.formats.delimited import read_delimited
from utility_core.tables.formats.file_kinds import NotATable, file_kind
from utility_core.tables.formats.parquet import read_parquet
from utility_core.tables.formats.project import read_project
from utility_core.tables.formats.r_data import read_r
from utility_core.tables.formats.source import unpack
from utility_core.tables.formats.statistical import PACKAGES, read_statistical
from utility_core.tables.formats.workbook import read_workbook
from utility_core.tables.hierarchies.hierarchy import declared_hierarchies
from utility_core.tables.reading import Reading, ReadOptions
from utility_core.tables.table import Table

Source: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame | Table

_READERS: dict[str, Callable[[str, bytes, Reading, ReadOptions], Table]] = {
    "text": read_delimited,
    "workbook": read_workbook,
    "Parquet": read_parquet,
    "ARX project": read_project,
    "R": read_r,
    **dict.fromkeys(PACKAGES, read_statistical),
}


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
    kind = file_kind(file.content) or "text"
    if kind not in _READERS:
        raise NotATable(file.name, kind)
    table = _READERS[kind](file.name, file.content, replace(reading, format=kind), options)
    if unusable := declared_hierarchies(table)[1]:
        table = replace(table, reading=replace(table.reading, warnings=(*table.reading.warnings, *unusable)))
    return table


def read_releases(sources: Sequence[Source], options: Sequence[ReadOptions] = ()) -> list[Table]:
    """Several tables under names that differ: a file's own, its path if two share one, or a number."""
    names = [Path(source).name if isinstance(source, str | os.PathLike) else None for source in sources]
    tables: list[Table] = []
    for place, (source, name) in enumerate(zip(sources, names, strict=True)):
        if name is None:
            name = source.name if isinstance(source, Table) else f"release {place + 1}"
        elif names.count(name) > 1:
            name = str(source)
        name = free_name(name, [table.name for table in tables])
        tables.append(read_table(source, name=name, options=options[place] if options else None))
    return tables


def free_name(name: str, taken: Collection[str]) -> str:
    candidates = (name, *(f"{name} ({copy})" for copy in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)
