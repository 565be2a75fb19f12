"""Bytes in any usual encoding to UTF-8."""

import codecs
import re

from charset_normalizer import from_bytes

from utility_core.errors import InputError, Message, quoted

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
_LATIN = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859_2", "cp850", "mac_roman")
_SIGNS = "\x80-\x9f¡-©«¬¯±¶¸¹³¼-¿×÷‚„…†‡ˆ‰‹›˜ˇ˘˙˛˝─-■"
# What the wrong code page gives: a sign within a word, a capital after a small letter, accents only.
_GARBLED = re.compile(
    rf"[\ufffdƒ]|[^\W\d_][{_SIGNS}][^\W\d_]|[£¥¯¼-¾][a-zà-ÿ]|[a-z][³¹¿±¾]|[a-zà-ÿ][À-ÖØ-ÞŒŠŽŸ]|[^\x00-\x7f]{{4}}"
)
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
    cells = _unusual_cells(content)
    sample = b" ".join(cells)
    # A few accented letters or currency signs are too little for the detector, which takes £ for Japanese.
    if len(re.findall(rb"[\x80-\xff]", sample)) < len(sample) / 2:
        garbled = {
            page: sum(bool(_GARBLED.search(c.decode(page, "replace"))) for c in cells) for page in _LATIN
        }
        page = min(garbled, key=garbled.__getitem__)
        if garbled[page] <= len(cells) / 20 and "\ufffd" not in content.decode(page, "replace"):
            return page
    best = from_bytes(sample, cp_isolation=_USUAL).best()
    if best is None:
        return "cp1252" if not re.search(rb"[\x81\x8d\x8f\x90\x9d]", content) else "latin-1"
    return best.encoding


def _unusual_cells(content: bytes) -> list[bytes]:
    """Some distinct cells that are not plain ASCII, as nearly all of a table is."""
    first = re.search(rb"[\x80-\xff]", content)
    start = max(0, first.start() - 100) if first else 0
    cells = re.split(rb"[,;\t\r\n\"]", content[start : start + (1 << 20)])
    return list(dict.fromkeys(cell for cell in cells if not cell.isascii()))[:2000]


def encoding_doubt(content: bytes, name: str, encoding: str) -> list[str]:
    """A warning with cells to check, if a guessed code page is not the only one that fits."""
    if encoding.startswith("utf"):
        return []
    cells = _unusual_cells(content)
    if encoding == "cp1252":
        others = [
            page for page in _LATIN[1:3] if not _GARBLED.search(b" ".join(cells).decode(page, "replace"))
        ]
        cells = [
            cell
            for cell in cells
            if re.search(rb"[\xc0-\xff]", cell)
            and any(cell.decode(page, "replace") != cell.decode(encoding, "replace") for page in others)
        ]
    if not cells:
        return []
    sample = quoted(cell.decode(encoding, "replace").strip()[:40] for cell in cells[:3])
    text = (
        f"'{name}' is not UTF-8, and is read as {encoding}: {sample}. If that looks wrong, set the encoding."
    )
    return [Message(text, "encoding", cells=sample)]
