"""Reading the flags of the methods' parameters, for `anonymize` and `sweep`."""

import argparse
from collections.abc import Mapping
from typing import Any

from utility_core.anonymization.parameters import Parameter
from utility_core.cli.flags.making import parameter_flag
from utility_core.cli.options import _by_column as by_column
from utility_core.cli.terminal import split_list
from utility_core.errors import InputError
from utility_core.tables.table import Table


def read_parameters(
    args: argparse.Namespace, parameters: Mapping[str, Parameter], table: Table, *, lists: bool
) -> dict[str, Any]:
    """The values of the flags that were given."""
    found: dict[str, Any] = {}
    for name, parameter in parameters.items():
        if (given := getattr(args, name)) is None:
            continue
        if parameter.type == "columns":
            found[name] = split_list(given, table.columns)
        elif parameter.type == "levels":
            found[name] = _levels(given, parameter_flag(name, parameter))
        elif parameter.type == "lists":
            pairs = by_column(table, parameter_flag(name, parameter), given, "its values, as age=17,90")
            found[name] = {column: [one.strip() for one in values.split(",")] for column, values in pairs}
        elif lists and parameter.grid is not None:
            found[name] = [_value(item, name, parameter) for item in split_list(given)] or None
        else:
            found[name] = _value(given, name, parameter)
    return found


def _value(text: Any, name: str, parameter: Parameter) -> Any:
    if parameter.type in ("choice", "switch"):
        return text
    try:
        return float(text)
    except ValueError:
        kind = "whole numbers" if parameter.type == "integer" else "numbers"
        raise InputError(f"{parameter_flag(name, parameter)} cannot be '{text}'. It takes {kind}.") from None


def _levels(given: list[str], flag: str) -> dict[str, int] | None:
    levels = {}
    for item in split_list(given, [one for one in given if one.count("=") == 1]):
        name, _, level = item.rpartition("=")
        if not name or not level.isdecimal():
            raise InputError(f"{flag} cannot be '{item}'. Give a column and its level, as age=2.")
        levels[name] = int(level)
    return levels or None
