"""Flags that several commands share: how to read files, the columns' roles, and the models."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from utility_core.api.arguments import read_original
from utility_core.cli.terminal import add_list, split_list, warn
from utility_core.errors import InputError
from utility_core.tables.columns import KINDS
from utility_core.tables.original import Original
from utility_core.tables.read import read_releases, read_table
from utility_core.tables.release import Release
from utility_core.tables.roles import TASKS
from utility_core.tables.table import ReadOptions, Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig

_READING = {
    "separator": ("CHAR", "the character between cells, or tab, comma, semicolon, bar or space"),
    "encoding": ("NAME", "such as utf-8, utf-16 or cp1252"),
    "header_row": ("N", "the line that holds the column names, from 1; 0 for none"),
    "sheet": ("NAME", "the sheet of a workbook"),
    "member": ("NAME", "the file within a zip archive, or the data frame of an R workspace"),
    "decimal": ("MARK", "the decimal mark: . or ,"),
    "date_order": ("ORDER", "dmy or mdy"),
    "count_column": ("COL", "the column that says how many people a release's row stands for; '' for none"),
}
_ONE_COLUMN = ("target", "task", "person", "household", "sample_weight", "population")
_SEVERAL_COLUMNS = {
    "quasi_identifiers": "qi",
    "features": "features",
    "sensitive": "sensitive",
    "drop": "drop",
    "merge_spellings": "merge_spellings",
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
    add_list(group, "--missing", "COL=CODES", "cells that mean 'not recorded', such as age=-9,999")
    add_list(group, "--merge-spellings", "COLS", "read 'MALE' and 'male.' as the commonest such spelling")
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
    args: argparse.Namespace,
    path: str,
    config: "ClassificationConfig | None" = None,
    *,
    suggest_from: Sequence[Table] | None = None,
) -> Original:
    """The original with the roles that the flags give, or else the configuration."""
    table, flags = load_table(args, path), vars(args)
    given: Any = {name: flags.get(name) for name in _ONE_COLUMN} | {"id_column": args.id}
    for name, flag in _SEVERAL_COLUMNS.items():
        given[name] = split_list(flags.get(flag, ()), table.columns) or None
    if given["features"] == ["all"] and not table.find("all"):
        given["features"] = "all"
    kinds = {name: kind for kind in KINDS for name in split_list(flags[kind], table.columns)}
    missing: dict[str, list[str]] = {}
    for column, codes in _by_column(table, "--missing", args.missing, "its codes, as age=-9,999"):
        missing.setdefault(column, []).extend(split_list([codes]))
    hierarchies = {}
    for column, file in _by_column(
        table, "--hierarchy", flags.get("hierarchy", ()), "its file, as age=age.csv"
    ):
        if column in hierarchies:
            raise InputError(f"--hierarchy is given twice for '{column}'. Give one file for each column.")
        hierarchies[column] = file
    given |= {"column_types": kinds or None, "missing": missing or None, "hierarchies": hierarchies}
    given["holdout"] = load_table(args, args.holdout) if flags.get("holdout") else None
    original = read_original(table, given, config, suggest_from=suggest_from)
    used = (*original.quasi_identifiers, *original.roles.sensitive)
    warn(
        f"'{name}' is no quasi-identifier, so its hierarchy is not used."
        for name in hierarchies
        if name not in used
    )
    return original


def _by_column(table: Table, flag: str, values: Iterable[str], what: str) -> Iterator[tuple[str, str]]:
    for given in values:
        # A column's name may hold an equals sign, and so may a path.
        cuts = [(given[:at], given[at + 1 :]) for at, mark in enumerate(given) if mark == "="]
        column, value = next((cut for cut in cuts if table.find(cut[0])), cuts[0] if cuts else ("", ""))
        if not column or not value:
            raise InputError(f"{flag} cannot be '{given}'. Give a column and {what}.")
        yield table.resolve(column), value


def input_files(args: argparse.Namespace) -> list[str]:
    """The files that the shared flags name, which no output may replace."""
    given = vars(args).get("hierarchy", ())
    files = [one[at + 1 :] for one in given for at, mark in enumerate(one) if mark == "="]
    return [*files, *filter(None, map(vars(args).get, ("config", "holdout")))]


def load_releases(args: argparse.Namespace, paths: list[str], original: Original) -> list[Release]:
    tables = read_releases(paths, [read_options(args, path) for path in paths])
    return [Release(table, original) for table in tables]


def add_roles(parser: Any, *, predicts: bool = True) -> None:
    """The flags for the columns' roles. `predicts` adds those of a prediction task."""
    group = parser.add_argument_group("columns")
    add = group.add_argument
    add_list(group, "--qi", "COLS", "the quasi-identifiers")
    if predicts:
        add("--target", metavar="COL", help="the column to predict")
        add_list(group, "--features", "COLS|all", "further predictors, beside the quasi-identifiers")
        add("--task", choices=TASKS, help="default: by the target's values")
    add_list(group, "--sensitive", "COLS", "the columns that nobody should learn about a person")
    add_list(group, "--drop", "COLS", "direct identifiers, which the releases made here leave out")
    add("--person", metavar="COL", help="the key that is the same in all of one person's rows")
    add("--household", metavar="COL", help="the key that is the same for all of a household")
    add("--sample-weight", metavar="COL", help="how many people of the population each row stands for")
    add("--population", type=int, metavar="N", help="the population's size, if all rows weigh the same")
    add("--holdout", metavar="FILE", help="people of the same population who are not in the original")
    add_list(group, "--hierarchy", "COL=FILE", "a column's hierarchy, in ARX's format")


def add_models(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("models", "A flag overrides the configuration file.")
    group.add_argument("--config", metavar="FILE", help="a classification_config.json")
    add_list(group, "--classifiers", "NAMES", "the models, such as logistic_regression,naive_bayes")
    group.add_argument("--engine", choices=("fast", "reference"), help="default: fast")
    group.add_argument("--folds", type=int, metavar="N", help="default: 10")
    group.add_argument("--seed", type=int, metavar="N", help="default: 42")
    group.add_argument(
        "--tolerance", type=float, metavar="SHARE", help="the AUC gain to keep (default: 0.95)"
    )
    group.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")


def load_config(args: argparse.Namespace) -> "ClassificationConfig":
    from utility_core.prediction.config import ClassificationConfig

    config = ClassificationConfig.from_file(args.config) if args.config else ClassificationConfig()
    flags = {
        "active_models": split_list(args.classifiers) or None,
        "engine": args.engine,
        "n_folds": args.folds,
        "random_state": args.seed,
        "tolerance": args.tolerance,
    }
    return config.replace(**{key: value for key, value in flags.items() if value is not None})
