"""The one exception for bad input."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy, and is fit to show as it is."""


class Quoting(str):
    """A warning or note that quotes cells of the data. The report shows `discreet` in its place."""

    discreet: str

    def __new__(cls, text: str, cells: str = "") -> "Quoting":
        message = super().__new__(cls, text)
        message.discreet = text.replace(cells, "(not shown)") if cells else text
        return message


def suggest(given: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists the valid ones."""
    names = list(valid)
    folded = {name.casefold(): name for name in names}
    if nearest := get_close_matches(given.casefold(), folded, n=1):
        return f"Did you mean '{folded[nearest[0]]}'?"
    return f"Choose from {quoted(names, most=20)}."


def quoted(names: Iterable[str], most: int = 5) -> str:
    """Names in quotes for a message, cut short after `most`."""
    names = list(names)
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
