"""What the commands share: list flags, progress, warnings and aligned tables."""

import argparse
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from utility_core.errors import worded
from utility_core.progress import Progress, silent

_SECRET_VARIABLE = "UTILITY_LENS_SECRET"
_FLAGS: dict[str, str | None] = {
    "quasi_identifiers": "--qi",
    "identifiers": "--drop",
    "id_column": "--id",
    "item_column": "--item",
    "column_types": "--numeric, --date, --categorical",
    "hierarchies": "--hierarchy",
    "levels": "--level",
    "rules": "--rule",
    "constraints": "--constraint",
    "limits": "--limit",
    "weights": "--weight",
    "n_folds": "--folds",
    "random_state": "--seed",
    "active_models": "--classifiers",
    "releases": None,
}
"""The flags that are not named like their argument in Python."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def add_list(parser: argparse.ArgumentParser, flag: str, metavar: str, purpose: str) -> None:
    """A flag that takes commas or is repeated. Read it with `split_list`."""
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=purpose)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document and nothing else")


def add_secret(parser: argparse.ArgumentParser, repeats: str) -> None:
    purpose = f"makes {repeats} repeatable; keep it private (or set {_SECRET_VARIABLE})"
    parser.add_argument("--secret", metavar="TEXT", default=os.environ.get(_SECRET_VARIABLE), help=purpose)


def split_list(values: Iterable[str], whole: Iterable[str] = ()) -> list[str]:
    """The items of a list flag. A value in `whole`, such as a column's name, keeps its commas."""
    names = set(whole)
    pieces = (piece for value in values for piece in ([value] if value in names else value.split(",")))
    return list(dict.fromkeys(piece.strip() for piece in pieces if piece.strip()))


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: repr(found.group())[1:-1], text)


def with_flags(message: str) -> str:
    """A message with the flags that mend it."""
    return worded(message, lambda name: _FLAGS.get(name, f"--{name.replace('_', '-')}"))


def say(*sentences: str) -> None:
    for sentence in sentences:
        print(textwrap.fill(printable(sentence), 100, break_on_hyphens=False, break_long_words=False))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"warning: {printable(with_flags(warning))}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Print aligned columns, the first `left` of them to the left and the others to the right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(len(cell) for cell in column) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (
            cell.ljust(width) if place < left else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Progress on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return

    def show(share: float, doing: str) -> None:
        print(f"\r\x1b[K{share:4.0%} {printable(doing)[:70]}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
