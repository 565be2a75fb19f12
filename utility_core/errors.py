"""The one exception for bad input, and messages that each front end words in its own way."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from utility_core.options import argument

ShowShare = Callable[[float], str]
"""Writes a share as the user gave it: 0.05 in a command or in Python, 5% on a page."""
Text = str | Callable[[ShowShare], str]


class Message(str):
    """A warning or note. As a string it names no flag, control or argument, and is what JSON holds.

    Args:
        text: The sentence; or, if it quotes shares, a function from a way to write them to the sentence.
        parameters: The Python API's names for the settings that mend it, such as "column_types".
        cells: The part of the text that quotes the data. The report shows `discreet`, which lacks it.
        values: What to give its one parameter, for a command to spell out.
    """

    parameters: tuple[str, ...]
    values: tuple[str, ...]
    in_percent: str
    discreet: str

    def __new__(
        cls, text: Text, *parameters: str, cells: str = "", values: tuple[str, ...] = ()
    ) -> "Message":
        message = super().__new__(cls, text(lambda share: f"{share:g}") if callable(text) else text)
        message.parameters, message.values = parameters, values
        message.in_percent = text(lambda share: f"{100 * share:g}%") if callable(text) else str(text)
        message.discreet = message.replace(cells, "(not shown)") if cells else str(message)
        return message


def worded(text: str, name_of: Callable[[str], str | None], *, percent: bool = False) -> str:
    """`text` with the flags, controls or arguments that `name_of` gives for its parameters."""
    if not isinstance(text, Message):
        return text
    sentence = text.in_percent if percent else str(text)
    names = ", ".join(dict.fromkeys(filter(None, map(name_of, text.parameters))))
    if not names:
        return sentence
    return f"{sentence[:-1]} ({names})." if sentence.endswith(".") else f"{sentence} ({names})"


class InputError(ValueError):
    """Bad input. The message names the file, the place and the remedy, and is fit to show as it is.

    `parameters` holds the names of the arguments at fault, and `message` the text without them.
    """

    def __init__(self, message: Text, *parameters: str) -> None:
        ready = isinstance(message, Message) and not parameters
        self.message = message if ready and isinstance(message, Message) else Message(message, *parameters)
        super().__init__(self.message)

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.message.parameters

    def __str__(self) -> str:
        return worded(self.message, argument)


class Withheld(InputError):
    """A file was not written, as it would give away what it is meant to hide. Commands exit with 3."""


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
