"""Baskets to text that reads back the same, unknown and empty baskets included."""

import csv
import io

import numpy as np

from utility_core.errors import InputError
from utility_core.output import as_text
from utility_core.rules.baskets import ONE, UNKNOWN, Baskets, token
from utility_core.rules.layout import NOTHING, head
from utility_core.rules.read import read_baskets


def _text(lists: list[list[str]], shown: dict[str, str], separator: str) -> str:
    sink = io.StringIO()
    writer = csv.writer(sink, delimiter=separator, lineterminator="\n")
    writer.writerows([shown[cell] for cell in basket] or [""] for basket in lists)
    return sink.getvalue()


def _reads_back(text: str, baskets: Baskets, separator: str) -> bool:
    """The reader makes its guesses from the head of a file, so the head settles it."""
    try:
        reading = read_baskets(head(text).encode())
    except InputError:
        return False
    lines = min(len(baskets), head(text).count("\n"))
    same = reading.baskets.to_lists() == baskets.take(np.arange(lines)).to_lists()
    return same and (reading.layout, reading.separator) == ("lines", separator)


def basket_bytes(baskets: Baskets, separator: str = ",") -> bytes:
    """One basket a line, with an unknown cell as the item's name followed by `?`."""
    lists = baskets.to_lists()
    tokens = (token(name, value) for name in baskets.items for value in (ONE, UNKNOWN))
    shown = {cell: as_text(cell) for cell in tokens}
    text = _text(lists, shown, separator)
    if _reads_back(text, baskets, separator):
        return text.encode()
    # It could be mistaken for another layout, so its first line declares this one.
    first, rest = _text(lists[:1], shown, ","), _text(lists[1:], shown, ",")
    return f"{first[:-1]},{NOTHING}\n{rest}".encode()
