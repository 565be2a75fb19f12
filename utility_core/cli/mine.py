"""`utility-lens mine`: frequent itemsets and association rules."""

import argparse
from typing import Any

from utility_core.cli.baskets import add_baskets, add_mining, load, thresholds_from
from utility_core.cli.terminal import add_json, print_table, progress_line
from utility_core.output import json_text
from utility_core.rules.mining import mine
from utility_core.rules.wording import counted, interval

SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_baskets(parser)
    add_mining(parser)
    parser.add_argument("--list", action="store_true", help="give every rule")
    parser.add_argument("--list-itemsets", action="store_true", help="give every frequent itemset")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    thresholds = thresholds_from(args)
    reading = load(args.baskets, args)
    baskets = reading.baskets
    with progress_line() as progress:
        mined = mine(baskets, thresholds, progress)
    itemsets, rules = int(mined.frequent.sum()), int(mined.visible.sum())
    if args.json:
        document: dict[str, Any] = {
            "transactions": len(baskets),
            "items": len(baskets.items),
            "unknown_cells": baskets.unknown_cells,
            "layout": reading.layout,
            "consequents": args.consequents,
            "itemsets": itemsets,
            "rules": rules,
            "possible_itemsets": len(mined.tree),
            "possible_rules": len(mined.rules),
            "warnings": reading.warnings,
        }
        if args.list:
            document["rule_list"] = mined.rule_table().to_dict("records")
        if args.list_itemsets:
            document["itemset_list"] = mined.itemset_table().to_dict("records")
        print(json_text(document))
        return
    print(f"{counted(itemsets, 'frequent itemset')} and {counted(rules, 'rule')}.")
    if baskets.unknown_cells:
        print(f"The unknown cells leave {counted(len(mined.rules) - rules, 'more rule')} uncertain.")
    if len(mined.rules):
        print()
        print_table(
            ("rule", "state", "support", "confidence"),
            (
                (row.rule, row.state, interval(row.minsup, row.maxsup), interval(row.minconf, row.maxconf))
                for row in mined.rule_table().iloc[: None if args.list else SHOWN].itertuples()
            ),
            left=2,
        )
    if not args.list and len(mined.rules) > SHOWN:
        print(f"... and {len(mined.rules) - SHOWN:,} more, which --list shows.")
    if args.list_itemsets:
        print()
        rows = mined.itemset_table().itertuples()
        print_table(("itemset", "support"), ((row.itemset, interval(row.minsup, row.maxsup)) for row in rows))
