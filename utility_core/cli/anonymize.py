"""`utility-lens anonymize`."""

import argparse

from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.api.arguments import make_runner
from utility_core.cli import options, privacy
from utility_core.cli.terminal import add_json, add_list, progress_line, say, split_list, warn
from utility_core.disclosure.wording import sensitive_target_warning
from utility_core.errors import InputError, quoted
from utility_core.output import json_text

_FLAGS = ("k", "l", "t", "suppression", "loss", "noise", "distribution")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table to anonymise")
    parser.add_argument("--out", required=True, metavar="FILE", help="the release: .csv, .csv.gz or .parquet")
    parser.add_argument(
        "--method", default="full-domain", help=f"{', '.join(METHODS)} (default: full-domain)"
    )
    parser.add_argument("--k", type=int, help="the fewest rows that may look alike (default: 5)")
    parser.add_argument("--l", type=float, help="the fewest sensitive values in a class")
    parser.add_argument("--t", type=float, help="how far a class's sensitive values may stray, from 0 to 1")
    parser.add_argument("--suppression", type=float, metavar="SHARE", help="of rows, at most (default: 0.05)")
    parser.add_argument(
        "--loss",
        help="what full-domain minimises: granularity, entropy or discernibility. By default the first; "
        "with --target and no --loss, it keeps the target predictable instead",
    )
    add_list(parser, "--level", "COL=N", "set full-domain's levels by hand; other columns stay at 0")
    parser.add_argument(
        "--noise",
        type=float,
        metavar="SHARE",
        help="of each column's deviation (default: 0.25 for noise, 0 for rotation)",
    )
    parser.add_argument("--distribution", help="of the noise: normal (default) or uniform")
    privacy.add_making(parser)
    options.add_models(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    privacy.check_release_path(args, args.original)
    config = options.load_config(args) if args.target or args.config else None
    original = options.load_original(args, args.original, config)
    target, given = (
        original.roles.target,
        {f: getattr(args, f) for f in _FLAGS if getattr(args, f) is not None},
    )
    searching = args.method == "full-domain" and not args.level
    for_target = bool(target) and searching and args.loss is None
    settings = make_method(
        method=args.method, diversity=args.diversity, levels=_levels(args), for_target=for_target, **given
    )
    runner = make_runner(args.jobs, args.scheduler) if for_target else None
    with progress_line() as progress:
        made = make_release(
            original, settings, secret=args.secret, config=config, runner=runner, progress=progress
        )

    document = made.to_json() | {"shuffled": args.shuffle}
    document["warnings"] += original.table.reading.warnings
    document["warnings"] += [
        text for name in original.quasi_identifiers for text in original.column(name).warnings
    ]
    unused = [f"--{flag}" for flag in given if flag not in METHODS[args.method].parameters()]
    unused += ["--hierarchy"] if args.hierarchy and args.method != "full-domain" else []
    unused += ["--target"] if args.target and not for_target else []
    if unused:
        document["warnings"].append(f"{', '.join(unused)} played no part in making this release.")
    if target and for_target and target == original.roles.first_sensitive:
        document["warnings"].append(sensitive_target_warning(target))
    if METHODS[args.method].uses_secret and not args.secret:
        document["notes"].append("The distortion was drawn afresh. To repeat one, give a secret (--secret).")
    privacy.write_release(args, made.table)
    warn(document["warnings"])
    if args.json:
        print(json_text(document))
        return
    order = "shuffled" if args.shuffle else "in the original's order (--shuffle hides it)"
    say(f"Wrote {args.out}: {settings.name}, {order}.")
    if made.levels:
        say(f"Levels: {', '.join(f'{name} {level}' for name, level in made.levels.items())}.")
    for title, key in (("Removed", "removed_columns"), ("Untouched", "untouched_columns")):
        if document[key]:
            say(f"{title}: {quoted(document[key], 50)}.")
    say(*document["notes"])
    print()
    privacy.print_measures(document, document["quality"])


def _levels(args: argparse.Namespace) -> dict[str, int] | None:
    levels = {}
    for given in split_list(args.level, [one for one in args.level if one.count("=") == 1]):
        name, _, level = given.rpartition("=")
        if not name or not level.isdecimal():
            raise InputError(f"--level cannot be '{given}'. Give a column and its level, as age=2.")
        levels[name] = int(level)
    return levels or None
