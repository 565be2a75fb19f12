"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from dataclasses import replace
from itertools import zip_longest

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.tables.grid import SAMPLE_ROWS, assemble, empty_file, filled, find_header
from utility_core.tables.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from utility_core.tables.source import DAMAGED, ChoiceNeeded
from utility_core.tables.table import Reading, ReadOptions, Table


def read_workbook(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    try:
        if content.startswith(b"PK"):
            _check_size(name, zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = tuple(book.sheet_names)
        if options.sheet is not None and options.sheet not in sheets:
            message = f"'{name}' has no sheet '{options.sheet}'. {suggest(options.sheet, sheets)}"
            raise ChoiceNeeded(message, sheets, "sheet")
        heights = {
            s: book.get_sheet_by_name(s).height for s in ([options.sheet] if options.sheet else sheets)
        }
        # A cover sheet or a list of codes is much shorter than the table that it describes.
        sheet = next(s for s, height in heights.items() if 2 * height >= max(heights.values()))
        cells = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except (CalamineError, *DAMAGED) as error:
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
    columns = [
        pa.array([_text(cell) for cell in column], pa.string())
        for column in zip_longest(*cells[header_row:], fillvalue="")
    ]
    warnings = []
    if options.sheet is None and (others := [s for s in sheets if s != sheet and heights[s] > 1]):
        warnings.append(
            Message(f"Sheet '{sheet}' of '{name}' was read. To read {quoted(others)}, choose it.", "sheet")
        )
    reading = replace(
        reading,
        format="workbook",
        sheet=sheet,
        sheets=sheets,
        header_row=header_row,
        warnings=tuple(warnings),
    )
    return assemble(name, header, columns, reading, options)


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
                    number = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
                    columns = max(columns, number)
                numbers = re.findall(rb'row r="(\d+)"[^>]*>\s*<(?:\w+:)?c [^/>]*>', chunk)
                rows = max([rows, *map(int, numbers)])
                check_shape(name, rows, columns, MAX_SHEET_CELLS)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell)
