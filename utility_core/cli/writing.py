"""Checking --out before any work, and writing a release to it."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from utility_core.cli import options
from utility_core.errors import InputError
from utility_core.output import check_not_input
from utility_core.tables.write import FORMATS, file_format

OUT_HELP = f"the release: {', '.join(FORMATS)} or .csv.gz"


def check_out(out: str, inputs: Iterable[str]) -> None:
    """Refuse a file that cannot be written or would replace an input."""
    path = Path(out)
    streamed = path.exists() and not path.is_file()
    if path.is_dir() or not (streamed or (path.parent.is_dir() and os.access(path.parent, os.W_OK))):
        raise InputError(f"Cannot write '{out}'. Give a file in a folder that you can write to.", "out")
    check_not_input(path, inputs)


def check_release_path(args: argparse.Namespace, *inputs: str) -> None:
    """`check_out` for `args.out`, which must also end in a format that releases are written in."""
    file_format(args.out)
    check_out(args.out, [*inputs, *options.input_files(args)])
