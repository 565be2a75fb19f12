"""How long the folds of a run take, and so how long the others will."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from statistics import fmean

from utility_core.progress import TimeLeft

Work = tuple[str, Hashable]
"""A model's name, and the data that it is fitted on."""


class Pace:
    def __init__(
        self, folds: Counter[Work], at_once: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._unstarted, self._at_once, self._clock = folds.copy(), at_once, clock
        self._running: dict[tuple[Work, int], float] = {}
        self._first_end: dict[str, float] = {}
        self._took: dict[Work | str, list[float]] = defaultdict(list)

    def start(self, work: Work, fold: int) -> None:
        self._unstarted[work] -= 1
        self._running[work, fold] = self._clock()

    def end(self, work: Work, fold: int) -> None:
        started, now, model = self._running.pop((work, fold)), self._clock(), work[0]
        # A model's first folds also wait for imports, for the compiler or for a worker to start.
        if started >= self._first_end.setdefault(model, now):
            self._took[work].append(now - started)
            self._took[model].append(now - started)

    def left(self) -> TimeLeft | None:
        """Data that has not been timed is taken to be like the model's other data."""
        now, seconds, complete = self._clock(), 0.0, True
        waiting = [(work, count, 0.0) for work, count in self._unstarted.items() if count]
        waiting += [(work, 1, now - started) for (work, _), started in self._running.items()]
        for work, count, spent in waiting:
            if took := self._took.get(work) or self._took.get(work[0]):
                seconds += max(count * fmean(took) - spent, 0)
            else:
                complete = False
        return TimeLeft(seconds / self._at_once, complete) if seconds else None
