"""A table as a study holds it."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter

from utility_core.errors import Message
from utility_core.serialise import plain
from utility_core.tables.limits import check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table, arrow_cells


def store_table(table: Table) -> dict[str, Any]:
    """All that decides how the table is read, typed and written, but `made_by`.

    `cells` is a data frame, and so is `raw` unless it is None. The rest is in JSON's types.
    """
    return {
        "name": table.name,
        "made_from": table.made_from,
        "reading": plain(asdict(replace(table.reading, warnings=()))),
        "warnings": [_store_warning(warning) for warning in table.reading.warnings],
        "options": asdict(table.options),
        "variables": {name: plain(asdict(variable)) for name, variable in table.variables.items()},
        "cells": table.frame,
        "raw": pd.DataFrame(dict(table.raw)) if table.raw else None,
    }


def restore_table(stored: Mapping[str, Any]) -> Table:
    """The inverse of `store_table`. A damaged one raises ValueError, TypeError or LookupError."""
    warnings = tuple(map(_restore_warning, stored["warnings"]))
    table = _table(stored["cells"], stored)
    raw = {} if stored["raw"] is None else _columns(stored["raw"])
    if any(name not in table.columns or len(cells) != table.rows for name, cells in raw.items()):
        raise ValueError("The cells as written do not fit the table.")
    variables = TypeAdapter(dict[str, Variable]).validate_python(stored["variables"])
    return replace(table, reading=replace(table.reading, warnings=warnings), variables=variables, raw=raw)


def _table(frame: pd.DataFrame, about: Mapping[str, Any]) -> Table:
    name = TypeAdapter(str).validate_python(about["name"])
    check_shape(name, *frame.shape)
    if frame.empty:
        raise ValueError("The table has no cells.")
    return Table(
        name,
        pd.DataFrame(_columns(frame)),
        TypeAdapter(Reading).validate_python(about["reading"]),
        TypeAdapter(ReadOptions).validate_python(about["options"]),
        TypeAdapter(str | None).validate_python(about["made_from"]),
    )


def _columns(frame: pd.DataFrame) -> dict[str, pd.Categorical]:
    return {str(name): arrow_cells(pa.array(cells), verbatim=True) for name, cells in frame.items()}


def _store_warning(warning: str) -> dict[str, Any]:
    message = warning if isinstance(warning, Message) else Message(warning)
    return {"text": str(message), "parameters": list(message.parameters), "discreet": message.discreet}


def _restore_warning(stored: Mapping[str, Any]) -> Message:
    message = Message(str(stored["text"]), *map(str, stored["parameters"]))
    message.discreet = str(stored["discreet"])
    return message
