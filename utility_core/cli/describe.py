"""`utility-lens describe`: draft a codebook."""

import argparse

from utility_core.api.describe import describe
from utility_core.cli import options
from utility_core.cli.flags.measuring import UNLISTED
from utility_core.cli.terminal import given, say, show, warn
from utility_core.cli.writing import check_out


def run(args: argparse.Namespace) -> None:
    if args.out:
        check_out(args.out, [args.table, *options.input_files(args)])
    table = options.load_table(args, args.table)
    result = describe(
        table,
        **given(args, (*UNLISTED, "id_column"), table.columns),
        **options.declarations(args, table),
    )
    if args.out:
        result.write(args.out)
    warn(result.warnings)
    if args.json:
        print(result.to_json())
        return
    show(result.blocks())
    say(f"Wrote {args.out}. Give it as --codebook." if args.out else "--out CODEBOOK.json writes the draft.")
