"""What an .xlsx sheet shows beside its values, which the workbook library does not report."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

_CHUNK = 1 << 23
_PADDING = re.compile(r"0+\.0+|0[0 -]*0")
_BUILT_IN = {"2": "0.00"}
_UNCOMPUTED = re.compile(
    rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^>]*/>)\s*(?:<(?:\w+:)?v\s*/>|<v></v>)?\s*</(?:\w+:)?c>"
)
_EMPTY_TEXT = re.compile(rb't="str"[^>]*>\s*<f\b[^>]*(?:/>|>[^<]*</f>)\s*(?:<v\s*/>|<v></v>)')
_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^>]*hidden="(?:1|true)"')


@dataclass
class Markup:
    padded: list[tuple[int, int, str]] = field(default_factory=list)
    """The row, column (from 0) and format of each cell whose format adds zeros, such as 00000."""
    uncomputed: int = 0
    """The formulas that no spreadsheet has worked out."""
    errors: int = 0
    """The cells that show #DIV/0! or the like."""
    hides_cells: bool = False


def sheet_markup(archive: zipfile.ZipFile, sheet: str) -> Markup:
    markup, member = Markup(), _member(archive, sheet)
    if member is None:
        return markup
    displays = _padding_styles(archive)
    styled = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>]*? s="(%s)"' % b"|".join(displays))
    for chunk in _rows(archive, member):
        markup.hides_cells |= b"hidden=" in chunk and bool(_HIDDEN.search(chunk))
        markup.errors += chunk.count(b' t="e"')
        if b"f>" in chunk or b"<f " in chunk:
            markup.uncomputed += len(_UNCOMPUTED.findall(chunk)) - len(_EMPTY_TEXT.findall(chunk))
        for letters, row, style in styled.findall(chunk) if displays else ():
            markup.padded.append((int(row) - 1, column_number(letters) - 1, displays[style]))
    return markup


def column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))


def as_displayed(number: float, display: str) -> str | None:
    """2100 as 02100 under the format 00000. None if the format would round it."""
    whole, point, decimals = display.partition(".")
    if point:
        text = f"{number:0{len(display) + (number < 0)}.{len(decimals)}f}"
        return text if float(text) == number else None
    if number < 0 or number % 1:
        return None
    digits = f"{int(number):0{whole.count('0')}d}"
    extra = len(digits) - whole.count("0")
    rest = iter(digits[extra:])
    return digits[:extra] + "".join(next(rest) if mark == "0" else mark for mark in whole)


def _rows(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """The sheet's XML in pieces that end with a row."""
    rest = b""
    with archive.open(member) as stream:
        while chunk := stream.read(_CHUNK):
            whole, end, rest = (rest + chunk).rpartition(b"row>")
            yield whole + end
    yield rest


def _xml(archive: zipfile.ZipFile, member: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(member) if member in archive.namelist() else b"<absent/>")


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = {link.get("Id"): link.get("Target", "") for link in _xml(archive, "xl/_rels/workbook.xml.rels")}
    for entry in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            member = posixpath.join("xl", links.get(link, "")).lstrip("/")
            return member if member in archive.namelist() else None
    return None


def _padding_styles(archive: zipfile.ZipFile) -> dict[bytes, str]:
    styles = _xml(archive, "xl/styles.xml")
    codes = _BUILT_IN | {
        own.get("numFmtId", ""): re.sub(r'\\|"|;@$', "", own.get("formatCode", ""))
        for own in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    displays = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % place: own for place, own in enumerate(displays) if _PADDING.fullmatch(own[:40])}
