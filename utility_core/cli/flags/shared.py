"""Flags that several commands share: how to read files, the columns' roles, and the models."""

import argparse
import os
from collections.abc import Iterable
from typing import Any

from utility_core.options import (
    DECLARATIONS,
    MODELS,
    OPTIONS,
    READING,
    ROLES,
    flag,
)

_SECRET_VARIABLE = "UTILITY_LENS_SECRET"


def add_list(parser: argparse.ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    """A flag that takes commas or is repeated. Read it with `split_list`."""
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=purpose)


def add_options(parser: Any, names: Iterable[str], **more: Any) -> None:
    """The flags of these shared options. Read them with `given`."""
    for name in names:
        option = OPTIONS[name]
        how = {"action": "append", "default": []} if option.gathers else {"type": option.type}
        shape = {"choices": option.choices} if option.choices else {"metavar": option.takes}
        parser.add_argument(flag(name), help=option.help, **how, **shape, **more)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")


def add_secret(parser: argparse.ArgumentParser, repeats: str) -> None:
    purpose = f"makes {repeats} repeatable; keep it private (or set {_SECRET_VARIABLE})"
    parser.add_argument("--secret", metavar="TEXT", default=os.environ.get(_SECRET_VARIABLE), help=purpose)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group(
        "reading files",
        "Each is guessed unless given. VALUE holds for every file, and FILE=VALUE for that file alone.",
    )
    for name, option in READING.items():
        add_list(group, str(flag(name)), f"[FILE=]{option.takes}", option.help)
    add_options(group, DECLARATIONS)


def add_recipe(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--recipe", "FILE", "the recipe that made the releases, or one for each in their order")


def add_roles(parser: Any, *, predicts: bool = True) -> None:
    """The flags for the columns' roles. `predicts` adds those of a prediction task."""
    skipped = () if predicts else ("target", "features", "task")
    add_options(parser.add_argument_group("columns"), (name for name in ROLES if name not in skipped))


def add_models(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("models", "A flag overrides the configuration file.")
    group.add_argument("--config", metavar="FILE", help="a classification_config.json")
    add_options(group, MODELS)
    group.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
