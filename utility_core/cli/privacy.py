"""What `anonymize`, `risk` and `sweep` share: their flags, writing a release and printing its risk."""

import argparse
from dataclasses import replace
from pathlib import Path

from utility_core.anonymize import Hierarchy, read_hierarchy, shuffled
from utility_core.anonymize.store import pack, publish
from utility_core.cli import options
from utility_core.cli.terminal import (
    add_list,
    add_secret,
    check_out,
    print_table,
    say,
    split_list,
    warn,
)
from utility_core.errors import InputError
from utility_core.measures import wording
from utility_core.output import write_file
from utility_core.tables.original import Original
from utility_core.tables.table import Table

_UNWRITTEN = (".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".json", ".tsv")


def add_columns(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sensitive", metavar="COL", help="the column that l and t protect")
    add_list(parser, "--hierarchy", "COL=FILE", "a column's hierarchy, in ARX's format")


def add_making(parser: argparse.ArgumentParser) -> None:
    options.add_task(parser)
    add_columns(parser)
    add_list(parser, "--drop", "COLS", "direct identifiers, to remove")
    parser.add_argument("--diversity", default="distinct", help="l is distinct (default) or entropy")
    parser.add_argument("--shuffle", action="store_true", help="write the rows in a random order")
    add_secret(parser, "noise, rotation and shuffling")


def without_identifiers(args: argparse.Namespace, original: Original) -> Original:
    """The original with the role that --drop gives."""
    identifiers = tuple(split_list(args.drop, original.table.columns))
    return Original(original.table, replace(original.roles, identifiers=identifiers))


def load_hierarchies(args: argparse.Namespace, original: Original) -> dict[str, Hierarchy]:
    found = {}
    for given in args.hierarchy:
        # A column's name may hold an equals sign, and so may a path.
        cuts = [(given[:at], given[at + 1 :]) for at, mark in enumerate(given) if mark == "="]
        column, path = next(
            (cut for cut in cuts if original.table.find(cut[0])), cuts[0] if cuts else ("", "")
        )
        if not column or not path:
            raise InputError(f"--hierarchy cannot be '{given}'. Give a column and its file, as age=age.csv.")
        name = original.table.resolve(column)
        if name in found:
            raise InputError(f"--hierarchy is given twice for '{name}'. Give one file for each column.")
        if name not in original.quasi_identifiers:
            warn([f"'{name}' is no quasi-identifier, so its hierarchy is not used."])
            continue
        found[name] = read_hierarchy(path)
        found[name].places(original.column(name))
    return found


def check_release_path(args: argparse.Namespace, *inputs: str) -> None:
    if Path(args.out).suffix.lower() in _UNWRITTEN:
        raise InputError(
            f"Cannot write '{args.out}'. Give --out a name that ends in .csv, .csv.gz or .parquet."
        )
    files = [given[at + 1 :] for given in args.hierarchy for at, mark in enumerate(given) if mark == "="]
    check_out(args.out, [*inputs, *files, *filter(None, [args.config])])


def write_release(args: argparse.Namespace, table: Table) -> None:
    if Path(args.out).suffix.lower() == ".parquet":
        write_file(args.out, pack(shuffled(table, args.secret) if args.shuffle else table))
    else:
        write_file(args.out, publish(table, shuffle=args.shuffle, secret=args.secret))


def print_measures(risk: wording.Document, quality: wording.Document | None) -> None:
    say(wording.risk_sentence(risk))
    print()
    print_table(["Risk", "Value", "Meaning"], wording.risk_rows(risk), left=3)
    if quality:
        print()
        print_table(["Quality", "Value", "Meaning"], wording.quality_rows(quality), left=3)
        print()
        print_table(wording.COLUMN_HEADER, wording.column_rows(quality))
