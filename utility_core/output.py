"""Writing results: whole files or none, and CSV that cannot run as formulas."""

import errno
import gzip
import os
import re
import secrets
import signal
import stat
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from utility_core.errors import InputError

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
# After a sign: numbers, phone numbers and plain words, which have no operator, call or cell reference.
_INERT = re.compile(r"(?:[\w\s.,'’()/%$€£¥–−-]|(?<=\d[eE])\+)*")
_ACTIVE = re.compile(r"[^\W\d][\w.]{0,80}\s*\(|(?<![\w.])[A-Za-z]{1,3}\$?\d+\b")


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of `content` or leave `path` as it was. A name that ends in .gz is compressed.

    A file that is replaced keeps its mode, a link is followed, and a pipe or device is written to.
    """
    write_files({Path(path): content})


def write_files(contents: Mapping[Path, bytes | None]) -> None:
    """As `write_file`, for files that belong together: all change, or none. `None` removes a file."""
    for path in contents:
        check_writable(path)
    files = {path: _packed(path, content) for path, content in contents.items() if content is not None}
    # A pipe may wait for its reader without end, so it is written while signals still act.
    for path in list(files):
        with _naming(path):
            if path.exists() and not path.is_file():
                path.write_bytes(files.pop(path))
    targets = {path: Path(os.path.realpath(path)) for path in files}
    drafts = {path: target.with_name(f".{secrets.token_hex(8)}.partial") for path, target in targets.items()}
    with _signals_deferred():
        try:
            for path, content in files.items():
                with _naming(path):
                    _write_draft(drafts[path], content, targets[path])
            for path in contents:
                with _naming(path):
                    if path in drafts:
                        drafts[path].replace(targets[path])
                    elif contents[path] is None and path.is_file():
                        path.unlink()
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Renaming a draft over a read-only file would succeed, as would any write by root."""
    with _naming(path := Path(path)):
        if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise InputError(f"'{path}' is read-only. Choose another name, or make it writable.", "out")


@contextmanager
def scratch_file() -> Iterator[Path]:
    """A private path for a library that writes only to disk. It is removed even on a request to stop."""
    try:
        with _signals_deferred(), tempfile.TemporaryDirectory() as folder:
            yield Path(folder) / "release"
    except OSError as error:
        raise InputError(
            f"Cannot write in the temporary folder '{tempfile.tempdir or ''}': {error.strerror}. "
            "Free some space there, or set TMPDIR to another folder."
        ) from error


def _packed(path: Path, content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0) if path.suffix.lower() == ".gz" else content


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = (
            "Free some space, or choose another disk."
            if full
            else "Choose a file in a folder that you can write to."
        )
        raise InputError(f"Cannot write '{path}': {error.strerror}. {remedy}") from error


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    old = target.stat() if target.exists() else None
    # Until it has the old file's group and mode, nobody else may open it.
    with os.fdopen(os.open(draft, _NEW_FILE, 0o600 if old else 0o666), "wb") as file:
        file.write(content)
    if old:
        with suppress(OSError, AttributeError):  # not our group, or Windows
            os.chown(draft, -1, old.st_gid)
        draft.chmod(stat.S_IMODE(old.st_mode))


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
    # Left categorical, a column would have all its labels converted again for each chunk of rows.
    safe = pd.DataFrame(
        {
            place: column if pd.api.types.is_numeric_dtype(column) else column.map(as_text).astype(object)
            for place, (_, column) in enumerate(frame.items())
        }
    )
    header = [as_text(str(name)) for name in frame.columns]
    return safe.to_csv(index=False, header=header, sep=separator, lineterminator=line_end).encode()
