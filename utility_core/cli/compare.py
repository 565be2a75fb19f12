"""`utility-lens compare`."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any

from utility_core.api.compare import compare, guess_pairing_columns
from utility_core.cli import options
from utility_core.cli.terminal import add_json, add_list, print_table, progress_line, say, split_list, warn
from utility_core.errors import InputError
from utility_core.fidelity import sentences
from utility_core.fidelity.sentences import Document

_MOST_LISTED = 10


def add_estimates(parser: argparse.ArgumentParser) -> None:
    group: Any = parser.add_argument_group("estimates")
    add_list(group, "--mean", "COLS", "the columns of numbers to average")
    add_list(group, "--share", "COLS", "the columns for whose values to give shares")
    add_list(group, "--by", "COL", "give the means and shares for this column's groups too")
    add_list(group, "--regress", "COL", "the outcome of a linear or logistic regression")
    add_list(group, "--on", "COLS", "its predictors")


def estimate_arguments(args: argparse.Namespace, columns: Sequence[str]) -> dict[str, Any]:
    """The flags of `add_estimates` as keywords."""
    given: dict[str, Any] = {}
    for name in ("mean", "share", "by", "regress", "on"):
        given[name] = split_list(getattr(args, name), columns)
    for name in ("by", "regress"):
        if len(given[name]) > 1:
            raise InputError(f"--{name} takes one column. Run the command once for each.")
        given[name] = next(iter(given[name]), None)
    return given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no estimate chosen, some are picked. Without --qi, the rows are paired by a guess."
    parser.add_argument("original", metavar="ORIGINAL", help="the table before anonymisation")
    parser.add_argument("releases", metavar="RELEASE", nargs="+", help="its anonymised releases")
    add_estimates(parser)
    options.add_roles(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    original = options.load_original(args, args.original, suggest_from=())
    read = partial(options.load_releases, args, args.releases)
    original, releases = (original, read(original)) if args.qi else guess_pairing_columns(original, read)
    with progress_line() as progress:
        result = compare(
            original, releases, progress=progress, **estimate_arguments(args, original.table.columns)
        )
    warn(result.warnings)
    if args.json:
        print(result.to_json())
        return
    document = result.to_dict()
    for release in document["releases"]:
        _print(release)
    if document["analysis"]["suggested"]:
        say(f"{sentences.PICKED} Choose your own with --mean, --share, --by and --regress.")
    say(*document["notes"])


def _print(release: Document) -> None:
    say(f"== Release: {release['name']}", release["sentence"])
    print()
    print_table(sentences.CHANGE_HEADER, sentences.change_rows(release), left=3)
    print()
    say(sentences.association_sentence(release))
    if release["associations"]:
        print_table(sentences.ASSOCIATION_HEADER, sentences.association_rows(release)[:_MOST_LISTED], left=2)
    print()
    if release["estimates"]:
        print_table(sentences.ESTIMATE_HEADER, sentences.estimate_rows(release), left=2)
        print()
    say(*sentences.estimate_sentences(release), *release["notes"])
    print()
