"""Bytes in any usual encoding to UTF-8."""

import codecs
import re

from charset_normalizer import from_bytes

from utility_core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_USUAL = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp850"),
    *("iso8859_2", "koi8_r", "mac_roman", "cp932", "gb18030", "big5", "cp949"),
]
_CHUNK = 1 << 24


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """`content` as UTF-8 with no byte-order mark and \\n for each line end, and the encoding that it had."""
    encoding = encoding or _guess(content)
    try:
        if encoding != "utf-8" or not _is_utf8(content):
            content = content.decode(encoding).encode()
    except LookupError as error:
        raise InputError(f"'{encoding}' is no encoding. Try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"'{name}', line {line:,}, is not {encoding} text. Save the file as UTF-8, or give its encoding.",
            "encoding",
        ) from error
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x00\x1a")
    if (place := content.find(b"\x00")) >= 0:
        line = content.count(b"\n", 0, place) + 1
        raise InputError(
            f"'{name}' is not a text file: line {line:,} has a NUL byte. Remove it, or give a CSV, TSV, "
            "Excel or Parquet file."
        )
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, encoding


def _is_utf8(content: bytes) -> bool:
    if content.isascii():
        return True
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(content), _CHUNK):
            decoder.decode(content[start : start + _CHUNK], final=start + _CHUNK >= len(content))
    except UnicodeDecodeError:
        return False
    return True


def _guess(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 10 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    if b"\x00" in head or _is_utf8(content):
        return "utf-8"
    # The detector samples its input, and in a table nearly all of that would be plain ASCII.
    first = re.search(rb"[\x80-\xff]", content)
    start = max(0, first.start() - 100) if first else 0
    cells = re.split(rb"[,;\t\r\n\"]", content[start : start + (1 << 20)])
    sample = b" ".join(list(dict.fromkeys(cell for cell in cells if not cell.isascii()))[:2000])
    matches = from_bytes(sample, cp_isolation=_USUAL)
    best = matches.best()
    if best is None:
        return "cp1252" if not re.search(rb"[\x81\x8d\x8f\x90\x9d]", content) else "latin-1"
    # A few accented letters fit many code pages equally well, and Western Windows is by far the commonest.
    latin = len(re.findall(rb"[\x80-\xff]", sample)) < len(sample) / 2
    western = any("cp1252" in m.could_be_from_charset and m.chaos <= best.chaos + 0.02 for m in matches)
    return "cp1252" if latin and western else best.encoding
