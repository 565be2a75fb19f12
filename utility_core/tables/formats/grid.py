"""From the cells of a text file or a sheet to a table: find the header, and leave out what is no data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.formats.label_rows import label_rows
from utility_core.tables.formats.subtotals import subtotal_rows
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table, arrow_cells, clean, unique_names

SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[+-]?\d[\d.,:/-]*")


def empty_file(name: str) -> InputError:
    return InputError(f"'{name}' is empty. Give a table with a header and at least one row.")


def no_rows(name: str) -> InputError:
    return InputError(f"'{name}' has a header but no rows. Give a table with at least one row.")


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The place of the first full row or, if that is data, of a header above it that lacks some names."""
    place = first_full_row(rows)
    above = next((earlier for earlier in reversed(range(place)) if filled(rows[earlier])), None)
    if above is None or filled(rows[above]) < 2 or rows[above][0].strip().startswith("# "):
        return place
    return above if _is_data(rows[place], rows[place + 1 :]) else place


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether `row` has numbers where the later rows do, and nothing else that a header would have."""
    below = [other for other in below if list(other) != list(row)]
    numbers, recurs = [], False
    for place, cell in enumerate(cell.strip() for cell in row):
        column = [other[place].strip() for other in below if other[place:] and other[place].strip()]
        if cell in column:
            recurs = True
        elif _NUMBER.fullmatch(cell):
            numbers.append(cell)
        elif cell and sum(map(bool, map(_NUMBER.fullmatch, column))) > len(column) / 2:
            return False
    # Columns may be named by years or by their own numbers, which then ascend.
    whole = [int(cell) for cell in map(str.strip, row) if cell.isdecimal() and len(cell) < 10]
    counting = len(whole) > 1 and whole == sorted(set(whole)) and whole[-1] - whole[0] <= 10 * len(whole)
    return (recurs or bool(numbers)) and not (counting and len(whole) >= filled(row) - 1)


def first_full_row(rows: Sequence[Sequence[str]]) -> int:
    """The place of the first row that is about as full as the table's rows. Titles above it are not."""
    counts = [filled(row) for row in rows]
    usual = Counter(count for count in counts if count > 1).most_common(1)
    if not usual or usual[0][1] < counts.count(1) / 10:
        return next(place for place, count in enumerate(counts) if count)
    width = usual[0][0]
    for place, count in enumerate(counts):
        if not count:
            continue
        following = next((later for later in range(place + 1, len(rows)) if counts[later]), None)
        remark = following is not None and _is_remark(rows[place], rows[following], following > place + 1)
        # R and pandas leave the row names' header cell out or empty.
        if count >= max(2, min(width - 1, 0.75 * width)) and not remark:
            return place
        if count == 1 and width == 2 and len(rows[place]) == 2 and not rows[place][0].strip():
            return place
    return counts.index(width)


def _is_remark(row: Sequence[str], following: Sequence[str], apart: bool) -> bool:
    """Whether a line that has cells enough for a header is a title with separators in it."""
    if row[0].startswith("# "):
        return filled(row) != filled(following) or following[0].startswith("#")
    wordy = not any(cell.strip()[:1].isdigit() for cell in following)
    return filled(row) < filled(following) and (apart or row[0].strip().endswith(":")) and wordy


