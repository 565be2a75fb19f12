"""`utility-lens sweep`."""

import argparse
from collections.abc import Callable
from typing import Any

from utility_core.anonymization.methods import METHODS
from utility_core.api.arguments import make_runner
from utility_core.cli import options, privacy
from utility_core.cli.terminal import add_json, add_list, print_table, progress_line, say, split_list, warn
from utility_core.errors import InputError
from utility_core.output import json_text
from utility_core.sweeps.choice import PRIVACY_AXES, UTILITY_AXES, View, decided, table_of
from utility_core.sweeps.grid import GOALS, Grid, usual_ks
from utility_core.sweeps.run import run_sweep

_LISTS: dict[str, tuple[Callable[[str], Any], str]] = {
    "methods": (str, f"of {', '.join(METHODS)}"),
    "k": (int, "whole numbers"),
    "l": (float, "numbers of sensitive values in a class"),
    "t": (float, "distances from 0 to 1"),
    "suppression": (float, "shares of the rows"),
    "goals": (str, f"what full-domain searches for, of {', '.join(GOALS)}"),
    "noise": (float, "shares of a column's deviation"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table to anonymise")
    parser.add_argument("releases", metavar="RELEASE", nargs="*", help="other tools' releases, to rank too")
    for name, (_, purpose) in _LISTS.items():
        default = ",".join(map(str, getattr(Grid, name, ["five that suit the table"]))) or "none"
        add_list(parser, f"--{name}", "LIST", f"{purpose} (default: {default})")
    parser.add_argument(
        "--privacy", default="k", metavar="AXIS", help=f"{', '.join(PRIVACY_AXES)} (default: k)"
    )
    parser.add_argument(
        "--utility",
        default="gain_kept",
        metavar="AXIS",
        help=f"{', '.join(UTILITY_AXES)} (default: gain_kept)",
    )
    parser.add_argument("--out", metavar="FILE", help="write the recommended release there")
    privacy.add_making(parser)
    options.add_models(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.out:
        privacy.check_release_path(args, args.original, *args.releases)
    config = options.load_config(args)
    view = View(privacy=args.privacy, utility=args.utility, tolerance=config.tolerance)
    original = options.load_original(args, args.original, config)
    grid = _grid(args, original.table.rows)
    with progress_line() as progress:
        swept = run_sweep(
            original,
            grid,
            config,
            loaded=options.load_releases(args, args.releases, original),
            runner=make_runner(args.jobs, args.scheduler),
            secret=args.secret,
            progress=progress,
        )
    document = decided(swept.document, view)
    best = document["recommendation"]
    written = bool(args.out) and best["name"] in swept.tables
    if written:
        privacy.write_release(args, swept.tables[best["name"]])
    elif args.out:
        why = (
            "the recommended release is one of your own files"
            if best["name"]
            else "no release is recommended"
        )
        document["warnings"].append(f"'{args.out}' was not written: {why}.")
    warn(
        [
            *document["warnings"],
            *(f"{one['name']} was skipped. {one['reason']}" for one in document["skipped"]),
        ]
    )
    if args.json:
        print(json_text(document))
        return
    say(best["sentence"], *best["caveats"])
    rows = table_of(document, view)
    print()
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    print()
    barred = [one for one in document["releases"] if "on_frontier_reason" in one]
    say(*(f"'{one['name']}' is not ranked: {one['on_frontier_reason']}." for one in barred))
    say(*document["notes"], *([f"Wrote '{best['name']}' to {args.out}."] if written else []))


def _grid(args: argparse.Namespace, rows: int) -> Grid:
    given: dict[str, Any] = {"k": usual_ks(rows)}
    for name, (read, purpose) in _LISTS.items():
        if items := split_list(getattr(args, name)):
            try:
                given[name] = [read(item) for item in items]
            except ValueError:
                raise InputError(f"--{name} cannot be '{','.join(items)}'. Give {purpose}.") from None
    return Grid(diversity=args.diversity, **given)
