"""Writing results: whole files or none, JSON without NaN, and CSV that cannot run as formulas."""

import gzip
import json
import math
import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError

JSON_FORMAT_VERSION = 1

_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!$|[\d.]+([eE][+-]?\d+)?$)")


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of `content` or leave `path` as it was. A name that ends in .gz is compressed."""
    path = Path(path)
    if path.suffix.lower() == ".gz":
        content = gzip.compress(content, compresslevel=6, mtime=0)
    partial = path.parent / f".{path.name}.{secrets.token_hex(4)}.partial"
    try:
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Choose a file in a folder that you can write to."
        ) from error


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with None for NaN and the infinities."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def json_text(document: Mapping[str, Any]) -> str:
    """A JSON document that carries its format's version."""
    return json.dumps(plain({"format_version": JSON_FORMAT_VERSION, **document}), indent=1, allow_nan=False)


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. The table reader takes it off again."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` as UTF-8 CSV, without its index, with every header and cell safe to open in a spreadsheet."""
    safe = pd.DataFrame(
        {
            place: column if pd.api.types.is_numeric_dtype(column) else column.map(as_text)
            for place, (_, column) in enumerate(frame.items())
        }
    )
    header = [as_text(str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()
