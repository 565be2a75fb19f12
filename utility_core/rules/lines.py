"""Baskets kept one a line."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from utility_core.rules.baskets import Baskets, read_token
from utility_core.rules.layout import NOTHING, Layout, count_in, head
from utility_core.tables.table import clean

_REMARKS = re.compile(r"(?:\s*(?:#|%|@[A-Z]).*\n)+")
_FENCE = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_WRAPPINGS = (
    re.compile(r"^[ \t]*(?:[A-Za-z]{0,12}[ _-]?\d+):[ \t]+(.*)$", re.MULTILINE),  # T1: bread, milk
    re.compile(r"^[ \t]*[\[{](.*)[\]}][ \t]*$", re.MULTILINE),  # [bread, milk]
    re.compile(r'^"([^"\n]+)"$', re.MULTILINE),  # "bread,milk"
)
_PYTHON_QUOTES = re.compile(r"(?:^|(?<=, ))'([^'\"\n]*)'(?=,|$)", re.MULTILINE)


def unwrap(text: str) -> str:
    """`text` without a code fence, remarks at its top, or a label, brackets or quotes on every line."""
    if fenced := _FENCE.fullmatch(text):
        text = fenced[1]
    if (remarks := _REMARKS.match(text)) and remarks.end() < len(text) and re.match(r"\s*([#%] |@)", text):
        text = "\n" * remarks.group().count("\n") + text[remarks.end() :]
    for wrapping in _WRAPPINGS:
        lines = [line for line in head(text).split("\n") if line.strip()]
        if lines and all(map(wrapping.fullmatch, lines)):
            text = _PYTHON_QUOTES.sub(r'"\1"', wrapping.sub(r"\1", text))
    return text


def _unpacked(rows: list[list[str]]) -> list[list[str]]:
    """Where all of a basket stands in one cell beside its label, that cell's items."""
    cells = [row[0] for row in rows if row]
    inner = next((sign for sign in ",;|" if any(sign in cell for cell in cells)), None)
    if inner is None or any(any(row[1:]) for row in rows):
        return rows
    return [[name.strip(" '\"") for name in "".join(row).strip("[]{}").split(inner)] for row in rows]


def from_lines(rows: list[list[str]], layout: Layout) -> tuple[Baskets, list[str]]:
    """The baskets, and notes on what was passed over."""
    notes = []
    kept = [row for row in rows if any(map(str.strip, row)) or row == [""]]
    if blank := len(rows) - len(kept):
        notes.append(f"{blank:,} empty line(s) were left out; a line of only {NOTHING} is an empty basket.")
    if layout.header:
        notes.append("The first line is a header.")
        kept = kept[1:]
    if layout.labelled:
        notes.append("The first cell of each line names the basket.")
        kept = _unpacked([row[1:] for row in kept])
    if layout.counted:
        notes.append("The number before a basket's items counts them.")
        kept = [row[1:] if layout.header or count_in("".join(row[:1])) is not None else row for row in kept]
    codes, tokens = pd.factorize(np.fromiter(chain.from_iterable(kept), object))
    places = np.repeat(np.arange(len(kept), dtype=np.int32), [len(row) for row in kept])
    meanings = [read_token(clean(token)) for token in tokens]
    baskets = Baskets.from_cells(len(kept), places, codes, meanings)
    if repeats := int(np.array([bool(name) for name, _ in meanings], bool)[codes].sum()) - baskets.cells.nnz:
        notes.append(f"{repeats:,} repeat(s) of an item within a basket count once.")
    return baskets, notes
