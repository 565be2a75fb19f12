"""`utility-lens hide`: hide sensitive rules, and write the sanitised baskets."""

import argparse
from typing import Any

from utility_core.cli.baskets import add_baskets, add_hiding, add_mining, load, thresholds_from
from utility_core.cli.terminal import add_json, check_out, print_table, printable, progress_line, warn
from utility_core.output import json_text, write_file
from utility_core.progress import part
from utility_core.rules.assessment import assess, marked_cells
from utility_core.rules.hiding import ALGORITHMS, hide
from utility_core.rules.mining import mine
from utility_core.rules.rule import parse_rule
from utility_core.rules.wording import interval, layout_warnings, status, verdict
from utility_core.rules.write import basket_bytes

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


def _print_rules(summary: dict[str, Any]) -> None:
    print_table(
        ("rule", "", "support", "confidence", "tight confidence"),
        (
            (
                name,
                when,
                interval(numbers["minsup"], numbers["maxsup"]),
                interval(numbers["minconf"], numbers["maxconf"]),
                interval(numbers["tight_minconf"], numbers["tight_maxconf"]),
            )
            for rule in summary["rules"]
            for name, when, numbers in ((rule["rule"], "before", rule["before"]), ("", status(rule), rule))
        ),
        left=2,
    )


def run(args: argparse.Namespace) -> None:
    thresholds = thresholds_from(args)
    check_out(args.out, [args.baskets])
    reading = load(args.baskets, args)
    baskets = reading.baskets
    rules = [parse_rule(text, baskets) for text in args.rule]
    with progress_line() as progress:
        hiding = hide(
            baskets,
            rules,
            args.algorithm,
            thresholds,
            finish_with_cr=args.finish_with_cr,
            decoys=args.decoys,
            secret=args.secret,
            progress=part(progress, 0, 3),
        )
        result = assess(
            baskets, mine(baskets, thresholds, part(progress, 1, 3)), hiding, part(progress, 2, 3)
        )
    write_file(args.out, basket_bytes(hiding.release, reading.separator))
    summary = result.summary()
    summary["warnings"] += layout_warnings(reading.layout)
    warn(summary["warnings"])
    marks = marked_cells(baskets, hiding.marks.rows, hiding.marks.items, hiding.decoys)
    if args.json:
        summary["warnings"] = [*reading.warnings, *summary["warnings"]]
        if args.list:
            tables = {"mark_list": marks, "lost_rule_list": result.lost, "ghost_rule_list": result.ghosts}
            summary |= {key: table.to_dict("records") for key, table in tables.items()}
        print(json_text(summary))
        return
    print(verdict(summary), end="\n\n")
    _print_rules(summary)
    listings = {"Lost rules": result.lost["rule"], "Ghost rules": result.ghosts["rule"]}
    if args.list:
        listings["Marked cells"] = [f"basket {m.basket}: {m.item} (was {m.was})" for m in marks.itertuples()]
    for title, lines in listings.items():
        if len(lines):
            print(f"\n{title}:", *map(printable, lines[: None if args.list else SHOWN]), sep="\n  ")
        if not args.list and len(lines) > SHOWN:
            print(f"  ... and {len(lines) - SHOWN:,} more, which --list shows.")
    print(f"\n{summary['reconstruction']}\nWrote {printable(args.out)}.")
