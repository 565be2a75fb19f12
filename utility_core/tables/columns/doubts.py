"""Cells of an original that may be misread, each with the change of roles that would settle it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from utility_core.errors import Message, quoted
from utility_core.tables.columns.codes import likely_codes
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.spellings import merges
from utility_core.tables.table import Table

_MOST_SPELLINGS = 20_000
_FEWEST_DATES, _FAR_DAYS, _MOST_TOGETHER, _HEAP = 20, 3 * 365, 3, 5
_NEGATIVE = re.compile(r"-([1-9]|([6-9])\2+|9+[6-8])")
_HIGH = re.compile(r"([789])\1+|9+[678]")


@dataclass(frozen=True)
class Doubt:
    column: str
    remedy: Literal["missing", "merge_spellings"]
    """The field of `Roles` to add the column to."""
    cells: tuple[str, ...]
    message: Message


@dataclass(frozen=True)
class CodeProposal:
    columns: tuple[str, ...]
    message: Message


def code_proposal(table: Table, columns: Iterable[Column]) -> CodeProposal | None:
    names = tuple(column.name for column in columns if likely_codes(column))
    if not names:
        return None
    text = (
        f"In '{table.name}', the whole numbers of {quoted(names, 12)} may be codes, but are read as "
        "quantities. If they are codes, read them as categories."
    )
    return CodeProposal(names, Message(text, "categorical", values=names))


def marks_summary(table: Table, columns: Sequence[Column], target: str | None) -> Message | None:
    """How the words that stand among numbers were read, for all columns at once."""
    marked = [column for column in columns if column.marks]
    if not marked:
        return None
    cells = quoted(dict.fromkeys(mark for column in marked for mark in column.marks))
    text = f"'{table.name}' has {cells} among its numbers."
    if numbers := [column.name for column in marked if column.ordered]:
        text += f" In {quoted(numbers, 12)} such a cell is a missing code, and counts in no mean."
    if not (few := [column.name for column in marked if not column.ordered]):
        return Message(text, cells=cells)
    text += f" With few different numbers, {quoted(few, 12)} {'are' if few[1:] else 'is'} read as categories"
    if target not in few:
        return Message(f"{text}: for a quantity, set the type.", "numeric", cells=cells)
    text += f". So such a cell is a class of '{target}': if it means no answer, mark it as missing."
    return Message(text, "missing", cells=cells)


def column_warnings(table: Table, column: Column) -> list[str]:
    """All that may have been misread in it."""
    return [*column.warnings, *(doubt.message for doubt in column_doubts(table, column))]


def column_doubts(table: Table, column: Column) -> list[Doubt]:
    where = f"'{column.name}' in '{table.name}'"
    if codes := likely_missing_codes(column):
        count, cells = column.counts[column.labels.isin(codes)].sum(), quoted(codes)
        text = (
            f"{where} has {count:,} cell(s) of {cells}, apart from all its other numbers. They count as "
            "numbers: if they mean 'not recorded', mark them as missing."
        )
        return [Doubt(column.name, "missing", codes, Message(text, "missing", cells=cells))]
    if not column.ordered and len(column.labels) <= _MOST_SPELLINGS and (found := merges(table, column.name)):
        cells = "; ".join(f"'{rare}' beside '{usual}'" for rare, usual in list(found.items())[:3])
        text = (
            f"{where} spells a category in several ways: {cells}. Each spelling counts as a category of its "
            "own, which changes k and l. If they mean the same, merge them."
        )
        message = Message(text, "merge_spellings", cells=cells)
        return [Doubt(column.name, "merge_spellings", tuple(found), message)]
    return []


def likely_missing_codes(column: Column) -> tuple[str, ...]:
    """Numbers such as -9 and 999 that stand apart from all the others."""
    if column.kind != "numeric" or len(column.distinct) < 3:
        return ()
    values = column.distinct
    negative, rest = values[values < 0], values[values >= 0]
    found = []
    if 0 < len(negative) <= 4 and len(rest) > 1 and all(_NEGATIVE.fullmatch(f"{v:g}") for v in negative):
        # Just below the others, -1 may be a number like them, unless it is heaped.
        heaped = _count(column, negative[-1]) > max(4, 3 * _count(column, rest[0])) and len(rest) > 10
        if rest[0] - negative[-1] > 2 * np.median(np.diff(rest)) or heaped:
            found += negative.tolist()
    high = 0
    while high < min(4, len(rest) - 2) and _HIGH.fullmatch(f"{rest[-1 - high]:.15g}"):
        high += 1
    for count in range(high, 0, -1):
        others, first = rest[:-count], rest[-count]
        far = first - others[-1] > np.ptp(others)
        heaped = first - others[-1] > 3 * np.median(np.diff(others)) and _count(column, first) > max(
            4, 3 * _count(column, others[-1])
        )
        if far or heaped:
            found += rest[-count:].tolist()
            break
    return tuple(column.labels[np.isin(column.value, found) & (column.low == column.high)])


def placeholder_dates(column: Column, people: np.ndarray) -> tuple[str, ...]:
    """Dates that stand years apart from the others, and are heaped or such as 1900-01-01.

    `people` says how many have each label.
    """
    if column.kind != "date" or len(dates := column.distinct) < _FEWEST_DATES:
        return ()
    near = np.searchsorted(dates, column.value + _FAR_DAYS) - np.searchsorted(dates, column.value - _FAR_DAYS)
    days = np.floor(np.nan_to_num(column.value)).astype(np.int64).astype("M8[D]")
    year = (days + 2).astype("M8[Y]")
    unlikely = (days <= year) & ((year <= np.datetime64("1900")) | (year >= np.datetime64("2099")))
    middle = (dates[len(dates) // 20] < column.value) & (column.value < dates[-1 - len(dates) // 20])
    apart = ~column.missing & ~middle & (near <= _MOST_TOGETHER)
    return tuple(column.labels[apart & (unlikely | (people >= _HEAP))])


def _count(column: Column, value: float) -> int:
    return int(column.counts[column.value == value].sum())
