"""What `anonymize`, `risk` and `sweep` share: their flags, writing a release and printing its risk."""

import argparse
from pathlib import Path

from utility_core.cli import options
from utility_core.cli.terminal import (
    check_out,
    print_table,
    say,
)
from utility_core.disclosure import wording
from utility_core.errors import InputError
from utility_core.fidelity.wording import COLUMN_HEADER, column_rows, quality_rows

_UNWRITTEN = (".xlsx", ".xls", ".ods", ".zip", ".bz2", ".xz", ".json", ".tsv")


def check_release_path(args: argparse.Namespace, *inputs: str) -> None:
    if Path(args.out).suffix.lower() in _UNWRITTEN:
        raise InputError(
            f"Cannot write '{args.out}'. Give --out a name that ends in .csv, .csv.gz or .parquet."
        )
    check_out(args.out, [*inputs, *options.input_files(args)])


def print_measures(risk: wording.Document, quality: wording.Document | None) -> None:
    say(wording.risk_sentence(risk))
    print()
    print_table(["Risk", "Value", "Meaning"], wording.risk_rows(risk), left=3)
    if quality:
        print()
        print_table(["Quality", "Value", "Meaning"], quality_rows(quality), left=3)
        print()
        print_table(COLUMN_HEADER, column_rows(quality))
