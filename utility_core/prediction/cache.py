"""Out-of-fold predictions by key, bounded in memory."""

import threading
from collections import OrderedDict
from functools import cache

from utility_core.prediction.models.base import Predictions

DEFAULT_BYTES = 256 << 20
_OVERHEAD = 512


class PredictionCache:
    """Forgets the predictions that were used longest ago."""

    def __init__(self, most_bytes: int = DEFAULT_BYTES) -> None:
        self.most_bytes = most_bytes
        self.bytes = 0
        self._entries: OrderedDict[str, Predictions] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> Predictions | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: str, fitted: Predictions) -> None:
        with self._lock:
            if key in self._entries or _size(fitted) > self.most_bytes:
                return
            self._entries[key] = fitted
            self.bytes += _size(fitted)
            while self.bytes > self.most_bytes:
                self.bytes -= _size(self._entries.popitem(last=False)[1])

    def entries(self) -> list[tuple[str, Predictions]]:
        with self._lock:
            return list(self._entries.items())

    def take_from(self, other: "PredictionCache") -> None:
        """Hold the other's predictions too, as far as there is room. Their arrays are not copied."""
        for key, fitted in other.entries():
            if self.bytes + _size(fitted) <= self.most_bytes:
                self.put(key, fitted)


@cache
def shared_cache() -> PredictionCache:
    """The one that calls from Python share, so that a notebook which repeats one does not wait again."""
    return PredictionCache()


def _size(fitted: Predictions) -> int:
    return fitted.values.nbytes + _OVERHEAD
