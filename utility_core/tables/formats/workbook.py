"""Excel and OpenDocument workbooks."""

import inspect
import io
import zipfile
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.tables.formats.grid import SAMPLE_ROWS, assemble, empty_file, filled, find_header
from utility_core.tables.formats.safe_xml import BAD_XML
from utility_core.tables.formats.sheet_cells import Padded, cell_text, sheet_column
from utility_core.tables.formats.sheet_markup import (
    Markup,
    Span,
    as_displayed,
    ods_markup,
    padding,
    xlsx_markup,
)
from utility_core.tables.formats.source import DAMAGED, ChoiceNeeded
from utility_core.tables.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from utility_core.tables.reading import Reading, ReadOptions
from utility_core.tables.table import Table


def read_workbook(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    try:
        book = _Book(name, content)
        sheet, warnings = _choose_sheet(name, book, options.sheet)
        loaded, markup = book.load(sheet)
        cells = loaded.to_python(skip_empty_area=False)
        merged = markup.merged if book.is_ods else loaded.merged_cell_ranges or []
    except InputError:
        raise
    except (CalamineError, ValueError, *BAD_XML, *DAMAGED) as error:
        raise InputError(
            f"'{name}' is a damaged or password-protected workbook. Save it again, or as CSV."
        ) from error
    head = [[cell_text(cell) for cell in row] for row in cells[: SAMPLE_ROWS + (options.header_row or 0)]]
    if not any(map(filled, head)):
        raise empty_file(name)
    header_row = find_header(head) + 1 if options.header_row is None else options.header_row
    if header_row >= len(cells):
        raise InputError(f"'{name}', sheet '{sheet}', has no rows below row {header_row}. Choose another.")
    header = head[header_row - 1] if header_row else [""] * len(head[0])
    check_shape(name, len(cells), len(header), MAX_SHEET_CELLS)
    uncomputed = sum(
        row >= len(cells) or place >= len(header) or cells[row][place] == "" for row, place in markup.formulas
    )
    displays = _apply_formats(cells, markup, header_row)
    notes = _fill_merged(name, cells, [span for span in merged if span[0][0] >= header_row])
    by_column = enumerate(zip_longest(*cells[header_row:], fillvalue=""))
    columns, variables = zip(
        *(sheet_column(column, displays.get(place), ods=book.is_ods) for place, column in by_column),
        strict=True,
    )
    where = f"Sheet '{sheet}' of '{name}'"
    if uncomputed:
        warnings.append(
            f"{where} has {uncomputed:,} formula(s) with no stored value, which are read as empty. "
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
        sheets=tuple(book.file.sheet_names),
        header_row=header_row,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )
    return assemble(name, header, columns, reading, options, variables)


class _Book:
    """A workbook whose sheets are measured before they are loaded.

    The library allocates a sheet's whole rectangle, which two far-apart cells can make vast.
    """

    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        self._markups: dict[str, Markup] = {}
        self._last: tuple[str, CalamineSheet] | None = None
        self.is_ods = self._archive is not None and "content.xml" in self._archive.namelist()
        if self._archive:
            check_bytes(name, sum(entry.file_size for entry in self._archive.infolist()))
            if self.is_ods:  # whose sheets are all loaded as it is opened
                self._markups = ods_markup(self._archive)
        for markup in self._markups.values():
            check_shape(name, markup.height, markup.width, MAX_SHEET_CELLS)
        self.file = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def load(self, sheet: str) -> tuple[CalamineSheet, Markup]:
        if sheet not in self._markups:
            self._markups[sheet] = xlsx_markup(self._archive, sheet) if self._archive else Markup()
        markup = self._markups[sheet]
        check_shape(self._name, markup.height, markup.width, MAX_SHEET_CELLS)
        if self._last is None or self._last[0] != sheet:
            # Before 0.12, python-calamine always loads merged cells. It has none for OpenDocument.
            asks = "load_merged_cells" in inspect.signature(self.file.get_sheet_by_name).parameters
            merges = {"load_merged_cells": not self.is_ods} if asks else {}
            self._last = sheet, self.file.get_sheet_by_name(sheet, **merges)
        return self._last[1], markup


def _choose_sheet(name: str, book: _Book, given: str | None) -> tuple[str, list[str]]:
    sheets = tuple(book.file.sheet_names)
    if given is not None and given not in sheets:
        raise ChoiceNeeded(f"'{name}' has no sheet '{given}'. {suggest(given, sheets)}", sheets, "sheet")
    grids = [about for about in book.file.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    hidden = [about.name for about in grids if about.visible != SheetVisibleEnum.Visible]
    shown = [given] if given else [about.name for about in grids if about.name not in hidden] or hidden
    if not shown:
        raise empty_file(name)
    heights = {sheet: book.load(sheet)[0].height for sheet in shown}
    # A cover sheet or a list of codes is much shorter than the table that it describes.
    sheet = next(title for title, height in heights.items() if 2 * height >= max(heights.values()))
    warnings: list[str] = []
    if others := [title for title in shown if title != sheet and heights[title] > 1]:
        text = f"Sheet '{sheet}' of '{name}' was read. To read {quoted(others)}, choose it."
        warnings.append(Message(text, "sheet"))
    if unread := [title for title in hidden if title != sheet]:
        text = (
            f"'{name}' also holds the hidden sheet(s) {quoted(unread)}, which anyone with the file can open. "
            "Nothing here has read or checked them."
        )
        warnings.append(Message(text, "sheet"))
    return sheet, warnings


def _fill_merged(name: str, cells: list[list[Any]], spans: list[Span]) -> list[str]:
    """A merged cell is shown in all its rows, but stored in the first. One across a row is a remark."""
    tall = [(top, left, bottom, right) for (top, left), (bottom, right) in spans if bottom > top]
    width = len(cells[0])
    check_shape(name, sum(min(bottom, len(cells)) - top for top, _, bottom, _ in tall) // width, width)
    for top, left, bottom, right in tall:
        for row in cells[top : bottom + 1] if left < width else ():
            row[left : right + 1] = [cells[top][left]] * len(row[left : right + 1])
    return [f"{len(tall):,} merged cells are read in each of their rows."] if tall else []


def _apply_formats(cells: list[list[Any]], markup: Markup, header_row: int) -> dict[int, str]:
    """Pad the numbers whose format adds zeros, and give the format that most of each other column's have."""
    displays = {}
    for (place, display), rows in markup.formats.items():
        if place >= len(cells[0]):
            continue
        rows = [row for row in rows if header_row <= row < len(cells)]
        if zeros := padding(display):
            for row in rows:
                if type(number := cells[row][place]) in (int, float):
                    cells[row][place] = Padded(as_displayed(number, zeros) or cell_text(number))
        elif rows and 2 * len(rows) > sum(type(row[place]) is not str for row in cells[header_row:]):
            displays[place] = display
    return displays
