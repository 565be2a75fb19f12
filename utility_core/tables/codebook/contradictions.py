"""Cells that a codebook rules out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.errors import Message, quoted
from utility_core.tables.codebook.codebook import Codebook, category_places
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import value_text
from utility_core.tables.columns.marks import INFINITE
from utility_core.tables.columns.values import MISSING, POINT, matches, parse_span, plain_numbers, set_members
from utility_core.tables.reading import Variable

_LONGEST_CELL = 40


@dataclass(frozen=True)
class Contradiction:
    column: str
    row: int
    """The first, from 1."""
    cell: str
    rows: int
    fault: str
    """What ends the sentence "It holds 'x', which..."."""


def is_checked(variable: Variable) -> bool:
    """Whether a codebook says anything of the column that a cell could contradict."""
    bounded = (variable.minimum, variable.maximum) != (None, None)
    typed = variable.schema_type is not None and variable.kind != "categorical"
    return bool(variable.categories) or bounded or typed or variable.schema_type == "year"


def contradiction(
    column: Column, variable: Variable, *, released: bool = False, allowed: Iterable[str] = ()
) -> Contradiction | None:
    """The first kind of fault that the column has. A hidden cell, a set and a range that could fit are none.

    A release may hold means, the `allowed` labels of a hierarchy, or mostly words of its own.
    """
    labels = column.labels
    judged = ~matches(labels, r"\**") & ~is_among(labels, variable.missing)
    judged &= ~labels.isin([*allowed, *map(variable.shown, variable.missing)])
    faults = (
        _category_faults(labels, variable)
        if variable.categories
        else _number_faults(column, variable, whole=variable.schema_type == "integer" and not released)
    )
    for fault, bad in faults.items():
        bad = bad & judged
        rows = int(column.counts[bad].sum())
        recoded = (
            released and 2 * rows > len(column.codes) and np.isnan(plain_numbers(labels[bad], POINT)).all()
        )
        if rows and not recoded:
            row = int(bad[column.codes].argmax())
            return Contradiction(column.name, row + 1, labels[column.codes[row]], rows, fault)
    return None


def first_contradictions(
    codebook: Codebook, names: Iterable[str], find: Callable[[str, Variable], Contradiction | None]
) -> list[Contradiction]:
    variables = ((name, codebook.variable(name)) for name in names)
    return list(filter(None, (find(name, variable) for name, variable in variables if is_checked(variable))))


def contradiction_message(found: list[Contradiction], table: str, codebook: str, remedy: str) -> Message:
    first, *others = found
    cell = quoted([first.cell[:_LONGEST_CELL] + "…" * (len(first.cell) > _LONGEST_CELL)])
    text = (
        f"'{table}' contradicts '{codebook}': in data row {first.row:,}, '{first.column}' holds {cell}, "
        f"which {first.fault}. "
    )
    if first.rows > 1:
        text += f"The column has {first.rows:,} such cells. "
    if others:
        text += f"The codebook is also contradicted in {quoted(other.column for other in others)}. "
    return Message(text + remedy, "codebook", cells=f"{cell}, which {first.fault}")


def _category_faults(labels: pd.Index, variable: Variable) -> dict[str, np.ndarray]:
    def known(cells: Iterable[str]) -> np.ndarray:
        index = pd.Index([*cells], dtype="str")
        return (category_places(index, variable) >= 0) | index.isin([*variable.other_spellings.values()])

    bad = ~known(labels) & ~matches(labels, r".+\*")
    if variable.coded:  # among numbers, NA is no code
        bad &= ~matches(labels, MISSING)
    for place in np.flatnonzero(bad & matches(labels, r".+(?:[-–,;~|]|to).+|[\[{<>].*|.*\+")).tolist():
        span = parse_span(labels[place]) if variable.coded else None
        bad[place] = not ((span and span.form == "range") or known(set_members(labels[place])).all())
    return {f"is none of its categories ({quoted(variable.categories)})": bad}


def _number_faults(column: Column, variable: Variable, *, whole: bool) -> dict[str, np.ndarray]:
    labels = column.labels
    low, high = (column.low, column.high) if column.ordered else (plain_numbers(labels, POINT),) * 2
    faults = {}
    if column.ordered or variable.schema_type == "year":
        what = "date" if column.kind == "date" else "number"
        form = f" in the format {variable.date_format}" if variable.date_format else ""
        faults[f"is no {what}{form}"] = np.isnan(low) & ~matches(labels, f"{MISSING}|{INFINITE}")
    elif len(column.unread):  # a release whose text has made the column categorical
        faults["is no number or date"] = np.isin(np.arange(len(labels)), column.unread)
    if variable.minimum is not None:
        faults[f"is below its minimum of {value_text(column, variable.minimum)}"] = high < variable.minimum
    if variable.maximum is not None:
        faults[f"is above its maximum of {value_text(column, variable.maximum)}"] = low > variable.maximum
    if whole:
        faults["is no whole number"] = (low == high) & (low != np.round(low))
    return faults
