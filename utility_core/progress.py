"""How long work reports on itself."""

from collections.abc import Callable
from math import floor
from typing import NamedTuple

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and what is being done. An exception raised in it cancels the work."""

_BRIEF_SECONDS = 3


class TimeLeft(NamedTuple):
    seconds: float
    complete: bool
    """Whether every kind of work that is left has been timed. If not, `seconds` is a lower bound."""

    def __str__(self) -> str:
        rounded = round if self.complete else floor
        if self.seconds < 120:
            step = 1 if self.seconds < 20 else 5
            amount = f"{rounded(self.seconds / step) * step} seconds"
        elif self.seconds < 7200:
            amount = f"{rounded(self.seconds / 60)} minutes"
        else:
            amount = f"{rounded(self.seconds / 3600)} hours"
        return f"{'about' if self.complete else 'at least'} {amount} left"


class Doing(str):
    """What is being done, with the time left. Text made from it, as by `part`, has no time."""

    left: TimeLeft | None

    def __new__(cls, text: str, left: TimeLeft | None = None) -> "Doing":
        doing = super().__new__(cls, text)
        doing.left = left
        return doing


def time_left(doing: str) -> TimeLeft | None:
    return doing.left if isinstance(doing, Doing) else None


def with_time_left(doing: str, width: int | None = None) -> str:
    """With a `width`, the text is cut so that the time still shows."""
    left = time_left(doing)
    ending = f" ({left})" if left and left.seconds >= _BRIEF_SECONDS else ""
    return doing[: None if width is None else max(width - len(ending), 0)] + ending


class Cancelled(Exception):
    """What a job's progress callback raises to stop the work."""


def silent(share: float, doing: str) -> None:
    """The progress callback that shows nothing."""


def part(progress: Progress, index: int, count: int, prefix: str = "") -> Progress:
    """The callback for step `index` of `count` equal steps."""
    return lambda share, doing: progress((index + share) / count, prefix + doing)
