"""What `mine`, `hide` and `scorecard` share: the flags that read baskets and set the miner's thresholds."""

import argparse
import sys
from typing import Any

from utility_core.cli.terminal import add_list, add_secret, printable, split_list
from utility_core.rules.layout import LAYOUTS
from utility_core.rules.read import BasketFile, BasketOptions, read_baskets
from utility_core.tables.delimited import SEPARATORS


def add_baskets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baskets", metavar="BASKETS", help="baskets, pairs, a 0/1 table or any table")
    add = parser.add_argument_group("reading the file", "Each is guessed unless given.").add_argument
    add("--separator", metavar="CHAR", help=f"between cells: {', '.join(SEPARATORS)}")
    add("--id", metavar="COL", help="the column that names each basket")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1252")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--member", metavar="NAME", help="the file within a zip archive")


def add_mining(parser: Any, required: bool = True) -> None:
    add = parser.add_argument
    add("--min-support", required=required, metavar="S", help="a share of the baskets: 0.05 or 5%%")
    add("--min-confidence", required=required, metavar="C", help="a share: 0.6 or 60%%")
    add("--consequents", choices=["one", "any"], default="one", help="items on a rule's right (default: one)")
    add("--max-items", type=int, metavar="N", help="the most items in an itemset or rule")
    add("--layout", choices=list(LAYOUTS), help="how the file keeps its baskets (default: detected)")
    add("--item", metavar="COL", help="in pairs, the column of items")
    add_list(parser, "--columns", "COLS", "the columns of a table to use (default: all)")


def add_hiding(parser: Any, required: bool = True) -> None:
    add = parser.add_argument
    add(
        "--rule",
        action="append",
        required=required,
        metavar="'a,b => c'",
        help="a sensitive rule; repeatable",
    )
    add("--safety-margin", default="0", metavar="M", help="taken from both thresholds (default: 0)")
    add("--finish-with-cr", action="store_true", help="let CR hide the rules that CR2 cannot")
    add(
        "--decoys",
        type=float,
        default=0.0,
        metavar="RATIO",
        help="decoy marks of the other value for each real mark, from 0 (default) to 1",
    )
    add_secret(parser, "the randomness")


def mining_arguments(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: getattr(args, name) for name in ("min_support", "min_confidence", "consequents", "max_items")
    }


def hiding_arguments(args: argparse.Namespace) -> dict[str, Any]:
    own = {name: getattr(args, name) for name in ("safety_margin", "finish_with_cr", "decoys", "secret")}
    return {"rules": args.rule, **mining_arguments(args), **own}


def load(path: str, args: argparse.Namespace) -> BasketFile:
    """Read the baskets, and say on standard error how they were read."""
    columns = tuple(split_list(args.columns))
    options = BasketOptions(
        args.layout, args.separator, args.id, args.item, columns, args.encoding, args.sheet, args.member
    )
    file = read_baskets(path, options)
    print(printable(file.receipt), file=sys.stderr)
    return file
