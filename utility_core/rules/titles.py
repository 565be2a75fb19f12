"""A title above baskets. One item on a line of its own looks much the same, so a title must show more."""

import re
from collections import Counter
from itertools import chain

from utility_core.rules.layout import lines_layout

_MOST_LINES = 3
_FEWEST_BASKETS = 3
_TITLE_WORDS = re.compile(
    r"(?i):$|\b(baskets?|transactions?|sales|purchases|orders|receipts|report|export(ed)?|data|dataset"
    r"|generated|created|source|week|(19|20)\d\d)\b"
)


def title_lines(rows: list[list[str]]) -> int:
    """How many of a file's first `rows` are a title, with the empty ones that follow it."""
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    filled = [place for place, row in enumerate(cells) if row]
    for count in range(min(_MOST_LINES, len(filled) - _FEWEST_BASKETS), 0, -1):
        top, body = [cells[p] for p in filled[:count]], [cells[p] for p in filled[count:]]
        if not all(rows[place][0].strip() and _is_wordy(cells[place]) for place in filled[:count]):
            continue
        if any(_is_header(rows[place], [rows[p] for p in filled[count:]]) for place in filled[:count]):
            continue
        items = set(chain.from_iterable(body))
        if all(map(str.isdecimal, items)) and not any(row[0].isdecimal() for row in top):
            return filled[count]
        if not items.isdisjoint(chain.from_iterable(top)):
            continue
        gaps = filled[-1] - filled[count] + 1 - len(body)
        apart = filled[count] > filled[count - 1] + 1 and gaps <= len(body) // 10
        # `Basket 1: tea` is no title above `Basket 2: jam`.
        unusual = sum(map(_has_title_words, body)) <= max(1, len(body) // 10)
        headed = lines_layout([rows[place] for place in filled[count:]]).header
        if apart or headed or (unusual and all(map(_has_title_words, top))):
            return filled[count]
    return 0


def may_be_title(rows: list[list[str]]) -> bool:
    """Whether the first basket is one item of several words, which no other basket has."""
    first, *body = [cells for row in rows if (cells := [cell.strip() for cell in row if cell.strip()])]
    alone = len(first) == 1 and " " in first[0] and not any(first[0] in row for row in body)
    return alone and len(body) >= _FEWEST_BASKETS


def _is_wordy(row: list[str]) -> bool:
    return any(map(str.isalpha, "".join(row)))


def _has_title_words(row: list[str]) -> bool:
    return bool(_TITLE_WORDS.search(" ".join(row)))


def _is_header(row: list[str], body: list[list[str]]) -> bool:
    """Whether `row` may name the columns of `body`."""
    width, count = Counter(map(len, body)).most_common(1)[0]
    names = sum(bool(cell.strip()) for cell in row)
    even = count >= 0.9 * len(body) and len(row) <= width + 1
    full = sum(all(map(str.strip, other)) for other in body) > len(body) / 2
    fits = even and names > 1 and (full or names >= 0.75 * len(row))
    return fits or lines_layout([row, *body]).header
