"""When Streamlit may let go of download buttons and of the files that they have made.

Left alone, it does so after every run of anybody's script, and each look at a job's progress is such a run.
A file could then be gone before the browser has fetched it, and a button while its page is being redrawn.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from streamlit.runtime.media_file_manager import MediaFileManager

_FETCH_SECONDS = 20
"""How long a browser has to ask for a file, and the longest that tidying is put off."""
_REDRAW_SECONDS = 2
"""How long a browser may go on showing the buttons that a page has replaced."""


class Keeper:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._pages = 0
        self._needed_until = self._tidied_at = clock()

    def take_over(self, files: MediaFileManager) -> None:
        """From now on, only `tidy` removes anything."""
        self._remove_unused = files.remove_orphaned_files
        vars(files)["remove_orphaned_files"] = lambda: None

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """Around a page's run."""
        with self._lock:
            self._pages += 1
        try:
            yield
        finally:
            self._keep(_REDRAW_SECONDS)
            with self._lock:
                self._pages -= 1

    def kept(self, content: bytes) -> bytes:
        """A download's content, as it goes to Streamlit."""
        self._keep(_FETCH_SECONDS)
        return content

    def tidy(self) -> bool:
        """Whether it did. Streamlit marks an unused file the first time, and removes it the second."""
        with self._lock:
            now = self._clock()
            if (self._pages or now < self._needed_until) and now - self._tidied_at < _FETCH_SECONDS:
                return False
            self._tidied_at = now
            self._remove_unused()
            return True

    def _keep(self, seconds: float) -> None:
        with self._lock:
            self._needed_until = max(self._needed_until, self._clock() + seconds)


DOWNLOADS = Keeper()
