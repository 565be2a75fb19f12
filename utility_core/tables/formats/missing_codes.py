"""Missing codes in a written file. None may pass for a number, and each stays distinct if it can."""

import math
import string
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import quoted
from utility_core.tables.columns.values import reads_as_number
from utility_core.tables.table import Table


def numeric_codes(table: Table, name: str) -> list[str]:
    """The column's missing codes that a reader would take for numbers."""
    if not (missing := table.variable(name).missing):
        return []
    cells = table.labels(name)[table.labels(name).isin(missing)]
    return cells[reads_as_number(cells)].tolist()


def without_numeric_codes(table: Table) -> Table:
    """The table with blanks for `numeric_codes`, for a format that cannot declare them."""
    blanks = {name: dict.fromkeys(numeric_codes(table, name), "") for name in table.columns}
    blanked = table.respelled(blanks)
    raw = dict(table.raw)
    for name in raw.keys() - blanked.raw.keys():  # the other cells stay as they were written
        raw[name] = pd.Categorical(np.where(blanked.frame[name] == "", "", raw[name].astype(object)))
    return replace(blanked, raw=raw)


def blanked_notes(table: Table) -> list[str]:
    codes = {name: found for name in table.columns if (found := numeric_codes(table, name))}
    if not codes:
        return []
    count = sum(int(table.frame[name].isin(found).sum()) for name, found in codes.items())
    examples = list(dict.fromkeys(code for found in codes.values() for code in found))
    return [
        f"{count:,} cell(s) of {quoted(list(codes))} hold a missing code ({quoted(examples)}), and are left "
        "blank so that nobody takes them for numbers. SPSS and Stata files keep such codes apart."
    ]


def stata_tags(codes: Sequence[str]) -> dict[str, str]:
    """A letter for each code, as in Stata's .a to .z. There are none for codes beyond the 26th."""
    letters = {f".{letter}": letter for letter in string.ascii_lowercase}
    tags = {code: letters.pop(code.lower()) for code in codes if code.lower() in letters}
    return tags | dict(zip((code for code in codes if code not in tags), letters.values(), strict=False))


def spss_codes(codes: dict[str, float | None], recorded: np.ndarray) -> tuple[dict[str, float], list[Any]]:
    """A number for each code, and their declaration. Codes keep their numbers if SPSS can declare them."""
    taken = np.abs([0, *recorded, *(number for number in codes.values() if number is not None)]).max()
    # Such as -999, -998: beyond all values, so that one range can declare any number of them.
    lowest = 1 - 10.0 ** math.ceil(math.log10(min(taken, 1e14) + len(codes) + 2))
    spare = [lowest + place for place in range(len(codes))]
    unused = iter(spare)
    numbers = {code: next(unused) if number is None else number for code, number in codes.items()}
    if (declared := _declaration(sorted(set(numbers.values())), recorded)) is not None:
        return numbers, declared
    numbers = dict(zip(codes, spare, strict=False))
    declared = _declaration(sorted(numbers.values()), recorded)
    return ({}, []) if declared is None else (numbers, declared)


def _declaration(codes: list[float], recorded: np.ndarray) -> list[Any] | None:
    """SPSS declares three codes, or a range and one code."""
    if np.isin(codes, recorded).any():
        return None
    if len(codes) <= 3:
        return codes
    for ranged, single in ((codes, []), (codes[1:], codes[:1]), (codes[:-1], codes[-1:])):
        if not ((recorded >= ranged[0]) & (recorded <= ranged[-1])).any():
            return [{"lo": ranged[0], "hi": ranged[-1]}, *single]
    return None
