"""Telling from its first lines how a file keeps its baskets."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from utility_core.errors import InputError

YES = frozenset({"1", "1.0", "1,0", "true", "t", "yes", "y", "x"})
NO = frozenset({"0", "0.0", "0,0", "false", "f", "no", "n", ""})
FLAGS = YES | NO | {"?"}
HEAD_LINES = 2000
NOTHING = '""'
"""A line of only this is an empty basket. After a comma on the first line, it declares the plain layout."""

_SALE = r"trans|transaction|txn|basket|order|invoice|receipt|bill|ticket|cart|sale|purchase|session"
_KEY = r"id|no\.?|nr\.?|num|number|#"
_GOODS = r"item|product|article|goods|sku"
SALE_NAME = re.compile(rf"(?i)tid|({_SALE})[\s_.-]*({_KEY}|code|ref|reference|key)?")
ID_NAME = re.compile(
    rf"{SALE_NAME.pattern}|(t|(customer|member|user|row)[\s_.-]*)?({_KEY})?|index|unnamed: 0"
)
ITEM_NAME = re.compile(rf"(?i)({_GOODS})(s|\(s\))?[\s_.-]*(id|name|description|list)?")
ITEM_CODE = re.compile(
    rf"(?i)({_GOODS}|stock|part)[\s_.-]*({_KEY}|code|key)|sku|upc|ean|gtin|plu|isbn|asin|bar[\s_-]?code"
)
ITEM_TITLE = re.compile(rf"(?i)(line[\s_.-]*)?({_GOODS})s?[\s_.-]*(name|title|desc|description)?|description")
_NUMBERED_NAME = re.compile(r"(?i)(item|product|article|column|col|v)[\s_.-]*\d+")
_LABEL = re.compile(r"(?i)(t|tid|txn|trans|transaction|basket|order)[\s_-]*\d+")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
# Among items that are numbers, a few lines could start with their own length by chance.
_FEWEST_COUNTED_NUMBERS = 10


@dataclass(frozen=True)
class Layout:
    kind: str
    header: bool = False
    labelled: bool = False
    """For lines: each starts with its basket's name, which is no item."""
    counted: bool = False
    """For lines: the number of its items stands before them."""


def names_items(header: str) -> bool:
    return any(pattern.fullmatch(header) for pattern in (ITEM_NAME, ITEM_CODE, ITEM_TITLE))


def head(text: str) -> str:
    return "".join(islice(io.StringIO(text[:4_000_000], newline=None), HEAD_LINES))


def split(text: str, separator: str, name: str, strict: bool = True) -> list[list[str]]:
    """One list of cells for each line."""
    lines = io.StringIO(text, newline=None)
    if separator == " " and '"' not in text:
        return [line.split() for line in lines]
    # Blanks after a closing quote are harmless, but would stop a strict reader.
    reader = csv.reader((line.strip(" \n") + "\n" for line in lines), delimiter=separator,
                        skipinitialspace=True, strict=strict)  # fmt: skip
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise InputError(
            f"Cannot read line {len(rows) + 1:,} of '{name}': {error}. Check that its quotes are in pairs."
        ) from error
    return rows


def _trimmed(rows: list[list[str]]) -> list[list[str]]:
    rows = [[cell.strip() for cell in row] for row in rows]
    return [row for row in rows if any(row)]


def _width(row: list[str]) -> int:
    return max(place for place, cell in enumerate(row) if cell) + 1


def _names_columns(first: list[str], body: list[list[str]]) -> bool:
    """Whether `first` is a header: words that no later line repeats."""
    names = set(first) - {""}
    return bool(body) and not all(map(_NUMBER.fullmatch, names)) and all(map(names.isdisjoint, body))


def _is_matrix(first: list[str], body: list[list[str]]) -> bool:
    key = next((place for place, cell in enumerate(first) if cell and ID_NAME.fullmatch(cell)), 0)
    if len({tuple(row[key : key + 1]) for row in body}) == len(body):
        body = [row[:key] + row[key + 1 :] for row in body]
    cells = Counter(cell.casefold() for row in body for cell in row)
    # A few stray cells among 0s and 1s are faults to be named, not categories.
    binary = cells["0"] + cells["1"] > 0.9 * cells.total()
    flags = binary or (not YES.isdisjoint(cells) and FLAGS.issuperset(cells))
    return flags and not {cell.casefold() for cell in first} <= FLAGS


def _is_padded(body: list[list[str]]) -> bool:
    """Whether these are baskets that a spreadsheet filled out to one width."""
    columns = Counter(cell for column in zip(*body, strict=False) for cell in set(column) if cell)
    distinct = all(len(set(row[: _width(row)]) - {""}) == _width(row) for row in body)
    return distinct and any(count > 1 for cell, count in columns.items() if not _NUMBER.fullmatch(cell))


