"""`utility-lens report`."""

import argparse

from utility_core.cli import options
from utility_core.cli.terminal import given, progress_line, show, warn
from utility_core.cli.writing import check_out
from utility_core.errors import InputError
from utility_core.options import ESTIMATES
from utility_core.reports.report import Report, report


def _of_releases(args: argparse.Namespace) -> Report:
    config = options.load_config(args)
    original = options.load_original(args, args.original, config)
    with progress_line() as progress:
        made = report(
            original,
            options.load_releases(args, args.releases, original),
            out=args.out,
            config=config,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **given(args, ESTIMATES, original.table.columns),
        )
    warn(made.warnings)
    return made


def run(args: argparse.Namespace) -> None:
    check_out(args.out, [args.original, *args.releases, *options.input_files(args)])
    if not args.releases:
        for name, value in vars(args).items():
            if value not in (None, []) and name not in ("original", "out", "json"):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} needs an original and a release. A study has its own settings.")
    made = _of_releases(args) if args.releases else report(args.original, out=args.out)
    warn(made.missing)
    if args.json:
        print(made.to_json())
    else:
        show(made.blocks())
