"""What the commands share: reading list flags, progress, warnings and aligned tables."""

import argparse
import re
import shlex
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from utility_core.errors import InputError, Message, worded
from utility_core.options import OPTIONS, flag
from utility_core.progress import Doing, Progress, time_left, with_time_left

if TYPE_CHECKING:
    from utility_core.display import Block

_LONG_SECONDS = 30
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def flag_value(args: argparse.Namespace, name: str) -> Any:
    """What an option's flag was given. None if the command lacks the flag."""
    return vars(args).get(str(flag(name)).removeprefix("--").replace("-", "_"))


def given(args: argparse.Namespace, names: Iterable[str], columns: Iterable[str] = ()) -> dict[str, Any]:
    """The flags of these options as keywords. A name in `columns` keeps its commas."""
    keywords = {}
    for name in names:
        value = flag_value(args, name)
        if OPTIONS[name].gathers:
            value = (split_list(value or (), columns) if OPTIONS[name].split else value) or None
        if isinstance(value, list) and not OPTIONS[name].repeats:
            if len(value) > 1:
                raise InputError(f"{flag(name)} takes one column. Run the command once for each.")
            (value,) = value
        keywords[name] = value
    return keywords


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
    values = message.values if isinstance(message, Message) else ()
    # A name with a comma is kept whole only if it has the flag to itself.
    lists = values if any("," in value for value in values) else [",".join(values)] * bool(values)

    def spelled(name: str) -> str | None:
        return " ".join(f"{flag(name)} {shlex.quote(items)}" for items in lists) or flag(name)

    return worded(message, spelled)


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


def show(blocks: Iterable["Block"]) -> None:
    """Print a result. A heading opens a paragraph, and a table stands apart."""
    from utility_core.display import Text, TextTable

    apart = None
    for block in blocks:
        if isinstance(block, TextTable):
            print(end="\n" * (apart is not None))
            print_table(block.header, block.rows, block.left)
            apart = True
        elif isinstance(block, Text):
            heading = {"h1": "== ", "h2": "== ", "h3": ""}.get(block.style)
            print(end="\n" * bool(apart or (apart is not None and heading is not None)))
            say(f"{heading or ''}{with_flags(block.text)}")
            apart = False


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Progress on standard error: one line that changes in a terminal, and elsewhere a few plain ones."""
    if not sys.stderr.isatty():
        yield _plain_progress()
        return

    def show(share: float, doing: str) -> None:
        line = _progress_text(share, doing, shutil.get_terminal_size().columns - 1)
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _progress_text(share: float, doing: str, width: int | None = None) -> str:
    return with_time_left(Doing(f"{share:4.0%} {printable(doing)}", time_left(doing)), width)


def _plain_progress() -> Progress:
    """A line as soon as the wait proves long, and then ever more rarely, so that a log stays short."""
    started, said = time.monotonic(), None

    def show(share: float, doing: str) -> None:
        nonlocal said
        waited, left = time.monotonic() - started, time_left(doing)
        if said is None:
            due = waited + (left.seconds if left else 0) >= _LONG_SECONDS
        else:
            due = waited - said >= max(_LONG_SECONDS, said / 4)
        if due:
            said = waited
            print(_progress_text(share, doing), file=sys.stderr, flush=True)

    return show
