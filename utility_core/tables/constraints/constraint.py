"""A constraint, the rows that break it, and those that are declared of an original."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.constraints.evaluate import Columns, Evaluator, spellings
from utility_core.tables.constraints.syntax import Node, literal_text, name_text, parse
from utility_core.tables.original import Original

Source = Literal["declared", "found"]
_LONGEST_QUOTED = 120


@dataclass(frozen=True)
class Constraint:
    text: str
    tree: Node
    source: Source = "declared"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.tree.columns

    @property
    def reads_rows(self) -> bool:
        """Whether its meaning comes from the original's rows, as that of `decides` does."""
        return any(node.op == "decides" for node in self.tree.walk())

    def broken(self, columns: Columns, original: Columns) -> np.ndarray:
        """Shape (n_rows,). The rows that certainly break it: no unknown cell does, nor a range that may fit.

        `columns` is a release's `column`, or gives the original's columns with other `codes`.
        """
        return Evaluator(columns, original).condition(self.tree).high == 0

    def met(self, columns: Columns, original: Columns) -> np.ndarray:
        """Shape (n_rows,). The rows that certainly meet it."""
        return Evaluator(columns, original).condition(self.tree).low == 1


def parse_constraint(text: str, original: Original, source: Source = "declared") -> Constraint:
    """Raises InputError unless it is a condition on the original's columns, and fits their types."""
    text = text.strip()
    try:
        constraint = Constraint(text, parse(text, original.table.columns, original.table.resolve), source)
        if not constraint.columns:
            raise InputError("It names no column. Put a name with spaces in backticks, not in quotes.")
        if source == "declared":
            constraint.broken(original.column, original.column)
    except InputError as error:
        shown = text[:_LONGEST_QUOTED] + "…" * (len(text) > _LONGEST_QUOTED)
        given_by = "codebook" if text in map(str.strip, original.declared.constraints) else "constraints"
        raise InputError(f"Cannot read the constraint '{shown}'. {error.message}", given_by) from None
    return constraint


def parse_constraints(texts: Iterable[str], original: Original) -> list[Constraint]:
    return [parse_constraint(text, original) for text in dict.fromkeys(map(str.strip, texts)) if text]


def declared_constraints(original: Original, *, public: bool = False) -> list[Constraint]:
    """The codebook's top-level ones, and the settings'. A guarantee may rest on the `public` ones."""
    texts = (
        *(original.declared.public if public else original.declared).constraints,
        *original.roles.constraints,
    )
    if ("constraints", texts) not in original.known:
        original.known["constraints", texts] = parse_constraints(texts, original)
    return [one for one in original.known["constraints", texts] if not (public and one.reads_rows)]


def field_constraints(original: Original) -> list[Constraint]:
    """The bounds, codes and `required` of the codebook's fields, in this language."""
    return parse_constraints(_field_texts(original), original)


def _field_texts(original: Original) -> Iterator[str]:
    for name in original.declared.variables:
        variable, column, written = original.codebook.variable(name), original.column(name), name_text(name)
        keys = variable.schema_keys.get("constraints", {})
        if keys.get("required") is True:
            yield f"not missing({written})"
        if variable.categories and variable.coded:
            yield among_text(name, variable.categories)
        if not column.ordered:
            continue
        for sign, end in ((">=", variable.minimum), ("<=", variable.maximum)):
            if end is not None and column.kind == "date":
                moment = np.datetime64(round(end * 86_400), "s")
                yield f"{written} {sign} '{np.datetime_as_string(moment, 's' if end % 1 else 'D')}'"
            elif end is not None:
                yield f"{written} {sign} {repr(end).removesuffix('.0')}"
        for sign, key in ((">", "exclusiveMinimum"), ("<", "exclusiveMaximum")):
            if type(keys.get(key)) in (int, float) and column.kind == "numeric":
                yield f"{written} {sign} {keys[key]}"


def among_text(name: str, labels: Sequence[str]) -> str:
    listed = ", ".join(map(literal_text, labels))
    return f"{name_text(name)} " + (f"== {listed}" if len(labels) == 1 else f"in ({listed})")


def with_codes(original: Original, codes: Mapping[str, np.ndarray]) -> Columns:
    """The original's columns, with other rows of its own cells in those that `codes` names."""
    changed = {name: replace(original.column(name), codes=own) for name, own in codes.items()}
    return lambda name: changed.get(name) or original.column(name)


def impossible(
    constraints: Iterable[Constraint], columns: Columns, original: Columns, rows: int
) -> np.ndarray:
    """Shape (rows,). The rows that break any of them."""
    broken = np.zeros(rows, bool)
    for constraint in constraints:
        broken |= constraint.broken(columns, original)
    return broken


def misspelt(constraints: Iterable[Constraint], original: Original) -> Iterator[Message]:
    """A warning for each test of a category that does not exist, as that may leave a constraint idle."""
    for constraint in constraints:
        for node in constraint.tree.walk():
            names = [operand.text for operand in node.operands if operand.op == "column"]
            listed = [operand for operand in node.operands if operand.op in ("number", "text")]
            if node.op not in ("==", "!=", "in") or not names or not listed:
                continue
            if (column := original.column(names[0])).ordered:
                continue
            labels = (*column.labels, *column.declared.categories, *column.missing_codes)
            known = set().union(*(spellings(label, column) for label in labels))
            if known.isdisjoint(float(one.text) if one.op == "number" else one.text for one in listed):
                yield Message(
                    f"'{column.name}' never holds {quoted(one.text for one in listed)}, which the constraint "
                    f"'{constraint.text}' names. Check the spelling."
                )
