"""The flags of the commands that make releases. Most derive from the methods' declared parameters."""

import argparse
from collections.abc import Mapping
from typing import Any

from utility_core.anonymization.methods import (
    DEFAULT_METHOD,
    METHODS,
    all_goals,
    all_parameters,
    default_methods,
    sweep_parameters,
)
from utility_core.anonymization.parameters import Parameter
from utility_core.cli.flags.shared import (
    add_json,
    add_list,
    add_models,
    add_options,
    add_reading,
    add_roles,
    add_secret,
)
from utility_core.measures import PRIVACY_AXES, UTILITY_AXES
from utility_core.options import (
    ESTIMATES,
    OF_RECIPES,
)

_METAVARS = {
    "integer": "N",
    "number": "X",
    "share": "SHARE",
    "columns": "COLS",
    "levels": "COL=N",
    "lists": "COL=LIST",
}


def anonymize(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table to anonymise")
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help="the release, in the format that its name ends in: .csv, .xlsx, .parquet, .sav, .dta and others",
    )
    parser.add_argument(
        "--method", help=f"{', '.join(METHODS)} (default: the recipe's, or without one {DEFAULT_METHOD})"
    )
    add_options(parser, OF_RECIPES)
    _add_parameters(parser, all_parameters(), lists=False)
    add_roles(parser)
    add_models(parser)
    add_reading(parser)
    add_json(parser)


def sweep(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", help="the table to anonymise")
    add("releases", metavar="RELEASE", nargs="*", help="other tools' releases, to rank too")
    add_list(parser, "--methods", "LIST", f"of {', '.join(METHODS)} (default: {','.join(default_methods())})")
    add_list(parser, "--recipe", "FILE", "a recipe to follow and rank beside the methods; repeatable")
    add_list(parser, "--goals", "LIST", f"of {', '.join(all_goals())} (default: the first that applies)")
    add(
        "--privacy",
        metavar="AXIS",
        help=f"{', '.join(PRIVACY_AXES)} (default: one that describes every release)",
    )
    default = "gain_kept, or fidelity with no target"
    add("--utility", metavar="AXIS", help=f"{', '.join(UTILITY_AXES)} (default: {default})")
    add("--out", metavar="FILE", help="write the recommended release there")
    _add_parameters(parser, sweep_parameters(), lists=True)
    add_options(parser.add_argument_group("estimates"), ESTIMATES)
    add_roles(parser)
    add_models(parser)
    add_reading(parser)
    add_json(parser)


def parameter_flag(name: str, parameter: Parameter) -> str:
    """Levels are given one at a time, so their flag is in the singular."""
    return "--" + (name.removesuffix("s") if parameter.type == "levels" else name).replace("_", "-")


def _add_parameters(
    parser: argparse.ArgumentParser, parameters: Mapping[str, Parameter], *, lists: bool
) -> None:
    """With `lists`, a parameter that a sweep varies takes several values."""
    group = parser.add_argument_group("methods' settings")
    for name, parameter in parameters.items():
        listed = lists and parameter.grid is not None
        options: dict[str, Any] = {
            "metavar": "LIST" if listed else _METAVARS.get(parameter.type, "|".join(parameter.choices))
        }
        if parameter.type == "switch":
            options = {"action": argparse.BooleanOptionalAction}
        elif listed or parameter.type in ("columns", "levels", "lists"):
            options["action"] = "append"
        purpose = f"{parameter.help} {_takers(name, listed)}".replace("%", "%%")
        group.add_argument(parameter_flag(name, parameter), dest=name, help=purpose, **options)
    purpose = "Write the rows in a random order (the default), since a row's place pairs it with its person."
    group.add_argument("--shuffle", action=argparse.BooleanOptionalAction, default=True, help=purpose)
    group.add_argument("--force", action="store_true", help="Write a release even if a finding is a stop.")
    add_secret(parser, "random draws and shuffling")


def _takers(name: str, listed: bool) -> str:
    """The methods that take a parameter, with its default in each."""
    by_default: dict[str, list[str]] = {}
    for key, method in METHODS.items():
        if parameter := method.parameters().get(name):
            if listed:
                default = (
                    "to suit the table" if parameter.grid_for else ",".join(map(str, parameter.grid or ()))
                )
            else:
                value = getattr(method, name)
                default = "" if value is None or value == () or parameter.type == "switch" else str(value)
            by_default.setdefault(default and f": default {default}", []).append(key)
    return f"({'; '.join(', '.join(keys) + default for default, keys in by_default.items())})"
