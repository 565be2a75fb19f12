"""What is declared of a table, and how that is laid over what its file says."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError, suggest
from utility_core.tables.columns.values import POINT, plain_numbers
from utility_core.tables.formats.value_labels import distinct_labels
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table

NUMBER_TYPES = ("integer", "number", "year")


@dataclass(frozen=True, kw_only=True)
class Codebook:
    name: str = "codebook"
    variables: Mapping[str, Variable] = field(default_factory=dict)
    """One for each column that it covers."""
    others: Variable = field(default_factory=Variable)
    """What holds for the columns that it does not cover: the missing codes of the whole table."""
    constraints: tuple[str, ...] = ()
    """What every row must meet, as written."""
    derived_from_data: bool = False
    schema_keys: Mapping[str, Any] = field(default_factory=dict)
    """The top-level keys that are written back as they came."""

    def variable(self, column: str) -> Variable:
        return self.variables.get(column, self.others)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(replace(self, name="")), sort_keys=True).encode()).hexdigest()

    @property
    def public(self) -> "Codebook":
        """Nothing, if it was drafted from the data: one person can tip even a type or a missing code."""
        return Codebook(name=self.name) if self.derived_from_data else self

    def resolved(self, table: Table) -> "Codebook":
        """Under the table's own spelling of each column. Raises if one is not there."""
        variables: dict[str, Variable] = {}
        for name, variable in self.variables.items():
            column = table.find(name)
            if column is not None and (column == name or column not in (*variables, *self.variables)):
                variables[column] = variable
            elif self.schema_keys.get("fieldsMatch") not in ("superset", "partial"):
                raise InputError(
                    f"'{self.name}' describes a column '{name}', which '{table.name}' lacks. Correct or "
                    f"remove that field. {suggest(name, table.columns)}",
                    "codebook",
                )
        return replace(self, variables=variables)

    def applied(self, table: Table) -> Table:
        """The table with these declarations over its file's own."""
        if not self.variables and not self.others.missing:
            return table
        declared = self.resolved(table)
        variables = {name: _merged(table, name, declared.variable(name)) for name in table.columns}
        return replace(table, variables=variables)


def category_places(labels: pd.Index, variable: Variable) -> np.ndarray:
    """Each label's place among the declared categories, or -1. 1.0 is 1; so is 01, unless they are text."""
    place_of: dict[Any, int] = {category: place for place, category in enumerate(variable.categories)}
    place_of |= {cell: place_of[alias] for cell, alias in variable.aliases.items() if alias in place_of}
    places = np.array([place_of.get(label, -1) for label in labels.tolist()], np.int64)
    others = labels[places < 0]
    if variable.schema_type in NUMBER_TYPES:
        numbers = plain_numbers(pd.Index(variable.categories, dtype="str"), POINT).tolist()
        place_of = {number: place for place, number in enumerate(numbers)}
        keys = plain_numbers(others.str.replace(",", ".") if variable.decimal == "," else others, POINT)
    else:
        keys = others.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    places[places < 0] = [place_of.get(key, -1) for key in keys.tolist()]
    return places


def in_declared_order(labels: pd.Index, variable: Variable) -> np.ndarray:
    """The places of the labels, in the order of the declared categories."""
    return np.argsort(category_places(labels, variable), kind="stable")


def spelled_once(table: Table) -> Table:
    """With one spelling of each declared category."""
    return table.respelled(
        {name: _one_spelling(table.labels(name), table.variable(name)) for name in table.columns}
    )


def _one_spelling(labels: pd.Index, variable: Variable) -> dict[str, str]:
    """A category that the table always writes in one way stays as it is written."""
    if not variable.categories:
        return {}
    places = category_places(labels, variable)
    mixed = np.flatnonzero((places >= 0) & pd.Index(places).duplicated(keep=False))
    return {labels[cell]: variable.categories[places[cell]] for cell in mixed.tolist()}


def _merged(table: Table, name: str, declared: Variable) -> Variable:
    """A codebook speaks of codes. Where a file has put labels in their place, those labels stay."""
    in_file = table.variable(name)
    labels = in_file.value_labels
    if not in_file.categorical and declared.value_labels:
        labels = distinct_labels({**labels, **declared.value_labels}, [*declared.categories])
    return replace(
        declared,
        label=declared.label or in_file.label,
        categories=tuple(map(in_file.cell, declared.categories)),
        missing=in_file.overruled(missing=declared.missing).missing,
        value_labels=labels,
        header_labels=in_file.header_labels,
        stored_as=in_file.stored_as,
        display=in_file.display,
        categorical=in_file.categorical,
        role=in_file.role,
        hierarchy=in_file.hierarchy,
    )
