"""Bytes in any usual encoding to UTF-8."""

import codecs
import re
from itertools import islice
from typing import NamedTuple

from utility_core.errors import InputError, Message, quoted

# Each code page is a chance to misread a few accents, so rarer ones must be named by the user. cp1257 would
# take most Western tables whose accents are far apart.
_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp850"),
    *("iso8859_2", "koi8_r", "mac_roman", "cp932", "gb18030", "big5", "cp949"),
)
_BLOCK = 1 << 22
_CONTEXT = 64  # a whole number of UTF-32's units
_PADDING = b"\x00\x1a"  # what old programs put after the last line
_UNUSUAL_CELL = re.compile(r'[^,;\t\n"]{0,20}[^\x00-\x7f][^,;\t\n"]{0,20}')


class Decoded(NamedTuple):
    content: bytes
    """UTF-8 with no byte-order mark, and \\n for each line end."""
    encoding: str
    warnings: tuple[Message, ...]


def decode(content: bytes, name: str, encoding: str | None = None) -> Decoded:
    """`encoding` overrules the one that chardet finds."""
    found = _detect(content)
    if not (used := encoding or found):
        raise _not_text(name, content)
    try:
        utf8 = _as_utf8(content, used).removeprefix(codecs.BOM_UTF8).rstrip(_PADDING)
    except LookupError as error:
        raise InputError(f"'{used}' is no encoding. Try utf-8, utf-16 or cp1252.", "encoding") from error
    except UnicodeError as error:
        raise _wrong_encoding(name, used, content.count(b"\n", 0, getattr(error, "start", 0)) + 1) from error
    if b"\n" not in utf8 and b"\n" in content and b"\x00" not in content:  # most bytes pass for UTF-16
        raise _wrong_encoding(name, used, 1)
    if b"\x00" in utf8:
        raise _not_text(name, utf8)
    if b"\r" in utf8:
        utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # A code page is always a guess. A given one decodes UTF-8 too, into nonsense.
    doubtful = not used.lower().startswith("utf") and (not encoding or found in ("utf-8", "utf-8-sig"))
    return Decoded(utf8, used, _sample_to_check(utf8, name, used) if doubtful else ())


def _as_utf8(content: bytes, encoding: str) -> bytes:
    if encoding != "utf-8":
        return content.decode(encoding).encode()
    # A large file is checked a part at a time: as one string it could take four times its size.
    start = 0
    while start < len(content):
        end = content.find(b"\n", start + _BLOCK) + 1 or len(content)
        try:
            content[start:end].decode()
        except UnicodeDecodeError as error:
            error.start += start
            raise
        start = end
    return content


def _detect(content: bytes) -> str | None:
    import chardet

    # chardet weighs only the first 16 kB that it is given, and a table's first accent may come far later.
    unpadded = content.rstrip(_PADDING)
    start = _plain_start(unpadded)
    size = len(unpadded) - start
    return chardet.detect(
        content[start:] if size else b"",
        max_bytes=max(size, 1),
        include_encodings=_USUAL,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def _plain_start(content: bytes) -> int:
    """How many bytes at the start are ASCII with no NUL, and so the same in all of the usual code pages."""
    for start in range(0, len(content), _BLOCK):
        block = content[start : start + _BLOCK]
        if (not block.isascii() or 0 in block) and (first := re.search(rb"[\x00\x80-\xff]", block)):
            return start + first.start() // _CONTEXT * _CONTEXT
    return len(content)


def _wrong_encoding(name: str, encoding: str, line: int) -> InputError:
    return InputError(
        f"'{name}', line {line:,}, is not {encoding} text. Save it as UTF-8, or give its true encoding.",
        "encoding",
    )


def _not_text(name: str, content: bytes) -> InputError:
    control = re.search(rb"\x00", content) or re.search(rb"[\x01-\x08\x0e-\x1f]", content)
    line = content.count(b"\n", 0, control.start() if control else 0) + 1
    return InputError(
        f"'{name}' is not a text file: line {line:,} has a NUL byte or another control code. Remove it, give "
        "the file's true encoding, or give a CSV, TSV, Excel or Parquet file.",
        "encoding",
    )


def _sample_to_check(utf8: bytes, name: str, encoding: str) -> tuple[Message, ...]:
    if not (first := re.search(rb"[\x80-\xff]", utf8)):
        return ()
    cells = _UNUSUAL_CELL.finditer(
        utf8[max(0, first.start() - 20) : first.start() + 20_000].decode(errors="ignore")
    )
    sample = quoted(islice(dict.fromkeys(cell.group().strip() for cell in cells), 3))
    doubt = f"'{name}' is read as {encoding}: {sample}. If that looks wrong, set the encoding."
    return (Message(doubt, "encoding", cells=sample),)
