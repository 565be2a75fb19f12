"""Rows under a header that describe the columns, as survey tools and statistics packages write them.

To drop a person is worse than to keep a label, so a row goes only where it says that it is labels. Being
unlike the other rows is not enough: so is a person who refused every question.
"""

import re
from typing import Literal

import numpy as np

from utility_core.tables.table import Table

MOST_LABEL_ROWS = 3
_SAMPLE = 200
# No person has a different word of their own, and none for "unknown", in so many columns of numbers.
_DECISIVE_COLUMNS = 5

_IMPORT_ID = re.compile(r'\{\s*"?ImportId"?\s*:.*\}')  # Qualtrics
_NUMBER = re.compile(r"[^\w]{0,3}\d[\d\W]*(?:[TZeE][\d\W]*)*")
_NO_ANSWER = re.compile(
    r"(?i)\b(unknown|missing|not?|none|never|n/?a|nan|null|refus\w+|declin\w+|withheld|suppressed|redacted"
    r"|un(stated|recorded|specified|available|disclosed|sure)|other|don.?t|didn.?t|under|over|about|approx\w*)\b"
)
_DESCRIBES = re.compile(
    r"(?i)\w.*[?:]$|\b(age|sex|gender|date|name|id|number|income|weight|height|score|status|level|code|type"
    r"|respondent|response|in (years|months|days|kg|cm))\b"
)


def label_rows(table: Table, rows: np.ndarray) -> tuple[int, bool]:
    """How many of `rows`, from the first, are labels; and whether the next one may be."""
    # At least two rows must be left to compare with.
    top = rows[: max(0, min(MOST_LABEL_ROWS, len(rows) - 2))]
    count = 0
    for place, row in enumerate(top):
        cells = list(_cells(table, row).values())
        if cells and all(map(_IMPORT_ID.fullmatch, cells)) and place < 2:
            count = place + 1
    for place in range(count, len(top)):
        verdict = _judge(table, int(top[place]), rows[place + 1 :])
        if verdict != "labels":
            return count, verdict == "doubtful"
        count += 1
    return count, False


def _cells(table: Table, row: int) -> dict[str, str]:
    cells = {name: str(table.frame[name].array[row]) for name in table.columns}
    return {name: cell for name, cell in cells.items() if cell}


def _judge(table: Table, row: int, below: np.ndarray) -> Literal["labels", "doubtful", "data"]:
    cells = _cells(table, row)
    if len(cells) < 2 or any(map(_NUMBER.fullmatch, cells.values())):
        return "data"
    if any((table.codes(name)[below] == table.codes(name)[row]).any() for name in cells):
        return "data"
    above_numbers, describing, repeats = set(), set(), False
    for name, cell in cells.items():
        others = [other for other in table.labels(name)[table.codes(name)[below[:_SAMPLE]]] if other]
        repeats |= len(set(others)) <= len(others) / 2
        if _NO_ANSWER.search(cell) or not any(map(str.isalpha, cell)):
            continue
        if sum(bool(_NUMBER.fullmatch(other)) for other in others) > len(others) / 2:
            above_numbers.add(name)
        # `Group A` above `Group B` describes nothing.
        if _describes(cell, name) and sum(_describes(other, name) for other in others) <= len(others) / 10:
            describing.add(name)
    words = len({cells[name] for name in above_numbers})
    if words >= _DECISIVE_COLUMNS or (describing & above_numbers and len(describing) > len(cells) / 2):
        return "labels"
    if repeats and len(describing) == len(cells):
        return "labels"
    return "doubtful" if words >= 2 or describing & above_numbers else "data"


def _describes(cell: str, name: str) -> bool:
    """Whether `cell` is a question, speaks of a variable, or spells out its column's name."""
    stems = re.findall(r"[^\W\d_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return bool(_DESCRIBES.search(cell)) or any(re.search(rf"(?i)\b{stem}", cell) for stem in stems)
