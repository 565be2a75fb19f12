"""The flags of the commands that describe and measure tables."""

import argparse

from utility_core.cli.flags.shared import (
    add_json,
    add_models,
    add_options,
    add_reading,
    add_recipe,
    add_roles,
)
from utility_core.measures.risk import RISK_THRESHOLD
from utility_core.options import (
    ESTIMATES,
)
from utility_core.tables.reading import DECLARED_KINDS

UNLISTED = ("drop", "person", "household")


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="the table to describe")
    parser.add_argument("--out", metavar="CODEBOOK.json", help="where to write the draft")
    add_options(parser.add_argument_group("columns whose values are not listed"), UNLISTED)
    add_reading(parser)
    add_json(parser)


def evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table before anonymisation")
    parser.add_argument("releases", metavar="RELEASE", nargs="+", help="its anonymised releases")
    add_roles(parser)
    add_models(parser)
    add_recipe(parser)
    add_reading(parser)
    parser.add_argument("--out", metavar="DIR", help="also write the results there, as JSON and CSV")
    parser.add_argument("--examples", action="store_true", help="let the JSON quote cells of the data")
    add_json(parser)


def compare(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no estimate chosen, some are picked. Without --qi, the rows are paired by a guess."
    parser.add_argument("original", metavar="ORIGINAL", help="the table before anonymisation")
    parser.add_argument("releases", metavar="RELEASE", nargs="+", help="its anonymised releases")
    add_options(parser.add_argument_group("estimates"), ESTIMATES)
    add_roles(parser)
    add_recipe(parser)
    add_reading(parser)
    add_json(parser)


def risk(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a release, or any table")
    add_roles(parser, predicts=False)
    parser.add_argument(
        "--original", metavar="FILE", help="adds the checks for copies, the attacks and structural quality"
    )
    parser.add_argument(
        "--kind",
        choices=DECLARED_KINDS,
        help="what its maker says that the release is (default: told from its rows); every attack still runs",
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
    add_recipe(parser)
    add_reading(parser)
    add_json(parser)


def report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "original", metavar="ORIGINAL|STUDY", help="the table before anonymisation, or a study"
    )
    parser.add_argument("releases", metavar="RELEASE", nargs="*", help="the table's anonymised releases")
    parser.add_argument("--out", metavar="FILE.html", required=True, help="where to write the report")
    add_options(parser.add_argument_group("estimates"), ESTIMATES)
    add_roles(parser)
    add_models(parser)
    add_recipe(parser)
    add_reading(parser)
    add_json(parser)
