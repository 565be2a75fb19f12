"""A file's bytes, out of whatever archive they came in."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from utility_core.errors import InputError, quoted, suggest
from utility_core.tables.formats.file_kinds import file_kind
from utility_core.tables.limits import check_bytes

_CHUNK = 1 << 23
_KEEP_UNCOUNTED = 1 << 27
_DEEPEST = 3
_STREAMS: dict[str, tuple[tuple[bytes, ...], Callable[..., Any]]] = {
    "gzip": ((b"\x1f\x8b",), gzip.open),
    "bzip2": (tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.open),
    "xz": ((b"\xfd7zXZ\x00",), lzma.open),
}
_TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".ods", ".gz", ".sav", ".zsav", ".dta", ".sas7bdat"),
    *(".xpt", ".rds", ".rdata", ".rda", ".deid", ".por", ".xlsb", ".xlsm"),
}
DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


@dataclass(frozen=True)
class Unpacked:
    name: str
    content: bytes
    packing: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    """The files of a zip archive, of which `member` was read."""
    member: str | None = None


class ChoiceNeeded(InputError):
    """An archive holds several tables. `choices` lets a page offer them."""

    def __init__(self, message: str, choices: tuple[str, ...], parameter: str = "member") -> None:
        super().__init__(message, parameter)
        self.choices = choices


def unpack(
    source: str | os.PathLike[str] | bytes, name: str | None = None, member: str | None = None
) -> Unpacked:
    """The content of a path or an upload. Its kind is told from the bytes, whatever its name says."""
    if isinstance(source, bytes):
        name, content = name or "the upload", source
    else:
        name, content = name or Path(source).name, read_path(Path(source))
    check_bytes(name, len(content))
    packing: list[str] = []
    members: tuple[str, ...] = ()
    chosen = None
    try:
        while kind := _packing(content):
            if len(packing) == _DEEPEST:
                raise InputError(f"'{name}' is an archive within archives. Unpack it and give the table.")
            packing.append(kind)
            if kind == "zip":
                archive = zipfile.ZipFile(io.BytesIO(content))
                members, chosen = _choose_member(name, archive, member)
                content = read_member(name, archive, chosen)
            else:
                content = _inflate(name, partial(_open_stream, kind, content))
    except DAMAGED as error:
        raise InputError(
            f"'{name}' is a damaged, cut-off or password-protected archive. Unpack it or copy it again."
        ) from error
    return Unpacked(name, content, tuple(packing), members, chosen)


def read_member(name: str, archive: zipfile.ZipFile, member: str) -> bytes:
    check_bytes(name, archive.getinfo(member).file_size)
    return _inflate(name, partial(archive.open, member))


def read_path(path: Path) -> bytes:
    try:
        check_bytes(path.name, path.stat().st_size)
        if path.is_file():
            return path.read_bytes()
        # A pipe has no size to ask for.
        piped = io.BytesIO()
        with path.open("rb") as stream:
            while piped.write(stream.read(_CHUNK)):
                check_bytes(path.name, piped.tell())
        return piped.getvalue()
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error


def _packing(content: bytes) -> str | None:
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None if file_kind(content) else "zip"
    return next((kind for kind, (magic, _) in _STREAMS.items() if content.startswith(magic)), None)


def _open_stream(kind: str, content: bytes) -> Any:
    return _STREAMS[kind][1](io.BytesIO(content))


def _inflate(name: str, open_stream: Callable[[], Any]) -> bytes:
    """Large content is counted before it is kept, so that refusing an endless file costs little memory."""
    chunks: list[bytes] = []
    size = 0
    with open_stream() as stream:
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            check_bytes(name, size)
            if size <= _KEEP_UNCOUNTED:
                chunks.append(chunk)
            else:
                chunks.clear()
    if size <= _KEEP_UNCOUNTED:
        return b"".join(chunks)
    with open_stream() as stream:
        return stream.read(size)


def _choose_member(name: str, archive: zipfile.ZipFile, member: str | None) -> tuple[tuple[str, ...], str]:
    files = tuple(
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    )
    if not files:
        raise InputError(f"'{name}' is an empty archive. Give a file that holds a table.")
    if member is not None:
        if member not in files:
            raise ChoiceNeeded(f"'{name}' holds no file '{member}'. {suggest(member, files)}", files)
        return files, member
    tables = [file for file in files if PurePosixPath(file).suffix.lower() in _TABLE_SUFFIXES] or list(files)
    if len(tables) > 1:
        raise ChoiceNeeded(
            f"'{name}' holds several files ({quoted(tables)}). Choose one, or unpack it.", files
        )
    return files, tables[0]
