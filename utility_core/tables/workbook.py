"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from itertools import zip_longest
from typing import Any
from xml.etree.ElementTree import ParseError

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.tables.grid import SAMPLE_ROWS, assemble, empty_file, filled, find_header
from utility_core.tables.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.sheet_markup import Markup, as_displayed, column_number, sheet_markup
from utility_core.tables.source import DAMAGED, ChoiceNeeded
from utility_core.tables.table import Table


def read_workbook(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            _check_size(name, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet, warnings = _choose_sheet(name, book, options.sheet)
        own = book.get_sheet_by_name(sheet)
        cells, merged = own.to_python(skip_empty_area=False), own.merged_cell_ranges or []
        markup = sheet_markup(archive, sheet) if archive else Markup()
    except (CalamineError, ParseError, *DAMAGED) as error:
        raise InputError(
            f"'{name}' is a damaged or password-protected workbook. Save it again, or as CSV."
        ) from error
    head = [[_text(cell) for cell in row] for row in cells[: SAMPLE_ROWS + (options.header_row or 0)]]
    if not any(map(filled, head)):
        raise empty_file(name)
    header_row = find_header(head) + 1 if options.header_row is None else options.header_row
    if header_row >= len(cells):
        raise InputError(f"'{name}', sheet '{sheet}', has no rows below row {header_row}. Choose another.")
    header = head[header_row - 1] if header_row else [""] * len(head[0])
    check_shape(name, len(cells), len(header), MAX_SHEET_CELLS)
    for row, place, display in markup.padded:
        if row < len(cells) and place < len(header) and type(number := cells[row][place]) in (int, float):
            cells[row][place] = _Padded(as_displayed(number, display) or _text(number))  # type: ignore[arg-type]
    notes = _fill_merged(name, cells, [span for span in merged if span[0][0] >= header_row])
    columns, variables = [], []
    for column in zip_longest(*cells[header_row:], fillvalue=""):
        columns.append(pa.array([_text(cell) for cell in column], pa.string()))
        variables.append(Variable(stored_as="string" if all(type(cell) is str for cell in column) else None))
    where = f"Sheet '{sheet}' of '{name}'"
    if markup.uncomputed:
        warnings.append(
            f"{where} has {markup.uncomputed:,} formula(s) with no stored value, which are read as empty. "
            "Open the file in a spreadsheet and save it again."
        )
    if markup.errors:
        warnings.append(f"{where} has {markup.errors:,} cell(s) with an error, which are read as empty.")
    if markup.hides_cells:
        warnings.append(
            f"{where} has hidden rows or columns. They are read: anyone with the file can see them."
        )
    reading = replace(
        reading,
        sheet=sheet,
        sheets=tuple(book.sheet_names),
        header_row=header_row,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )
    return assemble(name, header, columns, reading, options, variables)


class _Padded(str):
    """A number, as its format shows it."""


def _choose_sheet(name: str, book: CalamineWorkbook, given: str | None) -> tuple[str, list[str]]:
    sheets = tuple(book.sheet_names)
    if given is not None and given not in sheets:
        raise ChoiceNeeded(f"'{name}' has no sheet '{given}'. {suggest(given, sheets)}", sheets, "sheet")
    grids = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    hidden = [about.name for about in grids if about.visible != SheetVisibleEnum.Visible]
    shown = [given] if given else [about.name for about in grids if about.name not in hidden] or hidden
    if not shown:
        raise empty_file(name)
    heights = {sheet: book.get_sheet_by_name(sheet).height for sheet in shown}
    # A cover sheet or a list of codes is much shorter than the table that it describes.
    sheet = next(own for own, height in heights.items() if 2 * height >= max(heights.values()))
    warnings: list[str] = []
    if others := [own for own in shown if own != sheet and heights[own] > 1]:
        text = f"Sheet '{sheet}' of '{name}' was read. To read {quoted(others)}, choose it."
        warnings.append(Message(text, "sheet"))
    if unread := [own for own in hidden if own != sheet]:
        text = (
            f"'{name}' also holds the hidden sheet(s) {quoted(unread)}, which anyone with the file can open. "
            "Nothing here has read or checked them."
        )
        warnings.append(Message(text, "sheet"))
    return sheet, warnings


def _fill_merged(name: str, cells: list[list[Any]], spans: list[tuple[tuple[int, int], ...]]) -> list[str]:
    """A merged cell is shown in all its rows, but stored in the first. One across a row is a remark."""
    tall = [(top, left, bottom, right) for (top, left), (bottom, right) in spans if bottom > top]
    width = len(cells[0])
    check_shape(name, sum(min(bottom, len(cells)) - top for top, _, bottom, _ in tall) // width, width)
    for top, left, bottom, right in tall:
        for row in cells[top : bottom + 1] if left < width else ():
            row[left : right + 1] = [cells[top][left]] * len(row[left : right + 1])
    return [f"{len(tall):,} merged cells are read in each of their rows."] if tall else []


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """The reader allocates a sheet's whole rectangle, which two far-apart cells can make vast."""
    check_bytes(name, sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.namelist():
        if not entry.startswith("xl/worksheets/") or not entry.endswith(".xml"):
            continue
        rows = columns = 0
        with archive.open(entry) as stream:
            while chunk := stream.read(1 << 23) + stream.readline(200):
                for letters in set(re.findall(rb'c r="([A-Z]{1,3})\d+"[^/>]*>', chunk)):
                    columns = max(columns, column_number(letters))
                numbers = re.findall(rb'row r="(\d+)"[^>]*>\s*<(?:\w+:)?c [^/>]*>', chunk)
                rows = max([rows, *map(int, numbers)])
                check_shape(name, rows, columns, MAX_SHEET_CELLS)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell)
