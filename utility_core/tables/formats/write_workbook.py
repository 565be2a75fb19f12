"""A table as an Excel workbook. Text is stored as text, so no cell can run and none needs escaping."""

import datetime
import io
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.tables.formats.times import CLOCK, DAY, DURATION, is_time, parse_times, time_kind
from utility_core.tables.formats.typed import stays_text
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table

_MOST_ROWS = 1_048_575
_MOST_CHARACTERS = 32_767
_NUMBER = re.compile(r"-?([0-9]+)(\.[0-9]{1,20})?(?:(?<=[1-9])e[-+]\d\d)?")
_PACKAGE_FORMAT = re.compile(r"%.*|\$?[A-Z_][A-Z_\d]*\.?\d*|[1-9]\d*\.?\d*")
_TIME_FORMATS = {CLOCK: "hh:mm:ss", DURATION: "[h]:mm:ss"}
_DATE = re.compile(r"(19(?!00)|[2-9]\d)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def workbook_bytes(table: Table) -> bytes:
    import xlsxwriter

    check_fits(table)
    frame = table.as_written()
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Release")
        styles: dict[str, Any] = {}
        for place, (name, cells) in enumerate(frame.items()):
            _write_text(sheet, 0, place, name)
            as_text = stays_text(table, name)
            labels = cells.cat.categories
            values = [(label, "") for label in labels] if as_text else _values(labels, table.variable(name))
            for display in {display for _, display in values} - {"", *styles}:
                styles[display] = book.add_format({"num_format": display})
            if any(display for _, display in values):
                sheet.set_column(place, place, 19)  # in a narrower column, Excel shows ####
            for row, code in enumerate(cells.cat.codes.tolist(), start=1):
                value, display = values[code]
                if not isinstance(value, str):
                    sheet.write(row, place, value, styles.get(display))
                elif value:
                    _write_text(sheet, row, place, value)
    return content.getvalue()


def check_fits(table: Table) -> list[str]:
    """Raises if no sheet can hold the table. One that can holds it exactly, so there are no notes."""
    if table.rows > _MOST_ROWS:
        raise InputError(f"Excel holds {_MOST_ROWS:,} rows, and there are {table.rows:,}. Write CSV instead.")
    for name, cells in table.as_written().items():
        if cells.cat.categories.str.len().max() > _MOST_CHARACTERS:
            raise InputError(f"'{name}' has a cell that is too long for Excel. Write CSV instead.")
    return []


def _write_text(sheet: Any, row: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # The library would take it for its own markup, and write it into the file as it is.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text)


class _Exact(float):
    """The library formats numbers to 16 digits, and some need 17."""

    def __format__(self, specification: str) -> str:
        return repr(self).removesuffix(".0")


def _values(labels: pd.Index, variable: Variable) -> list[tuple[str | float | datetime.datetime, str]]:
    """Each label as a cell and its format, which is the original's where that still suits the value."""
    kind, shown = time_kind(variable.stored_as), _excel_format(variable.display or "")
    values = [_value(label) for label in labels]
    if kind in _TIME_FORMATS:
        timed = np.flatnonzero(is_time(labels, kind))
        micros = parse_times(labels[timed], kind)
        for place, time in zip(timed, () if micros is None else micros.tolist(), strict=True):
            values[place] = _Exact(time / DAY), shown or _TIME_FORMATS[kind]
        return values
    suited = float if kind is None else datetime.datetime
    return [(value, shown if shown and isinstance(value, suited) else display) for value, display in values]


def _excel_format(display: str) -> str:
    """A sheet's own format, or Excel's for a package's percentages. SPSS's 52% is 52, and SAS's is 0.52."""
    if found := re.fullmatch(r"(PCT|PERCENTN?)\d*\.?(\d\d?)?", display):
        return f"{0:.{int(found[2] or 0)}f}" + ('"%"' if found[1] == "PCT" else "%")
    return "" if _PACKAGE_FORMAT.fullmatch(display) else display


def _value(label: str) -> tuple[str | float | datetime.datetime, str]:
    """A number or date, with its format, if Excel would show the same text."""
    if found := _NUMBER.fullmatch(label):
        whole, decimals = found[1], found[2] or ""
        number = _Exact(label)
        if len(whole) <= 15 and Decimal(repr(number)) == Decimal(label) and (number or label[0] != "-"):
            padded = decimals.endswith("0") or (len(whole) > 1 and whole[0] == "0")
            display = "0" * (len(whole) if whole[0] == "0" else 1) + re.sub(r"\d", "0", decimals)
            return number, display * padded
    if (found := _DATE.fullmatch(label)) and not label.endswith(" 00:00:00"):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(label), "yyyy-mm-dd" + " hh:mm:ss" * bool(found[2])
    return label, ""