def assemble(
    name: str,
    header: Sequence[str],
    columns: Sequence[pa.Array | pa.ChunkedArray],
    reading: Reading,
    options: ReadOptions,
    variables: Sequence[Variable] = (),
) -> Table:
    """`variables`, if the file declares any, has one for each column."""
    notes, warnings = list(reading.notes), list(reading.warnings)
    places = [p for p, title in enumerate(header) if clean(title) or _has_cells(columns[p])]
    if not places or not len(columns[places[0]]):
        raise no_rows(name)
    titles = [clean(header[place]) for place in places]
    if repeated := [title for title, count in Counter(titles).items() if title and count > 1]:
        warnings.append(
            f"'{name}' has several columns named {quoted(repeated)}. The later ones are numbered, from (2)."
        )
    named = dict(zip(unique_names(titles), places, strict=True))
    table = Table.from_arrays({title: columns[place] for title, place in named.items()}, name)
    table = replace(table, variables={title: variables[p] for title, p in named.items() if variables})
    kept = [(title, table.frame[is_named].array) for title, is_named in zip(titles, named, strict=True)]

    cells = np.zeros(table.rows, np.int16)
    like_header = np.full(table.rows, len(kept) > 1)
    for title, column in kept:
        cells += column.codes != (0 if column.categories[0] == "" else -1)
        if like_header.any():
            like_header &= column.codes == _code(column, title)
    keep = (cells > 0) & ~like_header
    if blank := int((cells == 0).sum()):
        notes.append(f"{blank:,} empty rows were left out.")
    if like_header.any():
        notes.append(f"{int(like_header.sum()):,} repeats of the header were left out.")
    if not keep.any():
        raise no_rows(name)
    if footer := _footer(table, cells, keep):
        keep[footer] = False
        warnings.append(
            f"The last {len(footer)} line(s) of '{name}' are a note or totals, and were left out."
        )
    if len(subtotals := subtotal_rows(table, np.flatnonzero(keep))):
        keep[subtotals] = False
        warnings.append(
            f"{len(subtotals):,} line(s) of '{name}' are the totals of groups, and were left out."
        )
    if options.header_row != 0:
        warnings += _leave_out_labels(table, keep, guess=options.header_row is None)
    if keep.sum() > 2 and _is_units(table, first := int(keep.argmax())):
        keep[first] = False
        warnings.append(f"The line under the header of '{name}' holds units, and was left out.")
    if not keep.all():
        table = table.take(np.flatnonzero(keep))
    as_data = sum(_code(table.frame[column].array, column) >= 0 for column in table.columns)
    if options.header_row is None and as_data > max(1, len(kept) / 3):
        warnings.append(
            Message(
                f"The column names of '{name}' look like a row of data. If it has no header, set the header "
                "row to 0.",
                "header_row",
            )
        )
    reading = replace(reading, notes=tuple(notes), warnings=tuple(warnings))
    return replace(table, reading=reading, options=options)


def _leave_out_labels(table: Table, keep: np.ndarray, *, guess: bool) -> list[str]:
    """Takes them out of `keep`, unless the user has said where the header is. Gives the warnings."""
    rows = np.flatnonzero(keep)
    count, doubtful = label_rows(table, rows)
    found: list[str] = []
    if count and guess:
        keep[rows[:count]] = False
        text = (
            f"{count} line(s) under the header of '{table.name}' describe the columns, and were left out. To "
            "keep them as data, set the header row."
        )
        found.append(Message(text, "header_row"))
    if doubtful or (count and not guess):
        found.append(
            f"The first row of '{table.name}' may describe the columns, but counts as a person. If it is no "
            "data, remove it."
        )
    return found


def _has_cells(column: pa.Array | pa.ChunkedArray) -> bool:
    return len(column) > 0 and list(arrow_cells(column).categories[:2]) != [""]


def _code(column: pd.Categorical, label: str) -> int:
    place = int(column.categories.searchsorted(label))
    return place if place < len(column.categories) and column.categories[place] == label else -1


def _is_units(table: Table, row: int) -> bool:
    """Whether a row has only cells such as `(kg)` or `-`, which no other row has."""
    cells = {name: table.labels(name)[table.codes(name)[row]] for name in table.columns}
    return all(
        re.fullmatch(r"[(\[][^\d,]+[)\]]|[-%]", cell)
        and (table.codes(name) == table.codes(name)[row]).sum() == 1
        for name, cell in cells.items()
        if cell
    )


def _footer(table: Table, cells: np.ndarray, keep: np.ndarray) -> list[int]:
    """The last rows, if they hold only a remark or totals. A row with a few missing cells is data."""
    first = table.frame.iloc[:, 0].array
    counts = np.bincount(first.codes)
    footer = []
    for row in np.flatnonzero(keep)[:0:-1][:5]:
        label = str(first[row])
        totals = label.casefold().rstrip(":") in ("total", "totals", "grand total", "sum")
        worded = " " in label or label.startswith("#")
        remark = cells[row] == 1 and len(table.columns) > 2 and worded
        if counts[first.codes[row]] > 1 or not (totals or remark):
            break
        footer.append(int(row))
    return footer
