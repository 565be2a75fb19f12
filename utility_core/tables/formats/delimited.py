"""CSV, TSV and their kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from utility_core.errors import InputError
from utility_core.tables.formats.grid import SAMPLE_ROWS, assemble, empty_file, filled, find_header
from utility_core.tables.formats.separator import declared_separator, find_separator, given_separator
from utility_core.tables.formats.text import decode
from utility_core.tables.limits import MAX_ROWS, check_shape
from utility_core.tables.table import Reading, ReadOptions, Table

_SAMPLE_BYTES = 1 << 21
_BATCH_CELLS = 1 << 20
_TEXT = pa.dictionary(pa.int32(), pa.string())

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def read_delimited(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    line_end = "\r\n" if re.search(rb"\r\x00{0,3}\n", content[: content.find(b"\n") + 1]) else "\n"
    content, encoding, doubts = decode(content, name, options.encoding)
    warnings: list[str] = [*doubts]
    if content.startswith(b"```"):  # pasted from a chat or a README
        content = content[content.find(b"\n") :].rstrip().removesuffix(b"```")
    if not re.search(rb"\S", content):
        raise empty_file(name)
    if re.match(rb"\s*(\[\s*\{|\{\s*\"|<\?xml|<!doctype|<html)", content[:200], re.IGNORECASE):
        raise InputError(f"'{name}' is not a table of rows and columns. Save it as CSV, Excel or Parquet.")
    declared, content = declared_separator(content)
    separator = given_separator(options.separator) or declared or find_separator(content)

    sample = _sample(content, separator, SAMPLE_ROWS + (options.header_row or 0))
    rows = [row for _, _, row in sample]
    if not any(map(filled, rows)):
        raise empty_file(name)
    if options.header_row is None:
        place = find_header(rows)
    else:
        place = next((i for i, (_, last, _) in enumerate(sample) if last >= options.header_row), len(rows))
        if place == len(rows) or (options.header_row and not filled(rows[place])):
            raise InputError(
                f"Line {options.header_row} of '{name}' is empty. Give the header's line number."
            )
    header, header_row, skipped = rows[place], sample[place][0], sample[place][1]
    if options.header_row == 0:
        header, header_row, skipped, place = [""] * max(map(len, rows)), 0, 0, -1
    header = _fit_header(header, [row for row in rows[place + 1 :] if filled(row)])
    check_shape(name, 0, len(header))
    lines = content.count(b"\n") - skipped
    if lines > MAX_ROWS and (b'"' not in content or lines > 3 * MAX_ROWS):
        check_shape(name, lines, 1)

    start = 0
    for _ in range(skipped):
        start = content.find(b"\n", start) + 1 or len(content)
    columns = _parse_regular(content, start, separator, len(header))
    if columns is None:
        columns = _parse_irregular(name, content, skipped, separator, len(header), warnings)
    check_shape(name, len(columns[0]), len(columns))
    _check_quotes(name, content, separator, columns)
    reading = replace(
        reading,
        encoding=encoding,
        separator=separator,
        line_end=line_end,
        header_row=header_row,
        warnings=tuple(warnings),
    )
    return assemble(name, header, columns, reading, options)


def _records(content: bytes, separator: str, strict: bool = False) -> Iterator[tuple[int, int, list[str]]]:
    """Each record with its first and last line."""
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors="ignore")
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=_padded(content, separator), strict=strict
    )
    last = 0
    try:
        for row in reader:
            yield last + 1, reader.line_num, row
            last = reader.line_num
    except csv.Error as error:
        raise csv.Error(last + 1) from error


def _padded(content: bytes, separator: str) -> bool:
    """Whether spaces after a separator belong to it, as they must where a quote follows them."""
    if separator == " ":
        return True
    return (
        b'"' in content
        and b' "' in content
        and bool(re.search(rb'[\n%s] +"' % re.escape(separator.encode()), content))
    )


def _sample(content: bytes, separator: str, rows: int) -> list[tuple[int, int, list[str]]]:
    records = list(islice(_records(content[:_SAMPLE_BYTES], separator), rows))
    return records[:-1] if len(content) > _SAMPLE_BYTES and len(records) > 1 else records


def _fit_header(header: list[str], body: list[list[str]]) -> list[str]:
    """Make the header as wide as the rows, where the difference has a known cause."""
    if not body:
        return header
    width = Counter(map(len, body)).most_common(1)[0][0]
    usual = [row for row in body if len(row) == width]
    if width <= len(header):
        return header if filled(header[width:]) else header[:width]
    if not any(filled(row[len(header) :]) for row in usual):
        return header + [""] * (width - len(header))
    if width == len(header) + 1 and len({row[0] for row in usual}) == len(usual):  # R's row names
        return ["", *header]
    return header


def _parse_regular(content: bytes, start: int, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """Arrow's quick reading, or None for a file that it would refuse or misread."""
    quotes = b'"' in content
    if _padded(content, separator):
        return None
    names = [str(place) for place in range(width)]
    try:
        columns = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quotes),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, _TEXT), null_values=[]),
        ).columns
    except pa.ArrowInvalid:
        return None
    return columns


def _parse_irregular(
    name: str, content: bytes, skipped: int, separator: str, width: int, warnings: list[str]
) -> list[pa.ChunkedArray]:
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    batch: list[list[str]] = []
    short: list[int] = []
    rows = 0

    def flush() -> None:
        for place, column in enumerate(chunks):
            column.append(pa.array([row[place] for row in batch], pa.string()).dictionary_encode())
        check_shape(name, rows, width)
        batch.clear()

    try:
        for first, last, row in _records(content, separator):
            if last <= skipped:
                continue
            if len(row) != width:
                if not filled(row) or (len(row) < width and row[0].startswith("# ")):
                    continue
                if last > first:
                    raise csv.Error(first)
                if filled(row[width:]):
                    raise InputError(
                        f"'{name}', line {first:,}, has {len(row)} cells where the header has {width}. "
                        f"Put quotes round a value that holds {separator!r}, or set the separator or the "
                        "header row.",
                        "separator",
                        "header_row",
                    )
                if len(row) < width:
                    short.append(first)
                row = (row + [""] * width)[:width]
            batch.append(row)
            rows += 1
            if len(batch) * width >= _BATCH_CELLS:
                flush()
    except csv.Error as error:
        raise _open_quote(name, error) from error
    flush()
    if short:
        warnings.append(
            f"{len(short):,} line(s) of '{name}' have fewer cells than the header, first line {short[0]:,}. "
            "Their last cells are read as empty: check that no cell is missing earlier in the line."
        )
    return [pa.chunked_array(column) for column in chunks]


def _holds(columns: list[pa.ChunkedArray], pattern: str) -> bool:
    chunks = (chunk for column in columns for chunk in column.chunks)
    return any(pc.any(pc.match_substring_regex(chunk.dictionary, pattern)).as_py() for chunk in chunks)


def _check_quotes(name: str, content: bytes, separator: str, columns: list[pa.ChunkedArray]) -> None:
    """An unclosed quote swallows the lines after it into one cell, and lenient parsers let it."""
    if b'"' in content and _holds(columns, r"\n"):
        try:
            for _ in _records(content, separator, strict=True):
                pass
        except csv.Error as error:
            raise _open_quote(name, error) from error


def _open_quote(name: str, error: csv.Error) -> InputError:
    return InputError(
        f"'{name}', line {error.args[0]:,}, opens a quote that is not properly closed, or has an overlong "
        'cell. Close the quote, and double any " inside a value.'
    )
