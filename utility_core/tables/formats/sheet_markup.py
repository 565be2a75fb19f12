"""What an .xlsx or .ods sheet shows beside its values, which the workbook library does not report."""

import posixpath
import re
import string
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree

from utility_core.tables.formats.safe_xml import scan_xml, xml_tree
from utility_core.tables.limits import MAX_COLUMNS

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a first and a last cell. Here all count from 0."""

_PADDING = re.compile(r"0+\.0+|0[0 -]*0")
# ECMA-376, part 1, 18.8.30, without the formats that depend on the reader's locale.
_BUILT_IN = {
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    "11": "0.00E+00",
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "45": "mm:ss",
    "46": "[h]:mm:ss",
}


@dataclass
class Markup:
    height: int = 0
    width: int = 0
    """The rectangle from A1 that holds every value."""
    formats: dict[tuple[int, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    """For a column and a format other than General, the rows whose numbers have it."""
    formulas: list[tuple[int, int]] = field(default_factory=list)
    """The cells whose formula, once worked out, cannot be read as empty."""
    errors: int = 0
    """The cells that show #DIV/0! or the like."""
    hides_cells: bool = False
    merged: list[Span] = field(default_factory=list)
    """For .ods alone. The library reports those of the other formats."""


def xlsx_markup(archive: zipfile.ZipFile, sheet: str) -> Markup:
    markup, member = Markup(), _member(archive, sheet)
    if member is None:
        return markup
    displays, formats, formulas = _displays(archive), markup.formats, markup.formulas
    local_name, column_place = cache(_local_name), cache(_column_place)
    row = column = last_row = last_column = -1
    row_number = ""
    cell: dict[str, str] = {}

    # This runs for every element of a large sheet, so the commonest come first and do the least.
    def start(written: str, attributes: dict[str, str]) -> None:
        nonlocal row, row_number, column, last_row, last_column, cell
        tag = written if written == "c" or written == "v" else local_name(written)
        if tag == "c":
            cell = attributes
            if "r" not in cell:
                column += 1
            elif (column := column_place(cell["r"].removesuffix(row_number))) < 0:
                letters = cell["r"].rstrip(string.digits)
                row_number = cell["r"][len(letters) :]
                row, column = int(row_number) - 1, column_place(letters)
        elif tag == "v" or tag == "is":
            if row > last_row:
                last_row = row
            if column > last_column:
                last_column = column
            if "t" not in cell or (kind := cell["t"]) == "n":
                if displays and (display := displays.get(cell.get("s", "0"))):
                    formats[column, display].append(row)
            elif kind != "s":
                markup.errors += kind == "e"
                if formulas and formulas[-1] == (row, column):
                    formulas.pop()
        elif tag == "f" and written != "xm:f":  # which is a conditional format's
            formulas.append((row, column))
        elif tag in ("row", "col"):
            markup.hides_cells |= attributes.get("hidden") in ("1", "true")
            if tag == "row":
                row, column = int(attributes.get("r", row + 2)) - 1, -1
                row_number = str(row + 1)

    with archive.open(member) as stream:
        scan_xml(stream, start)
    markup.height, markup.width = last_row + 1, last_column + 1
    return markup


def ods_markup(archive: zipfile.ZipFile) -> dict[str, Markup]:
    """That of every sheet. A percentage has Excel's format, with two decimals."""
    sheets: dict[str, Markup] = {}
    markup, local_name = Markup(), cache(_local_name)
    row = next_row = column = 0

    def start(tag: str, written: dict[str, str]) -> None:
        nonlocal markup, row, next_row, column
        if not (tag := local_name(tag)).endswith(("table", "table-row", "table-column", "table-cell")):
            return
        attributes = {local_name(key): value for key, value in written.items()}
        if tag.endswith("table-cell"):
            end = column + int(attributes.get("number-columns-repeated", 1))
            if kind := attributes.get("value-type"):
                markup.height, markup.width = next_row, max(markup.width, end)
                markup.errors += kind == "error"
                if kind == "percentage":
                    for place in range(column, min(end, MAX_COLUMNS)):
                        markup.formats[place, "0.00%"].append(row)
            if (rows := int(attributes.get("number-rows-spanned", 1))) > 1:
                last = row + rows - 1, column + int(attributes.get("number-columns-spanned", 1)) - 1
                markup.merged.append(((row, column), last))
            column = end
        elif tag == "table":
            markup, next_row = sheets.setdefault(attributes.get("name", ""), Markup()), 0
        else:
            markup.hides_cells |= attributes.get("visibility", "visible") != "visible"
            if tag == "table-row":
                row, next_row, column = next_row, next_row + int(attributes.get("number-rows-repeated", 1)), 0

    with archive.open("content.xml") as stream:
        scan_xml(stream, start)
    return sheets


def padding(display: str) -> str | None:
    """The format without its escapes, if all that it does is add zeros, as 00000 and 0.00 do."""
    plain = re.sub(r'\\|"|;@$', "", display)
    return plain if len(plain) <= 40 and _PADDING.fullmatch(plain) else None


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


def _local_name(name: str) -> str:
    return name.rpartition(":")[2]


def _column_place(letters: str) -> int:
    """A is 0, and AA is 26. Anything but letters is -1."""
    if not letters.isalpha():
        return -1
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1])) - 1


def _xml(archive: zipfile.ZipFile, member: str) -> ElementTree.Element:
    return xml_tree(archive.read(member) if member in archive.namelist() else b"<absent/>")


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = {link.get("Id"): link.get("Target", "") for link in _xml(archive, "xl/_rels/workbook.xml.rels")}
    for entry in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            member = posixpath.join("xl", links.get(link, "")).lstrip("/")
            return member if member in archive.namelist() else None
    return None


def _displays(archive: zipfile.ZipFile) -> dict[str, str]:
    """The format of each style that has one for numbers."""
    styles = _xml(archive, "xl/styles.xml")
    codes = _BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    displays = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(place): code for place, code in enumerate(displays) if code.lower() not in ("", "general", "@")
    }
