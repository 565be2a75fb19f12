"""`utility-lens compare`."""

import argparse
from functools import partial

from utility_core.api.compare import compare, guess_pairing_columns
from utility_core.cli import options
from utility_core.cli.terminal import given, progress_line, show, warn
from utility_core.options import ESTIMATES


def run(args: argparse.Namespace) -> None:
    original = options.load_original(args, args.original, suggest_from=())
    read = partial(options.load_releases, args, args.releases)
    original, releases = (original, read(original)) if args.qi else guess_pairing_columns(original, read)
    with progress_line() as progress:
        result = compare(
            original, releases, progress=progress, **given(args, ESTIMATES, original.table.columns)
        )
    warn(result.warnings)
    if args.json:
        print(result.to_json())
    else:
        show(result.blocks())
