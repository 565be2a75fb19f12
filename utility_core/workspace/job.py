"""A run that is being computed, off the page's thread."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from utility_core.errors import InputError, Message
from utility_core.progress import Cancelled
from utility_core.workspace.request import Context, Request, Run

_DRAWING_SECONDS = 0.4
"""How long a job leaves the cores to the page and the browser, to draw what is provisional."""


class Job:
    """It calls back in its own thread: `on_show` when it has something provisional, and `on_end` with the
    run, or with None if there is nothing to show.
    """

    def __init__(
        self,
        request: Request[Any],
        context: Context,
        on_end: Callable[["Job", Run[Any] | None], None],
        on_show: Callable[[], None],
        compute: Callable[[Context], Any] | None = None,
    ) -> None:
        """`compute` stands in for the request's own."""
        self._compute = compute or request.compute
        self.request, self.inputs = request, context.inputs
        self.provisional: Any = None
        self.share, self.doing = 0.0, "Starting"
        self.started = time.monotonic()
        self.first_shown: float | None = None
        self.error: Message | None = None
        self.cancelled = False
        self._keeps_finished, self._on_show = True, on_show
        self._showing, self._ended = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, args=(context, on_end), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def cancel(self, *, keep_finished: bool = True) -> None:
        """The work stops at its next report of progress."""
        self._keeps_finished, self.cancelled = keep_finished, True

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended."""
        return self._ended.wait(seconds)

    def wait_for_anything(self, seconds: float) -> None:
        """Until it has ended, or has something provisional."""
        self._showing.wait(seconds)

    def _show(self, provisional: Any) -> None:
        self.provisional, self.first_shown = provisional, self.first_shown or time.monotonic()
        self._on_show()
        self._showing.set()
        time.sleep(_DRAWING_SECONDS)

    def _progress(self, share: float, doing: str) -> None:
        if self.cancelled:
            raise Cancelled
        self.share, self.doing = min(max(share, 0.0), 1.0), doing

    def _work(self, context: Context, on_end: Callable[["Job", Run[Any] | None], None]) -> None:
        run = None
        try:
            try:
                result = self._compute(replace(context, progress=self._progress, show=self._show))
            except Cancelled:
                result = self.request.salvage(context) if self._keeps_finished else None
            if result is not None:
                run = Run.of(self.request, context, result)
        except InputError as error:
            self.error = error.message
        except MemoryError:
            self.error = Message(f"{self.request.title} ran out of memory. Use fewer rows or columns.")
        except Exception:
            logging.getLogger(__name__).exception("%s failed", self.request.title)
            self.error = Message(
                f"{self.request.title} failed through a fault in Utility Lens. Your tables and earlier "
                "results are as they were, and the server's log has the details."
            )
        finally:
            try:
                on_end(self, run)
            finally:
                self._ended.set()
                self._showing.set()
