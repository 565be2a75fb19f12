"""An expression's value in every row, by interval arithmetic.

A cell gives the least and the most that it could stand for. A condition is 0 or 1, so an unknown one is the
interval from 0 to 1, and `and`, `or` and `not` follow Kleene's logic.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.dates import DateStyle, plain_dates
from utility_core.tables.columns.values import POINT, plain_numbers
from utility_core.tables.constraints.syntax import COMPARISONS, Node

Columns = Callable[[str], Column]
Type = Literal["number", "date", "condition"]

_ROUNDING = 1e-14
"""Of its operands, what a sum or product may be off by: 0.1 + 0.2 is 0.3, and files keep 15 digits."""
_WITH_DATES: dict[tuple[Type, str, Type], Type] = {
    ("date", "-", "date"): "number",
    ("date", "-", "number"): "date",
    ("date", "+", "number"): "date",
    ("number", "+", "date"): "date",
}


@dataclass(frozen=True)
class Interval:
    """For each row, or for all at once. NaN is unknown."""

    type: Type
    low: np.ndarray
    high: np.ndarray
    error: np.ndarray | float = 0.0


def _condition(surely: np.ndarray, surely_not: np.ndarray) -> Interval:
    return Interval("condition", np.asarray(surely, float), 1.0 - surely_not)


def _negated(condition: Interval) -> Interval:
    return Interval("condition", 1 - condition.high, 1 - condition.low)


def _numbers(texts: Sequence[str]) -> np.ndarray:
    return plain_numbers(pd.Index(texts, dtype="str"), POINT)


def exact_values(column: Column, original: Column) -> np.ndarray:
    """Each row's value in the original's terms; NaN where its cell names none, or several."""
    return (column.value if _in_same_terms(column, original) else column.single_values())[column.codes]


def _in_same_terms(column: Column, original: Column) -> bool:
    return not column.ordered and column.categories is original.categories


def spellings(label: str, original: Column) -> set[str | float]:
    """A category may be named by its cell, by its code or label, or by the number that one of those is."""
    texts = {label, original.other_spellings.get(label, label), original.declared.shown(label)}
    return {*texts, *(float(text) for text in texts if _is_number(text))}


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


class Evaluator:
    """`columns` gives the rows to judge, and `original` the columns in whose light they were read."""

    def __init__(self, columns: Columns, original: Columns) -> None:
        self._columns, self._original = columns, original

    def condition(self, node: Node) -> Interval:
        value = self.value(node)
        if value.type != "condition":
            raise InputError("It needs a comparison, such as 'age >= 18', where it has only a value.")
        return value

    def value(self, node: Node) -> Interval:
        """Raises InputError if the types do not fit, whatever the rows hold."""
        if node.op in ("number", "text"):
            return self._literal(node, "number" if node.op == "number" else "date")
        if node.op == "column":
            return self._cells(node.text)
        first, *others = node.operands
        if node.op == "missing":
            return self._missing(first.text)
        if node.op == "not":
            return _negated(self.condition(first))
        if node.op in ("and", "or"):
            a, b = map(self.condition, node.operands)
            join = np.minimum if node.op == "and" else np.maximum
            return Interval("condition", join(a.low, b.low), join(a.high, b.high))
        if node.op == "in":
            return self._among(first, others)
        if node.op == "decides":
            return self._decides(first.text, others[0].text)
        with np.errstate(all="ignore"):
            if node.op in COMPARISONS:
                return self._comparison(node.op, first, others[0])
            return _arithmetic(node.op, self.value(first), self.value(others[0]))

    def _literal(self, node: Node, wanted: Type) -> Interval:
        if wanted == "date":
            value = plain_dates(pd.Index([node.text], dtype="str"), DateStyle())[0]
            # 01/02/2024 means two days, and a bare number none.
            if node.op == "number" or np.isnan(value) or not node.text[:4].isdecimal():
                raise InputError(f"'{node.text}' is no date. Write one like '2024-12-31'.")
            return Interval("date", value, value)
        value = np.float64(node.text) if node.op == "number" else _numbers([node.text])[0]
        if np.isnan(value):
            raise InputError(f"'{node.text}' is no number. Compare numbers with numbers.")
        return Interval("number", np.asarray(value), np.asarray(value))

    def _categories(self, name: str) -> list[tuple[str, ...]]:
        """For each label, the categories that it may stand for; none if that is unknown."""
        column, original = self._columns(name), self._original(name)
        known, declared = original.categories.tolist(), set(original.declared.categories)
        # A word that the original lacks may be a broader label. Among listed codes, a number is only itself.
        coded = bool(declared) and original.declared.coded
        named: list[tuple[float, ...]]
        if _in_same_terms(column, original):
            named = [() if np.isnan(value) else (value,) for value in column.value.tolist()]
        else:
            named = [column.members.get(place, ()) for place in range(len(column.labels))]
        return [
            ()
            if is_state or (not label.strip("*") and label not in original.star_values)
            else tuple(known[int(value)] for value in values)
            or (label,) * (label in declared or (coded and _is_number(label)))
            for label, values, is_state in zip(
                column.labels.tolist(), named, column.coded.tolist(), strict=True
            )
        ]

    def _cells(self, name: str) -> Interval:
        column, original = self._columns(name), self._original(name)
        low, high = np.full((2, len(column.labels)), np.nan)
        if not original.ordered:
            codes = [[self._code(label, original) for label in labels] for labels in self._categories(name)]
            usable = not original.categories.size or not all(
                np.isnan(self._code(label, original)) for label in original.categories
            )
            if not usable:
                raise InputError(f"'{name}' is not numeric. Test its values with ==, != or in (...).")
            low, high = (np.array([end(own or [np.nan]) for own in codes]) for end in (min, max))
        elif column.ordered:
            low, high = column.low, column.high
            if (low < high).any():
                open_low, open_high = column.excluded_ends()
                low = np.where(open_low, np.nextafter(low, np.inf), low)
                high = np.where(open_high, np.nextafter(high, -np.inf), high)
            if original.kind == "date" and (original.distinct % 1).any() and not (column.distinct % 1).any():
                high = np.nextafter(high + 1, -np.inf)  # a day stands for any of its times
        return Interval(
            "date" if original.kind == "date" else "number", low[column.codes], high[column.codes]
        )

    @staticmethod
    def _code(label: str, original: Column) -> float:
        return next((name for name in spellings(label, original) if isinstance(name, float)), np.nan)

    def _missing(self, name: str) -> Interval:
        column, original = self._columns(name), self._original(name)
        # Tools suppress a cell by emptying it, so an empty one is missing only if the original has some too.
        empty = _unrecorded(column) & _unrecorded(original).any()
        starred = column.labels.str.fullmatch(r"\*+") & ~column.labels.isin(original.star_values)
        coded = column.coded | column.labels.isin(original.marks)
        present = ~column.missing & ~starred & ~coded
        if (
            original.missing.any() or original.marks
        ) and not column.ordered:  # a broader label may cover the missing too
            present &= not original.ordered and np.array(list(map(bool, self._categories(name))))
        return _condition((coded | empty)[column.codes], present[column.codes])

    def _among(self, subject: Node, listed: Sequence[Node]) -> Interval:
        if subject.op != "column":
            return self._equals_any(self.value(subject), listed)
        column, original = self._columns(subject.text), self._original(subject.text)
        texts = [node.text for node in listed]
        states = is_among(pd.Index(texts, dtype="str"), original.missing_codes)
        listed = [node for node, state in zip(listed, states, strict=True) if not state]
        if original.ordered:
            found = self._equals_any(self._cells(subject.text), listed)
            values = {float(self._literal(node, self._cells(subject.text).type).low) for node in listed}
            sets = column.members if column.ordered else {}
            apart = [place for place, members in sets.items() if values.isdisjoint(members)]
            inside, outside = found.low > 0, (found.high == 0) | np.isin(column.codes, apart)
        else:
            wanted = {*texts, *(float(node.text) for node in listed if node.op == "number")}
            hits = [
                {not wanted.isdisjoint(spellings(label, original)) for label in labels}
                for labels in self._categories(subject.text)
            ]
            inside, outside = (
                np.array([hit == {end} for hit in hits])[column.codes] for end in (True, False)
            )
        if states.any():
            named = is_among(column.labels, texts)
            inside = inside | (column.coded & named)[column.codes]
            outside = outside | (column.coded & ~named)[column.codes]
        return _condition(inside, outside)

    def _equals_any(self, subject: Interval, listed: Sequence[Node]) -> Interval:
        inside, outside = np.zeros(np.shape(subject.low), bool), ~np.isnan(subject.low)
        for node in listed:
            equal = _compare("==", subject, self._literal(node, subject.type))
            inside, outside = inside | (equal.low > 0), outside & (equal.high == 0)
        return _condition(inside, outside)

    def _comparison(self, op: str, left: Node, right: Node) -> Interval:
        if left.op in ("number", "text") and right.op not in ("number", "text"):
            return self._comparison(op.translate(str.maketrans("<>", "><")), right, left)
        labelled = [node.op == "column" and not self._original(node.text).ordered for node in (left, right)]
        if op == "!=":
            return _negated(self._comparison("==", left, right))
        if op == "==" and right.op in ("number", "text"):
            return self._among(left, [right])
        if op == "==" and all(labelled):
            a, b = (
                np.array([own[0] if len(own) == 1 else "" for own in self._categories(node.text)], object)[
                    self._columns(node.text).codes
                ]
                for node in (left, right)
            )
            known = (a != "") & (b != "")
            return _condition(known & (a == b), known & (a != b))
        first = self.value(left)
        second = self._literal(right, first.type) if right.op in ("number", "text") else self.value(right)
        if (first.type == "date") != (second.type == "date"):
            raise InputError("It compares a date with a number. A date minus a date is a number of days.")
        return _compare(op, first, second)

    def _decides(self, cause: str, effect: str) -> Interval:
        """A value decides what it most often goes with in the original."""
        if cause == effect:
            raise InputError(f"It names '{cause}' twice. Name two columns.")
        true = pd.DataFrame({name: self._original(name).row_values() for name in (cause, effect)}).dropna()
        usual = true.value_counts().index.to_frame(index=False).drop_duplicates(cause).set_index(cause)
        given = pd.Series(exact_values(self._columns(cause), self._original(cause)))
        expected = given.map(usual[effect]).to_numpy(float)
        if self._original(effect).ordered:
            return _compare("==", self._cells(effect), Interval("number", expected, expected))
        actual = exact_values(self._columns(effect), self._original(effect))
        return _condition(actual == expected, np.abs(actual - expected) > 0)


def _unrecorded(column: Column) -> np.ndarray:
    """The labels that are blank, but neither a mark of suppression nor unreadable."""
    unrecorded = column.blank & ~column.labels.str.startswith("*")
    unrecorded[column.unread] = False
    return unrecorded


def _compare(op: str, a: Interval, b: Interval) -> Interval:
    if op in (">", ">="):
        return _compare(op.replace(">", "<"), b, a)
    error = a.error + b.error
    below, not_below = a.high < b.low - error, a.low >= b.high - error
    above, not_above = a.low > b.high + error, a.high <= b.low + error
    if op == "==":
        return _condition(not_below & not_above, below | above)
    return _condition(below, not_below) if op == "<" else _condition(not_above, above)


def _arithmetic(op: str, a: Interval, b: Interval) -> Interval:
    result: Type | None = "number"
    if "date" in (a.type, b.type) and not (result := _WITH_DATES.get((a.type, op, b.type))):
        raise InputError("A date can only have days added, or days or another date taken away.")
    assert result
    size_a, size_b = (np.nan_to_num(np.maximum(abs(x.low), abs(x.high)), posinf=0) for x in (a, b))
    if op in "+-":
        low, high = (a.low + b.low, a.high + b.high) if op == "+" else (a.low - b.high, a.high - b.low)
        return Interval(result, low, high, a.error + b.error + _ROUNDING * size_a + _ROUNDING * size_b)
    combine = np.multiply if op == "*" else np.divide
    ends = np.broadcast_arrays(*(combine(x, y) for x in (a.low, a.high) for y in (b.low, b.high)))
    undefined = np.where((op == "/") & (b.low <= 0) & (b.high >= 0), np.nan, 0)
    low, high = np.min(ends, axis=0) + undefined, np.max(ends, axis=0) + undefined
    relative = (
        _ROUNDING + np.nan_to_num(a.error / size_a, posinf=0) + np.nan_to_num(b.error / size_b, posinf=0)
    )
    return Interval(result, low, high, relative * np.nan_to_num(np.maximum(abs(low), abs(high)), posinf=0))
