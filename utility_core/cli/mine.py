"""`utility-lens mine`: frequent itemsets and association rules."""

import argparse

from utility_core.api.mine import mine
from utility_core.cli.baskets import add_baskets, add_mining, load, mining_arguments
from utility_core.cli.terminal import add_json, print_table, progress_line, warn
from utility_core.rules.wording import interval

SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_baskets(parser)
    add_mining(parser)
    parser.add_argument("--list", action="store_true", help="give every rule")
    parser.add_argument("--list-itemsets", action="store_true", help="give every frequent itemset")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    file = load(args.baskets, args)
    warn(file.warnings)
    with progress_line() as progress:
        result = mine(file, **mining_arguments(args), progress=progress)
    if args.json:
        print(result.to_json(rules=args.list, itemsets=args.list_itemsets))
        return
    print(result.conclusion)
    if len(result.rules):
        print()
        print_table(
            ("rule", "state", "support", "confidence"),
            (
                (row.rule, row.state, interval(row.minsup, row.maxsup), interval(row.minconf, row.maxconf))
                for row in result.rules.iloc[: None if args.list else SHOWN].itertuples()
            ),
            left=2,
        )
    if not args.list and len(result.rules) > SHOWN:
        print(f"... and {len(result.rules) - SHOWN:,} more, which --list shows.")
    if args.list_itemsets:
        print()
        rows = result.itemsets.itertuples()
        print_table(("itemset", "support"), ((row.itemset, interval(row.minsup, row.maxsup)) for row in rows))
