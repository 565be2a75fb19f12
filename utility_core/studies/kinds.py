"""A study's columns keep the types that they had, though today's guess would differ."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from utility_core.tables.columns.column import Kind, original_column
from utility_core.tables.roles import Roles, column_names
from utility_core.tables.table import Table

_guesses: WeakKeyDictionary[Table, dict[tuple[str, tuple[str, ...]], Kind]] = WeakKeyDictionary()
"""Every run of a study asks about the same table."""


def stored_roles(stored: Mapping[str, Any]) -> Roles:
    """Formats 1 and 2 hold a person's key as one name, or null."""
    return TypeAdapter(Roles).validate_python({**stored, "person": column_names(stored.get("person"))})


def guessed_kinds(table: Table, roles: Roles) -> dict[str, Kind]:
    """Today's type for each column whose type the roles leave open."""
    chosen, known = set(map(table.find, roles.kinds)), _guesses.setdefault(table, {})
    missing = {table.find(name): codes for name, codes in roles.missing.items()}
    asked = [(name, missing.get(name, ())) for name in table.columns if name not in chosen]
    for name, codes in asked:
        if (name, codes) not in known:
            known[name, codes] = original_column(
                table, name, table.variable(name).overruled(None, codes)
            ).kind
    return {name: known[name, codes] for name, codes in asked}


def pinned(roles: Roles, table: Table, saved: Mapping[str, Kind]) -> Roles:
    """With the `saved` type declared for each column that would now be guessed otherwise."""
    moved = {name: saved[name] for name, kind in guessed_kinds(table, roles).items() if kind != saved[name]}
    return replace(roles, kinds={**roles.kinds, **moved})
