"""Flags from the methods' declared parameters, for `anonymize` and `sweep`."""

import argparse
from collections.abc import Mapping
from typing import Any

from utility_core.anonymization.methods import METHODS
from utility_core.anonymization.parameters import Parameter
from utility_core.cli.options import _by_column as by_column
from utility_core.cli.terminal import add_secret, split_list
from utility_core.errors import InputError
from utility_core.tables.table import Table

_METAVARS = {
    "integer": "N",
    "number": "X",
    "share": "SHARE",
    "columns": "COLS",
    "levels": "COL=N",
    "lists": "COL=LIST",
}


def _flag(name: str, parameter: Parameter) -> str:
    """Levels are given one at a time, so their flag is in the singular."""
    return "--" + (name.removesuffix("s") if parameter.type == "levels" else name).replace("_", "-")


def add_parameters(
    parser: argparse.ArgumentParser, parameters: Mapping[str, Parameter], *, lists: bool
) -> None:
    """With `lists`, a parameter that a sweep varies takes several values."""
    group = parser.add_argument_group("methods' settings")
    for name, own in parameters.items():
        listed = lists and own.grid is not None
        options: dict[str, Any] = {
            "metavar": "LIST" if listed else _METAVARS.get(own.type, "|".join(own.choices))
        }
        if own.type == "switch":
            options = {"action": argparse.BooleanOptionalAction}
        elif listed or own.type in ("columns", "levels", "lists"):
            options["action"] = "append"
        purpose = f"{own.help} {_takers(name, listed)}".replace("%", "%%")
        group.add_argument(_flag(name, own), dest=name, help=purpose, **options)
    group.add_argument("--shuffle", action="store_true", help="Write the rows in a random order.")
    add_secret(parser, "random draws and shuffling")


def _takers(name: str, listed: bool) -> str:
    """The methods that take a parameter, with its default in each."""
    by_default: dict[str, list[str]] = {}
    for key, method in METHODS.items():
        if own := method.parameters().get(name):
            if listed:
                default = "to suit the table" if own.grid_for else ",".join(map(str, own.grid or ()))
            else:
                value = getattr(method, name)
                default = "" if value is None or value == () or own.type == "switch" else str(value)
            by_default.setdefault(default and f": default {default}", []).append(key)
    return f"({'; '.join(', '.join(keys) + default for default, keys in by_default.items())})"


def read_parameters(
    args: argparse.Namespace, parameters: Mapping[str, Parameter], table: Table, *, lists: bool
) -> dict[str, Any]:
    """The values of the flags that were given."""
    found: dict[str, Any] = {}
    for name, own in parameters.items():
        if (given := getattr(args, name)) is None:
            continue
        if own.type == "columns":
            found[name] = split_list(given, table.columns)
        elif own.type == "levels":
            found[name] = _levels(given, _flag(name, own))
        elif own.type == "lists":
            pairs = by_column(table, _flag(name, own), given, "its values, as age=17,90")
            found[name] = {column: [one.strip() for one in values.split(",")] for column, values in pairs}
        elif lists and own.grid is not None:
            found[name] = [_value(item, name, own) for item in split_list(given)] or None
        else:
            found[name] = _value(given, name, own)
    return found


def _value(text: Any, name: str, parameter: Parameter) -> Any:
    if parameter.type in ("choice", "switch"):
        return text
    try:
        return float(text)
    except ValueError:
        kind = "whole numbers" if parameter.type == "integer" else "numbers"
        raise InputError(f"{_flag(name, parameter)} cannot be '{text}'. It takes {kind}.") from None


def _levels(given: list[str], flag: str) -> dict[str, int] | None:
    levels = {}
    for item in split_list(given, [one for one in given if one.count("=") == 1]):
        name, _, level = item.rpartition("=")
        if not name or not level.isdecimal():
            raise InputError(f"{flag} cannot be '{item}'. Give a column and its level, as age=2.")
        levels[name] = int(level)
    return levels or None
