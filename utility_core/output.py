"""Writing results: whole files or none, JSON without NaN, and CSV that cannot run as formulas."""

import gzip
import json
import math
import os
import re
import secrets
import signal
import stat
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError

JSON_FORMAT_VERSION = 1

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
# After a sign: numbers, phone numbers and plain words, which have no operator, call or cell reference.
_INERT = re.compile(r"(?:[\w\s.,'’()/%$€£¥–−-]|(?<=\d[eE])\+)*")
_ACTIVE = re.compile(r"[^\W\d][\w.]{0,80}\s*\(|(?<![\w.])[A-Za-z]{1,3}\$?\d+\b")


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of `content` or leave `path` as it was. A name that ends in .gz is compressed.

    A file that is replaced keeps its mode, a link is followed, and a pipe or device is written to.
    """
    path = Path(path)
    if path.suffix.lower() == ".gz":
        content = gzip.compress(content, compresslevel=6, mtime=0)
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Choose a file in a folder that you can write to."
        ) from error


def _replace(path: Path, content: bytes) -> None:
    old = path.stat() if path.exists() else None
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    with _signals_deferred():
        try:
            # Until it has the old file's group and mode, nobody else may open it.
            opened = os.open(partial, _NEW_FILE, 0o600 if old else 0o666)
            with os.fdopen(opened, "wb") as file:
                file.write(content)
            if old:
                with suppress(OSError, AttributeError):  # not our group, or Windows
                    os.chown(partial, -1, old.st_gid)
                partial.chmod(stat.S_IMODE(old.st_mode))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """A request to stop would skip every `finally`, so it waits for the end of the block."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    received: list[int] = []
    for number in fatal:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)


def check_not_input(path: str | os.PathLike[str], inputs: Iterable[str | os.PathLike[str]]) -> None:
    if Path(path).is_file() and any(Path(given).exists() and Path(path).samefile(given) for given in inputs):
        raise InputError(f"'{path}' is also an input, which would be lost. Choose another name.", "out")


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


def could_run(cell: str) -> bool:
    """Whether a spreadsheet that opens a CSV file could run the cell as a formula."""
    cell = cell.lstrip()
    if cell.startswith(("+", "-")):
        return not _INERT.fullmatch(cell, 1) or bool(_ACTIVE.search(cell))
    return cell.startswith(("=", "@"))


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. The table reader takes it off again."""
    return f"'{cell}" if isinstance(cell, str) and could_run(cell) else cell


def csv_bytes(frame: pd.DataFrame, separator: str = ",", line_end: str = "\n") -> bytes:
    """`frame` as UTF-8 CSV, without its index, with every header and cell safe to open in a spreadsheet."""
    safe = pd.DataFrame(
        {
            place: column if pd.api.types.is_numeric_dtype(column) else column.map(as_text)
            for place, (_, column) in enumerate(frame.items())
        }
    )
    header = [as_text(str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, sep=separator, lineterminator=line_end).encode()
