"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and what is being done. An exception raised in it cancels the work."""


class Cancelled(Exception):
    """What a job's progress callback raises to stop the work."""


def silent(share: float, doing: str) -> None:
    """The progress callback that shows nothing."""


def part(progress: Progress, index: int, count: int, prefix: str = "") -> Progress:
    """The callback for step `index` of `count` equal steps."""
    return lambda share, doing: progress((index + share) / count, prefix + doing)
