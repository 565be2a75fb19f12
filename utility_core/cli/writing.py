"""Checking --out before any work, and writing a release to it."""

import argparse
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from utility_core.cli import options
from utility_core.cli.terminal import show, warn
from utility_core.disclosure.wording import finding_lines
from utility_core.display import Result, text
from utility_core.errors import InputError, Withheld
from utility_core.output import check_not_input
from utility_core.tables.formats.write import file_format

if TYPE_CHECKING:
    from utility_core.api.anonymize import AnonymizationResult
    from utility_core.disclosure.result import Risk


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


def write_release(release: "AnonymizationResult", out: str) -> str:
    warn(release.write(out))
    kept = release.release.source.in_original_order and not release.shuffled
    order = "in the original's order" if kept else "shuffled"
    return f"Wrote {out}: {release.name}, {order}."


def deliver(args: argparse.Namespace, result: Result, risk: "Risk | None", write: Callable[[], str]) -> None:
    """Write the file and print the result. A withheld file ends the command only after that is printed."""
    try:
        written, withheld = write(), None
    except Withheld as error:
        written, withheld = "", error
    if args.json:
        warn(finding_lines(risk) if risk else ())
        print(result.to_json())
    else:
        show([*text("p", written), *result.blocks()])
    if withheld:
        raise withheld