def lines_layout(rows: list[list[str]]) -> Layout:
    """One basket a line: with a header such as `TID, Items` or `Item 1, Item 2`? With labels?"""
    first, *body = _trimmed(rows)
    names = [cell for cell in first[1:] if cell]
    itemish = [bool(ITEM_NAME.fullmatch(cell) or _NUMBERED_NAME.fullmatch(cell)) for cell in first if cell]
    if _names_columns(first, body):
        if ID_NAME.fullmatch(first[0]) and names and all(itemish[-len(names) :]):
            return Layout("lines", header=True, labelled=True)
        if all(itemish) and (len(first) >= max(map(_width, body)) or ITEM_NAME.fullmatch(first[0])):
            return Layout("lines", header=True)
    starts = [row[0] for row in (first, *body)]
    others = {cell for row in (first, *body) for cell in row[1:] if cell}
    unique = len(set(starts)) == len(starts) > 2 and bool(others) and others.isdisjoint(starts)
    numbered = all(map(str.isdecimal, starts)) and not any(map(str.isdecimal, others))
    named = all(map(_LABEL.fullmatch, starts)) and not any(map(_LABEL.fullmatch, others))
    return Layout("lines", labelled=unique and (numbered or named))


def count_in(cell: str) -> int | None:
    found = re.fullmatch(r"\s*(\d{1,6})([.,]0+)?\s*", cell)
    return int(found[1]) if found else None


def counted_layout(rows: list[list[str]]) -> Layout | None:
    """For lines that give the number of their items first, or after their label."""
    rows = _trimmed(rows)
    for place in (0, 1):
        counts = [count_in("".join(row[place : place + 1])) for row in rows]
        header = counts[0] is None
        body, counts = rows[header:], counts[header:]
        items = [list(filter(None, row[place + 1 :])) for row in body]
        right = sum(count == len(item) for count, item in zip(counts, items, strict=True))
        # A column of one number, such as a transaction's or a year's, may equal the width.
        telling = len(set(counts) - {None}) > 1 and (not place or len({row[0] for row in body}) == len(body))
        numbers = any(map(_NUMBER.fullmatch, chain.from_iterable(items)))
        if telling and right >= 0.95 * len(body) and (not numbers or len(body) >= _FEWEST_COUNTED_NUMBERS):
            return Layout("lines", header=header, labelled=bool(place), counted=True)
    return None


def pairs_layout(rows: list[list[str]]) -> Layout:
    first, *body = _trimmed(rows)
    named = any(cell and (ID_NAME.fullmatch(cell) or ITEM_NAME.fullmatch(cell)) for cell in first)
    coded = all(any(map(str.isdigit, row[0])) for row in body) and not any(map(str.isdigit, first[0]))
    return Layout("pairs", header=named or (coded and bool(body)))


def _unheaded(rows: list[list[str]], name: str) -> Layout:
    """Lines of one length with no header: baskets, pairs, or a table that has lost its header."""
    starts = [row[0] for row in rows]
    if all(_width(row) == 2 for row in rows) and len(set(starts)) < len(starts):
        ends = {row[1] for row in rows}
        if any(all(map(code.fullmatch, starts)) and not all(map(code.fullmatch, ends))
               for code in (_NUMBER, _LABEL)):  # fmt: skip
            return Layout("pairs")
        runs = 1 + sum(one != other for one, other in pairwise(starts))
        if all(any(map(str.isdigit, start)) for start in starts) and (
            runs == len(set(starts)) or ends.isdisjoint(starts)
        ):
            raise InputError(
                f"Every line of '{name}' has two cells, which could be a basket of two items or a "
                "transaction and its item. Choose the layout: lines or pairs.",
                "layout",
            )
    if sum(len(set(row) - {""}) < sum(map(bool, row)) for row in rows) > max(2, len(rows) / 2):
        raise InputError(
            f"Most lines of '{name}' repeat a value, as a table without a header would. Add a line that "
            "names the columns, or choose the layout lines.",
            "layout",
        )
    return lines_layout(rows)


def find_layout(rows: list[list[str]], name: str) -> Layout:
    """The layout of a file that starts with `rows`, which are not all empty."""
    rows = _trimmed(rows)
    lines = lines_layout(rows)
    # A title or two may stand above a table's header.
    titles = next((place for place, row in enumerate(rows[:6]) if sum(map(bool, row)) > 1), 0)
    first, *body = rows[titles:]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    # A few odd lines do not make a table a list of baskets: the table reader will name them.
    even = width > 1 and sum(len(row) != width for row in body) <= len(body) // 10
    if not even or not (width - 1 <= len(first) and _width(first) <= width):
        return lines
    if any(cell.endswith("?") and cell.strip("?") for row in body for cell in row[:1]):
        return lines
    if _is_matrix(first, body):
        return Layout("matrix", header=True)
    if not _names_columns(first, body):
        return _unheaded(rows, name)
    ids = [place for place, cell in enumerate(first[:width]) if cell and ID_NAME.fullmatch(cell)]
    repeated = any(len({row[place] for row in body if len(row) > place}) < len(body) for place in ids)
    if repeated and (_width(first) == 2 or any(map(names_items, first))):
        return Layout("pairs", header=True)
    if lines.header or lines.labelled or (_is_padded(body) and not all(first)):
        return lines
    if _is_padded(body) and any(not row[-1] for row in body):
        return lines
    return Layout("table", header=True)
