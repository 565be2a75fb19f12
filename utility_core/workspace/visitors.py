"""Each browser's workspace, in memory, until it has been idle too long."""

import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from utility_core.errors import InputError
from utility_core.workspace.workspace import Workspace

IDLE_VARIABLE = "UTILITY_LENS_IDLE_MINUTES"
DEFAULT_IDLE_MINUTES = 480.0


def idle_minutes() -> float:
    given = os.environ.get(IDLE_VARIABLE, str(DEFAULT_IDLE_MINUTES))
    try:
        minutes = float(given)
    except ValueError:
        minutes = math.nan
    if not 0 < minutes < math.inf:
        raise InputError(
            f"The idle time cannot be '{given}'. Give a number of minutes above 0.", "idle_minutes"
        )
    return minutes


@dataclass
class _Visit:
    workspace: Workspace
    active_at: float


class Visitors:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._visits: dict[str, _Visit] = {}
        self._lock = threading.Lock()

    def enter(self, key: str) -> tuple[Workspace, bool]:
        """The workspace under `key`, and whether it is new. This counts as activity."""
        with self._lock:
            new = key not in self._visits
            visit = self._visits.setdefault(key, _Visit(Workspace(), 0)) if new else self._visits[key]
            visit.active_at = self._clock()
            return visit.workspace, new

    def peek(self, key: str) -> Workspace | None:
        """An open tab that merely watches must not keep the data alive."""
        visit = self._visits.get(key)
        return visit.workspace if visit else None

    def expire(self) -> int:
        """Forget the workspaces that have been idle too long, and say how many. A running job is activity."""
        now, limit = self._clock(), 60 * idle_minutes()
        with self._lock:
            for visit in self._visits.values():
                if visit.workspace.jobs:
                    visit.active_at = now
            idle = [key for key, visit in self._visits.items() if now - visit.active_at > limit]
            for key in idle:
                self._visits.pop(key).workspace.forget()
        return len(idle)


VISITORS = Visitors()
