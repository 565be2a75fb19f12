"""The flags of the commands that mine and hide rules, and of the scorecard, which does both."""

import argparse
from typing import Any

from utility_core.cli.flags.shared import (
    add_json,
    add_list,
    add_models,
    add_options,
    add_reading,
    add_roles,
    add_secret,
)
from utility_core.options import (
    OF_SCORECARDS,
)
from utility_core.rules.choices import ALGORITHMS, DEFAULT_DECOYS, LAYOUTS
from utility_core.scorecards.families import ALL, FAMILIES, PATTERNS, Family


def mine(parser: argparse.ArgumentParser) -> None:
    _add_baskets(parser)
    _add_mining(parser)
    parser.add_argument("--list", action="store_true", help="give every rule, not the first 20")
    parser.add_argument("--list-itemsets", action="store_true", help="give every frequent itemset")
    add_json(parser)


def hide(parser: argparse.ArgumentParser) -> None:
    _add_baskets(parser)
    parser.add_argument("--algorithm", required=True, type=str.lower, choices=list(ALGORITHMS))
    parser.add_argument("--out", required=True, metavar="FILE", help="where to write the sanitised baskets")
    parser.add_argument("--force", action="store_true", help="write them even if a rule is not hidden")
    _add_hiding(parser, DEFAULT_DECOYS)
    _add_mining(parser)
    parser.add_argument(
        "--list", action="store_true", help="give every marked cell, lost rule and ghost rule"
    )
    add_json(parser)


def scorecard(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="FILE", help="baskets for the family patterns, a table for the others")
    add("--family", choices=list(FAMILIES), help="default: patterns with --rule, classifier with --sensitive")
    add_list(
        parser, "--methods", "NAMES", f"some of the family's methods, or {ALL} (default: the standard ones)"
    )
    add_options(parser, OF_SCORECARDS)
    add_json(parser)
    added: set[str] = set()
    for family in FAMILIES.values():
        group: Any = parser.add_argument_group(_heading(family))
        if family is PATTERNS:
            _add_hiding(group, 0.0, required=False)
            _add_mining(group, required=False)
        for name, (parameter, default) in family.settings().items():
            if name not in added:
                added.add(name)
                purpose = parameter.help.replace("%", "%%") + (
                    f" (default: {default:g})" if default is not None else ""
                )
                kind = int if parameter.type == "integer" else float
                group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=purpose)
    add_roles(parser)
    add_models(parser)
    add_reading(parser)


def _heading(family: Family) -> str:
    standard = [contender.key for contender in family.standard]
    others = [key for key in family.contenders if key not in standard]
    return f"{family.key}: {', '.join(standard)}" + f"; on request {', '.join(others)}" * bool(others)


def _add_baskets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baskets", metavar="BASKETS", help="baskets, pairs, a 0/1 table or any table")
    group = parser.add_argument_group("reading the file", "Each is guessed unless given.")
    add_options(group, ("separator", "encoding", "sheet", "member", "codebook"))
    group.add_argument("--id", metavar="COL", help="the column that names each basket")


def _add_mining(parser: Any, required: bool = True) -> None:
    add = parser.add_argument
    add("--min-support", required=required, metavar="S", help="a share of the baskets: 0.05 or 5%%")
    add("--min-confidence", required=required, metavar="C", help="a share: 0.6 or 60%%")
    add("--consequents", choices=["one", "any"], default="one", help="items on a rule's right (default: one)")
    add("--max-items", type=int, metavar="N", help="the most items in an itemset or rule")
    add("--layout", choices=list(LAYOUTS), help="how the file keeps its baskets (default: detected)")
    add_options(parser, ["item_column"])
    add_list(parser, "--columns", "COLS", "the columns of a table to use (default: all)")


def _add_hiding(parser: Any, decoys: float, required: bool = True) -> None:
    add = parser.add_argument
    add_options(parser, ["rules"], required=required)
    add("--safety-margin", default="0", metavar="M", help="taken from both thresholds (default: 0)")
    add("--finish-with-cr", action="store_true", help="let CR hide the rules that CR2 cannot")
    purpose = f"decoy marks of the other value for each real mark, from 0 to 1 (default: {decoys:g})"
    add("--decoys", type=float, default=decoys, metavar="RATIO", help=purpose)
    add_secret(parser, "the randomness")
