"""Any supported file to baskets, with a receipt that says how it was read."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace

from utility_core.errors import InputError, quoted, suggest
from utility_core.rules.baskets import Baskets
from utility_core.rules.layout import (
    HEAD_LINES,
    LAYOUTS,
    NOTHING,
    Layout,
    find_layout,
    find_separator,
    head,
    lines_layout,
    pairs_layout,
    split,
)
from utility_core.rules.lines import from_lines, unwrap
from utility_core.rules.tabular import from_columns, from_pairs
from utility_core.rules.wording import counted
from utility_core.tables.delimited import SEPARATORS
from utility_core.tables.limits import check_shape
from utility_core.tables.read import read_table
from utility_core.tables.source import is_workbook, unpack
from utility_core.tables.table import ReadOptions, Table
from utility_core.tables.text import decode


@dataclass(frozen=True)
class BasketOptions:
    """Overrules the guesses. `None` leaves one to be made."""

    layout: str | None = None
    separator: str | None = None
    id_column: str | None = None
    item_column: str | None = None
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    member: str | None = None


@dataclass(frozen=True)
class Reading:
    name: str
    baskets: Baskets
    layout: str
    separator: str = ","
    """What stood between the items of a line, so that a release can be written the same way."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def receipt(self) -> str:
        baskets, how = self.baskets, LAYOUTS[self.layout]
        if self.layout == "lines":
            how += f", split at each {next(word for word, s in SEPARATORS.items() if s == self.separator)}"
        unknown = f", with {counted(baskets.unknown_cells, 'unknown cell')}" if baskets.unknown_cells else ""
        counts = f"{counted(len(baskets), 'basket')} of {counted(len(baskets.items), 'item')}{unknown}"
        return " ".join([f"Read '{self.name}' as {how}: {counts}.", *self.notes])


def _layout(rows: list[list[str]], name: str, options: BasketOptions) -> Layout:
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"'{name}' is empty. Give a file with one basket a line, such as 'bread,milk'.")
    if options.layout is not None and options.layout not in LAYOUTS:
        raise InputError(f"There is no layout '{options.layout}'. {suggest(options.layout, LAYOUTS)}")
    if options.layout == "lines":
        return lines_layout(rows)
    if options.item_column:
        return Layout(options.layout or "pairs", header=True)
    if options.layout == "pairs":
        return pairs_layout(rows)
    found = Layout(options.layout, header=True) if options.layout else find_layout(rows, name)
    named = options.columns or options.id_column
    return Layout("table", header=True) if named and found == Layout("lines") else found


def from_table(table: Table, layout: str, options: BasketOptions) -> Reading:
    if layout == "pairs":
        baskets, notes = from_pairs(table, options.id_column, options.item_column)
    else:
        baskets, notes = from_columns(table, options.id_column, options.columns, layout == "matrix")
    return Reading(table.name, baskets, layout, ",", (*table.reading.notes, *notes), table.reading.warnings)


def _read_sheet(content: bytes, name: str, options: BasketOptions) -> Reading:
    """A workbook or a Parquet file."""
    parquet = not is_workbook(content)
    table = read_table(content, name=name, options=ReadOptions(sheet=options.sheet, header_row=0))
    rows = [table.columns] * parquet + table.frame.head(HEAD_LINES).to_numpy().tolist()
    layout = _layout(rows, name, options)
    if layout.kind == "lines":
        layout = replace(layout, header=layout.header and not parquet)
        baskets, notes = from_lines(table.frame.to_numpy().tolist(), layout)
        return Reading(name, baskets, "lines", ",", tuple(notes), table.reading.warnings)
    if layout.header:
        table = read_table(content, name=name, options=ReadOptions(sheet=options.sheet))
    return from_table(table, layout.kind, options)


def _read_text(content: bytes, name: str, options: BasketOptions) -> Reading:
    content, _ = decode(content, name, options.encoding)
    check_shape(name, content.count(b"\n"), 1)
    text, separator = content.decode(), SEPARATORS.get(options.separator or "", options.separator)
    if separator is not None and separator not in SEPARATORS.values():
        raise InputError(f"'{separator}' cannot separate items. {suggest(separator, SEPARATORS)}")
    if text.partition("\n")[0].endswith(f",{NOTHING}") and options.layout in (None, "lines"):
        first, *rest = split(text, ",", name)
        baskets, notes = from_lines([first[:-1], *rest], Layout("lines"))
        return Reading(name, baskets, "lines", ",", tuple(notes))
    if re.match(r'(?i)\s*(\[\s*[\[{\n]|\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|%PDF)', text[:200]):
        raise InputError(f"'{name}' holds no baskets that can be read. Save it as text, one basket a line.")
    if hint := re.match(r'"?sep=([\t;,| ])"?\n', text):
        text, separator = text[hint.end() :], separator or hint[1]
    text = unwrap(text)
    sample = head(text)
    separator = separator or find_separator(sample)
    # The sample may end inside a quoted cell; faults are named when the whole is read.
    layout = _layout(split(sample, separator, name, strict=False), name, options)
    if layout.kind != "lines":
        how = ReadOptions(separator=separator, header_row=None if layout.header else 0)
        return from_table(read_table(text.encode(), name=name, options=how), layout.kind, options)
    baskets, notes = from_lines(split(text, separator, name), layout)
    titled = re.match(r"(.+\n){1,3}\n(.+\n){5}", sample) and not layout.header
    doubt = f"'{name}' may start with a title, which was read as a basket. If so, remove it."
    return Reading(name, baskets, "lines", separator, tuple(notes), (doubt,) if titled else ())


def read_baskets(
    source: str | os.PathLike[str] | bytes, options: BasketOptions | None = None, name: str | None = None
) -> Reading:
    options = options or BasketOptions()
    file = unpack(source, name, options.member)
    binary = file.content.startswith(b"PAR1\x15") or is_workbook(file.content)
    reading = (_read_sheet if binary else _read_text)(file.content, file.name, options)
    if not reading.baskets.items:
        raise InputError(f"'{file.name}' holds no item, read as {LAYOUTS[reading.layout]}. Check its layout.")
    spellings = Counter(" ".join(item.casefold().split()) for item in reading.baskets.items)
    if twins := [item for item in reading.baskets.items if spellings[" ".join(item.casefold().split())] > 1]:
        doubt = f"{quoted(twins)} differ only in case or spacing, and count as separate items."
        return replace(reading, warnings=(*reading.warnings, doubt))
    return reading
