"""`utility-lens risk`."""

import argparse
from typing import Any

from utility_core.cli import options, privacy
from utility_core.cli.terminal import add_json, print_table, warn
from utility_core.disclosure.risk import RISK_THRESHOLD, measure_risk
from utility_core.errors import InputError, quoted
from utility_core.fidelity.quality import measure_quality
from utility_core.output import json_text
from utility_core.tables.original import Original
from utility_core.tables.release import Release

_MOST_SIZES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a release, or any table")
    options.add_roles(parser, predicts=False)
    parser.add_argument(
        "--original", metavar="FILE", help="adds structural quality, dropped rows and linking"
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
    if args.hierarchy and not args.original:
        raise InputError("--hierarchy serves structural quality, which needs the original. Add --original.")
    original = options.load_original(args, args.original or args.table)
    subject: Release | Original = original
    quality: dict[str, Any] | None = None
    if args.original:
        subject = options.load_releases(args, [args.table], original)[0]
        quality = measure_quality(subject, original.hierarchies).to_json()
        warnings = [*original.table.reading.warnings, *subject.warnings]
    else:
        warnings = [*original.table.reading.warnings, *_doubts(args, original)]
    risk = measure_risk(subject, missing_matches_any=args.missing_matches_any, threshold=args.threshold)
    document: dict[str, Any] = risk.to_json() | {"warnings": [*risk.warnings, *warnings], "quality": quality}
    if quality is None:
        document["quality_reason"] = "it needs the original (--original)"
    warn(document["warnings"])
    if args.json:
        print(json_text(document))
        return
    privacy.print_measures(document, quality)
    if risk.class_sizes and not risk.distorted:
        print()
        sizes = ([f"{size:,}", f"{rows:,}"] for size, rows in risk.class_sizes[:_MOST_SIZES])
        print_table(["Smallest class sizes", "Rows"], sizes, left=0)


def _doubts(args: argparse.Namespace, table: Original) -> list[str]:
    """What only the original could settle."""
    doubts = []
    tokens = [
        name
        for name in table.quasi_identifiers
        if not table.column(name).ordered and table.table.labels(name).isin(["NA", "NULL", "N/A", "?"]).any()
    ]
    if tokens:
        doubts.append(
            f"Cells such as 'NA' or '?' in {quoted(tokens)} are read as categories. If they stand for "
            "suppressed cells, give the original (--original)."
        )
    if args.count_column or table.table.find("count"):
        doubts.append(
            "Each row is read as one person. If a count says otherwise, give the original (--original)."
        )
    return doubts
