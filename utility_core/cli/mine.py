"""`utility-lens mine`: frequent itemsets and association rules."""

import argparse

from utility_core.api.mine import mine
from utility_core.cli.baskets import load, mining_arguments
from utility_core.cli.terminal import progress_line, show, warn


def run(args: argparse.Namespace) -> None:
    file = load(args.baskets, args)
    warn(file.warnings)
    with progress_line() as progress:
        result = mine(file, **mining_arguments(args), progress=progress)
    if args.json:
        print(result.to_json(rules=args.list, itemsets=args.list_itemsets))
    else:
        show(result.blocks(rules=args.list, itemsets=args.list_itemsets))
