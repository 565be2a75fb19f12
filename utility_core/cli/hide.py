"""`utility-lens hide`: hide sensitive rules, and write the sanitised baskets."""

import argparse

from utility_core.api.hide import hide
from utility_core.cli.baskets import add_baskets, add_hiding, add_mining, hiding_arguments, load
from utility_core.cli.terminal import add_json, print_table, printable, progress_line, warn
from utility_core.cli.writing import check_out
from utility_core.rules.hiding import ALGORITHMS
from utility_core.rules.wording import interval_rows

SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_baskets(parser)
    parser.add_argument("--algorithm", required=True, type=str.lower, choices=list(ALGORITHMS))
    parser.add_argument("--out", required=True, metavar="FILE", help="where to write the sanitised baskets")
    add_hiding(parser)
    add_mining(parser)
    parser.add_argument(
        "--list", action="store_true", help="give every marked cell, lost rule and ghost rule"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    check_out(args.out, [args.baskets])
    file = load(args.baskets, args)
    with progress_line() as progress:
        result = hide(file, algorithm=args.algorithm, **hiding_arguments(args), progress=progress)
    result.write(args.out)
    warn(result.warnings)
    if args.json:
        print(result.to_json(lists=args.list))
        return
    summary = result.to_dict()
    rows = interval_rows(summary)
    print(result.conclusion, end="\n\n")
    print_table([title.lower() for title in rows[0]], (list(row.values()) for row in rows), left=2)
    listings = {"Lost rules": result.lost_rules["rule"], "Ghost rules": result.ghost_rules["rule"]}
    if args.list:
        marks = result.marks.itertuples()
        listings["Marked cells"] = [f"basket {mark.basket}: {mark.item} (was {mark.was})" for mark in marks]
    for title, lines in listings.items():
        if len(lines):
            print(f"\n{title}:", *map(printable, lines[: None if args.list else SHOWN]), sep="\n  ")
        if not args.list and len(lines) > SHOWN:
            print(f"  ... and {len(lines) - SHOWN:,} more, which --list shows.")
    print(f"\n{summary['reconstruction']}\nWrote {printable(args.out)}.")
