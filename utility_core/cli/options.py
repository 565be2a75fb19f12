"""From the flags that several commands share to tables, roles and a configuration."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from utility_core.api.arguments import declared_releases, read_original
from utility_core.cli.terminal import given, split_list, warn
from utility_core.errors import InputError
from utility_core.options import MODELS, READING, ROLES, TYPES, flag
from utility_core.tables.formats.read import read_releases, read_table
from utility_core.tables.hierarchies.hierarchy import read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import column_names
from utility_core.tables.table import ReadOptions, Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig


def read_options(args: argparse.Namespace, path: str) -> ReadOptions:
    settings: dict[str, Any] = {}
    for name, option in READING.items():
        general, of_file = None, None
        for text in getattr(args, name):
            file, equals, value = text.partition("=")
            if equals and file in (path, Path(path).name):
                of_file = value
            elif not (equals and file and Path(file).suffix):
                general = text
            elif not any(file in (other, Path(other).name) for other in _paths(args)):
                raise InputError(f"{flag(name)} {text} names no file of this command. Check '{file}'.")
        if (value := general if of_file is None else of_file) is None:
            continue
        if value not in (option.choices or [value]) or (option.type is int and not value.isdecimal()):
            raise InputError(f"{flag(name)} cannot be '{value}'. Give {option.help}.")
        settings[name] = option.type(value)
    return ReadOptions(**settings)


def _paths(args: argparse.Namespace) -> list[str]:
    values = (value if isinstance(value, list) else [value] for value in vars(args).values())
    plain = [item for items in values for item in items if isinstance(item, str) and "=" not in item]
    return plain + input_files(args)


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
    roles: Any = given(args, (*ROLES, "id_column", "merge_spellings"), table.columns)
    if roles["features"] == ["all"] and not table.find("all"):
        roles["features"] = "all"
    hierarchies = {}
    for column, file in _by_column(
        table, "hierarchies", flags.get("hierarchy", ()), "its file, as age=age.csv"
    ):
        if column in hierarchies:
            raise InputError(f"--hierarchy is given twice for '{column}'. Give one file for each column.")
        hierarchies[column] = read_hierarchy(file, encoding=read_options(args, file).encoding)
    roles |= declarations(args, table) | {"hierarchies": hierarchies, "recipe": flags.get("recipe")}
    roles["holdout"] = load_table(args, args.holdout) if flags.get("holdout") else None
    original = read_original(table, roles, config, suggest_from=suggest_from)
    named = [name for name, hierarchy in original.hierarchies.items() if hierarchy.homonyms]
    used = (*original.quasi_identifiers, *original.roles.sensitive, *named)
    warn(
        f"'{name}' is no quasi-identifier, so its hierarchy is not used."
        for name in hierarchies
        if name not in used
    )
    return original


def declarations(args: argparse.Namespace, table: Table) -> dict[str, Any]:
    """The flags that say what the columns are, as keywords."""
    kinds = {name: kind for kind in TYPES for name in split_list(getattr(args, kind), table.columns)}
    missing: dict[str, list[str]] = {}
    for column, codes in _by_column(table, "missing", args.missing, "its codes, as age=-9,999"):
        missing.setdefault(column, []).extend(split_list([codes]))
    declared = {"constraints": args.constraint, "column_types": kinds, "missing": missing}
    return {"codebook": args.codebook} | {name: value or None for name, value in declared.items()}


def _by_column(table: Table, name: str, values: Iterable[str], what: str) -> Iterator[tuple[str, str]]:
    for text in values:
        # A column's name may hold an equals sign, and so may a path.
        cuts = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
        column, value = next((cut for cut in cuts if table.find(cut[0])), cuts[0] if cuts else ("", ""))
        if not column or not value:
            raise InputError(f"{flag(name)} cannot be '{text}'. Give a column and {what}.")
        yield table.resolve(column), value


def input_files(args: argparse.Namespace) -> list[str]:
    """The files that the shared flags name, which no output may replace."""
    pairs = vars(args).get("hierarchy", ())
    files = [one[at + 1 :] for one in pairs for at, mark in enumerate(one) if mark == "="]
    files += column_names(vars(args).get("recipe"))
    return [*files, *filter(None, map(vars(args).get, ("config", "holdout", "codebook")))]


def load_releases(
    args: argparse.Namespace, paths: list[str], original: Original, *, declared: bool = True
) -> list[Release]:
    tables = read_releases(paths, [read_options(args, path) for path in paths])
    return declared_releases(tables, original, vars(args).get("recipe") if declared else None)


def load_config(args: argparse.Namespace, **defaults: Any) -> "ClassificationConfig":
    from utility_core.prediction.config import ClassificationConfig

    config = ClassificationConfig.from_file(args.config) if args.config else ClassificationConfig(**defaults)
    return config.replace(**{key: value for key, value in given(args, MODELS).items() if value is not None})
