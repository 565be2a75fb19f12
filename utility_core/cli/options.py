"""Flags that several commands share: how to read files, the columns' roles, and the models."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from utility_core.cli.terminal import add_list, split_list
from utility_core.errors import InputError
from utility_core.tables.columns import KINDS
from utility_core.tables.original import Original, Roles
from utility_core.tables.read import read_releases, read_table
from utility_core.tables.release import Release
from utility_core.tables.table import ReadOptions, Table

if TYPE_CHECKING:
    from utility_core.classification.config import ClassificationConfig
    from utility_core.classification.runner import Runner

_READING = {
    "separator": ("CHAR", "the character between cells, or tab, comma, semicolon, bar or space"),
    "encoding": ("NAME", "such as utf-8, utf-16 or cp1252"),
    "header_row": ("N", "the line that holds the column names, from 1; 0 for none"),
    "sheet": ("NAME", "the sheet of a workbook"),
    "member": ("NAME", "the file within a zip archive"),
    "decimal": ("MARK", "the decimal mark: . or ,"),
    "date_order": ("ORDER", "dmy or mdy"),
    "count_column": ("COL", "the column that says how many people a release's row stands for; '' for none"),
}
_CHOICES = {"decimal": (".", ","), "date_order": ("dmy", "mdy")}


def add_reading(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group(
        "reading files",
        "Each is guessed unless given. VALUE holds for every file, and FILE=VALUE for that file alone.",
    )
    for name, (metavar, purpose) in _READING.items():
        add_list(group, f"--{name.replace('_', '-')}", f"[FILE=]{metavar}", purpose)
    for kind in KINDS:
        add_list(group, f"--{kind}", "COLS", f"columns to read as {kind} values")
    group.add_argument(
        "--id", metavar="COL", help="the column that pairs a release's rows with the original's"
    )


def read_options(args: argparse.Namespace, path: str) -> ReadOptions:
    settings: dict[str, Any] = {}
    for name in _READING:
        flag = f"--{name.replace('_', '-')}"
        general, own = None, None
        for given in getattr(args, name):
            file, equals, value = given.partition("=")
            if equals and file in (path, Path(path).name):
                own = value
            elif not (equals and file and Path(file).suffix):
                general = given
            elif not any(file in (other, Path(other).name) for other in _paths(args)):
                raise InputError(f"{flag} {given} names no file of this command. Check '{file}'.")
        if (value := general if own is None else own) is None:
            continue
        if value not in _CHOICES.get(name, [value]) or (name == "header_row" and not value.isdecimal()):
            raise InputError(f"{flag} cannot be '{value}'. Give {_READING[name][1]}.")
        settings[name] = int(value) if name == "header_row" else value
    return ReadOptions(**settings)


def _paths(args: argparse.Namespace) -> list[str]:
    values = (value if isinstance(value, list) else [value] for value in vars(args).values())
    return [item for items in values for item in items if isinstance(item, str) and "=" not in item]


def load_table(args: argparse.Namespace, path: str) -> Table:
    return read_table(path, options=read_options(args, path))


def load_original(
    args: argparse.Namespace, path: str, config: "ClassificationConfig | None" = None, **roles: Any
) -> Original:
    """The original with the roles that --qi, --target and --sensitive give, or else the configuration."""
    table = load_table(args, path)
    columns = split_list(args.qi, table.columns) or (config and config.feature_cols) or ()
    return Original(
        table,
        Roles(
            quasi_identifiers=tuple(columns),
            target=getattr(args, "target", None) or (config.target if config else None),
            sensitive=getattr(args, "sensitive", None),
            id_column=args.id,
            kinds={name: kind for kind in KINDS for name in split_list(getattr(args, kind), table.columns)},
            **roles,
        ),
    )


def load_releases(args: argparse.Namespace, paths: list[str], original: Original) -> list[Release]:
    tables = read_releases(paths, [read_options(args, path) for path in paths])
    return [Release(table, original) for table in tables]


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", metavar="COL", help="the column to predict")
    add_list(parser, "--qi", "COLS", "the quasi-identifiers")


def add_models(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("models", "A flag overrides the configuration file.")
    group.add_argument("--config", metavar="FILE", help="a classification_config.json")
    add_list(group, "--classifiers", "NAMES", "of logistic_regression, naive_bayes and random_forest")
    group.add_argument("--engine", choices=("fast", "reference"), help="default: fast")
    group.add_argument("--folds", type=int, metavar="N", help="default: 10")
    group.add_argument("--seed", type=int, metavar="N", help="default: 42")
    group.add_argument(
        "--tolerance", type=float, metavar="SHARE", help="the AUC gain to keep (default: 0.95)"
    )
    group.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")


def load_config(args: argparse.Namespace) -> "ClassificationConfig":
    from utility_core.classification.config import ClassificationConfig

    config = ClassificationConfig.from_file(args.config) if args.config else ClassificationConfig()
    flags = {
        "active_models": split_list(args.classifiers) or None,
        "engine": args.engine,
        "n_folds": args.folds,
        "random_state": args.seed,
        "tolerance": args.tolerance,
    }
    return config.replace(**{key: value for key, value in flags.items() if value is not None})


def make_runner(args: argparse.Namespace) -> "Runner":
    from utility_core.classification.runner import Runner

    return Runner(jobs=args.jobs, scheduler=args.scheduler)
