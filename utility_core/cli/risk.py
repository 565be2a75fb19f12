"""`utility-lens risk`."""

import argparse

from utility_core.api.risk import risk
from utility_core.cli import options
from utility_core.cli.terminal import progress_line, show, warn
from utility_core.errors import InputError
from utility_core.tables.table import name_key


def run(args: argparse.Namespace) -> None:
    if args.holdout and not args.original:
        raise InputError("--holdout is compared with the original's people. Add --original.")
    sensitive = {name_key(name) for given in args.sensitive for name in (given, *given.split(","))}
    if not args.original and any(name_key(given.split("=")[0]) not in sensitive for given in args.hierarchy):
        raise InputError(
            "A quasi-identifier's --hierarchy serves structural quality, which needs the original. "
            "Add --original."
        )
    original = options.load_original(args, args.original or args.table)
    subject = options.load_releases(args, [args.table], original)[0] if args.original else original
    with progress_line() as progress:
        result = risk(
            subject,
            kind=args.kind,
            missing_matches_any=args.missing_matches_any,
            threshold=args.threshold,
            progress=progress,
        )
    warn(result.warnings)
    if args.json:
        print(result.to_json())
    else:
        show(result.blocks())
