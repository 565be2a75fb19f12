"""Constraints that the user declares, and how far a release keeps them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.measures.measure import Value
from utility_core.tables.columns import Column
from utility_core.tables.original import Original

Columns = Callable[[str], Column]

_NUMBER = r"\s*([+-]?\d+(?:\.\d+)?)?\s*"
_RANGE = re.compile(rf"(.+?)\s+in\s{_NUMBER}\.\.{_NUMBER}")
_ALLOWED = re.compile(r"(.+?)\s+in\s+\{(.*)\}")
_DEPENDENCY = re.compile(r"(.+?)\s+decides\s+(.+)")
FORMS = "'age in 0..120', 'sex in {F, M}' or 'postcode decides city'"


def _candidates(column: Column, original: Column) -> list[tuple[float, ...] | None]:
    """For each label, the original's values that it names; None for a range or a broader label."""
    if column.ordered:
        exact = zip(column.value.tolist(), column.low == column.high, strict=True)
        return [(value,) if single else column.members.get(p) for p, (value, single) in enumerate(exact)]
    if column is original:
        return [None if np.isnan(value) else (value,) for value in column.value.tolist()]
    return [column.members.get(place) for place in range(len(column.labels))]


@dataclass(frozen=True)
class Constraint:
    """A range, a set of allowed values, or that `column` decides `decided`."""

    column: str
    low: float = -np.inf
    high: float = np.inf
    allowed: frozenset[float] | None = None
    decided: str | None = None

    def violated(self, columns: Columns, original: Columns) -> np.ndarray:
        """The rows that surely break it: a cell that is unknown, or broad enough to fit, does not."""
        column = columns(self.column)
        if self.decided is not None:
            cause, effect = (
                exact_values(columns(name), original(name)) for name in (self.column, self.decided)
            )
            true = pd.DataFrame({n: original(n).row_values() for n in (self.column, self.decided)}).dropna()
            # What a value decides is what it most often goes with in the original.
            usual = true.value_counts().index.to_frame(index=False).drop_duplicates(self.column)
            expected = pd.Series(cause).map(usual.set_index(self.column)[self.decided]).to_numpy()
            return ~np.isnan(expected) & ~np.isnan(effect) & (expected != effect)
        if self.allowed is not None:
            named = _candidates(column, original(self.column))
            return np.array([bool(v) and self.allowed.isdisjoint(v or ()) for v in named])[column.codes]
        if not column.ordered:
            return np.zeros(len(column.codes), bool)
        return ((column.high < self.low) | (column.low > self.high))[column.codes]


def exact_values(column: Column, original: Column) -> np.ndarray:
    """Each row's value in the original's terms; NaN where its cell names none, or several."""
    named = _candidates(column, original)
    return np.array([values[0] if values and len(values) == 1 else np.nan for values in named])[column.codes]


def parse_constraint(text: str, original: Original) -> Constraint:
    text, resolve = text.strip(), original.table.resolve
    if found := _RANGE.fullmatch(text):
        name = resolve(found[1])
        if original.column(name).kind != "numeric":
            raise InputError(
                f"The constraint '{text}' gives a range, but '{name}' is not numeric. List its values.",
                "constraints",
            )
        return Constraint(name, float(found[2] or "-inf"), float(found[3] or "inf"))
    if found := _ALLOWED.fullmatch(text):
        column, labels = original.column(resolve(found[1])), [label.strip() for label in found[2].split(",")]
        values = column.value[column.labels.isin(labels)].tolist()
        if column.kind == "numeric":
            values += pd.to_numeric(pd.Series(labels), errors="coerce").dropna().tolist()
        if not values:
            raise InputError(
                f"'{column.name}' has none of the values in the constraint '{text}'. Check them.",
                "constraints",
            )
        return Constraint(column.name, allowed=frozenset(values))
    if (found := _DEPENDENCY.fullmatch(text)) and resolve(found[1]) != resolve(found[2]):
        return Constraint(resolve(found[1]), decided=resolve(found[2]))
    raise InputError(f"Cannot read the constraint '{text}'. Write it like {FORMS}.", "constraints")


def parse_constraints(texts: Iterable[str], original: Original) -> list[Constraint]:
    return [parse_constraint(text, original) for text in texts if text.strip()]


def consistency(constraints: Sequence[Constraint], original: Columns, released: Columns) -> Value:
    """The release's rows must be the original's, in order."""
    if not constraints:
        return "No constraint is declared."
    true = kept = 0
    for constraint in constraints:
        holds = ~constraint.violated(original, original)
        for name in filter(None, (constraint.column, constraint.decided)):
            holds &= ~np.isnan(original(name).row_values())
        true += int(holds.sum())
        kept += int((holds & ~constraint.violated(released, original)).sum())
    return kept / true if true else "No row of the original meets a declared constraint."
