"""`utility-lens hide`: hide sensitive rules, and write the sanitised baskets."""

import argparse

from utility_core.api.hide import hide
from utility_core.cli.baskets import hiding_arguments, load
from utility_core.cli.terminal import progress_line, show, warn
from utility_core.cli.writing import check_out
from utility_core.display import text


def run(args: argparse.Namespace) -> None:
    check_out(args.out, [args.baskets, *filter(None, [args.codebook])])
    file = load(args.baskets, args)
    with progress_line() as progress:
        result = hide(file, algorithm=args.algorithm, **hiding_arguments(args), progress=progress)
    refusal = None if args.force else result.refusal
    if not refusal:
        result.write(args.out, force=args.force)
    warn(result.warnings)
    if args.json:
        print(result.to_json(lists=args.list))
    else:
        show(result.blocks(lists=args.list) + text("h3", None if refusal else f"Wrote {args.out}."))
    if refusal:
        raise refusal
