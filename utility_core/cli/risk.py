"""`utility-lens risk`."""

import argparse
from collections.abc import Sequence

from utility_core.api.risk import risk
from utility_core.cli import options
from utility_core.cli.terminal import add_json, print_table, progress_line, say, warn, with_flags
from utility_core.disclosure import summary, wording
from utility_core.disclosure.result import RISK_THRESHOLD
from utility_core.errors import InputError
from utility_core.fidelity.wording import COLUMN_HEADER, column_rows, quality_rows
from utility_core.tables.table import name_key

_MOST_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a release, or any table")
    options.add_roles(parser, predicts=False)
    parser.add_argument(
        "--original", metavar="FILE", help="adds the checks for copies, the attacks and structural quality"
    )
    parser.add_argument(
        "--missing-matches-any",
        action="store_true",
        help="let a missing cell match any value, as sdcMicro does",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=RISK_THRESHOLD,
        metavar="SHARE",
        help=f"a row with a higher risk is at risk (default: {RISK_THRESHOLD})",
    )
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.holdout and not args.original:
        raise InputError("--holdout is compared with the original's people. Add --original.")
    sensitive = {name_key(name) for given in args.sensitive for name in (given, *given.split(","))}
    if not args.original and any(name_key(own.split("=")[0]) not in sensitive for own in args.hierarchy):
        raise InputError(
            "A quasi-identifier's --hierarchy serves structural quality, which needs the original. "
            "Add --original."
        )
    original = options.load_original(args, args.original or args.table)
    subject = options.load_releases(args, [args.table], original)[0] if args.original else original
    with progress_line() as progress:
        result = risk(
            subject, missing_matches_any=args.missing_matches_any, threshold=args.threshold, progress=progress
        )
    warn(result.warnings)
    if args.json:
        print(result.to_json())
    else:
        _print(result.to_dict())


def _print(document: wording.Document) -> None:
    say(wording.risk_sentence(document), *map(with_flags, wording.finding_lines(document)))
    say(*filter(None, [wording.not_checked_sentence(document)]))
    tables: list[tuple[Sequence[str], list[list[str]], int]] = [
        (summary.answer_header(document), summary.answer_rows(document), 2),
        (["Risk", "Value", "Meaning"], wording.risk_rows(document), 3),
        (wording.SENSITIVE_HEADER, wording.sensitive_rows(document), 1),
        (
            ["Column", "People found by knowing it too"],
            [[own["name"], f"{own['adds']:.1%}"] for own in document["exposing_columns"][:_MOST_LISTED]],
            1,
        ),
    ]
    if document["kind"] == "generalised":
        sizes = [[f"{size:,}", f"{rows:,}"] for size, rows in document["class_sizes"][:_MOST_LISTED]]
        tables.append((["Smallest class sizes", "Rows"], sizes, 0))
    if quality := document["quality"]:
        tables += [
            (["Quality", "Value", "Meaning"], quality_rows(quality), 3),
            (COLUMN_HEADER, column_rows(quality), 1),
        ]
    for header, rows, left in tables:
        if rows:
            print()
            print_table(header, rows, left=left)
    print()
    say(wording.coverage_sentence(document), *summary.method_notes(document), wording.FLOOR)
