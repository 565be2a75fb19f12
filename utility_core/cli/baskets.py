"""What `mine`, `hide` and `scorecard` share: from flags to baskets and the miner's thresholds."""

import argparse
import sys
from dataclasses import replace
from typing import Any

from utility_core.api.arguments import load_codebook
from utility_core.cli.terminal import printable, split_list
from utility_core.rules.read import BasketFile, BasketOptions, read_baskets


def mining_arguments(args: argparse.Namespace) -> dict[str, Any]:
    return {
        name: getattr(args, name) for name in ("min_support", "min_confidence", "consequents", "max_items")
    }


def hiding_arguments(args: argparse.Namespace) -> dict[str, Any]:
    hiding = {name: getattr(args, name) for name in ("safety_margin", "finish_with_cr", "decoys", "secret")}
    return {"rules": args.rule or None, **mining_arguments(args), **hiding}


def load(path: str, args: argparse.Namespace) -> BasketFile:
    """Read the baskets, and say on standard error how they were read."""
    columns = tuple(split_list(args.columns))
    options = BasketOptions(
        args.layout, args.separator, args.id, args.item, columns, args.encoding, args.sheet, args.member
    )
    file = read_baskets(path, replace(options, codebook=args.codebook and load_codebook(args.codebook)))
    print(printable(file.receipt), file=sys.stderr)
    return file
